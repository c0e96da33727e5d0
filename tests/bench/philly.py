#!/usr/bin/env python3
"""Writes a stretch of the Philly trace as a trace for `sclass simulate`.

Philly has no classes and no checkpoints, so a seeded draw assumes both. Each job
keeps its class and interval whatever the share that reports. The `user` column
says `reporter` or `silent`, for `sclass simulate --by user`.
"""

import argparse
import bisect
import csv
import random
import sys
from dataclasses import astuple, dataclass, replace
from datetime import datetime, timezone
from pathlib import Path
from typing import TextIO

from workload import GPUS_PER_NODE

PHILLY = Path(__file__).resolve().parents[3] / "shared/traces/philly.csv"
HOUR = 3600
WEEK = 7 * 24 * HOUR
FIRST_MONDAY = 4 * 24 * HOUR  # of Unix time
OVERLOAD = 1.1  # GPU time asked for, over what the nodes have
CLASS_SHARES = {"high": 20, "medium": 30, "low": 50}
SAVE_MINUTES = (15, 30, 60, 120)


@dataclass(frozen=True, order=True)
class Arrival:
    """In the order of a trace's columns. A `save_every` of 0 is never."""

    at: int
    seconds: int
    gpus: int
    qos: str = "medium"
    save_every: int = 0
    reports_saves: int = 0
    time_limit: int = 0


@dataclass(frozen=True)
class Stretch:
    """Times in `arrivals` count from `start`, which is a Unix time."""

    start: int
    seconds: int
    arrivals: list[Arrival]

    def gpu_seconds(self) -> int:
        return sum(a.gpus * a.seconds for a in self.arrivals)

    def __str__(self) -> str:
        start = datetime.fromtimestamp(self.start, timezone.utc)
        return f"{len(self.arrivals):,} jobs from {start:%F %R}"

    def nodes(self) -> int:
        gpus = self.gpu_seconds() / self.seconds / OVERLOAD
        return max(1, int(gpus / GPUS_PER_NODE))


def read(trace: Path) -> list[Arrival]:
    """By their Unix time."""
    with trace.open(newline="", encoding="utf-8-sig") as file:
        return sorted(
            Arrival(
                int(datetime.fromisoformat(row["timestamp"] + "+00:00").timestamp()),
                round(float(row["duration"])),
                int(row["num_gpus"]),
            )
            for row in csv.DictReader(file)
        )


def _cut(arrival: Arrival, start: int, seconds: int) -> Arrival:
    at = arrival.at - start
    return replace(arrival, at=at, seconds=min(arrival.seconds, seconds - at))


def busiest_stretch(arrivals: list[Arrival], seconds: int, rank: int = 1) -> Stretch:
    """Ranks stretches by the GPU time asked for. Jobs are cut at their end."""
    stretches: dict[int, Stretch] = {}
    for arrival in arrivals:
        start = arrival.at - (arrival.at - FIRST_MONDAY) % seconds
        stretches.setdefault(start, Stretch(start, seconds, [])).arrivals.append(
            _cut(arrival, start, seconds)
        )
    if rank > len(stretches):
        raise RuntimeError(f"the trace has only {len(stretches)} stretches")
    return sorted(stretches.values(), key=Stretch.gpu_seconds)[-rank]


def week(arrivals: list[Arrival], rank: int) -> Stretch:
    """0 is the seven days with the most jobs. The others begin on a Monday."""
    if rank:
        return busiest_stretch(arrivals, WEEK, rank)
    times = [arrival.at for arrival in arrivals]
    spans = (
        range(i, bisect.bisect_left(times, at + WEEK)) for i, at in enumerate(times)
    )
    span = max(spans, key=len)
    start = times[span.start]
    return Stretch(start, WEEK, [_cut(arrivals[i], start, WEEK) for i in span])


def assume(
    arrivals: list[Arrival], seed: int, reporters: float | None
) -> list[Arrival]:
    """`reporters` is the share of jobs that report saves. With None, none saves."""
    rng = random.Random(seed)
    classes = rng.choices(
        list(CLASS_SHARES), list(CLASS_SHARES.values()), k=len(arrivals)
    )
    jobs = [replace(arrival, qos=qos) for arrival, qos in zip(arrivals, classes)]
    if reporters is None:
        return jobs
    return [
        replace(
            job,
            save_every=60 * rng.choice(SAVE_MINUTES),
            reports_saves=int(rng.random() < reporters),
        )
        for job in jobs
    ]


def write(file: TextIO, jobs: list[Arrival]) -> None:
    print(
        "submit,seconds,gpus,class,save_every,reports_saves,time_limit,user", file=file
    )
    csv.writer(file, lineterminator="\n").writerows(
        (*astuple(job), "reporter" if job.reports_saves else "silent") for job in jobs
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--trace", type=Path, default=PHILLY, help="timestamp, duration and num_gpus")
    add("--week", type=int, help="0 has most jobs, 1 most GPU time, 2 the next")
    add("--seed", type=int, default=1)
    add("--reporters", type=float, help="their share, 0 to 1 (default: no job saves)")
    arguments = parser.parse_args()
    try:
        arrivals = read(arguments.trace)
        if arguments.week is not None:
            arrivals = week(arrivals, arguments.week).arrivals
    except (OSError, RuntimeError) as error:
        sys.exit(f"philly: {error}")
    write(sys.stdout, assume(arrivals, arguments.seed, arguments.reporters))


if __name__ == "__main__":
    main()
