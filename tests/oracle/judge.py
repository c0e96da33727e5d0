"""The three claims: from what stock did, what sclass must do, and whether it did."""

from typing import NamedTuple

import rules
from model import Job, Trial

AT_ONCE = "starts at once"
PREEMPTS = "preempts and starts"
STAYS = "stays pending"
REFUSED = "is refused"
SPARES = "stays pending beside jobs that it may preempt"
RELIEVED = "preempts to get within a limit or license, and starts"
LACKS_RESOURCE = "stays: victims relieve no hierarchical resource"
# Backfill may give one component the only node that suits another.
PLACED_BETTER = "is heterogeneous, and starts where stock finds no place for it"

NOT_STARTED = "not started, though stock starts it at once"
NEEDLESS_VICTIM = "a victim where stock needs none"


class Expectation(NamedTuple):
    outcome: str
    excuse: str = ""  # the outcome if a rule holds the job back instead


def needs_victims(trial: Trial, job: Job) -> bool:
    alone = trial.evidence[job].alone
    return alone.pending or (
        alone.started and not rules.within_quota(trial, job, alone)
    )


def _by_itself(trial: Trial, job: Job) -> Expectation:
    evidence = trial.evidence[job]
    victims = rules.permitted_victims(trial, job)
    alone, cleared = evidence.alone, evidence.cleared
    if alone.started and rules.within_quota(trial, job, alone):
        return Expectation(AT_ONCE)
    if alone.refusal:
        return Expectation(REFUSED)
    if cleared and cleared.started and rules.within_quota(trial, job, cleared, victims):
        if rules.lacks_a_resource(trial, job, cleared):
            return Expectation(PREEMPTS, LACKS_RESOURCE)
        if rules.needs_victims_elsewhere(trial, job, cleared):
            return Expectation(PREEMPTS, "is held back by P1")
        return Expectation(PREEMPTS)
    if alone.started or (cleared and cleared.started):
        return Expectation("is held back by A1")
    return Expectation(SPARES if victims else STAYS)


def expect(trial: Trial, job: Job) -> Expectation:
    own, first = _by_itself(trial, job), trial.case.requests[0]
    if job is first or own.outcome not in (AT_ONCE, PREEMPTS):
        return own
    evidence = trial.evidence[job]
    rule = rules.order_rule(first, job)
    if rule and rules.could_be_waiting(trial, first, trial.evidence[first]):
        return Expectation(own.outcome, f"is held back by {rule}")
    # Otherwise Slurm orders the two, and backfill may keep nodes for the first.
    behind = not job.outranks(first) or first.class_ == "normal"
    if behind and own.outcome == AT_ONCE:
        # Stock's plan for the first is a rough one, and varies with other cases' jobs.
        assert evidence.beside is not None
        if evidence.beside.pending or evidence.kept & evidence.alone.nodes:
            return Expectation(AT_ONCE, "is held back by O4")
    return own


def must_start(trial: Trial, job: Job) -> bool:
    expected = expect(trial, job)
    return expected.outcome in (AT_ONCE, PREEMPTS) and not expected.excuse


def _overtakes(trial: Trial, job: Job) -> str | None:
    """The rule that the start of a second request certainly breaks."""
    first = trial.case.requests[0]
    ahead = trial.evidence[first]
    if job is first or len(job.queues) > 1 or len(first.queues) > 1:
        return None
    rule = rules.order_rule(first, job)
    if not rule or not rules.is_surely_waiting(trial, first, ahead):
        return None
    assert ahead.emptied
    in_its_way = ahead.emptied.nodes & trial.evidence[job].sclass.nodes
    return rule if rule == "O1" or (in_its_way and rule != "O6") else None


def judge(trial: Trial, job: Job) -> tuple[str, str | None]:
    """The outcome, and the kind of disagreement if there is one."""
    evidence, expected = trial.evidence[job], expect(trial, job)
    outcome, sight = expected.outcome, evidence.sclass
    if set(evidence.stopped) - set(rules.permitted_victims(trial, job)):
        return outcome, "a job was stopped that P1 protects"
    # A job that must keep off the nodes that stock gave it may preempt on others.
    elsewhere = expected.excuse[-2:] in ("O3", "O5", "O6") and not (
        sight.nodes & evidence.alone.nodes
    )
    if evidence.stopped and outcome == AT_ONCE and not elsewhere:
        return outcome, NEEDLESS_VICTIM
    if evidence.stopped and not sight.started:
        return outcome, "a victim in vain"
    if evidence.stopped and rules.lacks_a_resource(trial, job, sight):
        return outcome, "a victim for a job that lacks a hierarchical resource"
    if outcome in (STAYS, SPARES) and sight.started and not evidence.stopped:
        if len(job.components) > 1 and not rules.exceeds_a_limit(trial, job, sight):
            return PLACED_BETTER, None
    if outcome not in (AT_ONCE, PREEMPTS):
        return outcome, "started where stock does not" if sight.started else None
    if sight.started:
        rule = _overtakes(trial, job)
        if evidence.stopped and rules.exceeds_a_limit(trial, job, sight):
            outcome = RELIEVED
        return outcome, f"overtook a waiting job, against {rule}" if rule else None
    if expected.excuse and sight.pending:
        return expected.excuse, None
    if outcome == AT_ONCE:
        return outcome, NOT_STARTED
    return outcome, "not started, though stock starts it without the permitted victims"


def disagreements(trial: Trial) -> dict[str, str]:
    """Each kind of disagreement in a case, and the job that shows it."""
    kinds = {judge(trial, job)[1]: job.name for job in trial.evidence}
    return {kind: name for kind, name in kinds.items() if kind} | dict(trial.faults)
