"""No stall: a job that could start, or preempt, and that no rule holds back does so.

A job is free at a look if that is certain. It stalls if it is free at every look
for BOUND seconds.
"""

import caps
import room
import shields
from history import Job, Key
from timeline import BOUND, COMPLETING, Timeline, rank
from verdict import Verdict

FOR_A_VICTIM = 120.0  # seconds on top of COMPLETING, if that is who is leaving
CHANCE = 1.1  # seconds in which the scheduler looks at a job at least once


class Stalls:
    def __init__(self, line: Timeline, verdict: Verdict) -> None:
        self._line = line
        self._verdict = verdict
        self._free_since: dict[Key, float] = {}
        self._eligible: list[Job] = []
        self._running: list[Job] = []
        self._held_since: dict[tuple[Key, str], float] = {}  # by that rule alone
        self._held_before = self._held_since

    def check_look(self) -> None:
        line, now = self._line, self._line.look.end
        self._survey()
        earlier, self._free_since = self._free_since, {}
        self._held_before, self._held_since = self._held_since, {}
        waited, self._eligible = self._eligible, line.eligible(now)
        started = {job.key for job in line.starts if job.key not in earlier}
        for job in (job for job in waited if job.key in started):
            self._verdict.cases["STALL"] += self._was_free(job)
        for job in self._eligible:
            freedom = next(
                filter(None, (self._freedom(job, q) for q in job.queues)), ""
            )
            if not freedom:
                continue
            self._verdict.cases["STALL"] += job.key not in earlier
            since = self._free_since[job.key] = earlier.get(job.key, now)
            if line.look.begin > max(since, line.steady_since) + BOUND:
                self._verdict.fail("STALL", now, f"{job} could {freedom}")
                self._free_since[job.key] = float("inf")  # once is enough

    def _was_free(self, job: Job) -> bool:
        """Whether this look would have shown it free, had it not just started."""
        running = self._running
        self._running = [other for other in running if other.key != job.key]
        is_free = any(self._freedom(job, queue) for queue in job.queues)
        self._running = running
        return is_free

    def _note_held(self, job: Job, rule: str) -> None:
        """That is a case of the rule, once the scheduler has had time to break it."""
        key, now = (job.key, rule), self._line.look.end
        since = self._held_since.setdefault(key, self._held_before.get(key, now))
        if now > since + CHANCE:
            self._verdict.cases[rule] += 1
            self._held_since[key] = float("inf")

    def _survey(self) -> None:
        line = self._line
        jobs = line.jobs.values()
        self._running = [job for job in jobs if job.state == "RUNNING"]
        self._leaving = [job for job in jobs if line.is_leaving(job)]
        self._completing = [job for job in self._leaving if job.completing]
        pending = [job for job in jobs if job.state == "PENDING"]
        self._claimants = [job for job in pending if self._holds_claim(job)]
        self._rivals = [job for job in pending if not self._is_at_its_limit(job)]
        self._rivals.sort(key=rank, reverse=True)  # the first few mostly settle it
        self._over_class_quota = {
            job.key
            for job in self._rivals
            for cap in caps.quotas(line, job, line.previous.begin)
            if cap.qos and len(job.queues) == 1 and cap.is_full(job, self._running)
        }

    def _is_at_its_limit(self, job: Job) -> bool:
        """Certainly, whomever it stops (A5)."""
        line = self._line

        def may_go(other: Job) -> bool:
            rules = shields.certain(line, job, other, line.look.begin) - {"P6"}
            return line.is_leaving(other) or line.may_preempt(job, other) and not rules

        for cap in caps.pools(line, job):
            holders = filter(cap.amount, self._running)
            staying = (j for j in holders if not (cap.is_relieved and may_go(j)))
            if cap.is_full(job, staying):
                return True
        return False

    def _holds_claim(self, job: Job) -> bool:
        line = self._line
        since = max(line.started.get(job.key, 0), line.look.end - BOUND)
        return any(since < time <= line.look.end for time in line.claimed[job.id])

    def _freedom(self, job: Job, queue: str) -> str:
        """What it could do in that queue, if anything."""
        line, now = self._line, self._line.look.end
        if job in self._claimants:  # P2 sees to it
            return ""
        job = job._replace(partitions=queue)
        nodes = line.usable_nodes(job, queue, now, magnetic=True)
        nodes -= {node for other in self._claimants for node in line.queue_nodes(other)}
        nodes -= line.completing_since.keys()
        rivals = [
            rival
            for rival in self._rivals
            if rival.key not in self._over_class_quota or rank(rival) <= rank(job)  # A4
        ]
        usable, nodes = nodes, room.uncontested(line, job, nodes, rivals)
        if not nodes:
            return ""
        if where := self._fits(job, nodes, self._running):
            return f"start on {where}"
        if room.where(line, job, nodes, self._running) and any(
            cap.rule == "A4" and cap.is_full(job, self._running)
            for cap in caps.quotas(line, job, now)
        ):
            self._note_held(job, "A4")
        if self._may_await_others(job):
            return ""
        # Room that backfill keeps for another job is no reason to preempt (O4).
        if job.qos != "high" and self._fits(job, usable, self._running):
            return ""
        if where := self._fits(job, nodes, self._staying(job)):
            return f"preempt on {where}"
        for rule in "C1", "P6":
            if self._fits(job, nodes, self._staying(job, but_for=rule)):
                self._note_held(job, rule)
        return ""

    def _staying(self, job: Job, but_for: str = "") -> list[Job]:
        line = self._line
        return [
            other
            for other in self._running
            if not line.may_preempt(job, other)
            or shields.possible(line, job, other) - {but_for}
        ]

    def _may_await_others(self, job: Job) -> bool:
        """P2: resources that are about to be idle come before any victim."""
        line = self._line
        now = line.look.end
        return any(
            now - line.completing_since.get(node, now)
            < COMPLETING + FOR_A_VICTIM * (other.key in line.victims)
            for other in self._leaving
            for node in other.nodes
            if node in line.queue_nodes(job)
            or any(cap.amount(other) for cap in caps.of(line, job, now))
        )

    def _fits(self, job: Job, nodes: set[int], running: list[Job]) -> str:
        """The nodes on which it has room, if its caps have too."""
        line = self._line
        for cap in caps.of(line, job, line.previous.begin):
            holders = running if cap.is_relieved else self._running
            if not cap.has_room(job, holders + self._completing + self._claimants):
                return ""
        return room.where(line, job, nodes, running)
