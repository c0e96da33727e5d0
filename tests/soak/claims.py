"""P2 and P3: victims are stopped only for a job whose turn it is, and that then starts.

A claim is in vain if it ends, if its job needs more victims, or if the job has not
started BOUND seconds after they left. Only what P3 names excuses that.
"""

from dataclasses import dataclass

import caps
import needless
import room
from history import ClaimEnd, Job, Takeover
from layout import BORROWERS_GRACE, GPUS_PER_NODE, GRACE, LICENSE
from timeline import BOUND, SLACK, TO_THE_TAIL, Timeline, rank
from verdict import Verdict

ONE_DECISION = 0.5  # seconds over which the log of its victims may spread
LONGEST_GRACE = max(BORROWERS_GRACE, *GRACE.values())
ENDS_A_CLAIM = {"cancel", "hold", *TO_THE_TAIL} - {"release"}


@dataclass
class Claim:
    begin: float
    job: Job
    victims: list[Job]  # none, if it was passed on and had only awaited others
    ready: float  # when all that it may have waited for was over, as far as is known
    is_elsewhere: bool = False  # possibly, than on its victims' nodes

    def __str__(self) -> str:
        return f"{self.victims[0]} was stopped for {self.job}"


class Claims:
    def __init__(self, line: Timeline, verdict: Verdict) -> None:
        self._line = line
        self._verdict = verdict
        self.open: list[Claim] = []  # their jobs have not started
        self._in_vain: list[tuple[Claim, str]] = []  # to judge at the next look

    def nodes(self, claim: Claim) -> set[int]:
        """All that it may have."""
        line, request = self._line, self._line.request(claim.job)
        if (
            request.exact
            and request.gpus == request.gpus_each  # so it has one node
            and request.exclusive != "topo"
            and not claim.is_elsewhere
            and all(map(self._shows_its_node, claim.victims))
        ):
            return {node for victim in claim.victims for node in victim.nodes}
        return set(line.queue_nodes(claim.job))

    def _shows_its_node(self, victim: Job) -> bool:
        """Not if it ran where no look saw it."""
        has_components = (victim.name, 0, 1) in self._line.last
        return victim.state == "RUNNING" and not has_components

    def may_be_for_a_cap(self, when: float, job: Job, victim: Job) -> bool:
        """A2, A5: whether the victim holds something that the job may have lacked."""
        return any(
            cap.is_relieved and cap.amount(victim) and self.may_lack(job, cap)
            for cap in caps.of(self._line, job, when - SLACK)
        )

    def may_lack(self, job: Job, cap: caps.Cap) -> bool:
        """At any time between the looks."""
        claimants = [claim.job for claim in self.open if claim.job.key != job.key]
        return not cap.has_room(job, needless.holders(self._line, job, claimants))

    def add_victim(self, when: float, job: Job, victim: Job) -> None:
        earlier = next((c for c in self.open[::-1] if c.job.key == job.key), None)
        if earlier and earlier.begin > when - ONE_DECISION:
            earlier.victims.append(victim)
        else:
            if earlier:
                self._lose(earlier, "which then needed more")
            self.open.append(Claim(when, job, [victim], when + LONGEST_GRACE))
            self._check_turn(self.open[-1])
        claim = next(c for c in self.open[::-1] if c.job.key == job.key)
        claim.is_elsewhere |= self.may_be_for_a_cap(when, job, victim)
        self._check_deadline(when, job, victim)

    def end(self, event: ClaimEnd) -> None:
        if claim := self._held_by(event.job):
            self._lose(claim, f"whose claim ended: {event.cause}")

    def hand_over(self, event: Takeover) -> None:
        line, claim = self._line, self._held_by(event.holder)
        if event.job not in line.by_id:
            return
        key = line.by_id[event.job]
        heirs = line.before.get(key, line.last[key]), line.last[key]
        victims = []
        if claim and any(self._may_be_ahead(heir, claim) for heir in heirs):
            self._verdict.seen["claims that passed to a job ahead"] += 1
            self.open.remove(claim)
            victims = claim.victims
        elif claim:
            self._lose(claim, f"whose claim passed to {heirs[0]}, which is not ahead")
        if earlier := self._held_by(event.job):
            self.open.remove(earlier)
            victims += earlier.victims
        ready = event.begin + LONGEST_GRACE
        self.open.append(Claim(event.begin, heirs[0], victims, ready, True))

    def _held_by(self, job_id: int) -> Claim | None:
        return next((claim for claim in self.open if claim.job.id == job_id), None)

    def _lose(self, claim: Claim, how: str) -> None:
        self.open.remove(claim)
        if claim.victims:
            self._in_vain.append((claim, how))

    def _may_be_ahead(self, other: Job, claim: Claim) -> bool:
        if {*other.queues}.isdisjoint(claim.job.queues):
            return False
        return room.may_be_ahead(self._line, other, claim.job, claim.begin)

    def _check_deadline(self, when: float, job: Job, victim: Job) -> None:
        submission = self._line.submissions[job.name]
        within, grace = submission.request.start_within, GRACE.get(victim.qos, 0)
        if within and when + grace > submission.end + within + 1:
            text = f"{victim} was stopped for {job}, whose deadline is in that grace"
            self._verdict.fail("P2", when, text)

    def _check_turn(self, claim: Claim) -> None:
        """Nobody is stopped for a high job behind one with neither room nor a claim."""
        line, job = self._line, claim.job
        if job.qos != "high" or len(job.queues) > 1 or line.request(job).magnetic:
            return
        since = min(line.previous.begin, claim.begin)
        for other in line.waiting(since):
            if (
                (other.qos, other.partitions) == ("high", job.partitions)
                and line.request(other).reservation == line.request(job).reservation
                and line.is_ahead(other, job, since)
                and line.usable_nodes(other, job.partitions, since)
            ):
                self._verdict.seen["claims behind a waiting high job"] += 1
                if not line.has_claim(other, claim.begin) and self._lacks_gpus(other):
                    text = f"{claim}, behind {other} with neither room nor a claim"
                    self._verdict.fail("P2", claim.begin, text)
                    return

    def _lacks_gpus(self, job: Job) -> bool:
        """Certainly: beside the jobs that ran at both looks, and are no victims."""
        line, request = self._line, self._line.request(job)
        held = [
            node
            for other in line.jobs.values()
            if other.state == line.before.get(other.key, job).state == "RUNNING"
            and not line.is_leaving(other)
            for node, _ in other.gpus
        ]
        nodes = line.possible_nodes(job, job.partitions)
        free = [n for n in nodes if held.count(n) + request.gpus_each <= GPUS_PER_NODE]
        return request.exact and len(free) < request.nodes

    def judge_losses(self) -> None:
        """A look after them, so that whatever caused one has shown."""
        for claim, how in self._in_vain:
            if excuse := self._excuse(claim):
                self._verdict.seen[f"claims lost to {excuse}"] += 1
            else:
                self._verdict.fail("P2", self._line.look.end, f"{claim}, {how}")
        self._in_vain = []

    def follow(self) -> None:
        """After the log up to this look has been read."""
        line = self._line
        for claim in list(self.open):
            now = line.last[claim.job.key]
            if self._is_awaiting(claim):
                claim.ready = max(claim.ready, line.look.end)
            if any(job.key == now.key for job in line.starts):
                self._verdict.cases["P2"] += bool(claim.victims)
                self.open.remove(claim)
            elif now.restarts != claim.job.restarts or now.state == "PREEMPTED":
                self._verdict.seen["claims whose job ran between two looks"] += 1
                self.open.remove(claim)
            elif now.state != "PENDING" or now.key not in line.jobs:
                self._lose(claim, "which has ended")
            elif line.look.begin > max(claim.ready, line.steady_since) + BOUND:
                self._lose(claim, "which still waits")

    def _is_awaiting(self, claim: Claim) -> bool:
        """A victim that has been stopped, or the start of a high job ahead (O1)."""
        line = self._line
        if any(line.last[victim.key].completing for victim in claim.victims):
            return True
        completing = (job for job in line.jobs.values() if job.completing)
        if line.request(claim.job).pool == LICENSE and any(
            line.request(job).pool == LICENSE for job in completing
        ):
            return True  # A5: it comes back after the epilog
        return claim.job.qos == "high" and any(
            other.begin < claim.begin and self._may_be_ahead(other.job, claim)
            for other in self.open
        )

    def _excuse(self, claim: Claim) -> str:
        line, job, since = self._line, claim.job, claim.begin
        submission = line.submissions[job.name]
        request = submission.request

        def happened(target: str, *verbs: str) -> bool:
            return any(action.verb in verbs for action in line.touched(target, since))

        if happened(job.name, *ENDS_A_CLAIM):
            return "a change of their job"
        if not all(line.was_steady(node, since) for node in self.nodes(claim)):
            return "a node's fault or reservation"
        if happened("", "crash"):
            return "a crash"
        if any(len(versions) > 1 for versions in line.quotas_of(job, since)):
            return "a new quota"
        if any(
            q not in line.look.queues or happened(q, "cancel-queue") for q in job.queues
        ):
            return "the end of their queue"
        reservation = "magnetic" if request.magnetic else request.reservation
        if reservation and happened(reservation, "cancel-reserved"):
            return "the end of their reservation"
        if 0 < request.start_within < line.look.end - submission.begin + LONGEST_GRACE:
            return "a deadline"
        return ""
