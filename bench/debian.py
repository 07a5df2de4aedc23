"""A freshly booted Debian 12 host, for roles that need apt and systemd. It shares this machine's network."""

import shutil
import socket
import subprocess
from pathlib import Path

from lab import STATE, append, make_key, relay, run, wait_until, write_inventory

PACKAGES = "systemd,systemd-sysv,dbus,openssh-server,sudo,python3,python3-apt,ca-certificates,procps,iproute2"


def build_image(image: Path) -> None:
    """Takes a few minutes, once."""
    partial = image.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    sources = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Release: bookworm"]
    mirror = subprocess.run(sources, capture_output=True, text=True).stdout.split()[:1]
    run("debootstrap", "--variant=minbase", f"--include={PACKAGES}", "bookworm", partial, *mirror)
    partial.rename(image)


def boot(image: Path, round_trip: float) -> Path:
    """Gives the inventory. Every change to the host is in memory."""
    if not image.exists():
        build_image(image)
    root = STATE / "debian"
    for folder in ("debian", "upper", "work"):
        (STATE / folder).mkdir()
    run("mount", "-t", "overlay", "-o", f"lowerdir={image},upperdir={STATE}/upper,workdir={STATE}/work", "root", root)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    key = make_key("user_key")
    run("chroot", root, "useradd", "--create-home", "--shell", "/bin/bash", "--password", "*", "bench")
    run("install", "-D", "-m", "644", f"{key}.pub", root / "home/bench/.ssh/authorized_keys")
    append(root / "etc/sudoers", "bench ALL=(ALL) NOPASSWD: ALL")
    append(root / "etc/ssh/sshd_config.d/bench.conf", f"ListenAddress 127.0.0.1:{port}")
    (root / "etc/hostname").write_text("debian\n")
    (root / "etc/hosts").write_text("127.0.0.1 localhost debian\n")
    # A mirror or a proxy may need this machine's own authorities.
    shutil.copy("/etc/ssl/certs/ca-certificates.crt", root / "etc/ssl/certs")
    shutil.copytree("/usr/local/share/ca-certificates", root / "usr/local/share/ca-certificates", dirs_exist_ok=True)
    # The image's keys have attributes of its file system, which a module fails to copy into memory.
    for old_key in root.glob("etc/ssh/ssh_host_*"):
        old_key.unlink()
    subprocess.run(["ssh-keygen", "-A", "-f", root], check=True, capture_output=True)
    append(STATE / "known_hosts", f"* {(root / 'etc/ssh/ssh_host_ed25519_key.pub').read_text()}")

    options = ["--register=no", "--keep-unit", "--resolv-conf=copy-host", "--console=passive"]
    subprocess.Popen(["systemd-nspawn", "--quiet", "--boot", f"--directory={root}", *options])
    ssh_options = f"-o UserKnownHostsFile={STATE}/known_hosts"
    login = ["ssh", "-i", str(key), "-p", str(port), *ssh_options.split(), "-o", "BatchMode=yes", "bench@127.0.0.1"]
    has_booted = [*login, "test ! -e /run/nologin"]
    wait_until("the host has booted", lambda: subprocess.run(has_booted, capture_output=True).returncode == 0)
    # The roles tell sshd its port, so the relay has the same one.
    address = "127.0.0.2" if round_trip else "127.0.0.1"
    if round_trip:
        relay((address, port), port, round_trip)
    return write_inventory(
        [f"debian ansible_host={address} ansible_port={port} ansible_user=bench"],
        ansible_ssh_private_key_file=key,
        ansible_ssh_common_args=ssh_options,
        ansible_python_interpreter="/usr/bin/python3",
    )
