#!/usr/bin/env python3
"""What it costs a real slurmctld when each running job reports a save once a minute."""

import argparse
import math
import signal
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import workload
from cluster import Cluster, start_cluster

MINUTE = 60
TICKS = 600  # in a minute, so that the calls are spread evenly


def fill(cluster: Cluster, jobs: int) -> list[int]:
    """Jobs of one GPU each."""
    wanted = [
        workload.Job("low", 1, node=1 + index // workload.GPUS_PER_NODE)
        for index in range(jobs)
    ]
    with cluster.preemption_off():
        job_ids = cluster.submit_all("allocate", wanted)
    cluster.expect(RUNNING=jobs)
    cluster.settle()
    return job_ids


class Reporters:
    """The jobs, which heed the pause that slurmctld asks for, as `sclass saved` does."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._paused_until: dict[int, float] = {}

    def report_all(self, job_ids: Sequence[int]) -> None:
        for job_id, pause in zip(job_ids, self._cluster.report_saves(job_ids)):
            self._paused_until[job_id] = time.monotonic() + pause

    def report(self, job_ids: Sequence[int]) -> None:
        now = time.monotonic()
        self.report_all([i for i in job_ids if self._paused_until.get(i, 0) <= now])


def share_of_core(
    cluster: Cluster,
    job_ids: Sequence[int],
    call: Callable[[Sequence[int]], None],
    minutes: int,
) -> float:
    """Of all threads, per minute's worth of calls, even if those took longer."""
    cpu, start = cluster.whole_cpu(), time.monotonic()
    for tick in range(minutes * TICKS):
        call(job_ids[tick % TICKS :: TICKS])
        time.sleep(max(0, start + (tick + 1) * MINUTE / TICKS - time.monotonic()))
    return (cluster.whole_cpu() - cpu) / (minutes * MINUTE)


def report(cluster: Cluster, jobs: int, minutes: int) -> None:
    job_ids = fill(cluster, jobs)
    reporters = Reporters(cluster)
    calls: dict[str, Callable[[Sequence[int]], None]] = {
        "does nothing": lambda _: None,
        "pings slurmctld": lambda some: cluster.ping(len(some)),
        "reports, with no rate limit": reporters.report_all,
        "reports": reporters.report,
    }
    shares = [share_of_core(cluster, job_ids, call, minutes) for call in calls.values()]
    if cluster.run("squeue", "-h", "-O", "admin_comment:").count("saved_at=") != jobs:
        raise RuntimeError("not every job has its save")
    idle, pings = shares[:2]
    print(f"| Each of {jobs:,} jobs, once a minute | Of a core | Added | Against pings |")
    print("|---|--:|--:|--:|")
    for name, share in zip(calls, shares):
        added = share - idle
        print(f"| {name} | {share:.1%} | {added:.1%} | {added / (pings - idle):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--build", type=Path, required=True, help="the build folder")
    parser.add_argument("--jobs", type=int, default=10000, help="that run")
    parser.add_argument("--minutes", type=int, default=2, help="for each row")
    arguments = parser.parse_args()
    if arguments.jobs < 1 or arguments.minutes < 1:
        parser.error("it takes at least one job and one minute")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    nodes = math.ceil(arguments.jobs / workload.GPUS_PER_NODE)
    try:
        with start_cluster(arguments.build, nodes, []) as cluster:
            report(cluster, arguments.jobs, arguments.minutes)
    except (RuntimeError, OSError) as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
