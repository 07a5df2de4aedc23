#!/usr/bin/env python3
"""Times Understudy beside tuned Ansible and Mitogen, then at scale, and prints both tables.

It builds the release binary, installs the peers and sets up its own hosts. It needs root.
docs/performance.md describes the method.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import lab
import race
import scale
from timing import Setup

REPOSITORY = Path(__file__).resolve().parent.parent
PEER_PACKAGES = ["ansible-core==2.19.15", "ansible==12.3.0", "mitogen==0.3.54", "netaddr", "passlib"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    names = ", ".join([*race.WORKLOADS, *scale.LINES])
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"only these, of: {names}")
    parser.add_argument("--engine", type=os.path.abspath, help="a binary to time, in place of a new release build")
    parser.add_argument("--peers", default="ansible,mitogen", help="which to time; empty for none")
    parser.add_argument("--venv", type=os.path.abspath, help="a virtualenv that has the peers already")
    parser.add_argument("--content", type=os.path.abspath, help="a folder that has the roles and collections already")
    parser.add_argument("--image", type=os.path.abspath, help="a Debian root folder, made if missing")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each engine")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - {*race.WORKLOADS, *scale.LINES}:
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    if unknown := set(arguments.peers.split(",")) - {"", *race.PEERS}:
        parser.error(f"no such peer: {', '.join(sorted(unknown))}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def setup_from(arguments: argparse.Namespace) -> Setup:
    target = Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target")).absolute()
    work = target / "bench"
    return Setup(
        work=work,
        engine=Path(arguments.engine or target / "release/understudy"),
        venv=Path(arguments.venv or work / "venv"),
        content=Path(arguments.content or work / "content"),
        image=Path(arguments.image or work / "debian"),
        peers=[peer for peer in arguments.peers.split(",") if peer],
        runs=arguments.runs,
    )


def install_peers(venv: Path) -> None:
    if not (venv / "bin/ansible-playbook").exists():
        lab.run(sys.executable, "-m", "venv", venv)
        lab.run(venv / "bin/pip", "install", "--quiet", *PEER_PACKAGES)


def print_table(heading: list[str], rows: list[str], arguments: argparse.Namespace) -> bool:
    """Measures each row in namespaces of its own, which take every change and process with them."""
    print(f"\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|", flush=True)
    options = [f"--{name}={value}" for name, value in vars(arguments).items() if is_passed_on(name, value)]
    all_ran = True
    for row in rows:
        # The booted host installs packages, so it shares this machine's network.
        network = [] if row in race.WORKLOADS and race.WORKLOADS[row].boots_debian else ["--net"]
        namespaces = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc", *network]
        # The shell stays as process 1, to reap orphans.
        reaper = ["sh", "-c", '"$@"; exit', "sh"]
        if subprocess.run([*namespaces, *reaper, sys.executable, __file__, "--inside", row, *options]).returncode:
            print(f"| {row} | failed |", flush=True)
            all_ran = False
    return all_ran


def is_passed_on(name: str, value: object) -> bool:
    return value is not None and name not in ("rows", "inside")


def main() -> int:
    arguments = parse_arguments()
    setup = setup_from(arguments)
    if arguments.inside:
        (row,) = arguments.rows
        lab.private_state()
        for cells in [race.measure(row, setup)] if row in race.WORKLOADS else scale.LINES[row](setup):
            print(f"| {' | '.join(cells)} |", flush=True)
        return 0

    if os.geteuid() != 0:
        sys.exit("The benchmark needs root, for namespaces of its own. It leaves this machine's users alone.")
    workloads = [name for name in race.WORKLOADS if name in (arguments.rows or race.WORKLOADS)]
    lines = [name for name in scale.LINES if name in (arguments.rows or scale.LINES)]
    setup.work.mkdir(parents=True, exist_ok=True)
    if not arguments.engine:
        lab.run("cargo", "build", "--release", "--locked", "--manifest-path", REPOSITORY / "Cargo.toml")
    if workloads:
        install_peers(setup.venv)
    tables = [(race.HEADING, workloads), (scale.HEADING, lines)]
    return int(not all([print_table(heading, rows, arguments) for heading, rows in tables if rows]))


if __name__ == "__main__":
    sys.exit(main())
