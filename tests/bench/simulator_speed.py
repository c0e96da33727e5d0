#!/usr/bin/env python3
"""Times `sclass simulate` on the whole Philly trace, and on ten of it in a row."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import philly
from philly import Arrival
from report import table
from simulation import PATIENT, PLAIN, Policy

COPIES = 10


def measure(
    build: Path, jobs: list[Arrival], nodes: int, policy: Policy
) -> tuple[float, float]:
    """Its CPU seconds, and its peak memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        trace, config, cost = (Path(folder, name) for name in ("csv", "conf", "cost"))
        with trace.open("w") as file:
            philly.write(file, philly.assume(jobs, 1, policy.reporters or None))
        config.write_text("\n".join(policy.settings()))
        # A child of this process would start with its peak.
        timer: list[str | Path] = ["time", "--format=%U %S %M", f"--output={cost}"]
        options = [f"--trace={trace}", f"--nodes={nodes}", f"--config={config}"]
        subprocess.run(
            [*timer, build.absolute() / "sclass", "simulate", *options],
            check=True,
            capture_output=True,
        )
        user, system, kilobytes = map(float, cost.read_text().split())
    return user + system, kilobytes * 1024 / 1e6


def rows(arguments: argparse.Namespace, jobs: list[Arrival]) -> Iterator[list[str]]:
    span = jobs[-1].at - jobs[0].at + 1
    many = [replace(job, at=job.at + i * span) for i in range(COPIES) for job in jobs]
    for nodes in arguments.nodes:
        for policy, name in (PLAIN, "no saves"), (PATIENT, "saves and patience"):
            seconds, megabytes = measure(arguments.build, jobs, nodes, policy)
            longer, larger = measure(arguments.build, many, nodes, policy)
            yield [
                f"{nodes} nodes, {name}",
                f"{seconds:.1f} s, {megabytes:.0f} MB",
                f"{longer:.0f} s, {larger:.0f} MB",
                f"{longer / seconds:.1f}",
            ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--build", type=Path, required=True, help="the build folder")
    add("--trace", type=Path, default=philly.PHILLY, help="in ElasticFlow's form")
    add("--nodes", type=int, nargs="+", default=[53, 128], help="sizes")
    arguments = parser.parse_args()
    if not arguments.trace.exists():
        print(f"skipped: there is no {arguments.trace}")
        return
    try:
        jobs = philly.read(arguments.trace)
        sizes = [f"{copies * len(jobs):,} jobs" for copies in (1, COPIES)]
        header = ["CPU time, memory", *sizes, "Times as long"]
        print(table(header, rows(arguments, jobs)))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
