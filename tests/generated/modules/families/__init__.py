"""The kinds of case, by name."""

from . import accounts, copies, edits, keys, packages, paths

FILES = (accounts, copies, edits, keys, packages, paths)
FAMILIES = {family.name: family for file in FILES for family in file.FAMILIES}
