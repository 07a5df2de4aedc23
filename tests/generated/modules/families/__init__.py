"""The kinds of case, by name."""

from . import accounts, copies, edits, keys, paths

FAMILIES = {family.name: family for file in (accounts, copies, edits, keys, paths) for family in file.FAMILIES}
