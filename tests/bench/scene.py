"""A cluster with the benchmark's jobs on it, from which a row measures."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import workload
from cluster import Cluster, wait_for
from workload import Job

# SchedulerParameters that let one scheduler be measured without the other.
DEFAULTS = ""
STOPPED = "defer,sched_interval=-1,bf_interval=-1"
MAIN_ONLY = "batch_sched_delay=0,sched_interval=86400,bf_interval=-1"
BACKFILL_ONLY = "defer,sched_interval=-1,bf_interval=3,bf_max_time=20,bf_continue"

Samples = Iterator[float]


class Scene:
    """A cluster, and the jobs that the rows so far have left on it."""

    def __init__(
        self, cluster: Cluster, repeats: int, scale: float, queues: dict[str, range]
    ) -> None:
        """The jobs are spread over `queues`, which are given with their nodes."""
        self.cluster = cluster
        self.repeats = repeats
        self.scale = scale
        self.queues = queues
        self._unstarted = self._in_queues(workload.running(cluster.nodes))
        self._total = len(self._unstarted)
        self._running: dict[int, Job] = {}
        self._anchors: list[int] = []
        self._pending: dict[str, list[int]] = {}

    def _in_queues(self, jobs: list[Job], names: Sequence[str] = ()) -> list[Job]:
        rng = random.Random(4)

        def choices(job: Job) -> list[str]:
            queues = names or self.queues
            return [q for q in queues if not job.node or job.node in self.queues[q]]

        return [replace(job, queue=rng.choice(choices(job))) for job in jobs]

    def scaled(self, count: int) -> int:
        return round(count * self.scale)

    def seconds(self, in_full: float) -> float:
        return in_full * min(1, self.scale)

    def fill(self, share: float = 1) -> None:
        self.cluster.schedule(MAIN_ONLY)
        count = math.ceil(share * self._total) - len(self._running)
        jobs = [self._unstarted.pop() for _ in range(count)]
        self._running.update(zip(self.cluster.submit_all("allocate", jobs), jobs))
        self.cluster.expect(RUNNING=len(self._running) + len(self._anchors))

    def undo(self, preemptor: int) -> None:
        """Ends a preemptor and puts its victims back where they ran."""
        self.cluster.end(preemptor)
        wait_for(lambda: "COMPLETING" not in self.cluster.count_states())
        jobs = self.cluster.jobs()
        for job_id in list(self._running):
            if job_id not in jobs or jobs[job_id].state != "RUNNING":
                self._unstarted.append(self._running.pop(job_id))
        if not self._unstarted:
            raise RuntimeError(f"job {preemptor} started without preempting")
        self.fill()

    def anchor(self) -> None:
        """Leaves no idle GPU, and no node that could be emptied."""
        if not self._anchors:
            self.fill()
            jobs = self._in_queues(workload.anchors(self.cluster.nodes))
            self._anchors = self.cluster.submit_all("allocate", jobs)

    def unblock(self) -> int:
        """Lets the oldest high job preempt, and returns it."""
        for _ in range(workload.MAX_PENDING_NODES):
            self.cluster.end(self._anchors.pop())
        return min(self._pending["high"])

    def block(self, queues: Sequence[str] = (), **counts: int) -> None:
        """Stops the schedulers, with this many jobs of each class pending."""
        self.anchor()
        self.cluster.schedule(STOPPED)
        # Slurm tests each submission on every node, so fewer save minutes.
        few = workload.MAX_PENDING_NODES
        self.cluster.set_partitions({q: own[:few] for q, own in self.queues.items()})
        for qos in ("low", "medium", "high"):
            ids = self._pending.setdefault(qos, [])
            wanted = self.scaled(counts.get(qos, 0))
            while len(ids) > wanted:
                self.cluster.end(ids.pop())
            jobs = [workload.pending(qos, i) for i in range(len(ids), wanted)]
            ids += self.cluster.submit_all("batch", self._in_queues(jobs, queues))
        self.cluster.set_partitions(self.queues)
        self.expect_blocked()

    def flood(self, queues: Sequence[str] = (), **counts: int) -> None:
        """As block(), but far sooner, and slurmctld is then just reconfigured."""
        self.anchor()
        self.cluster.schedule(STOPPED)
        with self.cluster.preemption_off():
            self.block(queues, **counts)

    def expect_blocked(self) -> None:
        self.cluster.expect(
            RUNNING=self._total + len(self._anchors),
            PENDING=sum(len(ids) for ids in self._pending.values()),
        )
