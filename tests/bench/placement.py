#!/usr/bin/env python3
"""Counts the jobs that stock Slurm and sclass split across link islands.

Both get the same seeded arrivals and departures, on a real slurmctld with
emulated nodes. A job that does not start at once is withdrawn.
"""

import argparse
import math
import random
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cluster import Cluster, start_cluster, wait_for
from workload import CPUS_PER_GPU, GPUS_PER_NODE, Job

MACHINES = {"two islands of 4": 4, "four bridged pairs": 2}
SIZES = (1,) * 10 + (2,) * 5 + (4,) * 4 + (8,)
GPUS_PER_SOCKET = GPUS_PER_NODE // 2
CORES_PER_SOCKET = GPUS_PER_SOCKET * CPUS_PER_GPU


@dataclass
class Tally:
    arrived: int = 0
    started: int = 0
    far: int = 0  # with a GPU that has no core of the job on its socket
    divisible: int = 0  # of more than one GPU and less than a node
    split: int = 0  # on more islands than their size takes


def gres_options(island: int) -> Iterator[str]:
    """With links as AutoDetect would count them, which Slurm itself uses too."""
    for gpu in range(GPUS_PER_NODE):
        first = gpu // GPUS_PER_SOCKET * CORES_PER_SOCKET
        links = (
            -1 if other == gpu else 4 * (other // island == gpu // island)
            for other in range(GPUS_PER_NODE)
        )
        yield (
            f"--gres=Name=gpu File=@DIR@/dev/nvidia{gpu}"
            f" Cores={first}-{first + CORES_PER_SOCKET - 1} Links={','.join(map(str, links))}"
        )


def numbers(ranges: str) -> set[int]:
    ends = (part.split("-") for part in ranges.split(","))
    return {n for end in ends for n in range(int(end[0]), int(end[-1]) + 1)}


def count(tally: Tally, details: str, island: int) -> bool:
    """Adds what `scontrol -d show job` says. False if the job has not started."""
    tally.arrived += 1
    held = re.search(r"CPU_IDs=(\S+) .*IDX:([\d,-]+)", details)
    if not held:
        return False
    cores, gpus = map(numbers, held.groups())
    tally.started += 1
    tally.far += not (
        {gpu // GPUS_PER_SOCKET for gpu in gpus} <= {core // CORES_PER_SOCKET for core in cores}
    )
    if 1 < len(gpus) < GPUS_PER_NODE:
        tally.divisible += 1
        tally.split += len({gpu // island for gpu in gpus}) > math.ceil(len(gpus) / island)
    return True


def end(cluster: Cluster, job_id: int) -> None:
    cluster.end(job_id)
    wait_for(lambda: cluster.jobs(job_id)[job_id].state == "CANCELLED", poll=0.002)


def play(cluster: Cluster, island: int, load: float, arrivals: int) -> Tally:
    """One job arrives in each turn; lifetimes are exponential and set the load."""
    rng = random.Random(1)
    mean_life = load * cluster.nodes * GPUS_PER_NODE / (sum(SIZES) / len(SIZES))
    leaving: dict[int, list[int]] = {}
    tally = Tally()
    warm_up = int(2 * mean_life)
    for turn in range(warm_up + arrivals):
        for job_id in leaving.pop(turn, []):
            end(cluster, job_id)
        gpus, life = rng.choice(SIZES), math.ceil(rng.expovariate(1 / mean_life))
        job_id = cluster.allocate(Job("medium", gpus))
        details = cluster.run("scontrol", "-d", "show", "job", str(job_id))
        if count(tally if turn >= warm_up else Tally(), details, island):
            leaving.setdefault(turn + life, []).append(job_id)
        else:
            end(cluster, job_id)
    for job_ids in leaving.values():
        for job_id in job_ids:
            end(cluster, job_id)
    return tally


def share(part: int, whole: int) -> str:
    return f"{100 * part / max(whole, 1):.1f}% ({part} of {whole})"


def report(arguments: argparse.Namespace) -> None:
    print("| Nodes with | Load | Scheduler | Split | A GPU with no near core | Did not fit |")
    print("|---|---|---|---|---|---|")
    for machine, island in MACHINES.items():
        gres = list(gres_options(island))
        for variant, options in (("stock", ["--stock", *gres]), ("sclass", gres)):
            with start_cluster(arguments.build, arguments.nodes, options) as cluster:
                for load in arguments.load:
                    tally = play(cluster, island, load / 100, arguments.arrivals)
                    print(
                        f"| {machine} | {load}% | {variant}"
                        f" | {share(tally.split, tally.divisible)}"
                        f" | {share(tally.far, tally.started)}"
                        f" | {share(tally.arrived - tally.started, tally.arrived)} |",
                        flush=True,
                    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    build = Path(__file__).resolve().parents[2] / "build"
    parser.add_argument("--build", type=Path, default=build, help="the build folder")
    parser.add_argument("--nodes", type=int, default=16, help="of 8 GPUs (16)")
    parser.add_argument("--arrivals", type=int, default=2000, help="at each load (2000)")
    parser.add_argument(
        "--load", type=int, nargs="+", default=[70, 90], help="offered, in %% of the GPUs (70 90)"
    )
    arguments = parser.parse_args()
    if min(arguments.nodes, arguments.arrivals, *arguments.load) < 1:
        parser.error("the numbers must be above 0")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        report(arguments)
    except KeyboardInterrupt:
        sys.exit("placement: interrupted")
    except (RuntimeError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"placement: {error}")


if __name__ == "__main__":
    main()
