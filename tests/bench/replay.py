"""Replays a busy stretch of the Philly trace, and counts the work lost."""

import csv
import math
import random
import statistics
import time
from collections import deque
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path

from cluster import Cluster, Status
from workload import GPUS_PER_NODE, Job

HOUR = 3600
OVERLOAD = 1.1  # GPU time asked for, over what the nodes have
CLASS_SHARES = {"high": 20, "medium": 30, "low": 50}
RESTART_COST = 300  # sclass's default
REQUEUE_DELAY = 120  # Slurm's default
POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Arrival:
    at: float
    seconds: float
    gpus: int


@dataclass(frozen=True)
class Stretch:
    """Times in `arrivals` count from `start`, which is a Unix time."""

    start: int
    seconds: int
    arrivals: list[Arrival]

    def gpu_seconds(self) -> float:
        return sum(a.gpus * min(a.seconds, self.seconds - a.at) for a in self.arrivals)

    def __str__(self) -> str:
        start = datetime.fromtimestamp(self.start, timezone.utc)
        return f"{len(self.arrivals)} jobs from {start:%F %R}"

    def nodes(self) -> int:
        gpus = self.gpu_seconds() / self.seconds / OVERLOAD
        return max(1, int(gpus / GPUS_PER_NODE))


def busiest_stretch(trace: Path, seconds: int, rank: int = 1) -> Stretch:
    """Cuts the trace into stretches, and ranks them by the GPU time asked for."""
    stretches: dict[int, Stretch] = {}
    with trace.open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            stamp = datetime.fromisoformat(row["timestamp"])
            unix = int(stamp.replace(tzinfo=timezone.utc).timestamp())
            start = unix - unix % seconds
            arrival = Arrival(
                unix - start, float(row["duration"]), int(row["num_gpus"])
            )
            stretch = stretches.setdefault(start, Stretch(start, seconds, []))
            stretch.arrivals.append(arrival)
    if rank > len(stretches):
        raise RuntimeError(f"{trace} has only {len(stretches)} stretches")
    busiest = sorted(stretches.values(), key=Stretch.gpu_seconds)[-rank]
    busiest.arrivals.sort(key=lambda arrival: arrival.at)
    return busiest


def sandbox_options(variant: str, speed: int) -> list[str]:
    """Slurm's timers, as short as they go; replay() cuts the requeue delay."""
    scheduler = (
        "sched_interval=1,bf_interval=1,batch_sched_delay=0,sched_min_interval=0"
    )
    if variant == "youngest-first":
        scheduler += ",preempt_youngest_first"
    return [
        f"--sclass=RestartCost={RESTART_COST // speed}"
        if variant == "sclass"
        else "--stock",
        f"--conf=SchedulerParameters={scheduler}",
        "--conf=KillWait=1",
        "--conf=MessageTimeout=5",
    ]


@dataclass(eq=False)
class History:
    """One job's course, in the trace's seconds. A victim starts afresh."""

    arrival: Arrival
    qos: str
    started: float | None = None
    ended: float | None = None
    due: float | None = None  # the end of its requeue delay
    restarts: int = 0
    lost_runs: list[float] = field(default_factory=list)

    def job(self, speed: int) -> Job:
        gpus = self.arrival.gpus
        minutes = math.ceil(2 * self.arrival.seconds / speed / 60)
        if gpus > GPUS_PER_NODE:
            return Job(self.qos, gpus, 0, minutes)
        return Job(self.qos, gpus, 1, minutes)

    def requeue(self, now: float) -> None:
        self.lost_runs.append(self.last_run(now))
        self.started = None
        self.due = now + REQUEUE_DELAY

    def observe(self, status: Status, now: float) -> None:
        if status.restarts > self.restarts:
            self.restarts = status.restarts
            self.requeue(now)
        if status.state == "RUNNING" and self.started is None:
            self.started, self.due = now, None

    def last_run(self, now: float) -> float:
        return 0 if self.started is None else (self.ended or now) - self.started

    def waited(self, now: float) -> float:
        """All of its time so far that it did not run."""
        ran = sum(self.lost_runs) + self.last_run(now)
        return (self.ended or now) - self.arrival.at - ran


def _advance(cluster: Cluster, live: dict[int, History], now: float) -> None:
    statuses = cluster.jobs()
    for job_id, history in list(live.items()):
        status = statuses[job_id]
        if status.state not in ("PENDING", "RUNNING", "COMPLETING"):
            raise RuntimeError(f"job {job_id} is {status.state}")
        history.observe(status, now)
        if history.last_run(now) >= history.arrival.seconds:
            history.ended = now
            cluster.end(job_id)
            del live[job_id]
        elif status.state == "PENDING" and history.due and history.due <= now:
            history.due = None
            cluster.begin(job_id)


def with_classes(stretch: Stretch, nodes: int, seed: int) -> list[History]:
    """The jobs that fit on so many nodes, before anything has happened to them."""
    rng = random.Random(seed)
    classes = rng.choices(
        list(CLASS_SHARES), list(CLASS_SHARES.values()), k=len(stretch.arrivals)
    )
    return [
        History(arrival, qos)
        for arrival, qos in zip(stretch.arrivals, classes)
        if arrival.gpus <= nodes * GPUS_PER_NODE
    ]


def replay(
    cluster: Cluster, stretch: Stretch, speed: int, seed: int
) -> dict[str, float]:
    histories = with_classes(stretch, cluster.nodes, seed)
    future = deque(histories)
    live: dict[int, History] = {}
    origin = time.monotonic()
    while (now := (time.monotonic() - origin) * speed) < stretch.seconds:
        while future and future[0].arrival.at <= now:
            history = future.popleft()
            live[cluster.batch(history.job(speed))] = history
        _advance(cluster, live, (time.monotonic() - origin) * speed)
        time.sleep(POLL_SECONDS)
    return summarise(histories, cluster.nodes, now)


def summarise(histories: list[History], nodes: int, now: float) -> dict[str, float]:
    lost = sum(h.arrival.gpus * sum(h.lost_runs) for h in histories)
    kept = sum(h.arrival.gpus * h.last_run(now) for h in histories)
    capacity = nodes * GPUS_PER_NODE * now
    figures = {
        "GPU-hours lost": lost / HOUR,
        "Preemptions": sum(len(h.lost_runs) for h in histories),
        "GPUs stopped": sum(h.arrival.gpus * len(h.lost_runs) for h in histories),
        "Jobs finished": sum(h.ended is not None for h in histories),
        "GPUs allocated, %": 100 * (lost + kept) / capacity,
        "GPUs doing work that was kept, %": 100 * kept / capacity,
    }
    for qos in CLASS_SHARES:
        waits = [h.waited(now) / 60 for h in histories if h.qos == qos]
        if waits:
            figures[f"Mean wait of {qos} jobs, minutes"] = statistics.mean(waits)
    return figures
