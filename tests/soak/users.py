"""What users do: submit jobs, and change their minds."""

import time
from random import Random

from history import Job, Submission
from jobs import Requests
from layout import CLASSES, MAX_TIME
from recorder import Recorder
from request import Request

MOVES = {"main": "research", "research": "main", "plain": "main"}


class Users:
    def __init__(self, random: Random, recorder: Recorder, requests: Requests) -> None:
        self.submitted = 0  # jobs; each task of an array is one
        self._attempts = 0
        self._random = random
        self._recorder = recorder
        self._requests = requests
        self._drawn: dict[str, Request] = {}
        self._simple: set[str] = set()  # with one record, and fit for any queue

    def in_state(self, *states: str) -> list[Job]:
        return [job for job in self._recorder.jobs.values() if job.state in states]

    def simple(self, *states: str) -> list[Job]:
        return [job for job in self.in_state(*states) if job.name in self._simple]

    def next_name(self) -> str:
        self._attempts += 1
        return f"s{self._attempts}"

    def submit(self) -> None:
        name = self.next_name()
        request = self._requests.draw(
            name,
            list(self._recorder.queues),
            "kept" in self._recorder.reservations,
            [job.id for job in self.simple("RUNNING")],
        )
        self.send(name, request)

    def send(self, name: str, request: Request) -> None:
        recorder = self._recorder
        self._drawn[name] = request
        request.user = self._random.choice(recorder.users)
        begin = time.time()
        if request.is_batch:
            succeeded = recorder.run(
                "sbatch", "-Q", *request.options, user=request.user
            )
        else:
            succeeded = recorder.allocate(*request.options, user=request.user)
        if request.tasks == 1 and ":" not in request.options and not request.required:
            self._simple.add(name)
        recorder.record(Submission(begin, time.time(), name, succeeded, request))
        self.submitted += request.tasks if succeeded else 0

    def meddle(self) -> None:
        """Changes one job, which may have moved on since the last look."""
        random = self._random
        jobs = self.simple("PENDING", "RUNNING")
        if not jobs:
            return
        job = random.choice(jobs)
        update = f"scontrol update JobId={job.id}"
        commands = {"cancel": f"scancel {job.id}"}
        if job.state == "RUNNING":
            commands["requeue"] = f"scontrol requeue {job.id}"
        else:
            commands["hold"] = f"scontrol uhold {job.id}"
            commands["nice"] = f"{update} Nice=2000"
            commands["defer"] = f"{update} StartTime=now+3"
            if others := [c for c in CLASSES[job.queues[0]] if c != job.qos]:
                commands["class"] = f"{update} QOS={random.choice(others)}"
            if other := MOVES.get(job.partitions):
                commands["move"] = f"{update} Partition={other}"
        verb = random.choice(list(commands))
        self.act(verb, job, commands[verb])

    def act(self, verb: str, job: Job, command: str) -> None:
        self._recorder.act(verb, job.name, command, self._drawn[job.name].user)

    def release(self, chance: float) -> None:
        """Sees to the jobs that would stay pending, or running, for ever."""
        for job in self.in_state("RUNNING"):
            # One component at a time; mostly the first, which leads the others.
            odds = chance / (1 + 3 * job.offset)
            if not self._drawn[job.name].is_batch and self._random.random() < odds:
                self.act("cancel", job, f"scancel {job.id - job.offset}+{job.offset}")
        for job in self.in_state("PENDING"):
            if self._random.random() >= chance:
                continue
            if job.held:
                self._recorder.act("release", job.name, f"scontrol release {job.id}")
            elif job.minutes > MAX_TIME:
                self.act("shorten", job, f"scontrol update JobId={job.id} TimeLimit=60")
            elif not self._drawn[job.name].allowed and self._random.random() < 0.2:
                self.act("cancel", job, f"scancel {job.id}")
