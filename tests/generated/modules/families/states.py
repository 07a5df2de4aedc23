"""Starting states and options that the families share."""

import struct

from case import Case, Dice, Json, Node

DAEMON, BIN = 1, 2
NAMES = ["a.conf"] * 8 + ["with space", "ünï.txt", "r\udce9sum\udce9", "-dash", ".hidden", "a*[b]'\"", "new\nline"]
NO_DUMP, IMMUTABLE = 0x40, 0x10
# cap_net_bind_service=ep
CAPABILITY = struct.pack("<5I", 0x2000001, 1 << 10, 0, 0, 0).hex()


def acl(user: int, bits: int) -> str:
    """The kernel's form of an ACL that lets one more user in, and no others."""
    entries = [(0x01, 7, -1), (0x02, bits, user), (0x04, 0, -1), (0x10, bits, -1), (0x20, 0, -1)]
    return (struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)).hex()


def file(dice: Dice, path: str, content: str) -> Node:
    xattrs = dice.options(
        0.12, **{"system.posix_acl_access": [acl(BIN, 4)], "user.note": ["6869"], "security.capability": [CAPABILITY]}
    )
    mode = dice.pick(0o644, 0o644, 0o600, 0o640, 0o755, 0o444, 0o4755, 0o2750)
    flags = dice.choices([0, NO_DUMP, IMMUTABLE], [40, 2, 1])[0]
    return Node(path, "file", content, mode, dice.pick(0, 0, DAEMON), dice.pick(0, 0, BIN), xattrs, flags)


def folder(dice: Dice, path: str) -> Node:
    xattrs = dice.options(0.15, **{"system.posix_acl_default": [acl(DAEMON, 7)]})
    mode = dice.pick(0o755, 0o755, 0o700, 0o2775)
    return Node(path, "folder", "", mode, dice.pick(0, 0, DAEMON), dice.pick(0, BIN), xattrs)


def target(dice: Dice, case: Case, content: str, folders: int = 1) -> str:
    """Puts one of many things, or nothing, in the folder `to`, and returns its path."""
    name = dice.choice(NAMES)
    path, real = f"to/{name}", dice.pick("real", "real", "r\udce9al")
    link = Node(path, "symlink", dice.pick(real, case.path(f"to/{real}")))
    states = [
        (12, [file(dice, path, content)]),
        (4, []),
        (4, [file(dice, f"to/{real}", content), link]),
        (2, [link]),
        (2, [file(dice, f"to/{real}", content), Node(path, "hardlink", f"to/{real}")]),
        (folders, dice.pick([folder(dice, path)], [folder(dice, path), file(dice, f"{path}/inner", content)])),
        (folders / 2, [folder(dice, f"to/{real}"), file(dice, f"to/{real}/inner", content), link]),
        (0.3, [Node(path, "symlink", name)]),
    ]
    case.nodes += [folder(dice, "to"), *dice.choices([it for _, it in states], [weight for weight, _ in states])[0]]
    return case.path(f"to/no/such/{name}" if dice.chance(0.06) else path)


def text(dice: Dice, lines: list[str]) -> str:
    end = dice.pick("\n", "\n", "\n", "\n", "\r\n")
    joined = "".join(line + end for line in dice.choices(lines, k=dice.randrange(7)))
    return joined.removesuffix(end) if dice.chance(0.2) else joined


def attributes(dice: Dice) -> Json:
    modes = ["0600", "0644", 0o750, "u=rw,g=r,o=", "g+w", "a+X", "go-rwx", "4755", "+x"]
    chosen = dice.options(0.3, mode=modes) | dice.options(0.15, owner=["root", "daemon", "2"], group=["root", "bin"])
    return chosen | dice.options(0.02, attributes=["+d", "-d", "d"], owner=["missing"])


def writing(dice: Dice) -> Json:
    validators = ["true %s", "test -s %s", "false %s"]
    return attributes(dice) | dice.options(0.15, backup=[True]) | dice.options(0.06, validate=validators)
