"""Packages, against a small repository and a package database that knows nothing else."""

from case import Case, Dice, Family

APT_SETUP = r"""
rm -rf /var/lib/dpkg /var/lib/apt /var/cache/apt /etc/apt /etc/dpkg/dpkg.cfg.d /usr/sbin/policy-rc.d /usr/bin/aptitude
mkdir -p /repo /var/lib/dpkg/info /var/lib/dpkg/updates /var/lib/apt/lists/partial /var/cache/apt/archives/partial
mkdir -p /etc/apt/apt.conf.d /etc/apt/preferences.d /etc/apt/sources.list.d /build/DEBIAN /build/etc
cd /repo
package() {
  rm -f /build/etc/*; echo $1 >/build/etc/$1.conf; echo /etc/$1.conf >/build/DEBIAN/conffiles
  printf "Package: $1\nVersion: $2\nArchitecture: all\nMaintainer: none\n$3Description: none\n" >/build/DEBIAN/control
  file=$1_$2.deb; dpkg-deb -Znone -b /build $file >/dev/null
  cat /build/DEBIAN/control
  printf 'Filename: ./%s\nSize: %s\nSHA256: %.64s\n\n' $file $(stat -c %s $file) "$(sha256sum $file)"
}
{
  for version in 1.0 1.2 1.10 2.0~rc1; do package foo $version; done
  package foo-doc 1; package lib 1; package lib 2; package extra 1; package g++ 1 'Recommends: foo-doc\n'
  package bar 1 'Depends: lib\n'
  package bar 2 'Depends: lib (>= 2), g++\nRecommends: extra, nothing\nProvides: single, mailer\n'
  package rival 1 'Conflicts: foo\nProvides: mailer\nRecommends: extra\n'
  package broken 1 'Depends: nothing\n'
} >Packages
package foo 1.5 >/dev/null; package own 1 'Depends: lib | extra\nRecommends: foo-doc (>= 1)\n' >/dev/null
echo 'deb [trusted=yes] file:/repo ./' >/etc/apt/sources.list
echo 'Dpkg::Use-Pty "0"; APT::Sandbox::User "root";' >/etc/apt/apt.conf
echo force-unsafe-io >/etc/dpkg/dpkg.cfg
touch /var/lib/dpkg/status; apt-get -qq update 2>/dev/null
"""
FORGET_PACKAGES = """
rm -f /var/lib/dpkg/info/* /var/lib/apt/extended_states /var/cache/apt/*.bin
rm -f /etc/apt/preferences /etc/apt/sources.list.d/*
: >/var/lib/dpkg/status
"""
SHOW_PACKAGES = r"""
dpkg-query -Wf '${Package} ${Version} ${Status}\n'
grep -sB2 'Auto-Installed: 1' /var/lib/apt/extended_states | grep Package | sort
"""
PRINTED = ["stdout", "stdout_lines", "stderr", "stderr_lines"]
NAMES = [
    *("foo", "foo", "bar", "lib", "g++", "rival", "broken", "unknown", "single", "mailer", "own", " lib ", ""),
    *("foo=1.*", "foo=1.*", "foo=1.0", "foo=1.2*", "foo=*", "foo=1.?", "foo=3*", "foo=1.5", "foo=", "lib=1", "bar=1"),
    *("foo>=1.2", "foo>=1.0", "foo>=3", "lib>=2", "single=1", "foo:all", "unknown=1"),
    *("*", "*", "foo*", "fo?", "f*=1*", "[bl]??", "zz*", "sin*", "ow*", "fo.", "lib+", "foo-"),
]


def installed(dice: Dice, case: Case, pinning: float = 0.15) -> None:
    files = [dice.pick("foo_1.0", "foo_1.0", "foo_1.2", "foo_1.5", "foo_1.10", "foo_2.0~rc1")] * dice.chance(0.7)
    files += dice.pick([], [], ["lib_1"], ["lib_1", "bar_1"], ["lib_2", "g++_1", "bar_2"], ["lib_1", "own_1"])
    names = [file.partition("_")[0] for file in files]
    lines = [FORGET_PACKAGES]
    if files:
        lines.append(f"cd /repo; dpkg --force-confnew -i {' '.join(f'{file}.deb' for file in files)}")
    if "lib" in names and dice.chance(0.5):
        lines.append("apt-mark auto lib")
    if "foo" in names:
        half_installed = "dpkg --unpack foo_1.2.deb"
        lines.append(dice.pick("", "", "", "", "", "", "dpkg -r foo", "apt-mark hold foo", half_installed))
    if dice.chance(pinning):
        version, priority = dice.pick(("1.2", 600), ("1.0", 1001), ("1.10", -1), ("*", -1))
        pin = rf"Package: foo\nPin: version {version}\nPin-Priority: {priority}\n"
        lines.append(f"printf '{pin}' >/etc/apt/preferences")
    case.before, case.after = "\n".join(lines), SHOW_PACKAGES
    case.varies = [*PRINTED, "cache_update_time", "msg"]


def apt(dice: Dice, case: Case) -> None:
    installed(dice, case)
    if dice.chance(0.9):
        case.arguments = {"name": dice.sample(NAMES, dice.pick(1, 1, 1, 2))}
        case.arguments["state"] = dice.pick("present", "present", "present", "latest", "absent", "absent")
    else:
        case.arguments = dice.options(0.5, upgrade=["yes", "dist", "full"], state=["fixed", "absent"])
    case.arguments |= dice.options(0.15, purge=[True], autoremove=[True], allow_downgrade=[True])
    case.arguments |= dice.options(0.1, install_recommends=[True, False], only_upgrade=[True])
    case.arguments |= dice.options(0.06, allow_change_held_packages=[True], fail_on_autoremove=[True], force=[True])


def apt_version(dice: Dice, case: Case) -> None:
    installed(dice, case, pinning=0.6)
    name = dice.pick("foo=1.*", "foo=1.*", "foo=*", "foo=1.?", "foo=1.10", "foo=1.2", "foo=", "foo>=1.2", "foo")
    case.module, case.arguments = "apt", {"name": name, "state": dice.pick("present", "present", "latest")}
    case.arguments |= dice.options(0.2, allow_downgrade=[True], only_upgrade=[True])


def deb(dice: Dice, case: Case) -> None:
    installed(dice, case)
    files = dice.sample(["foo_1.2", "foo_1.5", "bar_2", "own_1", "g++_1", "rival_1", "broken_1"], dice.pick(1, 1, 1, 2))
    case.module, case.arguments = "apt", {"deb": ",".join(f"/repo/{file}.deb" for file in files)}
    case.arguments |= dice.options(0.5, install_recommends=[True, True, False])
    case.arguments |= dice.options(0.1, allow_downgrade=[True], force=[True], only_upgrade=[True])
    case.varies.append("diff")


def dpkg_selections(dice: Dice, case: Case) -> None:
    installed(dice, case)
    case.arguments = {"name": dice.pick("foo", "foo", "lib", "foo:all", "extra", "unknown")}
    case.arguments["selection"] = dice.pick("hold", "install", "deinstall", "purge")


def apt_repository(dice: Dice, case: Case) -> None:
    source = "deb [arch=amd64] file:/srv/a b main"
    lines = [source, f"# {source}", f"{source} # why", source.replace(" ", "\t"), "deb file:/c d e", "#note", "", "odd"]
    text = dice.pick("\n", "\n", "\r\n").join(dice.sample(lines, dice.pick(1, 2, 3))) + dice.pick("\n", "\n", "")
    case.before = f"{FORGET_PACKAGES}\nprintf %s '{text}' >/etc/apt/sources.list.d/{dice.pick('a.list', 'a.save')}"
    case.after = "cd /etc/apt/sources.list.d; for file in $(ls); do stat -c '%n %a' $file; cat -A $file; rm $file; done"
    case.arguments = {"repo": dice.pick(source, source, f"{source} # new", f" {source}  x", "deb-src file:/c d e")}
    case.arguments |= {"update_cache": False} | dice.options(0.3, state=["absent"], filename=["a", "b"], mode=["0600"])
    case.varies = ["diff"]


PIP_SETUP = r"""
python3 -m venv /env; mkdir /wheels; cd /wheels
for project in one_a-1.0 one_a-1.10 one_a-2.0rc1 two-1; do
  mkdir $project.dist-info; cd $project.dist-info; touch RECORD
  printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\nProvides-Extra: x\n' ${project%-*} ${project#*-} >METADATA
  printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >WHEEL
  for file in METADATA WHEEL RECORD; do echo $project.dist-info/$file,, >>RECORD; done
  cd ..; python3 -m zipfile -c $project-py3-none-any.whl $project.dist-info
done
printf '[global]\nno-index = true\nfind-links = /wheels\ndisable-pip-version-check = true\n' >/env/pip.conf
"""


def pip(dice: Dice, case: Case) -> None:
    site = "cd /env/lib/*/site-packages"
    case.before = f"{site}; rm -rf one_a-* two-*"
    if dice.chance(0.8):
        case.before += f"; cp -r /wheels/one_a-{dice.pick('1.0', '1.10', '2.0rc1')}.dist-info ."
    case.after = f"{site}; ls | grep '^one_a-\\|^two-' || true"
    name = dice.pick("one-a", "One.A", "one_a[x]", "one-a", "two")
    name += dice.pick("", "", "==1.0.0", ">=1.2,<3", "~=1.0", "==1.*", " != 1.10", "<2.0", ">1.10", " (>=1.2)")
    name += dice.pick("", "", '; python_version > "3"', '; os_name == "nt"')
    case.arguments = {"name": name, "virtualenv": "/env"} | dice.options(0.3, state=["absent", "absent", "latest"])
    case.keywords |= dice.options(0.7, check_mode=[True])
    case.varies = PRINTED


FAMILIES = [
    *(Family(fill.__name__, fill, APT_SETUP) for fill in (apt, apt_version, deb, dpkg_selections, apt_repository)),
    Family("pip", pip, PIP_SETUP),
]
