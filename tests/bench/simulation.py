"""Runs `sclass simulate` on a list of jobs, and sums what it says."""

import json
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import philly
from philly import Arrival

RESTART_COST = 300  # sclass's default
REQUEUE_DELAY = 120  # Slurm's default


@dataclass(frozen=True)
class Policy:
    """`reporters` is the share of jobs that report saves; patience is in seconds."""

    name: str
    reporters: float = 0
    medium_patience: int = 0
    high_patience: int = 0
    is_youngest_first: bool = False

    def settings(self, speed: int = 1) -> list[str]:
        """The lines of sclass.conf, where time runs so much faster than life."""
        return [
            f"RestartCost={RESTART_COST // speed}",
            f"Class=medium Patience={self.medium_patience // speed}",
            f"Class=high Patience={self.high_patience // speed}",
        ]


YOUNGEST_FIRST = Policy("youngest first", is_youngest_first=True)
PLAIN = Policy("sclass")
REPORTS = Policy("with reported saves", 1)
PATIENT = Policy("and `medium` waits up to 30 minutes", 1, 1800)


@dataclass(frozen=True)
class Figures:
    """Of some jobs together. Work is in GPU-hours, and waits are in seconds."""

    jobs: int = 0
    preemptions: int = 0
    lost: float = 0
    restarts: float = 0
    used: float = 0
    waited: float = 0

    def loss(self) -> float:
        return self.lost + self.restarts

    def mean_wait(self) -> float:
        return self.waited / max(self.jobs, 1)


def total(parts: Iterable[Figures]) -> Figures:
    return Figures(*map(sum, zip(*(vars(part).values() for part in parts))))


def _figures(row: dict[str, Any]) -> Figures:
    return Figures(
        row["jobs"],
        row["preemptions"],
        row["lost_gpu_hours"],
        row["restart_gpu_hours"],
        row["gpu_hours"],
        row["jobs"] * row["mean_wait_seconds"],
    )


def simulate(
    build: Path, jobs: list[Arrival], nodes: int, policy: Policy, key: str = "class"
) -> dict[str, Figures]:
    """By class, or by user."""
    name = "youngest-first" if policy.is_youngest_first else "sclass"
    with tempfile.TemporaryDirectory() as folder:
        trace, config = Path(folder, "trace.csv"), Path(folder, "sclass.conf")
        with trace.open("w") as file:
            philly.write(file, jobs)
        config.write_text("\n".join(policy.settings()))
        options = [f"--trace={trace}", f"--nodes={nodes}", f"--config={config}"]
        options += [f"--by={key}", "--json"]
        options += ["--youngest-first"] * policy.is_youngest_first
        sclass = build.absolute() / "sclass"
        output = subprocess.check_output([sclass, "simulate", *options])
    rows = json.loads(output)["simulate"]
    return {row[key]: _figures(row) for row in rows if row["policy"] == name}


def waits(by_class: dict[str, Figures]) -> str:
    minutes = (
        by_class.get(qos, Figures()).mean_wait() / 60 for qos in philly.CLASS_SHARES
    )
    return " / ".join(f"{each:,.{int(each < 100)}f}" for each in minutes)
