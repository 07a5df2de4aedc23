"""Users and groups. Each case writes the account files afresh."""

from case import Case, Dice, Family, Node

from . import states

SETUP = r"""
rm -rf /etc/skel /etc/gshadow /etc/subuid /etc/subgid
mkdir -p /etc/skel/folder; echo text >/etc/skel/.profile; ln -s .profile /etc/skel/link
touch -d @1600000000 /etc/skel/.profile
printf 'UID_MIN 1000\nGID_MIN 1000\nUMASK 022\nUSERGROUPS_ENAB yes\nMAIL_DIR /var/mail\n' >/etc/login.defs
echo SHELL=/bin/sh >/etc/default/useradd
"""
# The day of a password's last change is today's, or the one that it started with.
SHOW = r"cat /etc/passwd /etc/group; sed -E 's/^([^:]*:[^:]*):[0-9]{5}:/\1:today:/' /etc/shadow"
OLD, NEW = (f"$6$salt${letter * 86}" for letter in "on")


def accounts(dice: Dice, case: Case) -> None:
    """The accounts that the other families need, and perhaps ann."""
    passwd = ["root:x:0:0::/root:/bin/sh", "daemon:x:1:1::/:/bin/sh", "bin:x:2:2::/:/bin/sh"]
    shadow, member = ["root:*:1:0:99999:7:::"], ""
    group = ["root:x:0:", "daemon:x:1:", "bin:x:2:", "mail:x:8:", "shadow:x:42:", "users:x:100:", "two:x:502:"]
    if dice.chance(0.65):
        comment = dice.pick("", "Ann", "Ann\udce9")
        passwd.append(f"ann:x:1500:1500:{comment}:{case.path('ann')}:/bin/sh")
        shadow.append(f"ann:{dice.pick(OLD, OLD, '!' + OLD, '!', '*', '')}:1:0:99999:7::{dice.pick('', '23148')}:")
        group.append("ann:x:1500:")
        member = dice.pick("", "ann")
    group.append(f"one:x:501:{member}")
    if dice.chance(0.6):
        case.nodes += [Node("ann", "folder", mode=0o750, uid=1500, gid=1500), states.file(dice, "ann/own", "text")]
    files = {"passwd": passwd, "shadow": shadow, "group": group}
    case.before = "\n".join(f"printf '%s\\n' '{chr(10).join(lines)}' >/etc/{name}" for name, lines in files.items())
    case.after = SHOW


def user(dice: Dice, case: Case) -> None:
    accounts(dice, case)
    case.arguments = {"name": "ann", "home": case.path(dice.pick("ann", "ann", "ann", "new", "no/such/n\udce9"))}
    if dice.chance(0.12):
        case.arguments |= {"state": "absent"} | dice.options(0.5, remove=[True], force=[True])
        return
    case.arguments |= dice.options(0.3, password=[OLD, NEW, NEW, "!", "*", "", "plain", "a:b"], move_home=[True])
    case.arguments |= dice.options(0.3, groups=["one", ["one", "502"], "", "two,ann", "missing"], append=[True])
    case.arguments |= dice.options(
        0.15, password_lock=[True, False], update_password=["on_create"], create_home=[False]
    )
    case.arguments |= dice.options(0.15, uid=[1500, 1600, 1], group=["one", "502"], comment=["Ann", "Anné", ""])
    case.arguments |= dice.options(0.1, shell=["/bin/bash", ""], expires=[-1, 0, 2_000_000_000], system=[True])
    case.arguments |= dice.options(0.08, non_unique=[True], umask=["077"], password_expire_max=[30, 99999, -1])


def group(dice: Dice, case: Case) -> None:
    accounts(dice, case)
    case.arguments = {"name": dice.pick("one", "ann", "new")} | dice.options(0.5, gid=[501, 502, 700])
    case.arguments |= dice.options(0.25, state=["absent"], system=[True], non_unique=[True], force=[True])


FAMILIES = [Family("user", user, SETUP), Family("group", group, SETUP)]
