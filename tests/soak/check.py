"""Usage: check.py HISTORY. Proves the policy's promises from a soak's history.

The rules are written again here, from doc/policy.md alone.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import history
import needless
from history import Action, End, Event, Job, Key, Look, Preemption, Quota
from history import Refusal, Submission, Takeover
from timeline import SLACK, Timeline

RULES = {
    "P1": "preemptions of a job that the preemptor may not stop",
    "O1": "high jobs that started before one that had waited longer",
    "O3": "starts on nodes that a waiting higher class could use",
    "A1": "starts over the quota",
    "GPU": "GPUs held by two jobs, or jobs left without theirs",
    "P2": "victims stopped for a job that then stayed waiting, or stopped more",
    "V3": "victims that could have been spared",
    "RUN": "jobs that never ran to their end",
}
RANKS = ["shared-cluster", "shared-low", "shared-medium", "low", "medium", "high"]
HANDOVER = 30.0  # seconds from a preemption to the start, with grace and KillWait
ONE_DECISION = 0.5  # seconds over which the log of its victims may spread
HARMLESS = {"accounting", "restart", "resume", "standby"}  # to a claim


class Violation(NamedTuple):
    rule: str
    time: float
    text: str


class Claim(NamedTuple):
    """A preemption whose preemptor has not started."""

    begin: float
    preemptor: Job
    victim: Job


def rank(job: Job) -> int:
    """0 for a job without a class."""
    return RANKS.index(job.qos) + 1 if job.qos in RANKS else 0


def may_preempt(preemptor: Job, victim: Job) -> bool:
    reachable = victim.qos.startswith("shared") or victim.partitions in preemptor.queues
    return reachable and rank(preemptor) > rank(victim) > 0


class Checker:
    def __init__(self, events: Iterable[Event]) -> None:
        self.violations: list[Violation] = []
        self.seen: Counter[str] = Counter()  # the evidence behind the verdict
        self.faults: Counter[str] = Counter()
        self.has_ended = False
        self._line = Timeline()
        self._claims: list[Claim] = []
        self._repeated: list[Claim] = []  # its preemptor has preempted again
        self._victims: dict[Key, float] = {}  # when last preempted
        self._refused: set[int] = set()  # job ids, because of a crash
        self._double: set[tuple[int, int]] = set()
        # A look is recorded before the log is read, so the log runs ahead of it.
        events = list(events)
        self._preemptions = sorted(e for e in events if isinstance(e, Preemption))[::-1]
        self._claimed: dict[int, list[float]] = defaultdict(list)  # when, by job id
        for event in events:
            if isinstance(event, Preemption):
                self._claimed[event.preemptor].append(event.begin)
            elif isinstance(event, Takeover):
                self._claimed[event.job].append(event.begin)
        for event in events:
            self._add(event)

    def _add(self, event: Event) -> None:
        line = self._line
        if isinstance(event, Submission):
            line.submissions[event.name] = event
            self.seen["jobs"] += event.tasks * event.accepted
        elif isinstance(event, Action):
            line.add_action(event)
            self.faults[event.verb] += event.succeeded
        elif isinstance(event, Quota):
            line.quotas.append(event)
        elif isinstance(event, Refusal):
            # A launch that was on its way is logged after the crash.
            if any(map(line.crash_follows, (event.launched, event.launched - SLACK))):
                self._refused.add(event.job)
        elif isinstance(event, Look):
            line.add_look(event)
            self._check_look()
        elif isinstance(event, End):
            self.has_ended = True
            self._check_end()

    def _fail(self, rule: str, text: str) -> None:
        self.violations.append(Violation(rule, self._line.look.end, text))

    def _check_look(self) -> None:
        line = self._line
        due = []
        while self._preemptions and self._is_due(self._preemptions[-1]):
            due.append(self._preemptions.pop())
            self._check_preemption(due[-1])
        for preemption in due:
            self._check_need(preemption, due)
        for job in line.starts:
            self.seen["starts"] += 1
            self._check_order(job)
            self._check_quota(job)
            if (
                job.state == "RUNNING"
                and line.submissions[job.name].gpus
                and not job.gpus
            ):
                self._fail("GPU", f"{job} runs without its GPUs")
        self._check_gpus()
        self._check_repeats(line.look.begin - HANDOVER)
        self._claims = [claim for claim in self._claims if self._is_open(claim)]

    def _is_due(self, preemption: Preemption) -> bool:
        look = self._line.look
        is_known = preemption.preemptor in self._line.by_id
        return preemption.begin <= (look.end if is_known else look.begin - 0.001)

    def _check_preemption(self, preemption: Preemption) -> None:
        line = self._line
        key = line.by_id.get(preemption.preemptor)
        if victim_key := line.by_id.get(preemption.victim):
            victim = line.before.get(victim_key, line.last[victim_key])
            self._victims[victim_key] = preemption.begin
        if not (key and victim_key):
            self.seen["preemptions among jobs that no look saw"] += 1
            return
        self.seen["preemptions"] += 1
        # Either may have been updated between the looks.
        preemptors = [line.last[key], line.before.get(key, line.last[key])]
        victims = [
            job._replace(partitions=queue)
            for job in (victim, line.last[victim_key])
            if job is victim or victim.state != "RUNNING"
            for queue in job.queues
        ]
        if not all(line.had_its_id(k, preemption.begin) for k in (key, victim_key)):
            self.seen["preemptions whose job ids a crash left in doubt"] += 1
        elif not any(may_preempt(p, v) for p in preemptors for v in victims):
            self._fail("P1", f"{preemptors[0]} preempted {victim}")
        self._note_repeat(preemptors[0], preemption.begin)
        self._claims.append(Claim(preemption.begin, preemptors[0], victim))

    def _contested(self, preemptor: Job, when: float) -> set[int]:
        """The nodes that a higher class may have wanted, or another job claimed."""
        line = self._line
        nodes: set[int] = set()
        for job in [*line.before.values(), *line.look.changed]:
            if job.key == preemptor.key or not line.was_pending(job):
                continue
            is_ahead = (
                rank(job) > rank(preemptor)
                and job.eligible <= line.look.end
                and (preemptor.partitions in job.queues or "shared" in preemptor.qos)
            )
            claims = [c for c in self._claims if c.preemptor.id == job.id]
            if not is_ahead and claims and needless.keeps_to_its_victims(line, job):
                nodes.update(node for claim in claims for node in claim.victim.nodes)
            elif is_ahead or any(0 <= when - t < HANDOVER for t in self._claimed[job.id]):
                nodes.update(line.queue_nodes(job))
        return nodes

    def _check_need(self, preemption: Preemption, due: list[Preemption]) -> None:
        line, when = self._line, preemption.begin
        if preemption.preemptor not in line.by_id:
            return
        preemptor = line.last[line.by_id[preemption.preemptor]]
        nodes = needless.open_nodes(line, preemptor, when)
        if not nodes:
            return
        nodes -= self._contested(preemptor, when)
        others = {
            other.victim
            for other in due
            if (other.begin, other.preemptor) == (when, preemption.preemptor)
        }
        others.remove(preemption.victim)
        held = needless.holders(line, preemptor, nodes)
        self.seen["victims weighed against the room"] += bool(held)
        for node, jobs in held.items():
            if needless.has_room(jobs, line.submissions[preemptor.name].gpus, others):
                text = f"{preemptor} had room on n{node} beside job {preemption.victim}"
                return self._fail("V3", text)
        return None

    def _check_order(self, job: Job) -> None:
        """A preemptor needs its turn when it preempts, not when it starts (P3)."""
        line, queue = self._line, job.partitions
        request = line.submissions[job.name]
        since = max(line.previous.begin, request.begin)
        claimed = [c.begin for c in self._claims if c.preemptor.name == job.name]
        claimed += [t for t in self._claimed[job.id] if t > since - HANDOVER]
        since = min([since, *claimed])
        for other in line.eligible(since) if rank(job) else []:
            if queue not in other.queues or rank(other) < rank(job):
                continue
            if line.submissions[other.name].reservation != request.reservation:
                continue
            nodes = line.usable_nodes(other, queue, since)
            if nodes and job.qos == "high":
                self.seen["pairs of a start and a waiting job"] += 1
                if line.waited_longer(other, job):
                    return self._fail("O1", f"{job} started before {other}")
            elif nodes and rank(other) > rank(job):
                self.seen["pairs of a start and a waiting job"] += 1
                if nodes & set(job.nodes):
                    return self._fail("O3", f"{job} took {job.node_list} from {other}")
        return None

    def _check_quota(self, job: Job) -> None:
        line, queue = self._line, job.partitions
        quotas = line.quota(queue, line.previous.begin)
        if quotas and job.state == "RUNNING" and job.gpus:
            self.seen["starts under a quota"] += 1
            if (held := line.held_gpus(queue, line.jobs)) > max(quotas):
                self._fail(
                    "A1", f"with {job}, {queue} holds {held} GPUs of {max(quotas)}"
                )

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

    def _is_open(self, claim: Claim) -> bool:
        line, preemptor = self._line, claim.preemptor
        now = line.last[preemptor.key]
        if any(job.name == preemptor.name for job in line.starts):
            self.seen["victims whose preemptor started"] += 1
        elif line.look.begin < max(claim.begin, line.restarted) + HANDOVER:
            return True
        elif now.state != "PENDING" or now.restarts != preemptor.restarts:
            self.seen["victims whose preemptor ended, or ran between two looks"] += 1
        elif self._is_excused(claim):
            self.seen["victims whose preemptor was overtaken by events"] += 1
        else:
            self._fail("P2", f"{claim.victim} was stopped for {preemptor}, which waits")
        return False

    def _note_repeat(self, preemptor: Job, when: float) -> None:
        """P3: one round of victims is enough. Each task of an array has its own."""
        if self._line.submissions[preemptor.name].tasks > 1:
            return
        earlier = [c for c in self._claims if c.preemptor.key == preemptor.key]
        if earlier and earlier[-1].begin < when - ONE_DECISION:
            self._repeated.append(earlier[-1])

    def _check_repeats(self, before: float) -> None:
        for claim in [claim for claim in self._repeated if claim.begin < before]:
            self._repeated.remove(claim)
            if self._is_excused(claim):
                self.seen["second rounds of victims, after such events"] += 1
            else:
                self._fail("P2", f"{claim.victim} did not do for {claim.preemptor}")

    def _is_excused(self, claim: Claim) -> bool:
        """Whether anything happened that may end a claim."""
        line, preemptor = self._line, claim.preemptor
        since = claim.begin - SLACK
        queues = [line.look.queues.get(queue, "") for queue in preemptor.queues]
        targets = [preemptor.name, "", *map(str, history.expand(",".join(queues)))]
        actions = [a for target in targets for a in line.touched(target, since)]
        if any(action.verb not in HARMLESS for action in actions):
            return True
        return any(  # P3: it passes to a job ahead, which wants its nodes or its quota
            started >= since
            and job.partitions in preemptor.queues
            and job.name != preemptor.name
            and rank(job) >= rank(preemptor)
            and bool(
                {*job.nodes} & {*claim.victim.nodes}
                or line.quota(job.partitions, since)
            )
            for started, job in line.recent_starts
        )

    def _check_end(self) -> None:
        line = self._line
        self._check_repeats(line.look.end)
        tasks = Counter(key[0] for key in line.last if not key[2])
        for request in line.submissions.values():
            if request.accepted and tasks[request.name] < request.tasks:
                self._check_fate(
                    request, line.last.get((request.name, 0, 0)), whole=False
                )
        for job in line.last.values():
            if job.state in ("COMPLETED", "FAILED") and not self._was_cut_short(job):
                self.seen["jobs that ran to their end"] += not job.offset
            else:
                self._check_fate(line.submissions[job.name], job, whole=True)

    def _was_cut_short(self, job: Job) -> bool:
        """P4: a victim that exits during its grace has not run to its end."""
        when = self._victims.get(job.key)
        if not when or self._line.crash_follows(when):
            return False
        return self._line.started.get(job.key, 0) <= when

    def _check_fate(self, request: Submission, job: Job | None, whole: bool) -> None:
        if fate := self._fate(request, job, whole):
            self.seen[f"jobs {fate}"] += 1
        elif job and whole:
            self._fail("RUN", f"{job} ended up {job.state}")
        else:
            self._fail("RUN", f"some of {request.name} vanished")

    def _fate(self, request: Submission, job: Job | None, whole: bool) -> str | None:
        """A good reason for a job not to have run to its end."""
        line = self._line
        verbs = {action.verb for action in line.actions[request.name]}
        lost = not job or (
            job.key not in line.jobs and job.state in ("PENDING", "RUNNING")
        )
        if (lost or not whole) and line.crash_follows(request.begin):
            return "lost in a crash"
        if not job:
            return None
        if job.state == "PENDING" and not lost:
            possible = any(line.usable_nodes(job, q, line.look.end) for q in job.queues)
            return None if possible else "that could never run"
        if job.state == "CANCELLED" and ("cancel" in verbs or request.reservation):
            return "cancelled"
        if job.state == "CANCELLED" and "clean-up" in verbs:
            return "left running when slurmctld was gone"
        if job.partitions not in line.first_queues:
            return "ended with their queue"
        if not request.requeues and (
            job.key in self._victims or job.state == "NODE_FAIL"
        ):
            return "stopped, with --no-requeue"
        if job.state == "CANCELLED" and job.id - job.offset in self._refused:
            return "refused by a node that had run their id just before a crash"
        return None


def broken_rules(path: Path) -> set[str]:
    return {violation.rule for violation in Checker(history.read(path)).violations}


def report(path: Path) -> int:
    """Prints the verdict, and returns an exit status."""
    checker = Checker(history.read(path))
    for what, count in checker.seen.items():
        print(f"{count:8} {what}")
    print(
        "Actions:",
        ", ".join(f"{n} {verb}" for verb, n in sorted(checker.faults.items())),
    )
    for rule, meaning in RULES.items():
        if rule == "RUN" and not checker.has_ended:
            print("RUN not checked: the run was cut short")
            continue
        violations = [v for v in checker.violations if v.rule == rule]
        print(
            f"{rule} {'broken' if violations else 'holds'}: {len(violations)} {meaning}"
        )
        for violation in violations[:10]:
            print(
                f"  {datetime.fromtimestamp(violation.time):%T.%f}"[:-3], violation.text
            )
    return int(bool(checker.violations))


if __name__ == "__main__":
    sys.exit(report(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
