"""The modules that look at a path, or change what kind of thing it is."""

from case import Case, Dice, Family, Node

from . import states


def file(dice: Dice, case: Case) -> None:
    state = dice.pick(None, "absent", "directory", "directory", "file", "touch")
    path = states.target(dice, case, "text\n", folders=12 if state == "directory" else 4)
    times = ["202001020304.05", "now", "preserve"]
    case.arguments = {"path": path + ("/" if dice.chance(0.05) else "")} | ({"state": state} if state else {})
    case.arguments |= states.attributes(dice) | dice.options(0.25, follow=[False])
    case.arguments |= dice.options(0.15, modification_time=times, access_time=times)
    if state == "directory" and dice.chance(0.5):
        case.arguments["recurse"] = True
        for inside in [node.path for node in case.nodes[1:] if node.kind == "folder"]:
            case.nodes += [states.file(dice, "outside", ""), states.folder(dice, f"{inside}/sub")]
            case.nodes.append(Node(f"{inside}/sub/link", "symlink", dice.pick(case.path("outside"), "gone")))


def link(dice: Dice, case: Case) -> None:
    case.module = "file"
    path = states.target(dice, case, "text\n", folders=2)
    case.nodes += [states.file(dice, "to/other", "other\n"), Node("to/alias", "symlink", "other")]
    source = dice.pick("other", "other", "real", "r\udce9al", "alias", "gone", ".")
    state = dice.pick("link", "link", "hard")
    is_absolute = state == "hard" or dice.chance(0.5)
    case.arguments = {"path": path, "state": state, "src": case.path(f"to/{source}") if is_absolute else source}
    case.arguments |= states.attributes(dice) | dice.options(0.5, force=[True], follow=[False])


def inspect(dice: Dice, case: Case) -> None:
    path = states.target(dice, case, states.text(dice, ["one", "caf\udce9", "\0"]), folders=2)
    case.module = dice.pick("stat", "stat", "slurp")
    case.arguments = {"path": path}
    if case.module == "stat":
        case.arguments |= {"get_mime": dice.chance(0.2)}
        case.arguments |= dice.options(0.4, follow=[True], checksum_algorithm=["md5", "sha256"])


def find(dice: Dice, case: Case) -> None:
    states.target(dice, case, "one\n", folders=6)
    case.nodes.append(states.folder(dice, "to/sub"))
    for name in dict.fromkeys(dice.choices(states.NAMES, k=4)):
        case.nodes.append(states.file(dice, f"to/sub/{name}", states.text(dice, ["one", "two", "café"])))
    case.arguments = {"paths": [case.path(dice.pick("to", "to/", "to/sub"))]} | dice.options(0.6, recurse=[True])
    case.arguments |= dice.options(0.3, file_type=["any", "link", "directory"], hidden=[True], follow=[True])
    case.arguments |= dice.options(0.12, depth=[1, 2], size=["5", "-5"], age=["1d", "-1d"], get_checksum=[True])
    case.arguments |= dice.options(0.12, contains=["one$", "t.o", ".*é"], read_whole_file=[True], mode=["0644", "u=x"])
    globs = dice.options(0.4, patterns=["*.conf", "r?sum?", ["*e*", "[a-h]*"]], excludes=["a*", "*\udce9"])
    expressions = {"use_regex": True, "patterns": dice.pick(r"r.sum.$", r"\w+\.", "^(?!a)")}
    case.arguments |= dice.pick(globs, globs, expressions)


FAMILIES = [Family("file", file), Family("link", link), Family("inspect", inspect), Family("find", find)]
