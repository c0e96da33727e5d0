"""The parts of doc/policy.md that let sclass differ from stock Slurm."""

from collections.abc import Iterable

from model import Evidence, Job, Limit, Queue, Sight, Trial


def _borrows_from(trial: Trial, resident: Job, job: Job) -> bool:
    return resident.option("signal") is not None and any(
        reservation.lends
        and reservation.name == job.option("reservation")
        and trial.residents[resident].nodes & set(reservation.nodes)
        for reservation in trial.case.reservations
    )


def _is_in_reach(resident: Job, queues: Iterable[Queue]) -> bool:
    queue = resident.queues[0]
    return queue in queues or queue.kind in ("shared", "shared-cluster")


def _p1(job: Job, resident: Job) -> bool:
    return job.outranks(resident) and _is_in_reach(resident, job.queues)


def permitted_victims(trial: Trial, job: Job) -> list[Job]:
    return [
        resident
        for resident in trial.residents
        if (_p1(job, resident) and resident.class_ != "normal")
        or _borrows_from(trial, resident, job)
        if not resident.suspended
        and resident.qos not in trial.case.exempt
        and resident.queues[0].settings.get("PreemptMode") != "OFF"
    ]


def _gpus(job: Job, sight: Sight) -> int:
    """Slurm's TRES fall short if only some of the job's nodes have typed GPUs."""
    gres = job.option("gres") or ""
    each = gres if gres.startswith("gpu") else job.option("gpus-per-node") or "0"
    asked = int(each.split(":")[-1]) * len(sight.nodes) * (len(job.components) == 1)
    return max(asked, sight.amount("gres/gpu"))


def within_quota(
    trial: Trial, job: Job, start: Sight, gone: Iterable[Job] = ()
) -> bool:
    """A1, for the GPUs that stock gave the job."""
    queue = job.queues[0]
    held = sum(
        _gpus(resident, sight)
        for resident, sight in trial.residents.items()
        if resident.queues[0] is queue and resident not in gone
    )
    wanted = _gpus(job, start)
    return queue.quota is None or not wanted or held + wanted <= queue.quota


def _counts(limit: Limit, job: Job, sight: Sight) -> bool:
    return {
        "cluster": True,
        "association": limit.holder == f"{job.account} {job.user}",
        "account": job.account.startswith(limit.holder),
        "qos": job.qos == limit.holder,
        "queue": sight.records[0].queue == limit.holder,
    }[limit.scope]


def _usage(limit: Limit, jobs: dict[Job, Sight]) -> int:
    if limit.scope == "cluster":
        asked = (job.option("licenses") or job.option("resources") for job in jobs)
        return sum(int(text.split(":")[1]) for text in asked if text)
    if limit.resource == "jobs":
        return sum(len(sight.running) or 1 for sight in jobs.values())
    if limit.resource == "node":
        return len(set().union(*(sight.nodes for sight in jobs.values())))
    return sum(sight.amount(limit.resource) for sight in jobs.values())


def _sharers(trial: Trial, limit: Limit, job: Job, start: Sight) -> dict[Job, Sight]:
    return {
        other: sight
        for other, sight in {**trial.residents, job: start}.items()
        if _counts(limit, other, sight)
        and (not limit.per or getattr(other, limit.per) == getattr(job, limit.per))
    }


def _exceeds(
    trial: Trial, limit: Limit, job: Job, start: Sight, gone: Iterable[Job] = ()
) -> bool:
    sharers = _sharers(trial, limit, job, start)
    for victim in gone:
        sharers.pop(victim, None)
    return job in sharers and _usage(limit, sharers) > limit.value


def exceeds_a_limit(trial: Trial, job: Job, start: Sight) -> bool:
    """Would what the job got be too much if all residents still counted?"""
    return any(_exceeds(trial, limit, job, start) for limit in trial.case.limits)


def needs_victims_elsewhere(trial: Trial, job: Job, start: Sight) -> bool:
    """Is it within a limit only thanks to victims in a queue that it did not get?"""
    own = [queue for queue in job.queues if queue.name == start.records[0].queue]
    permitted = permitted_victims(trial, job)
    gone = [victim for victim in permitted if _is_in_reach(victim, own)]
    return gone != permitted and any(
        _exceeds(trial, limit, job, start, gone) for limit in trial.case.limits
    )


def lacks_a_resource(trial: Trial, job: Job, start: Sight) -> bool:
    """A5 does not extend to hierarchical resources."""
    return any(
        limit.resource in trial.case.resources and _exceeds(trial, limit, job, start)
        for limit in trial.case.limits
    )


def could_be_waiting(trial: Trial, job: Job, evidence: Evidence) -> bool:
    assert evidence.emptied is not None
    if trial.case.powering_down:
        return True  # the node will be back, which stock cannot be made to show
    return evidence.emptied.started


def is_surely_waiting(trial: Trial, job: Job, evidence: Evidence) -> bool:
    assert evidence.emptied is not None
    return (
        evidence.emptied.started
        and evidence.alone.pending
        and not trial.case.limits
        and not trial.case.reservations
        and within_quota(trial, job, evidence.emptied)
    )


def _rule_between(first: Job, ahead: Queue, second: Job, behind: Queue) -> str | None:
    if ahead is behind and first.class_ == second.class_ == "high":
        return "O1"
    if not first.outranks(second) or second.class_ == "normal":
        return None
    if ahead is behind:
        return "O3"
    if ahead.kind != "base" or not set(ahead.nodes) & set(behind.nodes):
        return None
    return {"base": "O6"}.get(behind.kind) or (
        None if second.class_ == "shared-medium" else "O5"
    )


def order_rule(first: Job, second: Job) -> str | None:
    """The rule by which a waiting job holds back a later one."""
    rules = (
        _rule_between(first, ahead, second, behind)
        for ahead in first.queues
        for behind in second.queues
    )
    return next(filter(None, rules), None)
