#!/usr/bin/env python3
"""Simulates weeks of the Philly trace: what reported saves and patience spare."""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import philly
from philly import Stretch
from report import table
from simulation import (
    PATIENT,
    PLAIN,
    REPORTS,
    YOUNGEST_FIRST,
    Figures,
    Policy,
    simulate,
    total,
    waits,
)

POLICIES = [
    YOUNGEST_FIRST,
    PLAIN,
    REPORTS,
    PATIENT,
    Policy("and `high` up to 2 minutes", 1, 1800, 120),
]
SHARES = (0.25, 0.5, 0.75)


def play(
    arguments: argparse.Namespace, week: Stretch, policy: Policy, key: str
) -> dict[str, Figures]:
    """Summed over the seeds."""
    results = [
        simulate(
            arguments.build,
            philly.assume(week.arrivals, seed, policy.reporters),
            arguments.nodes,
            policy,
            key,
        )
        for seed in range(1, arguments.seeds + 1)
    ]
    return {name: total(each[name] for each in results) for name in results[0]}


def loss_rows(arguments: argparse.Namespace, week: Stretch) -> Iterator[list[str]]:
    results = {policy: play(arguments, week, policy, "class") for policy in POLICIES}
    sums = {policy: total(results[policy].values()) for policy in POLICIES}
    for policy, figures in sums.items():
        yield [
            policy.name,
            f"{figures.loss() / arguments.seeds:,.0f}",
            f"{figures.restarts / arguments.seeds:,.0f}",
            f"{figures.loss() / sums[PLAIN].loss():.0%}",
            f"{figures.loss() / sums[YOUNGEST_FIRST].loss():.0%}",
            waits(results[policy]),
        ]


def reporter_row(
    arguments: argparse.Namespace, week: Stretch, policy: Policy
) -> list[str]:
    cells = [policy.name]
    for share in SHARES:
        users = play(arguments, week, replace(policy, reporters=share), "user")
        rates = (100 * users[u].loss() / users[u].used for u in ("reporter", "silent"))
        loss = total(users.values()).loss() / arguments.seeds
        cells.append(" / ".join(f"{rate:.2f}" for rate in rates) + f" ({loss:,.0f})")
    return cells


def report(arguments: argparse.Namespace, week: Stretch) -> None:
    header = [f"{week}, on {arguments.nodes} nodes", "GPU-hours lost"]
    header += ["Of them restarts", "Of sclass's", "Of youngest first's"]
    header += ["Mean wait of high / medium / low, minutes"]
    print(table(header, loss_rows(arguments, week)), flush=True)
    header = ["Percent of GPU time lost, by reporters / silent jobs (GPU-hours)"]
    header += (f"{share:.0%} report" for share in SHARES)
    print(table(header, [reporter_row(arguments, week, REPORTS)]), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--build", type=Path, required=True, help="the build folder")
    add("--trace", type=Path, default=philly.PHILLY, help="in ElasticFlow's form")
    add("--weeks", type=int, nargs="+", default=[0, 1, 2], help="as for philly.py")
    add("--seeds", type=int, default=3, help="draws of classes and intervals")
    add("--nodes", type=int, default=53, help="of 8 GPUs")
    arguments = parser.parse_args()
    if not arguments.trace.exists():
        print(f"skipped: there is no {arguments.trace}")
        return
    try:
        arrivals = philly.read(arguments.trace)
        for rank in arguments.weeks:
            report(arguments, philly.week(arrivals, rank))
    except (RuntimeError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
