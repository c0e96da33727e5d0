"""What keeps a job from being stopped although P1 allows it: C1, C3 and P6."""

from history import Job
from layout import BASE, PATIENCE
from timeline import Timeline, rank


def _patience(line: Timeline, job: Job, victim: Job) -> int:
    is_outranked = victim.qos in BASE and rank(job) > rank(victim)
    if not is_outranked or line.request(victim).borrows:
        return 0
    return PATIENCE.get((victim.partitions, job.qos), 0)


def possible(line: Timeline, job: Job, victim: Job) -> set[str]:
    """The rules that may shield it at this look."""
    orders, now = line.orders, line.look.begin
    patience = _patience(line, job, victim)
    queues = *job.queues, victim.partitions
    applies = {
        "C1": any(orders.maybe("pause", queue, now) for queue in queues),
        "C3": orders.maybe("protect", victim, now),
        "P6": patience and now < line.eligible_since(job).latest + patience,
    }
    return {rule for rule in applies if applies[rule]}


def certain(line: Timeline, job: Job, victim: Job, when: float) -> set[str]:
    """Those that did at that time, unless a save ended its patience."""
    orders = line.orders

    def is_paused(queue: str) -> bool:
        return bool(orders.surely("pause", queue, when, when))

    queues = [
        q for q in job.queues if line.may_preempt(job._replace(partitions=q), victim)
    ]
    patience = _patience(line, job, victim)
    applies = {
        "C1": queues and (is_paused(victim.partitions) or all(map(is_paused, queues))),
        "C3": orders.surely("protect", victim, when, when),
        # The controller counts in whole seconds.
        "P6": patience and when < line.eligible_since(job).earliest + patience - 1,
    }
    return {rule for rule in applies if applies[rule]}
