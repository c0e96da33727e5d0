"""What users do: submit jobs, and change their minds."""

import time
from random import Random

from history import Job, Submission
from jobs import Requests
from layout import CLASSES
from recorder import Recorder


class Users:
    def __init__(self, random: Random, recorder: Recorder, requests: Requests) -> None:
        self.submitted = 0  # jobs; each task of an array is one
        self._attempts = 0
        self._random = random
        self._recorder = recorder
        self._requests = requests
        self._simple: set[str] = set()  # with one record, and fit for any queue

    def in_state(self, *states: str) -> list[Job]:
        return [job for job in self._recorder.jobs.values() if job.state in states]

    def submit(self) -> None:
        recorder = self._recorder
        self._attempts += 1
        name = f"s{self._attempts}"
        request = self._requests.draw(
            name,
            list(recorder.queues),
            list(recorder.reservations),
            [job.id for job in self.in_state("RUNNING") if job.name in self._simple],
        )
        begin = time.time()
        succeeded = recorder.run("sbatch", "--quiet", *request.options, as_user=True)
        if request.tasks == 1 and ":" not in request.options and not request.required:
            self._simple.add(name)
        facts = {key: value for key, value in vars(request).items() if key != "options"}
        recorder.record(
            Submission(begin, time.time(), name, accepted=succeeded, **facts)
        )
        self.submitted += request.tasks if succeeded else 0

    def meddle(self) -> None:
        """Changes one job, which may have moved on since the last look."""
        random = self._random
        jobs = [
            j for j in self.in_state("PENDING", "RUNNING") if j.name in self._simple
        ]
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
            if other := {"main": "research", "research": "main"}.get(job.partitions):
                commands["move"] = f"{update} Partition={other}"
        verb = random.choice(list(commands))
        self._recorder.act(verb, job.name, commands[verb], as_user=True)

    def release(self, chance: float) -> None:
        for job in self.in_state("PENDING"):
            if job.held and self._random.random() < chance:
                self._recorder.act("release", job.name, f"scontrol release {job.id}")
