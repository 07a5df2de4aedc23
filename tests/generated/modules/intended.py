"""The differences that are there on purpose. Each is in the table of docs/modules.md."""

from collections.abc import Callable

import intended_packages
from case import Case, Json
from compare import Difference

Rule = Callable[[Case, Json, Json, Difference], bool]
RULES: list[Rule] = [*intended_packages.RULES]


def excuse(case: Case, theirs: Json, ours: Json, difference: Difference) -> str | None:
    return next((rule.__name__.replace("_", " ") for rule in RULES if rule(case, theirs, ours, difference)), None)
