"""Builds a case's folder, and describes what is in it afterwards."""

import fcntl
import os
import re
import stat
import struct
from collections.abc import Iterator

from case import Case, Json, Node

# The times of all that a case starts with.
BUILT = 1_500_000_000
# No case asks for a later time than this.
RECENT = 1_700_000_000
GET_FLAGS, SET_FLAGS = 0x80086601, 0x40086602
BACKUP = re.compile(r"\.\d+\.[\d-]+@[\d:]+~$")


def build(case: Case) -> None:
    os.makedirs(case.path())
    for node in case.nodes:
        create(case, node)
    # A folder comes last, so that it passes nothing on to what it starts with.
    for node in reversed(case.nodes):
        if node.kind != "hardlink":
            decorate(case.path(node.path), node)
    for node in case.nodes:
        if node.flags:
            flags(case.path(node.path), SET_FLAGS, node.flags)


def create(case: Case, node: Node) -> None:
    path = case.path(node.path)
    if node.kind == "folder":
        os.makedirs(path, exist_ok=True)
    elif node.kind == "symlink":
        os.symlink(node.content, path)
    elif node.kind == "hardlink":
        os.link(case.path(node.content), path)
    else:
        with open(path, "wb") as file:
            file.write(os.fsencode(node.content))


def decorate(path: str, node: Node) -> None:
    os.lchown(path, node.uid, node.gid)
    if node.kind != "symlink":
        os.chmod(path, node.mode)
    for name, value in node.xattrs.items():
        os.setxattr(path, name, bytes.fromhex(value))
    os.utime(path, (BUILT, BUILT), follow_symlinks=False)


def flags(path: str, request: int, bits: int = 0) -> int:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return int(struct.unpack("l", fcntl.ioctl(descriptor, request, struct.pack("l", bits)))[0])
    finally:
        os.close(descriptor)


def observe(case: Case) -> Json:
    root = case.path().rstrip("/")
    found = {path: os.lstat(path) for path in walk(root)}
    return {
        BACKUP.sub(".BACKUP", os.path.relpath(path, root)): describe(case, path, status)
        for path, status in found.items()
    }


def walk(path: str) -> Iterator[str]:
    yield path
    if not os.path.islink(path) and os.path.isdir(path):
        for name in sorted(os.listdir(path)):
            yield from walk(f"{path}/{name}")


def describe(case: Case, path: str, status: os.stat_result) -> Json:
    entry: Json = {"mode": stat.filemode(status.st_mode), "owner": f"{status.st_uid}:{status.st_gid}"}
    if stat.S_ISLNK(status.st_mode):
        return entry | {"target": os.readlink(path)}
    entry |= {name: os.getxattr(path, name).hex() for name in os.listxattr(path)}
    if bits := flags(path, GET_FLAGS):
        entry["flags"] = bits
    is_file = stat.S_ISREG(status.st_mode)
    # A temporary file moves its folder's time, and any reading moves the time of access.
    if status.st_mtime < RECENT and (is_file or status.st_mtime != BUILT):
        entry["modified"] = int(status.st_mtime)
    if status.st_atime < RECENT and status.st_atime != BUILT and "access_time" in case.arguments:
        entry["accessed"] = int(status.st_atime)
    if is_file:
        with open(os.open(path, os.O_RDONLY | os.O_NOATIME), "rb") as file:
            entry |= {"links": status.st_nlink, "content": os.fsdecode(file.read())}
    return entry
