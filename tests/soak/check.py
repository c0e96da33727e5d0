"""Usage: check.py HISTORY. Proves the policy's promises from a soak's history.

The rules are written again here, from doc/policy.md alone.
"""

import sys
from collections.abc import Iterable
from pathlib import Path

import caps
import history
import needless
import room
import saves
import shields
from claims import ONE_DECISION, Claims
from fates import Fates
from history import Action, Blocks, ClaimEnd, End, Event, Job, Key, Logged, Look
from history import Order, Preemption, Quota, Refusal, SafetyNet, Submission, Takeover
from stalls import Stalls
from timeline import HANDOVER, Timeline, rank
from verdict import Verdict


def _with_it(preemption: Preemption, due: list[Preemption]) -> set[int]:
    """The other victims of that decision."""
    return {
        other.victim
        for other in due
        if (other.begin, other.preemptor) == (preemption.begin, preemption.preemptor)
    } - {preemption.victim}


class Checker:
    def __init__(self, events: Iterable[Event]) -> None:
        self.verdict = Verdict()
        line = self._line = Timeline()
        self._claims = Claims(line, self.verdict)
        self._stalls = Stalls(line, self.verdict)
        self._fates = Fates(line, self.verdict)
        self._double: set[tuple[int, int]] = set()
        self._over_class_quota: dict[Key, float] = {}  # when it last may have been
        # A look is recorded before the log is read, so the log runs ahead of it.
        events = list(events)
        log = [e for e in events if isinstance(e, (Preemption, Takeover, ClaimEnd))]
        self._log = sorted(log, key=lambda event: event.begin)[::-1]
        for entry in log:
            if isinstance(entry, Preemption):
                line.claimed[entry.preemptor].append(entry.begin)
            elif isinstance(entry, Takeover):
                line.claimed[entry.job].append(entry.begin)
        for event in events:
            self._add(event)

    def _add(self, event: Event) -> None:
        line, verdict = self._line, self.verdict
        if isinstance(event, Submission):
            line.submissions[event.name] = event
            verdict.seen["jobs"] += event.request.tasks * event.accepted
            if feature := event.request.feature:
                (verdict.features if event.accepted else verdict.refused)[feature] += 1
        elif isinstance(event, Action):
            line.add_action(event)
            verdict.actions[event.verb] += event.succeeded
        elif isinstance(event, Order):
            line.orders.add(event, line.jobs)
            verdict.actions["un" * event.is_undo + event.verb] += event.succeeded
        elif isinstance(event, Blocks):
            line.block_size = event.size
        elif isinstance(event, Quota):
            line.quotas.append(event)
        elif isinstance(event, Refusal):
            self._fates.add_refusal(event)
        elif isinstance(event, SafetyNet):
            verdict.fail("O7", event.begin, event.text)
        elif isinstance(event, Look):
            line.add_look(event)
            self._check_look()
        elif isinstance(event, End):
            verdict.has_ended = True
            self._claims.judge_losses()
            self._fates.check_end()

    def _fail(self, rule: str, text: str) -> None:
        self.verdict.fail(rule, self._line.look.end, text)

    def _check_look(self) -> None:
        line = self._line
        self._claims.judge_losses()
        self._read_log()
        self._follow_class_quotas()
        for job in line.starts:
            self.verdict.cases["GPU"] += 1
            self._check_order(job)
            self._check_caps(job)
            if job.state == "RUNNING" and line.request(job).gpus and not job.gpus:
                self._fail("GPU", f"{job} runs without its GPUs")
        self._check_gpus()
        self._claims.follow()
        self._stalls.check_look()
        self._fates.check_look()

    def _follow_class_quotas(self) -> None:
        line = self._line
        for job in filter(line.was_pending, line.jobs.values()):
            quotas = caps.quotas(line, job, line.previous.begin)
            if any(cap.qos and self._claims.may_lack(job, cap) for cap in quotas):
                self._over_class_quota[job.key] = line.look.end

    def _read_log(self) -> None:
        line, due = self._line, []
        while self._log and self._is_due(self._log[-1]):
            due.append(self._log.pop())
        preemptions = [entry for entry in due if isinstance(entry, Preemption)]
        for preemption in preemptions:
            if key := line.by_id.get(preemption.victim):
                for component in (k for k in line.jobs if k[:2] == key[:2]):  # P5
                    line.victims[component] = preemption.begin
        for entry in due:
            if isinstance(entry, Preemption):
                self._check_preemption(entry, _with_it(entry, preemptions))
            elif isinstance(entry, Takeover):
                self._claims.hand_over(entry)
            else:
                self._claims.end(entry)
        for preemption in preemptions:
            self._check_need(preemption, _with_it(preemption, preemptions))

    def _is_due(self, entry: Logged) -> bool:
        look = self._line.look
        job_id = entry.preemptor if isinstance(entry, Preemption) else entry.job
        is_known = job_id in self._line.by_id
        return entry.begin <= (look.end if is_known else look.begin - 0.001)

    def _check_preemption(self, preemption: Preemption, others: set[int]) -> None:
        line, seen = self._line, self.verdict.seen
        key = line.by_id.get(preemption.preemptor)
        victim_key = line.by_id.get(preemption.victim)
        if not (key and victim_key):
            seen["preemptions among jobs that no look saw"] += 1
            return
        seen["preemptions"] += 1
        victim = line.before.get(victim_key, line.last[victim_key])
        # Either may have been updated between the looks.
        preemptors = [line.last[key], line.before.get(key, line.last[key])]
        victims = [
            job._replace(partitions=queue)
            for job in (victim, line.last[victim_key])
            if job is victim or victim.state != "RUNNING"
            for queue in job.queues
        ]
        if not all(line.had_its_id(k, preemption.begin) for k in (key, victim_key)):
            seen["preemptions whose job ids a crash left in doubt"] += 1
            return
        self.verdict.cases["P1"] += 1
        if not any(line.may_preempt(p, v) for p in preemptors for v in victims):
            self._fail("P1", f"{preemptors[0]} preempted {victim}")
        keys = [victim_key, *(line.by_id[id_] for id_ in others & line.by_id.keys())]
        runs = (line.before.get(key, line.last[key]) for key in keys)
        has_saved = any(line.orders.maybe("saved", job, 0) for job in runs)
        self._check_shields(preemption.begin, preemptors, victims, has_saved)
        self._claims.add_victim(preemption.begin, preemptors[0], victim)

    def _check_shields(
        self, when: float, jobs: list[Job], victims: list[Job], has_saved: bool
    ) -> None:
        """Both lists hold what one job may have been at that time."""
        line, job = self._line, jobs[0]
        rules = (shields.certain(line, j, v, when) for j in jobs for v in victims)
        for rule in sorted(set.intersection(*rules)):
            if not (rule == "P6" and has_saved):
                self._fail(rule, f"{job} preempted {victims[0]}")
        self.verdict.cases["C3"] += any(
            other.state == "RUNNING"
            and line.may_preempt(job, other)
            and line.possible_nodes(job, job.queues[0]) & {*other.nodes}
            and line.orders.surely("protect", other, when, when)
            for other in line.jobs.values()
        )

    def _check_need(self, preemption: Preemption, others: set[int]) -> None:
        line, when = self._line, preemption.begin
        if not {preemption.preemptor, preemption.victim} <= line.by_id.keys():
            return
        preemptor = line.last[line.by_id[preemption.preemptor]]
        victim = line.last[line.by_id[preemption.victim]]
        victim = line.before.get(victim.key, victim)
        running = [job for job in line.before.values() if job.state == "RUNNING"]
        self.verdict.cases["A5"] += any(
            cap.amount(victim) and cap.is_full(preemptor, running)
            for cap in caps.pools(line, preemptor)
        )
        if self._claims.may_be_for_a_cap(when, preemptor, victim):
            return
        nodes = needless.open_nodes(line, preemptor, when)
        for claim in self._claims.open:
            if claim.job.id != preemptor.id or claim.begin < when - ONE_DECISION:
                nodes -= self._claims.nodes(claim)
        runs = needless.runs(line, preemptor)
        runs = [job for job in runs if job.id - job.offset not in others]
        # Of a job that no look saw running, the GPUs are not known.
        nodes -= {node for job in runs if job.state != "RUNNING" for node in job.nodes}
        self.verdict.cases["V3"] += bool(nodes)
        if where := room.where(line, preemptor, nodes, runs):
            self._fail("V3", f"{preemptor} had room on {where} beside {victim}")
        elif not others:
            for other in saves.equals(line, preemptor, victim, nodes, runs):
                self.verdict.cases["V5"] += saves.is_cheaper(line, victim, other, when)
                if saves.is_cheaper(line, other, victim, when):
                    self._fail("V5", f"{victim} was stopped, and {other} saved later")

    def _check_order(self, job: Job) -> None:
        """A preemptor needs its turn when it preempts, not when it starts (P3)."""
        line, queue, request = self._line, job.partitions, self._line.request(job)
        if (
            not rank(job)
            or request.magnetic
            and "magnetic"
            in {
                *line.look.reservations,
                *line.previous.reservations,
            }
        ):
            return
        since = max(line.previous.begin, line.submissions[job.name].begin)
        claimed = [c.begin for c in self._claims.open if c.job.key == job.key]
        leader = job.id - job.offset  # the log names the first component
        claimed += [t for t in line.claimed[leader] if t > since - HANDOVER]
        since = min([since, *claimed])
        rivals = [
            (other, nodes)
            for other in line.waiting(since)
            if queue in other.queues
            and line.request(other).reservation == request.reservation
            and (nodes := line.usable_nodes(other, queue, since))
        ]
        self._check_own_class(job, since, [r for r in rivals if r[0].qos == job.qos])
        higher = [
            (other, nodes)
            for other, nodes in rivals
            if rank(other) > rank(job)
            and self._over_class_quota.get(other.key, 0) < since  # A4
        ]
        self.verdict.cases["O3"] += bool(higher)
        for other, nodes in higher:
            if nodes & set(job.nodes):
                self._fail("O3", f"{job} took {job.node_list} from {other}")
                return

    def _check_own_class(
        self, job: Job, since: float, rivals: list[tuple[Job, set[int]]]
    ) -> None:
        line, is_high = self._line, job.qos == "high"
        if is_high:
            # P3: it has a claim, which is not logged, once a job behind it preempts.
            for claim in self._claims.open:
                if claim.job.qos == "high" and job.partitions in claim.job.queues:
                    since = min(since, claim.begin)
        self.verdict.cases["O1"] += is_high and bool(rivals)
        self.verdict.cases["C2"] += any(
            line.is_promoted_over(job, other, since)
            or line.is_promoted_over(other, job, since)
            for other, _ in rivals
        )
        for other, nodes in rivals:
            is_in_its_way = is_high or nodes & set(job.nodes)
            if is_in_its_way and line.is_promoted_over(other, job, since):
                self._fail("C2", f"{job} started before {other}")
                return
            if is_high and line.is_ahead(other, job, since):
                self._fail("O1", f"{job} started before {other}")
                return

    def _check_caps(self, job: Job) -> None:
        line = self._line
        running = [other for other in line.jobs.values() if other.state == "RUNNING"]
        for cap in caps.of(line, job, line.previous.begin):
            if job.state == "RUNNING" and cap.amount(job):
                self.verdict.cases[cap.rule] += cap.rule == "A1"
                if (held := cap.held(running)) > cap.most:
                    text = f"with {job}, {held} of {cap.most} are held in {cap.name}"
                    self._fail(cap.rule, text)

    def _check_gpus(self) -> None:
        owners: dict[tuple[int, int], Job] = {}
        for job in self._line.jobs.values():
            for gpu in job.gpus if job.state == "RUNNING" else []:
                owner = owners.setdefault(gpu, job)
                if owner is not job and (owner.id, job.id) not in self._double:
                    self._double.add((owner.id, job.id))
                    self._fail(
                        "GPU", f"{owner} and {job} hold GPU {gpu[1]} of n{gpu[0]}"
                    )


def judge(path: Path) -> Verdict:
    return Checker(history.read(path)).verdict


if __name__ == "__main__":
    sys.exit(judge(Path(sys.argv[1])).report(0) if len(sys.argv) == 2 else __doc__)
