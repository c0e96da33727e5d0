"""A job as it is submitted: sbatch's options, and what the checker must know of it."""

from dataclasses import dataclass, field


@dataclass
class Request:
    allowed: list[int]  # nodes; none for a job that can never run
    options: list[str] = field(default_factory=list)
    user: str = ""
    feature: str = ""

    # It can run where this many nodes of a block each have so much free.
    nodes: int = 1
    gpus_each: int = 0
    cores: int = 1
    memory: int = 0  # MB, if it asks for any

    gpus: int = 0  # in all, the most that it can be given
    required: list[int] = field(default_factory=list)
    exclusive: str = ""  # "user" or "topo"
    tasks: int = 1  # of an array; otherwise 1
    requeues: bool = True
    is_batch: bool = True  # else it is salloc's, and runs until it is cancelled
    exact: bool = False  # it cannot run with fewer nodes, or fewer GPUs on each

    reservation: str = ""
    magnetic: bool = False  # it may run in the magnetic reservation
    borrows: bool = False  # it may run in a reservation until that is needed
    shrinks: bool = False  # by --time-min, to end before the maintenance

    pool: str = ""  # one of layout.POOLS
    amount: int = 0
    limited: bool = False  # by a throttle or a deadline, so not known to be waiting
    start_within: int = 0  # seconds, to meet its deadline
    deferred: bool = False  # by a hold, a start time, a dependency or its time limit
