"""RUN: in the end each job has run to its end, or has a good reason not to."""

from collections import Counter

from history import Job, Refusal, Submission
from timeline import HANDOVER, SLACK, Timeline
from verdict import Verdict


class Fates:
    def __init__(self, line: Timeline, verdict: Verdict) -> None:
        self._line = line
        self._verdict = verdict
        self._refused: set[int] = set()  # job ids, because of a crash

    def _fail(self, text: str) -> None:
        self._verdict.fail("RUN", self._line.look.end, text)

    def add_refusal(self, refusal: Refusal) -> None:
        # A launch that was on its way is logged after the crash.
        times = refusal.launched, refusal.launched - SLACK
        if any(map(self._line.crash_follows, times)):
            self._refused.add(refusal.job)

    def check_look(self) -> None:
        """P4: no limit on requeues holds a victim. A failed launch may hold any job."""
        line = self._line
        for job in line.look.changed:
            before = line.before.get(job.key)
            if (
                job.held
                and before
                and line.is_leaving(before)
                and job.key in line.victims
                and not (before.held or line.actions[job.name])
                and line.restarted < line.look.end - HANDOVER
                and all(line.was_steady(n, line.victims[job.key]) for n in before.nodes)
            ):
                self._fail(f"{job} is held after a preemption")

    def check_end(self) -> None:
        line = self._line
        tasks = Counter(key[0] for key in line.last if not key[2])
        for submission in line.submissions.values():
            if (
                submission.accepted
                and tasks[submission.name] < submission.request.tasks
            ):
                first = line.last.get((submission.name, 0, 0))
                self._check_fate(submission, first, whole=False)
        for job in line.last.values():
            if job.state == "COMPLETED" or job.state == "FAILED" and self._is_own(job):
                self._verdict.cases["RUN"] += not job.offset
            else:
                self._check_fate(line.submissions[job.name], job, whole=True)

    def _is_own(self, failed: Job) -> bool:
        """P4: a victim that the grace's signal ended has not run to its end."""
        when = self._line.victims.get(failed.key)
        if not when or self._line.crash_follows(when):
            return True
        return self._line.started.get(failed.key, 0) > when

    def _check_fate(self, submission: Submission, job: Job | None, whole: bool) -> None:
        if fate := self._fate(submission, job, whole):
            self._verdict.seen[f"jobs {fate}"] += 1
        elif job and whole:
            self._fail(f"{job} ended up {job.state}")
        else:
            self._fail(f"some of {submission.name} vanished")

    def _fate(self, submission: Submission, job: Job | None, whole: bool) -> str | None:
        """A good reason for a job not to have run to its end."""
        line, request = self._line, submission.request
        verbs = {action.verb for action in line.actions[submission.name]}
        lost = not job or (
            job.key not in line.jobs and job.state in ("PENDING", "RUNNING")
        )
        if (lost or not whole) and line.crash_follows(submission.begin):
            return "lost in a crash"
        if not job:
            return None
        if job.state == "PENDING" and not lost:
            possible = any(line.usable_nodes(job, q, line.look.end) for q in job.queues)
            return None if possible else "that could never run"
        is_reserved = request.reservation or request.magnetic or request.borrows
        if job.state == "CANCELLED" and ("cancel" in verbs or is_reserved):
            return "cancelled"
        if job.state == "CANCELLED" and "clean-up" in verbs:
            return "left running when slurmctld was gone"
        if job.state == "CANCELLED" and not request.is_batch:
            if line.restarted > submission.begin:
                return "whose salloc gave up while slurmctld was gone"
        if job.state == "DEADLINE" and request.start_within:
            return "past their deadline"
        if job.partitions not in line.first_queues:
            return "ended with their queue"
        if not request.requeues and (
            job.key in line.victims or job.state == "NODE_FAIL"
        ):
            return "stopped, with --no-requeue"
        if job.state == "CANCELLED" and job.id - job.offset in self._refused:
            return "refused by a node that had run their id just before a crash"
        return None
