"""The modules that put whole files in place."""

import io
import os
import tarfile
import zipfile

from case import Case, Dice, Family, Node

from . import states

CONTENTS = ["same\n", "same\n", "new\r\nlines", "caf\udce9\n", ""]
PACKED = 1_600_000_000


def copy(dice: Dice, case: Case) -> None:
    dest = states.target(dice, case, "same\n", folders=2)
    content, source = dice.choice(CONTENTS), f"from/{dice.choice(states.NAMES)}"
    case.nodes += [states.folder(dice, "from"), states.file(dice, source, content)]
    case.arguments = {"dest": dest} | states.writing(dice) | dice.options(0.2, force=[False], follow=[True])
    way = dice.pick("content", "src", "remote_src", "remote_src", "template")
    if way == "content":
        case.arguments["content"] = content
        return
    case.arguments |= {"src": case.path(source)} | dice.options(0.1, mode=["preserve"], dest=[f"{dest}/"])
    if way == "template":
        case.module = "template"
    else:
        case.arguments |= {"remote_src": way == "remote_src"} | dice.options(0.1, directory_mode=["0750"])


def source_tree(dice: Dice, top: str) -> list[Node]:
    nodes = [states.file(dice, f"{top}/{name}", dice.choice(CONTENTS)) for name in ("one", "sub/r\udce9", "sub/two")]
    nodes += [states.folder(dice, f"{top}/empty"), Node(f"{top}/link", "symlink", dice.pick("one", "sub", "gone"))]
    some = [node for node in nodes if dice.chance(0.5)]
    return [states.folder(dice, top), states.folder(dice, f"{top}/sub"), *some]


def copy_tree(dice: Dice, case: Case) -> None:
    case.module = "copy"
    case.nodes = [*source_tree(dice, "from"), states.folder(dice, "to")]
    if dice.chance(0.5):
        case.nodes += source_tree(dice, "to/from")
    source, dest = dice.pick(("from", "to"), ("from/", "to/from"), ("from", "to/new"), ("from/", "to/new/deep"))
    case.arguments = {"src": case.path(source), "dest": case.path(dest + dice.pick("", "/"))} | states.attributes(dice)
    case.arguments |= dice.options(0.5, remote_src=[True])
    case.arguments |= dice.options(0.2, directory_mode=["0750"], local_follow=[True, False], force=[False])


def assemble(dice: Dice, case: Case) -> None:
    dest = states.target(dice, case, "same\n")
    case.nodes.append(states.folder(dice, "from"))
    for name in dict.fromkeys(dice.choices(states.NAMES, k=3)):
        case.nodes.append(states.file(dice, f"from/{name}", dice.choice(CONTENTS)))
    case.arguments = {"src": case.path("from"), "dest": dest} | states.writing(dice)
    case.arguments |= dice.options(0.25, remote_src=[False], delimiter=["--", "é\\n"], ignore_hidden=[True])
    case.arguments |= dice.options(0.2, regexp=["conf$", "^r.s"])


def fetch(dice: Dice, case: Case) -> None:
    source = f"from/{dice.choice(states.NAMES)}"
    dest = states.target(dice, case, "same\n")
    case.nodes += [states.folder(dice, "from"), states.file(dice, source, dice.choice(CONTENTS))][
        : dice.pick(1, 2, 2, 2)
    ]
    case.arguments = {"src": case.path(source), "dest": dest + dice.pick("", "", "", "/"), "flat": dice.chance(0.8)}
    case.arguments |= dice.options(0.3, fail_on_missing=[False])


def tar(nodes: list[Node]) -> bytes:
    packed = io.BytesIO()
    kinds = {"file": tarfile.REGTYPE, "folder": tarfile.DIRTYPE, "symlink": tarfile.SYMTYPE}
    with tarfile.open(fileobj=packed, mode="w:bz2", format=tarfile.GNU_FORMAT) as archive:
        for node in nodes:
            member = tarfile.TarInfo(node.path)
            member.type, member.mode, member.uid, member.mtime = kinds[node.kind], node.mode, node.uid, PACKED
            content = os.fsencode(node.content) if node.kind == "file" else b""
            member.size, member.linkname = len(content), node.content if node.kind == "symlink" else ""
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def zipped(nodes: list[Node]) -> bytes:
    packed = io.BytesIO()
    kinds = {"file": 0o100000, "folder": 0o040000, "symlink": 0o120000}
    with zipfile.ZipFile(packed, "w") as archive:
        for node in nodes:
            name = node.path.replace("\udce9", "é") + ("/" if node.kind == "folder" else "")
            member = zipfile.ZipInfo(name, (2020, 1, 2, 3, 4, 6))
            member.external_attr = (kinds[node.kind] | node.mode & 0o777) << 16
            archive.writestr(member, os.fsencode(node.content))
    return packed.getvalue()


def unarchive(dice: Dice, case: Case) -> None:
    name, pack = dice.pick(("packed.tar.bz2", tar), ("packed.zip", zipped))
    case.nodes = [Node(name, content=os.fsdecode(pack(source_tree(dice, "top")))), states.folder(dice, "to")]
    if dice.chance(0.5):
        case.nodes += source_tree(dice, "to/top")
    case.arguments = {"src": case.path(name), "dest": case.path("to"), "remote_src": dice.chance(0.7)}
    case.arguments |= states.attributes(dice) | dice.options(0.2, list_files=[True], exclude=[["top/one"], ["*/two"]])
    case.arguments |= dice.options(0.08, keep_newer=[True], creates=[case.path("to/top")])
    case.varies = ["extract_results", "diff"]


FAMILIES = [
    Family("copy", copy),
    Family("copy_tree", copy_tree),
    Family("assemble", assemble),
    Family("fetch", fetch),
    Family("unarchive", unarchive),
]
