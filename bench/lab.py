"""Throwaway hosts. Call these only inside new mount, pid and network namespaces."""

import asyncio
import os
import re
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

STATE = Path("/run/lab")
SSHD_PORT = 2200
DELAYED_PORT = 2201
FIRST_UID = 20000


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True, stdout=sys.stderr)


def wait_until(what: str, condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting until {what}")
        time.sleep(0.1)


def private_state() -> None:
    """Gives the controller an empty home, in memory."""
    resolver = Path("/etc/resolv.conf").resolve()
    name_servers = resolver.read_text() if resolver.is_relative_to("/run") and resolver.exists() else None
    run("mount", "-t", "tmpfs", "-o", "mode=755,size=50%", "run", "/run")
    if name_servers:
        resolver.parent.mkdir(parents=True, exist_ok=True)
        resolver.write_text(name_servers)
    (STATE / "root").mkdir(parents=True, mode=0o700)
    os.environ["HOME"] = str(STATE / "root")
    os.chdir(STATE)


def write_inventory(hosts: list[str], **variables: object) -> Path:
    lines = ["[lab]", *hosts, "[lab:vars]", *(f"{name}={value}" for name, value in variables.items())]
    inventory = STATE / f"{len(hosts)}-hosts.ini"
    inventory.write_text("\n".join(lines) + "\n")
    return inventory


def local_hosts(count: int) -> Path:
    return write_inventory([f"node{number}" for number in range(1, count + 1)], ansible_connection="local")


def ssh_hosts(count: int, round_trip: float = 0) -> Path:
    """Each is an account with an address of its own and passwordless sudo, behind one sshd."""
    run("ip", "link", "set", "lo", "up")
    names = [f"host{number:03}" for number in range(1, count + 1)]
    addresses = [f"127.1.{index // 250}.{index % 250 + 1}" for index in range(count)]
    add_accounts(names)
    start_sshd()
    if round_trip:
        relay(("0.0.0.0", DELAYED_PORT), SSHD_PORT, round_trip)
    port = DELAYED_PORT if round_trip else SSHD_PORT
    wait_until("the hosts listen", lambda: is_listening(SSHD_PORT))
    (STATE / "root/.ssh").mkdir()
    (STATE / "root/.ssh/known_hosts").write_text(f"* {(STATE / 'host_key.pub').read_text()}")
    pairs = zip(names, addresses, strict=True)
    return write_inventory(
        [f"{name} ansible_host={address} ansible_user={name}" for name, address in pairs],
        ansible_port=port,
        ansible_ssh_private_key_file=STATE / "user_key",
        ansible_python_interpreter="/usr/bin/python3",
    )


def add_accounts(names: list[str]) -> None:
    for layer in ("upper", "work"):
        (STATE / layer).mkdir()
    run("mount", "-t", "overlay", "-o", f"lowerdir=/etc,upperdir={STATE}/upper,workdir={STATE}/work", "etc", "/etc")
    for folder in ("/srv", "/var/log"):
        run("mount", "-t", "tmpfs", "-o", "mode=755", "private", folder)
    passwd = Path("/etc/passwd")
    passwd.write_text(re.sub(r"(?m)^(root(:[^:]*){4}):[^:]*", rf"\1:{STATE}/root", passwd.read_text()))
    for uid, name in enumerate(names, FIRST_UID):
        append("/etc/passwd", f"{name}:x:{uid}:{uid}::{STATE}/{name}:/bin/sh")
        append("/etc/group", f"{name}:x:{uid}:")
        append("/etc/shadow", f"{name}:*:20000::::::")
        (STATE / name).mkdir()
        os.chown(STATE / name, uid, uid)
    append("/etc/sudoers", "ALL ALL=(ALL) NOPASSWD: ALL")
    append("/etc/hosts", f"127.0.0.1 {socket.gethostname()}")


def append(path: str | Path, line: str) -> None:
    with open(path, "a") as file:
        print(line, file=file)


def make_key(name: str) -> Path:
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", STATE / name)
    return STATE / name


def start_sshd() -> None:
    Path("/run/sshd").mkdir()
    (STATE / "sshd_config").write_text(
        f"ListenAddress 0.0.0.0:{SSHD_PORT}\nHostKey {make_key('host_key')}\n"
        f"AuthorizedKeysFile {make_key('user_key')}.pub\nMaxStartups 2000\nUsePAM no\nSubsystem sftp internal-sftp\n"
    )
    run("/usr/sbin/sshd", "-f", STATE / "sshd_config", "-E", STATE / "sshd.log")


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def relay(address: tuple[str, int], port: int, round_trip: float) -> None:
    """Makes `address` lead to a port of 127.0.0.1 from afar."""
    listener = socket.create_server(address)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    threading.Thread(target=lambda: asyncio.run(serve_delayed(listener, port, round_trip / 2)), daemon=True).start()


async def serve_delayed(listener: socket.socket, port: int, one_way: float) -> None:
    async def accept(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        from_server, to_server = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(forward(from_client, to_server, one_way), forward(from_server, to_client, one_way))

    server = await asyncio.start_server(accept, sock=listener)
    await server.serve_forever()


async def forward(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float) -> None:
    """Delays each piece without holding up the next, as distance does."""
    loop = asyncio.get_running_loop()

    def deliver(piece: bytes) -> None:
        if not sink.is_closing():
            sink.write(piece)

    try:
        while piece := await source.read(1 << 18):
            loop.call_later(delay, deliver, piece)
    except OSError:
        pass
    loop.call_later(delay, sink.close)
