"""Rows with a target of their own, whatever stock Slurm does.

Each situation is hard on a scheduling cycle in its own way, and has a cluster
to itself.
"""

import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cluster import Cluster
from scene import DEFAULTS, MAIN_ONLY, STOPPED, Samples, Scene
from workload import GPUS_PER_NODE, Job

GIVE_UP = 120  # seconds; a longer wait is recorded as infinite
SETTLE_SECONDS = 30  # in which the scheduler works off the new jobs
IDLE_SECONDS = 10
SCHED_INTERVAL = 60  # seconds; Slurm's default
QUEUES = 200
GRACE = 10  # seconds
BURST_NODES = 32


@dataclass(frozen=True)
class Bound:
    name: str
    measure: Callable[[Scene], Samples]
    title: str
    unit: str
    limit: float


def _time_to_start(cluster: Cluster, jobs: Sequence[Job]) -> float:
    """From the first submission to the last start."""
    with cluster.measure():  # for --perf
        begin = time.monotonic()
        pending = cluster.submit_all("batch", jobs)
        while pending and time.monotonic() < begin + GIVE_UP:
            if cluster.jobs(pending[-1])[pending[-1]].state == "RUNNING":
                pending.pop()
            else:
                time.sleep(0.05)
        seconds = time.monotonic() - begin
    return seconds if seconds < GIVE_UP else math.inf


class Situation:
    options: Sequence[str] = ()  # the sandbox's

    def queues(self, nodes: int) -> dict[str, range]:
        """Besides main, which has every node."""
        return {}

    def bounds(self) -> list[Bound]:
        raise NotImplementedError


class Backlog(Situation):
    """10,000 jobs are pending, and none of them can start."""

    name: str
    title: str
    _scene: Scene | None = None

    def arrange(self, scene: Scene) -> None:
        """Leaves Slurm's schedulers stopped."""
        raise NotImplementedError

    def newcomer(self) -> Job:
        """A job that can start all the same."""
        return Job("high", 1)

    def _cluster(self, scene: Scene) -> Cluster:
        if scene is not self._scene:
            self._scene = scene
            self.arrange(scene)
            time.sleep(scene.seconds(SETTLE_SECONDS))
        return scene.cluster

    def _idle(self, scene: Scene) -> Samples:
        cluster = self._cluster(scene)
        for _ in range(scene.repeats):
            with cluster.measure() as cost:
                time.sleep(scene.seconds(IDLE_SECONDS))
            yield 100 * cost.cpu / cost.wall

    def _rpc(self, scene: Scene) -> Samples:
        """The controller's CPU time while a request for one job waits.

        With the schedulers stopped, that is the longest hold of the job lock. A
        node goes and comes back, which puts what is known of each job in doubt.
        """
        cluster = self._cluster(scene)
        job_id = min(cluster.jobs())
        for _ in range(scene.repeats):
            longest = 0.0
            with cluster.measure():  # for --perf
                for state in "DRAIN Reason=bench", "RESUME":
                    cluster.run(*f"scontrol update NodeName=n1 State={state}".split())
                    end = time.monotonic() + scene.seconds(IDLE_SECONDS) / 2
                    while not longest or time.monotonic() < end:
                        before = cluster.cpu()
                        cluster.jobs(job_id)
                        longest = max(longest, cluster.cpu() - before)
                        time.sleep(0.005)
            yield 1000 * longest

    def _start(self, scene: Scene) -> Samples:
        cluster = self._cluster(scene)
        cluster.schedule(DEFAULTS)
        rng = random.Random(3)
        for _ in range(scene.repeats):
            # Past batch_sched_delay, and at any phase of the controller's tick.
            time.sleep(scene.seconds(4) + rng.random())
            yield (seconds := _time_to_start(cluster, [self.newcomer()]))
            if seconds == math.inf:
                return

    def _timers(self, scene: Scene) -> Samples:
        """As _idle(), with whatever Slurm's own schedulers do meanwhile."""
        cluster = self._cluster(scene)
        cluster.schedule(DEFAULTS)
        time.sleep(scene.seconds(SCHED_INTERVAL))
        with cluster.measure() as cost:
            time.sleep(scene.seconds(SCHED_INTERVAL))
        yield 100 * cost.cpu / cost.wall

    def bounds(self) -> list[Bound]:
        return [
            Bound(f"{self.name}-{name}", measure, f"{self.title}: {title}", unit, limit)
            for name, measure, title, unit, limit in (
                ("idle", self._idle, "idle, schedulers off", "% of a core", 10),
                ("rpc", self._rpc, "longest delay of an RPC", "ms CPU", 100),
                ("timers", self._timers, "idle, default timers", "% of a core", 10),
                # Last, since its victims come back two minutes later.
                ("start", self._start, "a job that can start", "s", 2),
            )
        ]


class Queues(Backlog):
    name = "queues"
    title = f"{QUEUES} overlapping queues"

    def queues(self, nodes: int) -> dict[str, range]:
        """Each has half of the nodes."""
        half = nodes // 2
        firsts = (1 + i * (nodes - half) // (QUEUES - 1) for i in range(QUEUES))
        return {f"q{i}": range(first, first + half) for i, first in enumerate(firsts)}

    def arrange(self, scene: Scene) -> None:
        """Nothing waits in main, so a job there is free to preempt."""
        others = [queue for queue in scene.queues if queue != "main"]
        scene.flood(others, high=1000, medium=3000, low=6000)


class Maintenance(Backlog):
    """Every pending job would run into the window, so none is waiting."""

    name = "maintenance"
    title = "Maintenance ahead"

    def arrange(self, scene: Scene) -> None:
        scene.flood(high=1000, medium=3000, low=6000)
        scene.cluster.run(
            *"scontrol create ReservationName=window Users=root Nodes=ALL".split(),
            *"Flags=MAINT,IGNORE_JOBS StartTime=now+9minutes Duration=600".split(),
        )

    def newcomer(self) -> Job:
        return Job("high", 1, minutes=2)


class Capped(Backlog):
    """Each job asks for 1 GPU, and its whole node would put it over a cap of 4."""

    name = "capped"
    title = "--exclusive jobs over a cap"
    options = ["--conf=AccountingStorageEnforce=qos,limits"]

    def arrange(self, scene: Scene) -> None:
        cluster = scene.cluster
        for words in (
            "add account capped",
            f"add user {cluster.user} Account=capped GrpTRES=gres/gpu=4",
        ):
            cluster.run("sacctmgr", "-i", *words.split())
        cluster.schedule(MAIN_ONLY)
        busy = range(1, cluster.nodes // 2 + 1)
        cluster.submit_all(
            "allocate", [Job("low", GPUS_PER_NODE, node=n) for n in busy]
        )
        cluster.schedule(STOPPED)
        jobs = [
            Job(qos, 1, minutes=10 + i, account="capped", exclusive=True)
            for qos in ("high", "medium")
            for i in range(scene.scaled(5000))
        ]
        with cluster.preemption_off():
            cluster.set_partition("main", busy[:1])  # as in Scene.block()
            cluster.submit_all("batch", jobs)
        cluster.set_partition("main", scene.queues["main"])
        cluster.expect(RUNNING=len(busy), PENDING=len(jobs))


class Burst(Situation):
    """High jobs of 1 GPU meet a queue full of low ones that use up their grace."""

    def __init__(self, count: int, margin: int) -> None:
        self._count = count
        self._margin = margin

    def queues(self, nodes: int) -> dict[str, range]:
        return {"full": range(1, min(nodes, BURST_NODES) + 1)}

    def _measure(self, scene: Scene) -> Samples:
        cluster = scene.cluster
        gpus = len(scene.queues["full"]) * GPUS_PER_NODE
        if gpus < self._count:
            return
        cluster.run(*f"sacctmgr -i modify qos low set GraceTime={GRACE}".split())
        cluster.submit_all("allocate", [Job("low", 1, queue="full")] * gpus)
        cluster.expect(RUNNING=gpus)
        time.sleep(4)  # past batch_sched_delay
        yield _time_to_start(cluster, [Job("high", 1, queue="full")] * self._count)

    def bounds(self) -> list[Bound]:
        title = f"{self._count} high jobs into a full queue, grace {GRACE} s"
        limit = GRACE + self._margin
        return [Bound(f"burst-{self._count}", self._measure, title, "s", limit)]


SITUATIONS = [Queues(), Maintenance(), Capped(), Burst(20, 5), Burst(200, 15)]
BOUNDS = [bound for situation in SITUATIONS for bound in situation.bounds()]
