#!/usr/bin/env python3
"""Plays a busy stretch of the Philly trace on a real slurmctld and in the simulator."""

import argparse
import math
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import repeat
from pathlib import Path

import philly
from cluster import Cluster, Status, start_cluster
from philly import HOUR, Arrival, Stretch
from report import table
from simulation import (
    PATIENT,
    PLAIN,
    REPORTS,
    REQUEUE_DELAY,
    RESTART_COST,
    YOUNGEST_FIRST,
    Figures,
    Policy,
    simulate,
    total,
    waits,
)
from workload import DAY, GPUS_PER_NODE, Job

STOCK = Policy("stock")
POLICIES = {
    "stock": STOCK,
    "youngest-first": YOUNGEST_FIRST,
    "sclass": PLAIN,
    "reports": REPORTS,
    "patient": PATIENT,
}
POLL_SECONDS = 0.1


def sandbox_options(policy: Policy, speed: int) -> list[str]:
    """Slurm's timers, as short as they go; History cuts the requeue delay."""
    scheduler = (
        "sched_interval=1,bf_interval=1,batch_sched_delay=0,sched_min_interval=0,"
        f"bf_window={DAY // speed},bf_resolution=1"
    )
    if policy.is_youngest_first:
        scheduler += ",preempt_youngest_first"
    options = [f"--sclass={line}" for line in policy.settings(speed)]
    return [
        *(["--stock"] if policy in (STOCK, YOUNGEST_FIRST) else options),
        f"--conf=SchedulerParameters={scheduler}",
        "--conf=AuthInfo=socket=@DIR@/run/munge.socket,cred_expire=3600",
        "--conf=KillWait=1",
        "--conf=MessageTimeout=5",
    ]


@dataclass(eq=False)
class History:
    """One job's course, in the trace's seconds. A victim resumes from its last save."""

    arrival: Arrival
    started: float | None = None
    ended: float | None = None
    due: float | None = None  # the end of its requeue delay
    restarts: int = 0
    saves: int = 0  # that it has reported in this run
    kept: float = 0  # of its earlier runs
    losses: list[float] = field(default_factory=list)

    def job(self, speed: int) -> Job:
        arrival = self.arrival
        return Job(
            arrival.qos,
            arrival.gpus,
            nodes=int(arrival.gpus <= GPUS_PER_NODE),
            minutes=arrival.time_limit // speed // 60,
            comment="saves_to=checkpoints" if arrival.reports_saves else None,
        )

    def run_seconds(self, now: float) -> float:
        return 0 if self.started is None else (self.ended or now) - self.started

    def observe(self, status: Status, now: float) -> None:
        if status.restarts > self.restarts:
            ran, every = self.run_seconds(now), self.arrival.save_every
            self.losses.append(ran % every if every else ran)
            self.kept += ran - self.losses[-1]
            self.restarts, self.saves = status.restarts, 0
            self.started, self.due = None, now + REQUEUE_DELAY
        if status.state == "RUNNING" and self.started is None:
            self.started, self.due = now, None

    def has_new_save(self, now: float) -> bool:
        """True once for each save that it is to report."""
        before = self.saves
        if self.arrival.reports_saves:
            self.saves = int(self.run_seconds(now) // self.arrival.save_every)
        return self.saves > before

    def figures(self) -> Figures:
        assert self.ended is not None
        ran = self.kept + sum(self.losses) + self.run_seconds(self.ended)
        gpus = self.arrival.gpus / HOUR
        return Figures(
            jobs=1,
            preemptions=len(self.losses),
            lost=gpus * sum(self.losses),
            restarts=gpus * RESTART_COST * len(self.losses),
            used=gpus * ran,
            waited=self.ended - self.arrival.at - ran,
        )


def _advance(
    cluster: Cluster, live: dict[int, History], now: float, lead: float
) -> None:
    """A job is ended at the poll nearest to its time, which may be `lead` early."""
    statuses = cluster.jobs()
    for job_id, history in list(live.items()):
        status = statuses[job_id]
        if status.state not in ("PENDING", "RUNNING", "COMPLETING"):
            raise RuntimeError(f"job {job_id} is {status.state}")
        history.observe(status, now)
        left = history.arrival.seconds - history.kept - history.run_seconds(now)
        if history.started is not None and left <= lead:
            history.ended = now
            cluster.end(job_id)
            del live[job_id]
        elif history.has_new_save(now):
            cluster.report_save(job_id)
        elif status.state == "PENDING" and history.due and history.due <= now + lead:
            history.due = None
            cluster.begin(job_id)


def replay(cluster: Cluster, jobs: list[Arrival], speed: int) -> list[History]:
    """Until all have ended."""
    histories = [History(job) for job in jobs]
    future = deque(histories)
    live: dict[int, History] = {}
    origin = time.monotonic() - jobs[0].at / speed

    def now() -> float:
        return (time.monotonic() - origin) * speed

    while future or live:
        while future and future[0].arrival.at <= now():
            history = future.popleft()
            live[cluster.batch(history.job(speed))] = history
        _advance(cluster, live, now(), POLL_SECONDS * speed / 2)
        time.sleep(POLL_SECONDS)
    return histories


def jobs_for(
    arguments: argparse.Namespace, stretch: Stretch, policy: Policy
) -> list[Arrival]:
    """Time limits are whole minutes of the controller's, and twice what is needed."""
    minute = 60 * arguments.speed
    reporters = None if arguments.afresh else policy.reporters
    return [
        replace(
            job,
            time_limit=arguments.time_limits
            * minute
            * math.ceil(2 * job.seconds / minute),
        )
        for job in philly.assume(stretch.arrivals, arguments.seed, reporters)
        if job.gpus <= stretch.nodes() * GPUS_PER_NODE
    ]


def play_for_real(
    arguments: argparse.Namespace, stretch: Stretch, policy: Policy
) -> dict[str, Figures]:
    options = sandbox_options(policy, arguments.speed)
    with start_cluster(arguments.build, stretch.nodes(), options) as cluster:
        histories = replay(
            cluster, jobs_for(arguments, stretch, policy), arguments.speed
        )
    return {
        qos: total(h.figures() for h in histories if h.arrival.qos == qos)
        for qos in philly.CLASS_SHARES
    }


def _measures(by_class: dict[str, Figures]) -> list[float]:
    figures = total(by_class.values())
    return [figures.loss(), figures.lost, figures.preemptions, figures.mean_wait() / 60]


def _beside(simulated: float, real: float) -> str:
    return (
        f"{simulated:,.0f} ({simulated / real - 1:+.1%})"
        if real
        else f"{simulated:,.0f}"
    )


def rows(arguments: argparse.Namespace, stretch: Stretch) -> Iterator[list[str]]:
    policies = [POLICIES[name] for name in arguments.policies]
    simulated = {
        policy: simulate(
            arguments.build,
            jobs_for(arguments, stretch, policy),
            stretch.nodes(),
            policy,
        )
        for policy in policies
        if policy != STOCK
    }
    with ProcessPoolExecutor(arguments.at_once) as pool:
        results = pool.map(play_for_real, repeat(arguments), repeat(stretch), policies)
        for policy, real in zip(policies, results):
            yield [policy.name, *(f"{n:,.0f}" for n in _measures(real)), waits(real)]
            if policy in simulated:
                cells = map(_beside, _measures(simulated[policy]), _measures(real))
                yield ["*simulated*", *cells, waits(simulated[policy])]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--build", type=Path, required=True, help="the build folder")
    add("--trace", type=Path, default=philly.PHILLY, help="in ElasticFlow's form")
    add("--minutes", type=int, default=300, help="of the trace")
    add("--stretch", type=int, default=1, help="1 is the busiest, 2 the next")
    add("--speed", type=int, default=30, choices=(10, 20, 30, 60), help="times life's")
    add("--seed", type=int, default=1, help="for the classes and intervals")
    add(
        "--policies",
        nargs="+",
        choices=POLICIES,
        default=list(POLICIES),
        help="to play",
    )
    add("--afresh", action="store_true", help="no job saves")
    add("--time-limits", action="store_true", help="jobs have them, for backfill")
    add("--at-once", type=int, default=1, help="clusters that run side by side")
    arguments = parser.parse_args()
    if not arguments.trace.exists():
        print(f"skipped: there is no {arguments.trace}")
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        stretch = philly.busiest_stretch(
            philly.read(arguments.trace), 60 * arguments.minutes, arguments.stretch
        )
        header = [f"{stretch}, on {stretch.nodes()} nodes", "GPU-hours lost"]
        header += ["Without restarts", "Preemptions", "Mean wait, minutes"]
        print(table([*header, "Of high / medium / low"], rows(arguments, stretch)))
    except (RuntimeError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
