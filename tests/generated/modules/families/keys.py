"""OpenSSH's files of keys."""

from case import Case, Dice, Family

from . import states

ONE = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOlMSXzOKOjKUqPPM+0rEyE02N+idnnuBLkV4KnOf2cP"
TWO = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAJYCuUjg/6/tEEIrE2Vm0q0BmiGBqjuEBVvR/gwPO74"


def authorized_key(dice: Dice, case: Case) -> None:
    case.module = "ansible.posix.authorized_key"
    keys = [
        f"{ONE} one",
        f"{ONE} one",
        f"no-pty {ONE} one",
        TWO,
        f'from="a,b",command="x y" {TWO} é  #two',
        "ssh-rsa KEY",
    ]
    path = states.target(dice, case, states.text(dice, [*keys, "# note", "", "rubbish"]), folders=0)
    bad = ["ssh-ed2559 AAAA typo", "ssh-keygen: no such file", "ssh-rsa", ""]
    key = dice.choice(bad) if dice.chance(0.1) else "\n".join(dice.choices([*keys, "# note"], k=dice.pick(1, 1, 2)))
    case.arguments = {"user": dice.pick("daemon", "root"), "path": path, "key": key}
    case.arguments |= dice.options(0.3, state=["absent"], exclusive=[True], manage_dir=[False], follow=[True])
    case.arguments |= dice.options(0.2, key_options=["no-pty", 'command="x y",from="a,b"', ""], comment=["new"])


def known_hosts(dice: Dice, case: Case) -> None:
    keys = [f"web {ONE}", f"web {TWO}", f"web,db {ONE} note", f"@cert-authority web {TWO}", f"@revoked web {ONE}"]
    path = states.target(dice, case, states.text(dice, [*keys, f"db {TWO}", f"w* {TWO}", "# é", ""]), folders=0)
    case.arguments = {"name": dice.pick("web", "web", "WEB", "db"), "path": path}
    case.arguments |= dice.options(0.85, key=keys) | dice.options(0.35, state=["absent"])


FAMILIES = [Family("authorized_key", authorized_key), Family("known_hosts", known_hosts)]
