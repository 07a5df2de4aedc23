"""The modules that edit a text file."""

from case import Case, Dice, Family, Json

from . import states

LINES = ["port = 22", "port = 80", "#port = 1", "user ann", "", "  indented ", "café", "caf\udce9", "a\rb", "end\x0c"]
PATTERNS = [
    "^port",
    r"^#?port = (\d+)$",
    "ann$",
    r"[\x80-\xff]",
    "^caf.$",
    "é",
    r"^(\w+)\s*$",
    "^$",
    "none",
    "(?i)PORT",
]
BEGIN, END = "# BEGIN ANSIBLE MANAGED BLOCK", "# END ANSIBLE MANAGED BLOCK"


def anchor(dice: Dice, patterns: list[str]) -> dict[str, str]:
    return dice.pick({}, {"insertafter": dice.pick("EOF", *patterns)}, {"insertbefore": dice.pick("BOF", *patterns)})


def lineinfile(dice: Dice, case: Case) -> None:
    path = states.target(dice, case, states.text(dice, LINES))
    case.arguments = {"path": path, "line": dice.choice(LINES)} | states.writing(dice) | anchor(dice, PATTERNS)
    case.arguments |= dice.options(0.25, state=["absent"], create=[True], firstmatch=[True])
    case.arguments |= dice.pick(
        {},
        {"regexp": dice.choice(PATTERNS)},
        {"regexp": dice.choice(PATTERNS)},
        {"search_string": dice.pick("port", "caf", "\udce9")},
        {"regexp": dice.pick(r"^(port) = \d+", r"^(caf.)", r"(\w+)$"), "line": r"\1 = é", "backrefs": True},
    )


def blockinfile(dice: Dice, case: Case) -> None:
    lines = [*LINES, BEGIN, END, *[f"{BEGIN}\nold\n{END}"] * 3]
    path = states.target(dice, case, states.text(dice, lines))
    spanning = [r"(?m)^port.*\n", r"(?s)(?m)port.*ann", r"(?ms)^user.*?$", r"(?i)(?m)^PORT", r"(?m:^port)"]
    case.arguments = {"path": path, "block": dice.pick("old", "new\nlines\n", "caf\udce9", "a\r\nb", "")}
    case.arguments |= states.writing(dice) | anchor(dice, PATTERNS + spanning)
    case.arguments |= dice.options(0.2, state=["absent"], create=[True], append_newline=[True], prepend_newline=[True])
    case.arguments |= dice.options(0.1, marker=["<!-- {mark} é -->"], marker_begin=["START"])


def replace(dice: Dice, case: Case) -> None:
    path = states.target(dice, case, states.text(dice, LINES))
    case.arguments = {"path": path, "regexp": dice.pick(*PATTERNS, r"\s+$", r"\r", "t*")} | states.writing(dice)
    case.arguments |= dice.options(0.8, replace=["new", r"<\g<0>>", r"a\nb", "é"])
    case.arguments |= dice.options(0.15, after=["port", "ann\n"], before=["caf", "user"], encoding=["latin-1"])


def ini_file(dice: Dice, case: Case) -> None:
    case.module = "community.general.ini_file"
    lines = ["[db]", "[db]", "[web]", " [ db ]", "port = 22", "port=80", "; port = 1", "port", "name = café", "", "# é"]
    path = states.target(dice, case, states.text(dice, lines + dice.pick([], [], [], ["caf\udce9"])))
    values: Json = dice.pick({"value": "22"}, {"value": "é"}, {"value": ""}, {"values": ["22", "443"]}, {})
    case.arguments = {"path": path} | values | states.attributes(dice)
    case.arguments |= dice.options(0.9, section=["db", "web"], option=["port", "port", "name"])
    case.arguments |= dice.options(0.2, state=["absent"], exclusive=[False], follow=[True], backup=[True])
    case.arguments |= dice.options(0.1, no_extra_spaces=[True], ignore_spaces=[True], allow_no_value=[True])
    case.arguments |= dice.options(0.1, create=[False], modify_inactive_option=[False])


FAMILIES = [
    Family("lineinfile", lineinfile),
    Family("blockinfile", blockinfile),
    Family("replace", replace),
    Family("ini_file", ini_file),
]
