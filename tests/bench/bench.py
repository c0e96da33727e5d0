#!/usr/bin/env python3
"""Measures stock Slurm and sclass on the same jobs, on a real slurmctld."""

import argparse
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from bounds import BOUNDS, SITUATIONS, Bound
from cluster import hostlist, start_cluster
from report import figure, tables
from results import Results, Sample
from rows import ROWS, Row
from scene import Scene

CHECKOUT = Path(__file__).resolve().parents[2]
ROW_NAMES = [*(row.name for row in ROWS), *(bound.name for bound in BOUNDS)]
VARIANTS = ["stock", "sclass"]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add: Callable[..., object] = parser.add_argument
    add("--build", type=Path, default=CHECKOUT / "build", help="the build folder")
    add("--output", type=Path, help="a file for the samples, which report.py reads")
    add(
        "--rows",
        nargs="+",
        choices=ROW_NAMES,
        default=ROW_NAMES,
        metavar="ROW",
        help="what to measure",
    )
    add(
        "--variants",
        nargs="+",
        choices=VARIANTS,
        default=VARIANTS,
        help="what to measure it on",
    )
    add(
        "--rounds",
        type=positive,
        default=1,
        help="of everything, on fresh clusters",
    )
    add("--nodes", nargs="+", type=positive, default=[256, 1024], help="sizes, from 16")
    add("--repeats", type=positive, default=3, help="of each measurement in a round")
    add(
        "--percent",
        type=positive,
        default=100,
        help="of the pending jobs that a row names",
    )
    add("--perf", type=Path, metavar="DIR", help="record a profile of each row there")
    arguments = parser.parse_args()
    if min(arguments.nodes) < 16:
        parser.error("--nodes: the rows need at least 16")
    if not (arguments.build / "tests/bench/bench-nodes").exists():
        parser.error(
            f"the benchmark is not built in {arguments.build}; run make bench there"
        )
    return arguments


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def measure_rows(
    arguments: argparse.Namespace,
    nodes: int,
    variant: str,
    rows: Sequence[Row | Bound],
    queues: dict[str, range],
    options: Sequence[str] = (),
) -> Iterator[Sample]:
    """On one cluster, those of `rows` that were asked for."""
    rows = [row for row in rows if row.name in arguments.rows]
    if not rows:
        return
    # One decision of stock Slurm outlasts the default of 10 s.
    options = ["--conf=MessageTimeout=600", *options]
    if variant == "stock":
        options.append("--stock")
    options += (
        f"--partition={queue} Nodes={hostlist(own)} AllowQos=high,medium,low"
        for queue, own in queues.items()
        if queue != "main"
    )
    with start_cluster(arguments.build, nodes, options) as cluster:
        scene = Scene(cluster, arguments.repeats, arguments.percent / 100, queues)
        for row in rows:
            if arguments.perf:
                cluster.profile = arguments.perf / f"{row.name}-{nodes}-{variant}.perf"
            for value in row.measure(scene):
                note(
                    f"{variant}, {nodes} nodes, {row.name}: {figure(value)} {row.unit}"
                )
                yield Sample(row.name, nodes, variant, value, os.getloadavg()[0])


def measure_costs(
    arguments: argparse.Namespace, nodes: int, variant: str
) -> Iterator[Sample]:
    everywhere = {"main": range(1, nodes + 1)}
    yield from measure_rows(arguments, nodes, variant, ROWS, everywhere)
    for situation in SITUATIONS:
        queues = everywhere | situation.queues(nodes)
        yield from measure_rows(
            arguments, nodes, variant, situation.bounds(), queues, situation.options
        )


def main() -> None:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if arguments.perf:
        arguments.perf.mkdir(parents=True, exist_ok=True)
    results = Results()
    try:
        for _ in range(arguments.rounds):
            for nodes in arguments.nodes:
                for variant in arguments.variants:
                    results.costs.extend(measure_costs(arguments, nodes, variant))
    except KeyboardInterrupt:
        sys.exit("bench: interrupted")
    except (RuntimeError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
    finally:
        print(tables(results), end="")
        if arguments.output:
            results.write(arguments.output)


if __name__ == "__main__":
    main()
