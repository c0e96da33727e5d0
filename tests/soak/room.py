"""Whether a job certainly has room, and which nodes others may have a right to."""

from history import Job
from layout import CORES_PER_NODE, GPUS_PER_NODE, MB_PER_CORE, MB_PER_NODE, hostlist
from timeline import RANKS, Timeline, is_hindered, rank


def _excludes(line: Timeline, job: Job, node: int, other: Job) -> bool:
    ours, theirs = line.request(job), line.request(other)
    kinds = ours.exclusive, theirs.exclusive
    if "topo" in kinds:
        return line.block(node) in map(line.block, other.nodes)
    return "user" in kinds and ours.user != theirs.user and node in other.nodes


def _has_room(line: Timeline, job: Job, node: int, running: list[Job]) -> bool:
    """Beside these jobs, of which each may hold the most that it can there."""
    request = line.request(job)
    gpus, cores = request.gpus_each, request.cores
    # Slurm may add a core on a second socket.
    memory = request.memory or (request.cores + 1) * MB_PER_CORE
    for other in running:
        if _excludes(line, job, node, other):
            return False
        if node in other.nodes:
            held = other.cores - (len(other.nodes) - 1)
            gpus += sum(where == node for where, _ in other.gpus)
            cores += held
            memory += line.request(other).memory or held * MB_PER_CORE
    return gpus <= GPUS_PER_NODE and cores <= CORES_PER_NODE and memory <= MB_PER_NODE


def where(line: Timeline, job: Job, nodes: set[int], running: list[Job]) -> str:
    """Those of the nodes on which it could start, if any."""
    free = {node for node in nodes if _has_room(line, job, node, running)}
    return hostlist(sorted(line.enough(job, free)))


def _tier(job: Job) -> int:
    return rank(job) or RANKS.index("medium") + 1  # Q2


def _is_behind(line: Timeline, rival: Job, job: Job) -> bool:
    """Certainly, where Slurm's priority decides within a class (O4, O6)."""
    request = line.request(rival)
    if request.reservation or request.magnetic:
        return False
    if _tier(rival) != _tier(job):
        return _tier(rival) < _tier(job)
    since = line.previous.begin
    if rival.queues == job.queues and line.is_promoted_over(job, rival, since):
        return True
    if rival.restarts or rival.offset or line.orders.maybe("promote", rival, since):
        return False
    if rival.priority != job.priority:
        return rival.priority < job.priority
    submissions = line.submissions[rival.name], line.submissions[job.name]
    return not job.restarts and submissions[0].begin > submissions[1].begin


def may_be_ahead(line: Timeline, other: Job, job: Job, since: float) -> bool:
    """In a queue that both are in."""
    if rank(other) != rank(job):
        return rank(other) > rank(job)
    return job.qos != "high" or not line.is_ahead(job, other, since)


def _withheld(line: Timeline, job: Job, rival: Job) -> set[int]:
    """The nodes that a rule may keep the job off, for this pending job."""
    nodes: set[int] = set()
    for queue in rival.queues:
        if queue != job.partitions or not job.qos == rival.qos == "high":
            if not _is_behind(line, rival, job):
                nodes |= line.possible_nodes(rival, queue)
        elif not line.is_ahead(job, rival, line.previous.begin):  # O1
            wanted = line.possible_nodes(rival, queue)
            is_same = line.request(rival).reservation == line.request(job).reservation
            nodes |= set(line.queue_nodes(job)) if wanted and is_same else wanted
    return nodes


def uncontested(
    line: Timeline, job: Job, nodes: set[int], rivals: list[Job]
) -> set[int]:
    """Those of the nodes that no rule keeps the job off, in its one queue."""
    for rival in rivals:
        if not nodes:
            break
        is_own = rival.key == job.key or rival.offset and rival.name == job.name
        # O4: a victim's room is kept for it during Slurm's requeue delay.
        is_due = rival.key in line.victims and not rival.held
        if not is_own and (is_due or not is_hindered(rival, line.look.end)):
            nodes = nodes - _withheld(line, job, rival)
    return nodes
