"""Promotions, protections and reports of saves, for jobs that may have moved on."""

import time
from random import Random

from history import Job
from recorder import Recorder
from users import Users

SAVE_INTERVAL = 6  # seconds; `sclass saved` drops reports that come more often
STATES = {"promote": "PENDING", "protect": "RUNNING"}


class Operators:
    def __init__(self, random: Random, recorder: Recorder, users: Users) -> None:
        self._random = random
        self._recorder = recorder
        self._users = users
        self._marked: set[tuple[str, str]] = set()  # verb and name
        self._saved: dict[int, float] = {}  # when, by job id

    def act(self) -> None:
        for verb in STATES:
            if self._random.random() < 0.12:
                self._mark(verb)
        if self._random.random() < 0.5:
            self._report_a_save()

    def _jobs(self, state: str) -> list[Job]:
        return [job for job in self._users.simple(state) if job.queues != ["plain"]]

    def _mark(self, verb: str) -> None:
        """Or takes a mark back."""
        jobs = self._jobs(STATES[verb])
        marked = [job for job in jobs if (verb, job.name) in self._marked]
        is_undo = bool(marked) and self._random.random() < 0.3
        if jobs:
            job = self._random.choice(marked if is_undo else jobs)
            self._recorder.order(verb, job.name, str(job.id), is_undo=is_undo)
            (self._marked.remove if is_undo else self._marked.add)((verb, job.name))

    def _report_a_save(self) -> None:
        long_ago = time.time() - SAVE_INTERVAL
        # Half of the jobs never report.
        jobs = [
            job
            for job in self._jobs("RUNNING")
            if job.id % 2 and self._saved.get(job.id, 0) < long_ago
        ]
        if jobs:
            job = self._random.choice(jobs)
            self._recorder.order("saved", job.name, str(job.id))
            self._saved[job.id] = time.time()
