"""Options of a job that change where it may run, whom it may join, or its limits.

Each is added to a request for some GPUs of one node.
"""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from layout import BORROWERS_GRACE, CORES_PER_NODE, GPUS_PER_NODE, MAX_TIME, Layout
from request import Request


def exclusive_user(request: Request, random: Random, layout: Layout) -> None:
    request.options.append("--exclusive=user")
    request.exclusive = "user"


def exclusive_topo(request: Request, random: Random, layout: Layout) -> None:
    request.options.append("--exclusive=topo")
    request.exclusive = "topo"


def magnetic(request: Request, random: Random, layout: Layout) -> None:
    request.options.append("--account=magnet")
    request.magnetic = True


def borrower(request: Request, random: Random, layout: Layout) -> None:
    request.options.append(f"--signal=R:TERM@{BORROWERS_GRACE}")
    request.borrows = True


def time_min(request: Request, random: Random, layout: Layout) -> None:
    request.options += ["--time=120", "--time-min=10"]
    request.shrinks = True


def over_max_time(request: Request, random: Random, layout: Layout) -> None:
    """Its owner lowers the limit later."""
    request.options.append(f"--time={MAX_TIME + 1}")
    request.deferred = True


def deadline(request: Request, random: Random, layout: Layout) -> None:
    request.start_within = random.randint(2, 30)
    request.options += ["--time=2", f"--deadline=now+{120 + request.start_within}"]
    request.limited = True


def prefer(request: Request, random: Random, layout: Layout) -> None:
    first, second = random.sample(list(layout.by_type), 2)
    request.options += [f"--prefer={first}", f"--constraint={second}"]


def extra(request: Request, random: Random, layout: Layout) -> None:
    """A node's health is its number."""
    least = random.choice(layout.nodes[: len(layout.nodes) // 2])
    request.options.append(f"--extra=health>{least}")
    request.allowed = [node for node in request.allowed if node > least]


def segment(request: Request, random: Random, layout: Layout) -> None:
    request.options += ["--nodes=2", f"--segment={random.choice([1, 2])}"]
    request.nodes, request.gpus = 2, 2 * request.gpus


def _draw_on(request: Request, pool: str, amount: int, option: str) -> None:
    request.options.append(option)
    request.pool, request.amount = pool, amount


def licenses(request: Request, random: Random, layout: Layout) -> None:
    count = random.choice([1, 1, 3])
    _draw_on(request, "solver", count, f"--licenses=solver:{count}")


def resources(request: Request, random: Random, layout: Layout) -> None:
    _draw_on(request, "power", 1, "--resources=power:1")


def parents_cap(request: Request, random: Random, layout: Layout) -> None:
    account = random.choice(["brother", "sister"])
    _draw_on(request, "family", request.gpus, f"--account={account}")


def job_limit(request: Request, random: Random, layout: Layout) -> None:
    _draw_on(request, "few", 1, "--account=few")


def over_its_cap(request: Request, random: Random, layout: Layout) -> None:
    """Only the whole node that it would get puts it over. Its owner gives up later."""
    minutes = random.randint(60, MAX_TIME)
    request.options += ["--exclusive", "--account=small", f"--time={minutes}"]
    request.gpus, request.cores = GPUS_PER_NODE, CORES_PER_NODE
    request.allowed = []


class Feature(NamedTuple):
    add: Callable[[Request, Random, Layout], None]
    weight: int = 1
    release: int = 0  # the first of Slurm that has it

    @property
    def name(self) -> str:
        return self.add.__name__.replace("_", "-")


FEATURES = [
    Feature(exclusive_user, weight=3),
    Feature(exclusive_topo, release=2405),
    Feature(magnetic, weight=2),
    Feature(borrower, weight=2),
    Feature(time_min, weight=2),
    Feature(over_max_time),
    Feature(deadline),
    Feature(prefer),
    Feature(extra, release=2311),
    Feature(segment, release=2405),
    Feature(licenses, weight=2),
    Feature(resources, release=2511),
    Feature(parents_cap, weight=2),
    Feature(job_limit),
    Feature(over_its_cap),
]
