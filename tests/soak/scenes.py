"""For each rule, a few jobs on the emptied cluster that make a case of it.

A scene only sets the case up. The checker judges it, like the rest of the history.
"""

import time
from collections.abc import Callable, Sequence
from random import Random

import features
from history import Job
from layout import GPUS_PER_NODE, JOB_LOCK, Layout, hostlist
from recorder import Recorder
from request import Request
from stalls import CHANCE
from timeline import BOUND
from users import Users

HALF = GPUS_PER_NODE // 2


class Stuck(Exception):
    """What a scene waits for does not happen."""


class Stage:
    def __init__(
        self, layout: Layout, recorder: Recorder, users: Users, look: Callable[[], None]
    ) -> None:
        self._layout = layout
        self._recorder = recorder
        self._users = users
        self._look = look
        self._names: list[str] = []

    def play(self, scene: Callable[["Stage"], None]) -> None:
        self._names = []
        with self._recorder.locked(JOB_LOCK):
            try:
                scene(self)
            finally:
                self._cancel(*self._names)
                self._await(lambda: not any(map(self._is_there, self._names)))

    def _job(self, name: str) -> Job | None:
        return self._recorder.jobs.get((name, 0, 0))

    def _is_there(self, name: str) -> bool:
        job = self._job(name)
        return bool(job and (job.completing or job.state in ("PENDING", "RUNNING")))

    def _await(self, is_done: Callable[[], bool]) -> None:
        """Long enough for the checker to call it a stall."""
        end = time.time() + 2 * BOUND
        while not is_done():
            if time.time() > end:
                raise Stuck(f"A scene is stuck with {', '.join(self._names)}")
            self._look()

    def _give_a_chance(self) -> None:
        """For the scheduler to do what it must not."""
        end = time.time() + CHANCE
        self._await(lambda: time.time() > end)
        self._look()

    def _request(self, qos: str, nodes: Sequence[int], gpus: int) -> Request:
        """On one of the nodes, in main unless that lacks them."""
        queue = "main" if nodes[0] in self._layout.queues["main"] else "research"
        others = hostlist(node for node in self._layout.nodes if node not in nodes)
        options = [
            f"--wrap=exec flock -s {JOB_LOCK} true",
            "--output=/dev/null",
            f"--partition={queue}",
            f"--qos={qos}",
            f"--gres=gpu:{gpus}",
            f"--exclude={others}",
        ]
        return Request(list(nodes), options, gpus=gpus, gpus_each=gpus, exact=True)

    def _send(self, request: Request) -> str:
        self._names.append(name := self._users.next_name())
        request.options.append(f"--job-name={name}")
        self._users.send(name, request)
        self._recorder.look()
        return name

    def _submit(self, qos: str, *nodes: int, gpus: int = GPUS_PER_NODE) -> str:
        return self._send(self._request(qos, nodes, gpus))

    def _start(self, *names: str) -> str:
        def all_run() -> bool:
            jobs = map(self._job, names)
            return all(job and job.state == "RUNNING" for job in jobs)

        self._await(all_run)
        return names[0]

    def _cancel(self, *names: str) -> None:
        for job in filter(None, map(self._job, names)):
            self._users.act("cancel", job, f"scancel {job.id}")

    def _order(self, verb: str, name: str) -> None:
        if job := self._job(name):
            self._recorder.order(verb, name, str(job.id))

    def preemption(self) -> None:
        node = self._layout.nodes[-1]
        self._start(self._submit("low", node))
        self._start(self._submit("high", node))

    def freed_node(self) -> None:
        blocker = self._start(self._submit("low", 1))
        waiting = self._submit("low", 1)
        self._cancel(blocker)
        self._start(waiting)

    def first_in(self) -> None:
        blocker = self._start(self._submit("high", 1, gpus=HALF))
        first = self._submit("high", 1)
        self._submit("high", 1, gpus=1)
        self._cancel(blocker)
        self._start(first)

    def higher_class(self) -> None:
        self._start(self._submit("medium", 1, gpus=HALF))
        self._submit("medium", 1)
        self._start(self._submit("low", 1, 2, gpus=1))

    def class_quota(self) -> None:
        nodes = self._layout.nodes[: self._layout.high_quota // GPUS_PER_NODE + 1]
        self._start(*(self._submit("high", node) for node in nodes[:-1]))
        self._submit("high", nodes[-1], gpus=1)
        self._start(self._submit("low", nodes[-1], gpus=1))
        self._give_a_chance()

    def full_limit(self) -> None:
        for node, qos in enumerate(("low", "high"), 1):
            request = self._request(qos, [node], GPUS_PER_NODE)
            features.parents_cap(request, Random(node), self._layout)
            self._start(self._send(request))

    def pause(self) -> None:
        self._start(self._submit("low", 1))
        self._recorder.order("pause", "main", "--partition=main")
        preemptor = self._submit("high", 1)
        self._give_a_chance()
        self._recorder.order("pause", "main", "--partition=main", is_undo=True)
        self._start(preemptor)

    def promotion(self) -> None:
        blocker = self._start(self._submit("medium", 1))
        self._submit("medium", 1, gpus=1)
        self._order("promote", promoted := self._submit("medium", 1))
        self._look()
        self._cancel(blocker)
        self._start(promoted)

    def _old_and_young(self) -> tuple[str, str]:
        return self._start(self._submit("low", 1)), self._start(self._submit("low", 2))

    def protection(self) -> None:
        self._order("protect", self._old_and_young()[1])
        self._start(self._submit("high", 1, 2))

    def save(self) -> None:
        old, _ = self._old_and_young()
        self._give_a_chance()
        self._order("saved", old)
        self._start(self._submit("high", 1, 2))

    def patience(self) -> None:
        node = self._layout.nodes[-1]
        self._start(self._submit("low", node))
        self._start(self._submit("medium", node))


SCENES: dict[str, Callable[[Stage], None]] = {
    **dict.fromkeys(("P1", "P2", "V3", "A1", "GPU"), Stage.preemption),
    "STALL": Stage.freed_node,
    "O1": Stage.first_in,
    "O3": Stage.higher_class,
    "A4": Stage.class_quota,
    "A5": Stage.full_limit,
    "C1": Stage.pause,
    "C2": Stage.promotion,
    "C3": Stage.protection,
    "V5": Stage.save,
    "P6": Stage.patience,
}
