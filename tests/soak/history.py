"""The record of a soak: what was done to the cluster, and what it showed.

Times are Unix times. On disk, each event is one line of JSON.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple, get_args

from request import Request

Key = tuple[str, int, int]  # name, array index, heterogeneous offset


@cache
def expand(ranges: str) -> tuple[int, ...]:
    """The numbers in "n[1-3,7]" or "0-1,4". Nodes go by their numbers."""
    return tuple(
        number
        for first, last in re.findall(r"(\d+)(?:-(\d+))?", ranges)
        for number in range(int(first), int(last or first) + 1)
    )


@cache
def _gpus(node_list: str, gres_list: str) -> tuple[tuple[int, int], ...]:
    return tuple(
        (node, index)
        for node, gres in zip(expand(node_list), gres_list.split(" "))
        for indices in re.findall(r"IDX:([\d,-]+)", gres)
        for index in expand(indices)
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
    priority: int
    minutes: int  # its time limit
    cores: int  # on all its nodes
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
    def gpus(self) -> tuple[tuple[int, int], ...]:
        """Node and index of each GPU that it holds."""
        return _gpus(self.node_list, self.gres)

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
    accepted: bool  # as far as sbatch heard
    request: Request


class Blocks(NamedTuple):
    """Each so many nodes, from the first on, are a block of the topology."""

    begin: float
    size: int


class Action(NamedTuple):
    """A user's or an admin's command, or a fault. One that failed may have acted."""

    begin: float
    end: float
    verb: str
    target: str  # a submission's name, a node's number, or a queue
    succeeded: bool


class Order(NamedTuple):
    """The command `sclass VERB`, or its opposite. One that failed may have acted."""

    begin: float
    end: float
    verb: str  # pause, promote, protect or saved
    target: str  # a submission's name, a queue, or "" for all queues
    is_undo: bool
    succeeded: bool


class Quota(NamedTuple):
    """It came into force between `begin` and `end`."""

    begin: float
    end: float
    queue: str  # or several, with commas
    gpus: int
    qos: str = ""  # if it is for one class


class Preemption(NamedTuple):
    """From slurmctld's log."""

    begin: float
    victim: int
    preemptor: int


class Takeover(NamedTuple):
    """From slurmctld's log: the holder's claim has passed to this job (P3)."""

    begin: float
    job: int
    holder: int


class ClaimEnd(NamedTuple):
    """From slurmctld's log: the job has lost its claim, and has not started."""

    begin: float
    job: int
    cause: str


class SafetyNet(NamedTuple):
    """From slurmctld's log: sclass and Slurm disagreed about a job (O7)."""

    begin: float
    text: str


class Refusal(NamedTuple):
    """From a slurmd's log: it cancelled a job, having launched that id before."""

    begin: float
    job: int
    launched: float


class End(NamedTuple):
    """Every fault was mended, and the queues emptied or stood still."""

    begin: float


Logged = Preemption | Takeover | ClaimEnd
Done = Submission | Action | Order | Quota
Event = Look | Blocks | Done | Logged | SafetyNet | Refusal | End
_KINDS = {kind.__name__: kind for kind in get_args(Event)}


def encode(event: Event) -> str:
    fields = [type(event).__name__, *event]
    return json.dumps(fields, separators=(",", ":"), default=vars)


def read(path: Path) -> Iterator[Event]:
    with path.open() as lines:
        for kind, *fields in map(json.loads, lines):
            if kind == "Look":
                fields[2] = [Job(*job) for job in fields[2]]
                fields[3] = [tuple(key) for key in fields[3]]
            elif kind == "Submission":
                fields[-1] = Request(**fields[-1])
            yield _KINDS[kind](*fields)
