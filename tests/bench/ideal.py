"""The policy alone: played on one pool of GPUs, by a controller that takes no time.

No node is in the way and no decision is late, so what this loses is the
policy's doing and not the plugins'. It shares no code with them.
"""

import math
from collections import deque

from replay import CLASS_SHARES, RESTART_COST, History

RANK = {qos: -index for index, qos in enumerate(CLASS_SHARES)}


def _cheapest(candidates: list[History], gpus: int, now: float) -> list[History]:
    """V2, for jobs that hold at least `gpus` between them."""
    best: list[tuple[float, list[History]]] = [(0, [])]
    best += [(math.inf, [])] * gpus
    for job in candidates:
        loss = job.arrival.gpus * (job.last_run(now) + RESTART_COST)
        for wanted in range(gpus, 0, -1):
            cost, others = best[max(0, wanted - job.arrival.gpus)]
            if cost + loss < best[wanted][0]:
                best[wanted] = cost + loss, [*others, job]
    return best[gpus][1]


class Pool:
    def __init__(self, gpus: int) -> None:
        self.free = gpus
        self.running: list[History] = []
        self.pending: list[History] = []

    def _victims(self, job: History, now: float) -> list[History] | None:
        """V1. None if the job must wait."""
        lack = job.arrival.gpus - self.free
        if lack <= 0:
            return []
        for ceiling in range(min(RANK.values()), RANK[job.qos]):
            candidates = [h for h in self.running if RANK[h.qos] <= ceiling]
            if sum(h.arrival.gpus for h in candidates) >= lack:
                return _cheapest(candidates, lack, now)
        return None

    def _release(self, job: History) -> None:
        self.running.remove(job)
        self.free += job.arrival.gpus

    def _start(self, job: History, victims: list[History], now: float) -> None:
        for victim in victims:
            self._release(victim)
            victim.requeue(now)
            self.pending.append(victim)
        self.pending.remove(job)
        self.running.append(job)
        self.free -= job.arrival.gpus
        job.started, job.due = now, None

    def advance(self, now: float) -> None:
        for job in [h for h in self.running if _end(h) <= now]:
            job.ended = now
            self._release(job)
        waiting = [h for h in self.pending if (h.due or 0) <= now]
        waiting.sort(key=lambda h: (-RANK[h.qos], not h.lost_runs, h.arrival.at))
        blocked = None
        for job in waiting:
            if blocked == "high" or blocked not in (None, job.qos):  # O1, O3
                return
            if (victims := self._victims(job, now)) is None:
                blocked = job.qos
            else:
                self._start(job, victims, now)

    def next_event(self, now: float) -> float:
        times = [*map(_end, self.running), *(h.due or 0 for h in self.pending)]
        return min((time for time in times if time > now), default=math.inf)


def _end(job: History) -> float:
    assert job.started is not None
    return job.started + job.arrival.seconds


def play(histories: list[History], gpus: int, seconds: float) -> None:
    """Fills in `histories`, which are in the order of their arrival."""
    pool, future, now = Pool(gpus), deque(histories), 0.0
    while now < seconds:
        while future and future[0].arrival.at <= now:
            pool.pending.append(future.popleft())
        pool.advance(now)
        now = min(pool.next_event(now), future[0].arrival.at if future else math.inf)
