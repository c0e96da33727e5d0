"""Replays a history, and knows what was certain at each point of it.

Between two looks the order of events is unknown. So a job or a node counts as
having been in a state only if it was so at every look since, and nothing was
done to it meanwhile.
"""

import math
import sys
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from history import Action, Job, Key, Look, Quota, Submission, expand
from layout import CLASSES, MAINTENANCE_AHEAD, MAX_TIME
from orders import Orders
from request import Request

# Slurm notices by the second that a start time has come, or a node is back.
SLACK = 2.0
# Slurm saves its state every 5 s; on a busy machine, later.
UNSAVED = 10.0
# Seconds in which a job starts once nothing is in its way.
BOUND = 10.0
HANDOVER = 30.0  # seconds that a claim may last, with its grace and a restart
# Seconds after which a completing node counts as down: KillWait + MessageTimeout.
COMPLETING = 12.0
# Seconds between looks beyond which the machine, or slurmctld, was not itself.
LONGEST_GAP = 3.0
REGISTRATION = 8.0  # seconds in which nodes answer a controller that has started
TO_THE_TAIL = {"release", "class", "move", "defer", "requeue", "shorten"}  # O2
NODE_VERBS = {"drain", "resume", "node-death", "node-failure"}
RANKS = ["shared-cluster", "shared-low", "shared-medium", "low", "medium", "high"]


def rank(job: Job) -> int:
    """0 for a job without a class."""
    has_class = job.qos in RANKS and CLASSES.get(job.queues[0]) != []
    return RANKS.index(job.qos) + 1 if has_class else 0


def is_hindered(job: Job, now: float) -> bool:
    """By something of its own."""
    is_parked = job.held or job.dependent or job.minutes > MAX_TIME
    return bool(is_parked or job.completing or job.eligible > now)


class Bounds(NamedTuple):
    earliest: float
    latest: float


@dataclass
class Wait:
    """Of a pending job: bounds on its place (O2), and since when it is eligible."""

    earliest: float
    latest: float = math.inf
    since: float = math.inf


class Timeline:
    def __init__(self) -> None:
        self.look = self.previous = Look(0, 0, [], [], [], {}, {})
        self.jobs: dict[Key, Job] = {}  # at `look`
        self.before: dict[Key, Job] = {}  # at `previous`
        self.last: dict[Key, Job] = {}  # purged jobs too
        self.runs: dict[Key, Job] = {}  # the latest
        self.started: dict[Key, float] = {}  # the latest run, no later than this
        self.starts: list[Job] = []  # between the two looks
        self.first_queues: list[str] = []
        self.by_id: dict[int, Key] = {}  # at `look`: a crash frees a lost job's id
        self.submissions: dict[str, Submission] = {}
        self.actions: dict[str, list[Action]] = defaultdict(list)  # by target
        self.restarted = 0.0  # when a controller last took charge
        self.steady_since = 0.0  # it has been in charge, and quick to answer
        self._died_at = 0.0  # a node that has yet to be set down
        self.block_size = sys.maxsize
        self.completing_since: dict[int, float] = {}  # by node, at the earliest
        self.victims: dict[Key, float] = {}  # when last preempted
        self.claimed: dict[int, list[float]] = defaultdict(list)  # when, by job id
        self.crashes: list[float] = []
        self.quotas: list[Quota] = []
        self.orders = Orders()
        self._waits: dict[Key, Wait] = {}
        self._node_since: dict[int, float] = {}  # up, and reserved as now
        self._queue_since: dict[str, float] = {}

    def add_action(self, action: Action) -> None:
        self.actions[action.target].append(action)
        self.orders.add_action(action)
        if action.verb in NODE_VERBS:
            self._node_since.pop(int(action.target), None)
            self._died_at = action.end if action.verb == "node-death" else 0
        elif action.verb in ("restart", "takeover", "reconfigure"):
            self.restarted = self.steady_since = action.end
        elif action.verb == "crash":
            self.crashes.append(action.end)
            for key, wait in self._waits.items():
                if self.touched(key[0], action.begin - UNSAVED):
                    self._waits[key] = Wait(self.submissions[key[0]].begin)
                elif wait.latest > action.begin - UNSAVED:
                    wait.latest = wait.since = math.inf
        elif (action.target, 0, 0) in self._waits and action.verb != "nice":
            wait = self._waits[action.target, 0, 0]
            wait.latest = wait.since = math.inf
            if action.succeeded and action.verb in TO_THE_TAIL:
                wait.earliest = action.begin

    def add_look(self, look: Look) -> None:
        self.previous, self.look = self.look, look
        awaits_node = 0 < self._died_at < self.restarted + REGISTRATION
        if awaits_node or look.end > self.previous.end + LONGEST_GAP:
            self.steady_since = look.end
        self.before, self.jobs = self.jobs, dict(self.jobs)
        for key in look.gone:
            del self.jobs[key]
        self.starts = []
        for job in look.changed:
            self._add_job(job)
        self.orders.add_look(self.jobs)
        self.by_id = {job.id: key for key, job in self.jobs.items()}
        for job in self.jobs.values():
            if job.state == "PENDING":
                self._follow_wait(job)
        self._follow_nodes()

    def _add_job(self, job: Job) -> None:
        self.jobs[job.key] = self.last[job.key] = job
        if job.key not in self._waits:
            submission = self.submissions[job.name]
            wait = self._waits[job.key] = Wait(submission.begin)
            if not (
                submission.request.deferred or job.restarts or self.actions[job.name]
            ):
                wait.latest = wait.since = submission.end
        run = self.runs.get(job.key)
        has_run = job.state in ("RUNNING", "COMPLETED", "FAILED") and job.nodes
        # A crash may have undone its last start, or its last requeue.
        before = self.before.get(job.key, job)
        is_again = before.state == "PENDING" and before.restarts == job.restarts
        if has_run and (is_again or not run or run.restarts < job.restarts):
            self.starts.append(job)
            self.started[job.key] = self.look.end
        if has_run:
            self.runs[job.key] = job

    def _follow_wait(self, job: Job) -> None:
        wait, before = self._waits[job.key], self.before.get(job.key, job)
        if job.restarts != before.restarts or before.state != "PENDING":
            wait.since = math.inf
        if is_hindered(job, self.look.begin):
            wait.since = math.inf
        elif wait.since == math.inf:
            wait.since = self.look.end + SLACK
            wait.latest = min(wait.latest, wait.since)

    def _follow_nodes(self) -> None:
        look, since = self.look, self.look.end + SLACK
        if not self.previous.queues:
            since, self.first_queues = 0, list(look.queues)
        for name in {*look.reservations, *self.previous.reservations}:
            now, before = look.reservations.get(name), self.previous.reservations.get(
                name
            )
            for node in expand(now or before or "") if now != before else ():
                self._node_since.pop(node, None)
        self.completing_since = {
            node: self.completing_since.get(node, self.previous.begin)
            for job in self.jobs.values()
            if job.completing
            for node in job.nodes
        }
        long_ago = look.end - COMPLETING + SLACK
        up = [
            n
            for n in look.nodes_up
            if self.completing_since.get(n, math.inf) > long_ago
        ]
        self._node_since = {n: self._node_since.get(n, since) for n in up}
        self._queue_since = {q: self._queue_since.get(q, since) for q in look.queues}

    def request(self, job: Job) -> Request:
        return self.submissions[job.name].request

    def block(self, node: int) -> int:
        return (node - 1) // self.block_size

    def was_steady(self, node: int, since: float) -> bool:
        """Whether it has been up, and reserved as it is now."""
        return self._node_since.get(node, math.inf) <= since

    def is_leaving(self, job: Job) -> bool:
        """Whether it is completing, or in its grace."""
        is_victim = self.victims.get(job.key, -1) > self.started.get(job.key, 0) - SLACK
        return bool(job.completing) or job.state == "RUNNING" and is_victim

    def touched(self, target: str, since: float) -> list[Action]:
        return [action for action in self.actions[target] if action.end >= since]

    def crash_follows(self, time: float) -> bool:
        """Whether what happened at that time may never have been saved."""
        return any(0 <= crash - time <= UNSAVED for crash in self.crashes)

    def had_its_id(self, key: Key, time: float) -> bool:
        """False if a crash since that time may have passed the id on to this job."""
        before = self.before.get(key)
        is_unchanged = before is not None and before.id == self.last[key].id
        return is_unchanged or max(self.crashes, default=0) < time

    def quotas_of(self, job: Job, since: float) -> list[list[Quota]]:
        """For each quota that covers it, the versions that may have been in force."""
        versions: dict[tuple[str, str], list[Quota]] = {}
        for quota in self.quotas:
            if quota.qos in ("", job.qos) and {*quota.queue.split(",")} & {*job.queues}:
                scope = quota.queue, quota.qos
                earlier = versions.get(scope, []) if quota.end >= since else []
                versions[scope] = [*earlier, quota]
        return list(versions.values())

    def _reserved(self, name: str) -> set[int]:
        return set(expand(self.look.reservations.get(name, "")))

    def _ends_in_time(self, job: Job) -> bool:
        return self.request(job).shrinks or job.minutes < MAINTENANCE_AHEAD

    def enough(self, job: Job, nodes: set[int]) -> set[int]:
        """Those of the nodes whose block has enough of them for the job."""
        request, blocks = self.request(job), [self.block(node) for node in nodes]
        if not nodes >= set(request.required):
            return set()
        needed = self.block_size if request.exclusive == "topo" else request.nodes
        return {n for n in nodes if blocks.count(self.block(n)) >= needed}

    def usable_nodes(
        self, job: Job, queue: str, since: float, magnetic: bool = False
    ) -> set[int]:
        """Empty unless the job could have run in its emptied queue all along."""
        request = self.request(job)
        if self._queue_since.get(queue, math.inf) > since:
            return set()
        quotas = self.quotas_of(job._replace(partitions=queue), since - SLACK)
        if any(request.gpus > quota.gpus for each in quotas for quota in each):
            return set()
        nodes = set(expand(self.look.queues[queue])) & set(request.allowed)
        nodes = {node for node in nodes if self.was_steady(node, since)}
        if request.reservation:
            nodes &= self._reserved(request.reservation)
        is_open = {
            request.reservation: True,
            "maintenance": self._ends_in_time(job),
            "magnetic": magnetic and request.magnetic,
        }
        for name in self.look.reservations:
            if not is_open.get(name):
                nodes -= self._reserved(name)
        return self.enough(job, nodes)

    def possible_nodes(self, job: Job, queue: str) -> set[int]:
        """All that it may be able to use now. Empty if it cannot be waiting."""
        request = self.request(job)
        nodes = set(expand(self.look.queues.get(queue, ""))) & set(request.allowed)
        nodes &= {*self.look.nodes_up, *self.previous.nodes_up}
        if request.reservation:
            nodes &= self._reserved(request.reservation)
        for name, is_open in (
            ("kept", request.reservation or request.borrows),
            ("magnetic", request.magnetic),
            ("maintenance", self._ends_in_time(job)),
        ):
            if not is_open:
                nodes -= self._reserved(name)
        return set() if request.exact and len(nodes) < request.nodes else nodes

    def eligible(self, since: float) -> list[Job]:
        """The jobs that nothing of their own has kept pending since then."""
        return [
            job
            for job in self.jobs.values()
            if job.state == "PENDING"
            and not job.offset
            and self._waits[job.key].since <= since
            and not self.request(job).limited
        ]

    def waiting(self, since: float) -> list[Job]:
        """Those of them that no limit or license can have stopped either."""
        return [job for job in self.eligible(since) if not self.request(job).pool]

    def may_preempt(self, preemptor: Job, victim: Job) -> bool:
        """P1"""
        if self.request(preemptor).reservation and self.request(victim).borrows:
            return True
        is_own = victim.partitions in preemptor.queues
        is_reachable = is_own or victim.qos.startswith("shared")
        return is_reachable and rank(preemptor) > rank(victim) > 0

    def has_claim(self, job: Job, when: float) -> bool:
        """Whether the log leaves open that it held one at that time."""
        return any(-SLACK < when - t < HANDOVER for t in self.claimed[job.id])

    def queue_nodes(self, job: Job) -> tuple[int, ...]:
        """Of the queues that it was in at either look."""
        queues = self.before.get(job.key, job).queues + job.queues
        return expand(",".join(self.look.queues.get(queue, "") for queue in queues))

    def was_pending(self, job: Job) -> bool:
        """At any time between the two looks."""
        before = self.before.get(job.key)
        return not before or "PENDING" in (before.state, job.state)

    def eligible_since(self, job: Job) -> Bounds:
        wait = self._waits[job.key]
        return Bounds(wait.earliest, wait.since)

    def is_promoted_over(self, job: Job, other: Job, since: float) -> bool:
        """C2: certainly, and all that time."""
        ours = self.orders.surely("promote", job, since)
        theirs = self.orders.maybe("promote", other, since)
        return ours is not None and (theirs is None or theirs.end < ours.begin)

    def is_ahead(self, job: Job, other: Job, since: float) -> bool:
        """Of two high jobs: certainly, and all that time."""
        if self.is_promoted_over(job, other, since):
            return True
        is_passed = self.orders.maybe("promote", other, since)
        return not is_passed and self._waited_longer(job, other)

    def _waited_longer(self, job: Job, other: Job) -> bool:
        if job.name == other.name:
            return job.task < other.task and not (
                job.restarts or self.actions[job.name]
            )
        return self._waits[job.key].latest <= self._waits[other.key].earliest
