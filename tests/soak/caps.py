"""What jobs draw on besides nodes: quotas (A1, A4), and limits and licenses (A5)."""

from collections.abc import Iterable

from history import Job, Quota
from layout import POOLS, UNRELIEVED
from timeline import Timeline


class Cap:
    """Of one pool."""

    def __init__(self, line: Timeline, name: str, sizes: list[int]) -> None:
        self._line = line
        self.name = name
        self.least, self.most = min(sizes), max(sizes)  # that may have been in force
        self.rule = "A5"
        self.is_relieved = name not in UNRELIEVED  # by victims

    def amount(self, job: Job) -> int:
        """Unless the job runs, the most that it can be."""
        request = self._line.request(job)
        return request.amount if request.pool == self.name else 0

    def held(self, jobs: Iterable[Job]) -> int:
        return sum(map(self.amount, jobs))

    def has_room(self, job: Job, holders: Iterable[Job]) -> bool:
        """Certainly."""
        wanted = self.amount(job._replace(state="PENDING"))
        return not wanted or self.held(holders) + wanted <= self.least

    def is_full(self, job: Job, holders: Iterable[Job]) -> bool:
        """Certainly, beside these running jobs."""
        return self.held(holders) + self.amount(job) > self.most


class QuotaCap(Cap):
    def __init__(self, line: Timeline, quotas: list[Quota]) -> None:
        self.queues, self.qos = set(quotas[0].queue.split(",")), quotas[0].qos
        name = f"{quotas[0].queue} {self.qos}".strip()
        super().__init__(line, name, [quota.gpus for quota in quotas])
        self.rule = "A4" if self.qos or len(self.queues) > 1 else "A1"

    def amount(self, job: Job) -> int:
        if self.queues.isdisjoint(job.queues) or self.qos not in ("", job.qos):
            return 0
        return len(job.gpus) if job.state == "RUNNING" else self._line.request(job).gpus

    def is_full(self, job: Job, holders: Iterable[Job]) -> bool:
        request = self._line.request(job)
        wanted = request.nodes * request.gpus_each * request.exact
        return bool(wanted) and self.held(holders) + wanted > self.most


def pools(line: Timeline, job: Job) -> list[Cap]:
    pool = line.request(job).pool
    return [Cap(line, pool, [POOLS[pool]])] if pool else []


def quotas(line: Timeline, job: Job, since: float) -> list[QuotaCap]:
    return [QuotaCap(line, versions) for versions in line.quotas_of(job, since)]


def of(line: Timeline, job: Job, since: float) -> list[Cap]:
    return [*quotas(line, job, since), *pools(line, job)]
