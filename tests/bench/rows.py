"""What is measured: one function for each row of the table of costs."""

import random
import resource
import time
from collections.abc import Callable
from dataclasses import dataclass

from cluster import wait_for
from scene import BACKFILL_ONLY, DEFAULTS, MAIN_ONLY, STOPPED, Samples, Scene
from workload import GPUS_PER_NODE, Job

SQUEUE_SECONDS = 45  # long enough for a default backfill cycle to begin


def submit(scene: Scene) -> Samples:
    cluster = scene.cluster
    scene.fill(0.5)
    jobs = [Job("medium", gpus) for gpus in (1, 2, 4, 1)]
    jobs *= min(25, cluster.nodes // 8)
    for _ in range(3 * scene.repeats):
        cluster.settle()
        with cluster.measure() as cost:
            ids = [cluster.allocate(job) for job in jobs]
        states = cluster.jobs()
        for job_id in ids:
            if states[job_id].state != "RUNNING":
                raise RuntimeError(f"job {job_id} did not start at once")
            cluster.end(job_id)
        yield 1000 * cost.cpu / len(jobs)


def memory_running(scene: Scene) -> Samples:
    scene.fill()
    scene.cluster.settle()
    yield scene.cluster.resident_mb()


def _preempt(scene: Scene, job: Job) -> Samples:
    cluster = scene.cluster
    scene.fill()
    for _ in range(scene.repeats):
        cluster.settle()
        with cluster.measure() as cost:
            job_id = cluster.batch(job)
            cluster.wait_running(job_id)
        scene.undo(job_id)
        yield 1000 * cost.cpu


def preempt_nodes(scene: Scene) -> Samples:
    return _preempt(scene, Job("high", GPUS_PER_NODE, nodes=8))


def preempt_gpus(scene: Scene) -> Samples:
    scene.anchor()  # or the idle GPUs would do
    return _preempt(scene, Job("high", 64, nodes=0))


def start_delay(scene: Scene) -> Samples:
    cluster = scene.cluster
    rng = random.Random(3)
    scene.fill()
    for _ in range(2 * scene.repeats):
        cluster.schedule(DEFAULTS)
        # Past batch_sched_delay, and at any phase of the controller's tick.
        time.sleep(4 + rng.random())
        with cluster.measure() as cost:
            job_id = cluster.batch(Job("high", GPUS_PER_NODE))
            cluster.wait_running(job_id, poll=0.05)
        scene.undo(job_id)
        yield cost.wall


def cannot_fit(scene: Scene) -> Samples:
    cluster = scene.cluster
    scene.block()
    cluster.schedule(MAIN_ONLY)
    for _ in range(scene.repeats):
        before = cluster.settle().main
        with cluster.measure() as cost:
            job_id = cluster.batch(Job("high", GPUS_PER_NODE))
            wait_for(lambda: cluster.cycles().main > before)
        cycles = cluster.cycles().main - before
        cluster.end(job_id)
        scene.expect_blocked()
        yield 1000 * cost.cpu / cycles


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _slowest_squeue(scene: Scene) -> float:
    """The CPU time that squeue used or waited out: its time on free cores."""
    cluster = scene.cluster
    cluster.schedule(DEFAULTS)
    slowest = 0.0
    end = time.monotonic() + scene.seconds(SQUEUE_SECONDS)
    while not slowest or time.monotonic() < end:
        before = _children_cpu()
        with cluster.measure() as cost:
            cluster.run("squeue")
        slowest = max(slowest, cost.cpu + _children_cpu() - before)
        time.sleep(0.5)
    cluster.schedule(STOPPED)
    scene.expect_blocked()
    return slowest


def squeue(scene: Scene) -> Samples:
    scene.block(high=1000)
    yield _slowest_squeue(scene)


def _backfill(scene: Scene) -> Samples:
    """Each sample is one whole cycle, and begins in the pause before it."""
    cluster = scene.cluster
    before = cluster.cycles()
    cluster.schedule(BACKFILL_ONLY)
    wait_for(lambda: cluster.cycles().backfill > before.backfill)
    for _ in range(scene.repeats):
        cluster.set_partition("main", scene.queues["main"])  # no change, no cycle
        before = cluster.cycles()
        with cluster.measure() as cost:
            wait_for(lambda: cluster.cycles().backfill > before.backfill)
        yield (cluster.cycles().backfill_jobs - before.backfill_jobs) / cost.cpu
    cluster.schedule(STOPPED)
    scene.expect_blocked()


def backfill(scene: Scene) -> Samples:
    scene.block(high=1000, medium=3000, low=6000)
    return _backfill(scene)


def memory_pending(scene: Scene) -> Samples:
    scene.block(high=1000, medium=3000, low=6000)
    yield scene.cluster.resident_mb()


def backfill_no_high(scene: Scene) -> Samples:
    scene.block(medium=3000, low=7000)
    return _backfill(scene)


def _flood(scene: Scene) -> None:
    scene.flood(high=10_000, medium=30_000, low=60_000)


def flood(scene: Scene) -> Samples:
    _flood(scene)
    yield _slowest_squeue(scene)


def flood_start(scene: Scene) -> Samples:
    cluster = scene.cluster
    _flood(scene)
    cluster.schedule(DEFAULTS)
    with cluster.measure() as cost:
        cluster.wait_running(scene.unblock())
    yield cost.cpu


@dataclass(frozen=True)
class Row:
    """`target` is the least gain: stock's cost over sclass's."""

    measure: Callable[[Scene], Samples]
    title: str
    unit: str
    target: float | None
    is_rate: bool = False
    is_decision: bool = False

    @property
    def name(self) -> str:
        return self.measure.__name__.replace("_", "-")


# In the order in which they must run: the cluster only ever gets fuller.
ROWS = [
    Row(
        submit, "A submission that starts at once", "ms CPU", 1 / 1.1, is_decision=True
    ),
    Row(memory_running, "Resident memory, none pending", "MB", 1 / 1.05),
    Row(preempt_nodes, "Preempting for 8 whole nodes", "ms CPU", 10, is_decision=True),
    Row(start_delay, "Submission to start of a preemptor", "s", 1),
    Row(preempt_gpus, "Preempting for --gpus=64", "ms CPU", 10, is_decision=True),
    Row(cannot_fit, "A preemptor that cannot fit", "ms CPU", 200, is_decision=True),
    Row(squeue, "Slowest squeue, 1,000 high jobs waiting", "s CPU", 20),
    Row(backfill, "Backfill, 10,000 pending", "jobs/s", 20, is_rate=True),
    Row(memory_pending, "Resident memory, 10,000 pending", "MB", 1 / 1.05),
    Row(
        backfill_no_high,
        "Backfill, 10,000 pending, none high",
        "jobs/s",
        20,
        is_rate=True,
    ),
    Row(flood, "Slowest squeue, 100,000 pending", "s CPU", None),
    Row(flood_start, "Start of a preemptor, 100,000 pending", "s CPU", None),
]
