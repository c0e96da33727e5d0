"""Replays a history, and knows what was certain at each point of it.

Between two looks the order of events is unknown. So a job or a node counts as
having been in a state only if it was so at every look since, and nothing was
done to it meanwhile.
"""

import math
from collections import defaultdict, deque
from dataclasses import dataclass

from history import Action, Job, Key, Look, Quota, Submission, expand

# Slurm notices by the second that a start time has come, or a node is back.
SLACK = 2.0
# Slurm saves its state every 5 s; on a busy machine, later.
UNSAVED = 10.0
TO_THE_TAIL = {"release", "class", "move", "defer", "requeue"}  # O2
NODE_VERBS = {"drain", "resume", "node-failure"}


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
        self.recent_starts: deque[tuple[float, Job]] = deque(maxlen=2000)
        self.first_queues: list[str] = []
        self.by_id: dict[int, Key] = {}  # at `look`: a crash frees a lost job's id
        self.submissions: dict[str, Submission] = {}
        self.actions: dict[str, list[Action]] = defaultdict(list)  # by target
        self.restarted = 0.0  # when a controller last took charge
        self.crashes: list[float] = []
        self.quotas: list[Quota] = []
        self._waits: dict[Key, Wait] = {}
        self._node_since: dict[int, float] = {}  # up, and reserved as now
        self._queue_since: dict[str, float] = {}

    def add_action(self, action: Action) -> None:
        self.actions[action.target].append(action)
        if action.verb in NODE_VERBS:
            self._node_since.pop(int(action.target), None)
        elif action.verb in ("restart", "takeover"):
            self.restarted = action.end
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
        self.before, self.jobs = self.jobs, dict(self.jobs)
        for key in look.gone:
            del self.jobs[key]
        self.starts = []
        for job in look.changed:
            self._add_job(job)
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
            if not (submission.deferred or job.restarts or self.actions[job.name]):
                wait.latest = wait.since = submission.end
        run = self.runs.get(job.key)
        has_run = job.state in ("RUNNING", "COMPLETED", "FAILED") and job.nodes
        if has_run and not (run and run.restarts == job.restarts):
            self.starts.append(job)
            self.started[job.key] = self.look.end
            self.recent_starts.append((self.look.end, job))
        if has_run:
            self.runs[job.key] = job

    def _follow_wait(self, job: Job) -> None:
        wait, before = self._waits[job.key], self.before.get(job.key, job)
        if job.restarts != before.restarts or before.state != "PENDING":
            wait.since = math.inf
        if (
            job.held
            or job.dependent
            or job.completing
            or job.eligible > self.look.begin
        ):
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
        self._node_since = {n: self._node_since.get(n, since) for n in look.nodes_up}
        self._queue_since = {q: self._queue_since.get(q, since) for q in look.queues}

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

    def quota(self, queue: str, since: float) -> list[int]:
        """Each one that may have been in force."""
        gpus: list[int] = []
        for quota in self.quotas:
            if quota.queue == queue:
                gpus = [*(gpus if quota.end >= since else []), quota.gpus]
        return gpus

    def held_gpus(self, queue: str, jobs: dict[Key, Job]) -> int:
        running = (job for job in jobs.values() if job.state == "RUNNING")
        return sum(len(job.gpus) for job in running if job.partitions == queue)

    def usable_nodes(self, job: Job, queue: str, since: float) -> set[int]:
        """Empty unless the job could have run in its emptied queue all along."""
        request = self.submissions[job.name]
        if self._queue_since.get(queue, math.inf) > since:
            return set()
        if any(request.gpus > gpus for gpus in self.quota(queue, since - SLACK)):
            return set()
        nodes = set(expand(self.look.queues[queue])) & set(request.allowed)
        nodes = {n for n in nodes if self._node_since.get(n, math.inf) <= since}
        if request.reservation:
            nodes &= set(expand(self.look.reservations.get(request.reservation, "")))
        else:
            nodes -= set(expand(",".join(self.look.reservations.values())))
        fits = len(nodes) >= request.nodes and nodes >= set(request.required)
        return nodes if fits else set()

    def eligible(self, since: float) -> list[Job]:
        """The jobs that nothing of their own has kept pending since then."""
        return [
            job
            for job in self.jobs.values()
            if job.state == "PENDING"
            and not job.offset
            and self._waits[job.key].since <= since
            and not self.submissions[job.name].limited
        ]

    def queue_nodes(self, job: Job) -> tuple[int, ...]:
        """Of the queues that it was in at either look."""
        queues = self.before.get(job.key, job).queues + job.queues
        return expand(",".join(self.look.queues.get(queue, "") for queue in queues))

    def was_pending(self, job: Job) -> bool:
        """At any time between the two looks."""
        before = self.before.get(job.key)
        return not before or "PENDING" in (before.state, job.state)

    def waited_longer(self, job: Job, other: Job) -> bool:
        if job.name == other.name:
            return job.task < other.task and not (
                job.restarts or self.actions[job.name]
            )
        return self._waits[job.key].latest <= self._waits[other.key].earliest
