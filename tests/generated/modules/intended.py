"""The differences that are there on purpose. Each is in the table of docs/modules.md."""

import intended_files
import intended_packages
from case import Case, Json
from compare import Difference

RULES = [*intended_files.RULES, *intended_packages.RULES]


def excuse(case: Case, theirs: Json, ours: Json, difference: Difference) -> str | None:
    return next((rule.__name__.replace("_", " ") for rule in RULES if rule(case, theirs, ours, difference)), None)
