#!/usr/bin/env python3
"""Times `sclass jobs` beside squeue on a real slurmctld, and counts its RPCs."""

import argparse
import re
import resource
import signal
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import workload
from cluster import Cluster, Cost, start_cluster

NODES = 64
CLASSES = ("high", "medium", "low")
# squeue comes first: the others are given as a ratio to it.
COMMANDS = (
    "squeue",
    "sclass jobs",
    "sclass jobs --json",
    "sclass when --gpus=8 --json",
    "sclass queues",
)


def fill(cluster: Cluster, jobs: int) -> None:
    """Every GPU is held by a high job, so that all the others stay pending."""
    for node in range(1, NODES + 1):
        cluster.allocate(workload.Job("high", workload.GPUS_PER_NODE, node=node))
    for index in range(jobs - NODES):
        cluster.batch(workload.pending(CLASSES[index % len(CLASSES)], index))
    cluster.expect(RUNNING=NODES, PENDING=jobs - NODES)


def requests(cluster: Cluster) -> Counter[str]:
    """What clients have asked of the controller so far, but for sdiag itself."""
    found = re.findall(
        r"(REQUEST_\w+_(?:INFO|STATUS)) .*count:(\d+)", cluster.run("sdiag")
    )
    return Counter({name: int(n) for name, n in found if "STATS" not in name})


def count_rpcs(cluster: Cluster, command: str) -> int:
    before = requests(cluster)
    cluster.run(*command.split())
    return (requests(cluster) - before).total()


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_command(cluster: Cluster, command: str) -> Cost:
    cpu, wall = children_cpu(), time.monotonic()
    cluster.run(*command.split())
    return Cost(children_cpu() - cpu, time.monotonic() - wall)


def time_commands(cluster: Cluster, rounds: int) -> dict[str, Cost]:
    """Medians. The commands take turns, so that other load hits them alike."""
    turns = [[time_command(cluster, each) for each in COMMANDS] for _ in range(rounds)]
    return {
        command: Cost(
            statistics.median(cost.cpu for cost in costs),
            statistics.median(cost.wall for cost in costs),
        )
        for command, costs in zip(COMMANDS, zip(*turns))
    }


def report(cluster: Cluster, jobs: int, rounds: int) -> None:
    for listing in (("squeue", "-h"), ("sclass", "jobs", "-n")):
        if len(cluster.run(*listing).splitlines()) != jobs:
            raise RuntimeError(f"{listing[0]} does not list {jobs} jobs")
    medians = time_commands(cluster, rounds)
    squeue = medians["squeue"]
    print(
        f"| With {jobs:,} jobs | CPU ms | Against squeue | Wall time against it | RPCs |"
    )
    print("|---|--:|--:|--:|--:|")
    for command, cost in medians.items():
        print(
            f"| `{command}` | {1000 * cost.cpu:.0f} | {cost.cpu / squeue.cpu:.2f}"
            f" | {cost.wall / squeue.wall:.2f} | {count_rpcs(cluster, command)} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--build", type=Path, required=True, help="the build folder")
    parser.add_argument("--jobs", type=int, default=10000, help=f"from {NODES}")
    parser.add_argument("--rounds", type=int, default=21, help="runs of each command")
    arguments = parser.parse_args()
    if arguments.jobs < NODES or arguments.rounds < 1:
        parser.error(f"it takes at least {NODES} jobs and one round")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with start_cluster(arguments.build, NODES, []) as cluster:
            fill(cluster, arguments.jobs)
            report(cluster, arguments.jobs, arguments.rounds)
    except (RuntimeError, OSError) as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
