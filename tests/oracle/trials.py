"""Taking the cases of one site through both clusters, all of them in step."""

import re
import time
from collections.abc import Callable, Sequence

import judge
import rules
from cases import WAVES
from model import Case, Evidence, Job, Sight, Site, Trial
from sandbox import Sandbox, at_once, wait_for

Request = tuple[Trial, Job]

SAFETY_NET = re.compile(
    r"sclass: JobId=(\d+).* (is set aside|was called impossible, and Slurm started it)"
)
SAFETY_NET_MARKS = re.compile(r"why=set-aside|set_aside=|misjudged=")


class Round:
    def __init__(
        self, stock: Sandbox, sclass: Sandbox, cases: Sequence[Case], patience: int
    ) -> None:
        self.patience = patience  # seconds, for the starts that are due
        self.stock, self.sclass = stock, sclass
        self.both = stock, sclass
        self.trials = [Trial(case) for case in cases]
        self.ids: dict[str, Trial] = {}  # of sclass's jobs

    def run(self, site: Site) -> list[Trial]:
        cases = [trial.case for trial in self.trials]
        at_once(lambda cluster: cluster.load(site, cases), self.both)
        for cluster in self.both:
            cluster.open(cases)
        for wave in range(len(WAVES)):
            self._move_in(wave)
        at_once(self._apply_changes, self.both)

        # sclass has all the time that stock takes in which to do something wrong.
        firsts = [(trial, trial.case.requests[0]) for trial in self.trials]
        _submit_in_order(self.sclass, firsts)
        self._ask_stock(firsts)
        self._watch_sclass(firsts)

        seconds = []
        for trial, first in firsts:
            evidence = trial.evidence[first]
            for job in list(trial.evidence)[1:]:
                undisturbed = evidence.sclass.pending and not evidence.stopped
                if undisturbed and not judge.must_start(trial, first):
                    seconds.append((trial, job))
                else:
                    del trial.evidence[job]
        _submit_in_order(self.sclass, seconds)
        self._watch_sclass(seconds)
        self._read_log()
        return self.trials

    def _move_in(self, wave: int) -> None:
        """Starts residents, and keeps those that got the same on both clusters."""
        drawn = [
            (t, job)
            for t in self.trials
            for job in t.case.residents
            if job.wave == wave
        ]
        _submit_in_order(self.stock, drawn)
        self.stock.settle(passes=1)
        see = self.stock.look()
        due = []
        for trial, job in drawn:
            # MinNodes can add another resident's node, and the two would race for it.
            fits = see(job).started and see(job).nodes <= job.required_nodes
            fits = fits and trial.case.vacated not in see(job).nodes
            if fits and rules.within_quota(trial, job, see(job)):
                trial.residents[job] = see(job)
                due.append((trial, job))
        _submit_in_order(self.sclass, due)

        def none_is_pending() -> bool:
            see = self.sclass.look()
            return not any(see(job).pending for _, job in due)

        wait_for(none_is_pending, self.patience)
        see = self.sclass.look()
        stock, sclass = at_once(Sandbox.layouts, self.both)
        for trial, job in due:
            self._note(trial, see(job))
            trial.layouts[job] = stock[job.name]
            if not see(job).started:
                trial.faults.append((judge.NOT_STARTED, f"{job.name}: {see(job)}"))
            if not see(job).started or stock[job.name] != sclass[job.name]:
                del trial.residents[job]
        for trial in self.trials:
            for job in [job for job in trial.residents if _was_stopped(see(job))]:
                trial.faults.append((judge.NEEDLESS_VICTIM, f"{job.name}: {see(job)}"))
                del trial.residents[job]
        unwanted = [
            job
            for t in self.trials
            for job in t.case.residents
            if job not in t.residents
        ]
        at_once(lambda cluster: cluster.cancel(unwanted), self.both)

    def _apply_changes(self, cluster: Sandbox) -> None:
        see = cluster.look()
        cluster.scontrol(
            [line for trial in self.trials for line in trial.case.after]
            + [
                f"suspend {see(job).records[0].id}"
                for trial in self.trials
                for job in trial.residents
                if job.suspended
            ]
        )
        # sinfo marks with ! a node that is yet to begin powering down.
        if not wait_for(lambda: "!" not in "".join(cluster.node_states().values())):
            raise RuntimeError(f"nodes of {cluster.folder} do not power down")

    def _try(self, jobs: Sequence[Job]) -> Callable[[Job], Sight]:
        at_once(self.stock.submit, jobs)
        if jobs:
            self.stock.settle()
        return self.stock.look()

    def _ask_stock(self, firsts: Sequence[Request]) -> None:
        see = self._try([job for _, job in firsts])
        seconds = []
        for trial, first in firsts:
            trial.evidence[first] = Evidence(alone=see(first))
            for job in trial.case.requests[1:]:
                if see(first).pending and self._victims_nest(trial):
                    seconds.append((trial, job))

        see = self._try([job for _, job in seconds])
        for trial, job in seconds:
            trial.evidence[job] = Evidence(beside=see(job))
        for job in (job for trial in self.trials for job in trial.residents):
            if _was_stopped(see(job)):
                raise RuntimeError(f"{job.name} has stopped in {self.stock.folder}")
        self.stock.cancel([job for _, job in firsts])
        self.stock.settle()
        see = self.stock.look()
        for trial, job in seconds:
            trial.evidence[job].alone = see(job)
        self.stock.cancel([job for _, job in seconds])

        # A resident cannot be put back, so the request with fewer victims goes first.
        orders = [
            (t, sorted(t.evidence, key=lambda j: len(rules.permitted_victims(t, j))))
            for t in self.trials
        ]
        for step in range(2):
            self._ask_cleared([(t, jobs[step]) for t, jobs in orders if jobs[step:]])

        waiting = [(trial, trial.case.requests[0]) for trial, _ in seconds]
        self.stock.cancel([job for trial, _ in waiting for job in trial.residents])
        see = self._try([job for _, job in waiting])
        for trial, job in waiting:
            trial.evidence[job].emptied = see(job)

    @staticmethod
    def _victims_nest(trial: Trial) -> bool:
        one, other = (
            set(rules.permitted_victims(trial, j)) for j in trial.case.requests
        )
        return one <= other or other <= one

    def _ask_cleared(self, requests: Sequence[Request]) -> None:
        victims = {
            job: rules.permitted_victims(trial, job)
            for trial, job in requests
            if judge.needs_victims(trial, job)
        }
        jobs = [job for job in victims if victims[job]]
        if jobs:
            self.stock.cancel([victim for job in jobs for victim in victims[job]])
            see = self._try(jobs)
            for trial, job in requests:
                if job in jobs:
                    trial.evidence[job].cleared = see(job)
            self.stock.cancel(jobs)

    def _watch_sclass(self, requests: Sequence[Request]) -> None:
        def is_decided(trial: Trial, job: Job, sight: Sight) -> bool:
            if not sight.pending:
                return True
            said = sight.why not in ("", "victims") or job.class_ == "normal"
            return said and not judge.must_start(trial, job)

        def all_decided() -> bool:
            see = self.sclass.look()
            return all(is_decided(trial, job, see(job)) for trial, job in requests)

        wait_for(all_decided, self.patience)
        self.sclass.settle()
        if not all_decided():
            self.sclass.settle()
        see = self.sclass.look()
        for trial, job in requests:
            evidence = trial.evidence[job]
            evidence.sclass = see(job)
            minutes = job.option("time-min") or job.option("time") or "inf"
            end = time.time() + 60 * float(minutes)
            evidence.kept = see(trial.case.requests[0]).planned_nodes(before=end)
            evidence.stopped = [j for j in trial.residents if _was_stopped(see(j))]
            for each in (*trial.residents, *trial.evidence):
                self._note(trial, see(each))

    def _note(self, trial: Trial, sight: Sight) -> None:
        for record in sight.records:
            self.ids[re.split("[_+]", record.id)[0]] = trial
            comments = f"{record.system_comment} {record.admin_comment}"
            if SAFETY_NET_MARKS.search(comments):
                trial.faults.append(
                    ("the safety net was used", f"{record.id}: {comments}")
                )

    def _read_log(self) -> None:
        for line in self.sclass.log():
            if found := SAFETY_NET.search(line):
                # A component or a task has an id just after its job's.
                known = max(
                    (id_ for id_ in self.ids if int(id_) <= int(found[1])), key=int
                )
                self.ids[known].faults.append(("the safety net was used", line))


def _submit_in_order(cluster: Sandbox, requests: Sequence[Request]) -> None:
    cases: dict[int, list[Job]] = {}
    for trial, job in requests:
        cases.setdefault(trial.case.number, []).append(job)
    at_once(lambda jobs: list(map(cluster.submit, jobs)), cases.values())


def _was_stopped(sight: Sight) -> bool:
    return not sight.records or any(
        record.state not in ("RUNNING", "SUSPENDED")
        or "preempted_by=" in record.admin_comment
        for record in sight.records
    )
