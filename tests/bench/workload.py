"""The seeded jobs of the benchmark: the same for stock Slurm and for sclass."""

import random
from dataclasses import dataclass

GPUS_PER_NODE = 8
CPUS_PER_GPU = 4
MB_PER_GPU = 8000
MAX_PENDING_NODES = 4
DAY = 24 * 60


@dataclass(frozen=True)
class Job:
    """With nodes=0, Slurm spreads the GPUs freely; else they are per node."""

    qos: str
    gpus: int
    nodes: int = 1
    minutes: int = DAY
    node: int | None = None
    queue: str = "main"
    account: str | None = None
    exclusive: bool = False
    comment: str | None = None

    def request(self) -> str:
        words = [
            f"partition={self.queue} qos={self.qos}",
            f"cpus-per-gpu={CPUS_PER_GPU} mem-per-gpu={MB_PER_GPU}",
        ]
        if self.minutes:
            words.append(f"time={self.minutes}")
        if self.nodes:
            words.append(f"nodes={self.nodes} gpus-per-node={self.gpus}")
        else:
            words.append(f"gpus={self.gpus}")
        if self.node is not None:
            words.append(f"nodelist=n{self.node}")
        if self.account:
            words.append(f"account={self.account}")
        if self.exclusive:
            words.append("exclusive")
        if self.comment:
            words.append(f"comment={self.comment}")
        return " ".join(words)


def running(nodes: int) -> list[Job]:
    """Low jobs on 7 GPUs of each node, 4.6 to a node, in random order."""
    rng = random.Random(1)
    jobs = []
    for node in range(1, nodes + 1):
        free = GPUS_PER_NODE - 1
        while free:
            gpus = rng.choice([n for n in (1, 1, 1, 1, 2, 2, 4) if n <= free])
            jobs.append(Job("low", gpus, 1, rng.randint(120, DAY), node))
            free -= gpus
    rng.shuffle(jobs)
    return jobs


def anchors(nodes: int) -> list[Job]:
    """A high job on the last GPU of each node: no node can then be emptied."""
    rng = random.Random(2)
    return [
        Job("high", 1, 1, rng.randint(120, DAY), node) for node in range(1, nodes + 1)
    ]


def pending(qos: str, index: int) -> Job:
    """A job that cannot start, by preemption either, once anchors() run."""
    rng = random.Random(f"{qos}{index}")
    minutes = rng.randint(10, DAY)
    if qos == "low":
        return Job(qos, rng.choice((1, 1, 2, 4, 8)), 1, minutes)
    return Job(qos, GPUS_PER_NODE, rng.choice((1, 1, 1, 2, MAX_PENDING_NODES)), minutes)
