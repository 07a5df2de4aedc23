"""The kinds of case, by name."""

from . import accounts, copies, edits, keys, packages, paths

FAMILIES = {family.name: family for file in (accounts, copies, edits, keys, packages, paths) for family in file.FAMILIES}
