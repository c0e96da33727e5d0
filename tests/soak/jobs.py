"""Random jobs: sbatch's options, and what the checker must know of them."""

from dataclasses import dataclass, field
from random import Random

from layout import CLASSES, GPUS_PER_NODE, Layout

QUEUE_SHARES = {
    "main": 30,
    "research": 25,
    "main,research": 5,
    "passing": 6,
    "shared": 18,
    "shared-cluster": 12,
    "plain": 3,
}


@dataclass
class Request:
    """For the fields, see history.Submission."""

    allowed: list[int]
    options: list[str] = field(default_factory=list)
    nodes: int = 1
    gpus: int = 0
    required: list[int] = field(default_factory=list)
    reservation: str = ""
    tasks: int = 1
    limited: bool = False
    deferred: bool = False
    requeues: bool = True
    plain: bool = False


class Requests:
    def __init__(self, random: Random, layout: Layout, stock: bool, plain: bool) -> None:
        self._random = random
        self._only_plain = plain
        self._layout = layout
        self._ways = ["--qos="]
        if not stock:
            self._ways += ["--comment=priority_class=", "--priority-class="]

    def draw(
        self, name: str, queues: list[str], reservations: list[str], others: list[int]
    ) -> Request:
        """`others` are the ids of jobs that it may depend on."""
        random = self._random
        queues = ["main"] if self._only_plain else queues
        choices = [q for q in QUEUE_SHARES if set(q.split(",")) <= set(queues)]
        queue = random.choices(choices, [QUEUE_SHARES[q] for q in choices])[0]
        common = [f"--job-name={name}", f"--partition={queue}", *self._class(queue)]
        request = Request(self._layout.nodes, [*common, "--output=/dev/null"])
        if self._only_plain:
            self._per_node(request)
            request.plain = True
        elif random.random() < 0.02 and "," not in queue:
            self._components(request, common)
        elif reservations and queue == "main" and random.random() < 0.15:
            request.reservation = random.choice(reservations)
            request.options.append(f"--reservation={request.reservation}")
            self._per_node(request)
        else:
            self._shape(request)
            self._place(request, queue.split(",")[0])
            self._conditions(request, others)
            request.plain &= "," not in queue
        # Only a step gets the grace's signal, and exits on it.
        has_step = random.random() < (0.5 if ":" in request.options else 0.05)
        step = "srun --overlap " if has_step else ""
        # Once stopped, such a job keeps its nodes completing for KillWait.
        lingers = "trap '' TERM; " if not has_step and random.random() < 0.2 else ""
        script = f"{lingers}exec {step}sleep {self._seconds():.1f}"
        request.options.insert(0, f"--wrap={script}")
        return request

    def _seconds(self) -> float:
        share = min(1, 0.09 + self._random.expovariate(5.3))
        return share * self._layout.longest_run

    def _class(self, queue: str) -> list[str]:
        classes = CLASSES[queue.split(",")[0]]
        way = self._random.choice(self._ways)
        return [way + self._random.choice(classes)] if classes else []

    def _components(self, request: Request, common: list[str]) -> None:
        first, second = self._random.choices([1, 2, 4], k=2)
        request.options += [f"--gres=gpu:{first}", ":", *common, f"--gres=gpu:{second}"]
        request.nodes, request.gpus = 2, first + second

    def _per_node(self, request: Request) -> None:
        gpus = self._random.choice([1, 1, 1, 1, 2, 2, 2, 3, 4, 4, 6, 8])
        request.options.append(f"--gres=gpu:{gpus}")
        request.gpus = gpus

    def _shape(self, request: Request) -> None:
        random = self._random
        if random.random() < 0.6:
            self._per_node(request)
            request.plain = True
            return
        few = random.choice([1, 2, 4])
        gpu = random.choice(list(self._layout.by_type))
        options, request.nodes, request.gpus = random.choice(
            [
                (f"--gres=gpu:{gpu}:{few}", 1, few),
                (f"--constraint={gpu} --gpus={few}", 1, few),
                (f"--gpus={few} --cpus-per-gpu=4", 1, few),
                (f"--gpus={few} --mem-per-gpu=15000", 1, few),
                (f"--gpus-per-task=1 --ntasks={few}", 1, few),
                (f"--gpus-per-socket={few} --sockets-per-node=2 -n2 -N1", 1, 2 * few),
                (f"--cpus-per-task={3 * few}", 1, 0),
                (f"--gres=gpu:1 --mem={14000 * few}", 1, 1),
                ("--exclusive --gres=gpu:1", 1, GPUS_PER_NODE),
                (f"--nodes=2 --gpus-per-node={few}", 2, 2 * few),
                (f"--nodes=1-2 --gpus-per-node={few}", 1, 2 * few),
                (f"--gpus={GPUS_PER_NODE + few}", 2, GPUS_PER_NODE + few),
            ]
        )
        request.options += options.split()
        if gpu in options:
            request.allowed = self._layout.by_type[gpu]

    def _place(self, request: Request, queue: str) -> None:
        nodes = self._layout.queues.get(queue, self._layout.passing)
        node = self._random.choice([n for n in nodes if n in request.allowed])
        chance = self._random.random()
        if chance < 0.03 and request.nodes == 1:
            request.options += [f"--nodelist=n{node}"]
            request.allowed = request.required = [node]
        elif chance < 0.06:
            request.options.append(f"--exclude=n{node}")
            request.allowed = [n for n in request.allowed if n != node]

    def _conditions(self, request: Request, others: list[int]) -> None:
        random = self._random
        if random.random() < 0.08:
            request.tasks = random.randint(2, 6)
            request.limited = random.random() < 0.3
            throttle = "%2" if request.limited else ""
            request.options.append(f"--array=0-{request.tasks - 1}{throttle}")
        if random.random() < 0.02:
            request.options.append("--licenses=solver")
            request.limited = True
        if random.random() < 0.04:
            request.options.append("--no-requeue")
            request.requeues = False
        if random.random() < 0.5:
            request.options.append(f"--time={random.choice([2, 5, 60])}")
        if random.random() < 0.1:
            request.options.append(f"--nice={random.randint(1, 1000)}")
        if random.random() < 0.07:
            delays = ["--hold", f"--begin=now+{random.randint(2, 6)}"]
            if others:
                delays.append(f"--dependency=afterany:{random.choice(others)}")
            request.options.append(random.choice(delays))
            request.deferred = True
