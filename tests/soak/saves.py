"""V5, between two jobs that differ in nothing else that counts: who saved last goes."""

import room
from history import Job
from timeline import Timeline


def equals(
    line: Timeline, preemptor: Job, victim: Job, nodes: set[int], runs: list[Job]
) -> list[Job]:
    """The jobs like its only victim that would have made room on these nodes."""
    request = line.request(preemptor)
    if request.feature or request.reservation or request.gpus != request.gpus_each:
        return []

    def size(job: Job) -> tuple[str, str, int] | None:
        is_whole = (job.name, 0, 1) not in line.last and len(job.nodes) == 1
        is_plain = is_whole and job.gpus and not line.request(job).borrows
        return (job.partitions, job.qos, len(job.gpus)) if is_plain else None

    return [
        other
        for other in runs
        if size(victim)
        and size(other) == size(victim)
        and other == line.before.get(other.key) == line.jobs.get(other.key)
        and other.key != victim.key
        and not line.is_leaving(other)
        and not line.orders.maybe("protect", other, line.previous.begin)
        and room.where(line, preemptor, nodes, [j for j in runs if j is not other])
    ]


def is_cheaper(line: Timeline, job: Job, other: Job, when: float) -> bool:
    """Certainly, by a save. The controller counts in whole seconds."""
    save = line.orders.surely("saved", job, when, when)
    others_save = line.orders.maybe("saved", other, 0)
    began = max(
        line.started.get(other.key, when), others_save.end if others_save else 0
    )
    return save is not None and save.begin > began + 1
