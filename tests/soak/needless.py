"""V3 and P2, where the history is clear enough: a victim that could be spared.

It knows nothing of cores or memory. So it judges only plain preemptors, by the
nodes that have only plain jobs.
"""

from history import Job
from layout import GPUS_PER_NODE
from timeline import SLACK, Timeline


def _sees_all_runs(line: Timeline) -> bool:
    """False if a job may have started and been requeued between the looks."""
    for job in line.look.changed:
        before = line.before.get(job.key, job._replace(restarts=0, state="PENDING"))
        if job.restarts > before.restarts + (before.state == "RUNNING"):
            return False
    return True


def keeps_to_its_victims(line: Timeline, job: Job) -> bool:
    """Whether all that it could preempt for is on one node."""
    return (
        line.submissions[job.name].plain
        and not line.actions[job.name]
        and not line.quota(job.partitions, 0)
    )


def open_nodes(line: Timeline, preemptor: Job, when: float) -> set[int]:
    """The nodes that it was free to take at that time, other jobs' rights aside."""
    if (
        keeps_to_its_victims(line, preemptor)
        and max(line.previous.end, line.restarted + SLACK) < when < line.look.begin
        and _sees_all_runs(line)
    ):
        return line.usable_nodes(preemptor, preemptor.partitions, line.previous.begin)
    return set()


def holders(line: Timeline, preemptor: Job, nodes: set[int]) -> dict[int, list[Job]]:
    """On those nodes where it is known: for each GPU, all who may have had it."""
    held: dict[int, list[Job]] = {node: [] for node in nodes}
    runs = [job for job in line.before.values() if job.state == "RUNNING"]
    for job in line.look.changed:
        before = line.before.get(job.key)
        is_new = not before or before.state == "PENDING" or before.restarts < job.restarts
        if is_new and job.state != "PENDING" and job.key != preemptor.key:
            runs.append(job)
    for job in runs:
        if job.state != "RUNNING" or not line.submissions[job.name].plain:
            held = {node: jobs for node, jobs in held.items() if node not in job.nodes}
        for node, _ in job.gpus:
            held.get(node, []).append(job)
    return held


def has_room(held: list[Job], gpus: int, stopped: set[int]) -> bool:
    return sum(job.id not in stopped for job in held) + gpus <= GPUS_PER_NODE
