"""The record of a soak: what was done to the cluster, and what it showed.

Times are Unix times. On disk, each event is one line of JSON.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

Key = tuple[str, int, int]  # name, array index, heterogeneous offset


@cache
def expand(ranges: str) -> tuple[int, ...]:
    """The numbers in "n[1-3,7]" or "0-1,4". Nodes go by their numbers."""
    return tuple(
        number
        for first, last in re.findall(r"(\d+)(?:-(\d+))?", ranges)
        for number in range(int(first), int(last or first) + 1)
    )


class Job(NamedTuple):
    """A job's record, as soak-observe prints it."""

    id: int
    name: str  # unique to a submission; a crash can hand out an id twice
    task: int
    offset: int
    state: str
    completing: int
    restarts: int
    qos: str
    partitions: str
    held: int
    dependent: int
    eligible: int
    node_list: str
    gres: str  # for each node, such as "gpu:a100:2(IDX:0,3)"

    @property
    def key(self) -> Key:
        return self.name, self.task, self.offset

    @property
    def queues(self) -> list[str]:
        return self.partitions.split(",")

    @property
    def nodes(self) -> tuple[int, ...]:
        return expand(self.node_list)

    @property
    def gpus(self) -> list[tuple[int, int]]:
        """Node and index of each GPU that it holds."""
        return [
            (node, index)
            for node, gres in zip(self.nodes, self.gres.split(" "))
            for indices in re.findall(r"IDX:([\d,-]+)", gres)
            for index in expand(indices)
        ]

    def __str__(self) -> str:
        return f"job {self.id} ({self.name}, {self.qos}, {self.partitions})"


class Look(NamedTuple):
    """The cluster at one instant between `begin` and `end`."""

    begin: float
    end: float
    changed: list[Job]  # since the look before
    gone: list[Key]
    nodes_up: list[int]
    queues: dict[str, str]  # their nodes
    reservations: dict[str, str]


class Submission(NamedTuple):
    begin: float
    end: float
    name: str
    nodes: int  # it can run on this many empty ones of `allowed`
    gpus: int  # the most that it can be given
    allowed: list[int]
    required: list[int]
    reservation: str
    tasks: int  # of an array; otherwise 1
    limited: bool  # by a license or a throttle, so not known to be waiting
    deferred: bool  # by a hold, a start time or a dependency
    requeues: bool
    plain: bool  # in one queue, it asks for nothing but some GPUs on one node
    accepted: bool  # as far as sbatch heard


class Action(NamedTuple):
    """A user's or an admin's command, or a fault. One that failed may have acted."""

    begin: float
    end: float
    verb: str
    target: str  # a submission's name, a node's number, or a queue
    succeeded: bool


class Quota(NamedTuple):
    """It came into force between `begin` and `end`."""

    begin: float
    end: float
    queue: str
    gpus: int


class Preemption(NamedTuple):
    """From slurmctld's log."""

    begin: float
    victim: int
    preemptor: int


class Takeover(NamedTuple):
    """From slurmctld's log: a claim has passed to this job (P3)."""

    begin: float
    job: int


class Refusal(NamedTuple):
    """From a slurmd's log: it cancelled a job, having launched that id before."""

    begin: float
    job: int
    launched: float


class End(NamedTuple):
    """Every fault was mended, and the queues emptied or stood still."""

    begin: float


Event = Look | Submission | Action | Quota | Preemption | Takeover | Refusal | End
_KINDS = {
    kind.__name__: kind
    for kind in (Look, Submission, Action, Quota, Preemption, Takeover, Refusal, End)
}


def encode(event: Event) -> str:
    return json.dumps([type(event).__name__, *event], separators=(",", ":"))


def read(path: Path) -> Iterator[Event]:
    with path.open() as lines:
        for kind, *fields in map(json.loads, lines):
            if kind == "Look":
                fields[2] = [Job(*job) for job in fields[2]]
                fields[3] = [tuple(key) for key in fields[3]]
            yield _KINDS[kind](*fields)
