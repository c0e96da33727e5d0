"""V3, where the history is clear enough: a victim that could have been spared."""

import room
from history import Job
from timeline import HANDOVER, SLACK, Timeline, rank


def _sees_all_runs(line: Timeline) -> bool:
    """False if a job may have started and been requeued between the looks."""
    for job in line.look.changed:
        before = line.before.get(job.key, job._replace(restarts=0, state="PENDING"))
        if job.restarts > before.restarts + (before.state == "RUNNING"):
            return False
    return True


def _may_keep_room(line: Timeline, job: Job, preemptor: Job) -> bool:
    """Slurm's order within a lower class is a reason to wait, and none to preempt."""
    if rank(job) > rank(preemptor) or job.qos == "high" or job.key in line.victims:
        return True
    return bool(line.orders.maybe("promote", job, line.previous.begin))


def open_nodes(line: Timeline, preemptor: Job, when: float) -> set[int]:
    """The nodes that it was free to take at that time, but for claims."""
    if not (
        len(preemptor.queues) == 1
        and not line.touched(preemptor.name, line.previous.begin)
        and max(line.previous.end, line.restarted + SLACK) < when < line.look.begin
        and _sees_all_runs(line)
    ):
        return set()
    queue = preemptor.partitions
    nodes = line.usable_nodes(preemptor, queue, line.previous.begin, magnetic=True)
    jobs = [*line.before.values(), *line.look.changed]
    rivals = [job for job in jobs if line.was_pending(job)]
    # P3: any job ahead may have a claim on room that is being vacated.
    vacated = nodes & {n for job in jobs if line.is_leaving(job) for n in job.nodes}
    nodes -= vacated - room.uncontested(line, preemptor, vacated, rivals)
    rivals = [job for job in rivals if _may_keep_room(line, job, preemptor)]
    return room.uncontested(line, preemptor, nodes, rivals)


def runs(line: Timeline, preemptor: Job) -> list[Job]:
    """All that may have been running at some time between the looks."""
    jobs = [job for job in line.before.values() if job.state == "RUNNING"]
    for job in line.look.changed:
        before = line.before.get(job.key)
        is_new = (
            not before or before.state == "PENDING" or before.restarts < job.restarts
        )
        if is_new and job.state != "PENDING" and job.key != preemptor.key:
            jobs.append(job)
    return jobs


def holders(line: Timeline, preemptor: Job, claimants: list[Job]) -> list[Job]:
    """All that may have counted against its caps between the looks."""

    def may_hold_claim(job: Job) -> bool:
        """P3: the log does not tell of those without victims."""
        if job.held and line.before.get(job.key, job).held:
            return False
        if {*job.queues} & {*preemptor.queues}:
            if room.may_be_ahead(line, job, preemptor, line.previous.begin):
                return True
        return any(
            job.key == claimant.key
            or job.qos == claimant.qos == "high"
            and {*job.queues} & {*claimant.queues}
            and room.may_be_ahead(line, job, claimant, line.look.end - HANDOVER)
            for claimant in claimants
        )

    pending = [
        job._replace(state="PENDING")
        for job in line.jobs.values()
        if job.key != preemptor.key and line.was_pending(job) and may_hold_claim(job)
    ]
    return runs(line, preemptor) + pending
