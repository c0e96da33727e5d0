"""Random jobs."""

from random import Random

from features import FEATURES
from layout import CLASSES, CORES_PER_NODE, GPUS_PER_NODE, JOB_LOCK, Layout
from request import Request

QOS_LIST = "--qos=normal,medium"
QUEUE_SHARES = {
    "main": 30,
    "research": 25,
    "main,research": 5,
    "passing": 6,
    "shared": 18,
    "shared-cluster": 12,
    "plain": 3,
}


class Requests:
    def __init__(
        self, random: Random, layout: Layout, stock: bool, plain: bool, omit: list[str]
    ) -> None:
        self._random = random
        self._only_plain = plain
        self._omitted = omit
        self._layout = layout
        self._features = [f for f in FEATURES if f.release <= layout.release]
        self._ways = ["--qos="]
        if not stock:
            self._ways += ["--comment=priority_class=", "--priority-class="]

    def draw(
        self, name: str, queues: list[str], may_reserve: bool, others: list[int]
    ) -> Request:
        """`others` are the ids of jobs that it may depend on."""
        random = self._random
        queues = ["main"] if self._only_plain else queues
        choices = [q for q in QUEUE_SHARES if set(q.split(",")) <= set(queues)]
        queue = random.choices(choices, [QUEUE_SHARES[q] for q in choices])[0]
        common = [f"--job-name={name}", f"--partition={queue}", *self._class(queue)]
        request = Request(self._layout.nodes, list(common))
        if self._only_plain:
            self._per_node(request)
        elif random.random() < 0.04 and "," not in queue:
            self._components(request, common)
        elif may_reserve and queue == "main" and random.random() < 0.15:
            request.reservation = "kept"
            request.options.append("--reservation=kept")
            self._per_node(request)
        elif random.random() < 0.3:
            self._per_node(request)
            self._feature(request)
        else:
            self._shape(request)
            self._place(request, queue.split(",")[0])
            self._conditions(request, others)
        if request.is_batch:
            request.options[:0] = (
                f"--wrap={self._script(request)}",
                "--output=/dev/null",
            )
        return request

    def _script(self, request: Request) -> str:
        """It exits with 0 only if it has done all its work."""
        work = f"sleep {self._seconds():.1f} && exec flock -s {JOB_LOCK} true"
        # Only a step gets the grace's signal, and exits on it.
        chance = 0.05
        if ":" in request.options:
            # From 25.11, Slurm cancels such a job when its step is stopped.
            chance = 0.5 if self._layout.release < 2511 else 0
        if self._random.random() < chance:
            return f"exec srun --overlap sh -c '{work}'"
        # Once stopped, such a job keeps its nodes completing for KillWait.
        return f"trap '' TERM; {work}" if self._random.random() < 0.2 else work

    def _feature(self, request: Request) -> None:
        weights = [feature.weight for feature in self._features]
        feature = self._random.choices(self._features, weights)[0]
        request.feature = feature.name
        feature.add(request, self._random, self._layout)

    def _seconds(self) -> float:
        share = min(1, 0.09 + self._random.expovariate(5.3))
        return share * self._layout.longest_run

    def _class(self, queue: str) -> list[str]:
        classes = CLASSES[queue.split(",")[0]]
        way = self._random.choice(self._ways)
        if classes:
            return [way + self._random.choice(classes)]
        # No class, until the job is moved into a queue.
        return [QOS_LIST] if self._layout.release >= 2411 else []

    def _components(self, request: Request, common: list[str]) -> None:
        # Slurm plans a component once for each QOS of a list, and can then start none.
        common = [option for option in common if option != QOS_LIST]
        first, second = self._random.choices([1, 2, 4], k=2)
        request.options = [
            *common,
            f"--gres=gpu:{first}",
            ":",
            *common,
            f"--gres=gpu:{second}",
        ]
        request.nodes, request.gpus = 2, first + second
        request.gpus_each = max(first, second)
        if self._random.random() < 0.3:
            request.feature = "heterogeneous-salloc"
            request.is_batch = request.requeues = False

    def _per_node(self, request: Request) -> None:
        gpus = self._random.choice([1, 1, 1, 1, 2, 2, 2, 3, 4, 4, 6, 8])
        request.options.append(f"--gres=gpu:{gpus}")
        request.gpus = request.gpus_each = gpus
        request.exact = True

    def _shape(self, request: Request) -> None:
        random = self._random
        if random.random() < 0.6:
            self._per_node(request)
            return
        few, whole = random.choice([1, 2, 4]), GPUS_PER_NODE
        gpu = random.choice(list(self._layout.by_type))
        sockets = f"--gpus-per-socket={few} --sockets-per-node=2 -n2 -N1"
        # With blocks, Slurm at times holds a job that leaves the node count to it.
        spread = " --nodes=2" if self._layout.has_blocks else ""
        options, nodes, request.gpus, each, cores, memory = random.choice(
            [
                (f"--gres=gpu:{gpu}:{few}", 1, few, few, 1, 0),
                (f"--constraint={gpu} --gpus={few}", 1, few, few, 1, 0),
                (f"--gpus={few} --cpus-per-gpu=4", 1, few, few, 4 * few, 0),
                (f"--gpus={few} --mem-per-gpu=15000", 1, few, few, 1, 15000 * few),
                (f"--gpus-per-task=1 --ntasks={few}", 1, few, few, few, 0),
                (sockets, 1, 2 * few, whole, CORES_PER_NODE, 0),
                (f"--cpus-per-task={3 * few}", 1, 0, 0, 3 * few, 0),
                (f"--gres=gpu:1 --mem={14000 * few}", 1, 1, 1, 1, 14000 * few),
                ("--exclusive --gres=gpu:1", 1, whole, whole, CORES_PER_NODE, 0),
                (f"--nodes=2 --gpus-per-node={few}", 2, 2 * few, few, 1, 0),
                (f"--nodes=1-2 --gpus-per-node={few}", 1, 2 * few, few, 1, 0),
                (f"--gpus={whole + few}{spread}", 2, whole + few, whole, 1, 0),
            ]
        )
        if any(f"--{word}=" in options for word in self._omitted):
            self._per_node(request)
            return
        request.nodes, request.gpus_each = nodes, each
        request.cores, request.memory = cores, memory
        request.exact = "--gres" in options or "--gpus-per-node" in options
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
