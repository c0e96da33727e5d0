"""Runs commands on a sandbox, looks at it, and writes down the history."""

import fcntl
import pwd
import re
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO

from history import Action, ClaimEnd, Event, Job, Key, Look, Order, Preemption
from history import Refusal, SafetyNet, Takeover, encode, expand

SANDBOX = Path(__file__).resolve().parents[2] / "contrib" / "sandbox"
PATIENCE = 180  # seconds without a controller

# Slurm logs a victim only when it is stopped; sclass logs the decision too.
STOPPED = re.compile(r"preempted (\S+) (?:had to be killed|has been .* for)(.*)")
PASSED = re.compile(r"sclass: the claim of JobId=(\d+) passes to JobId=(\d+)")
ENDED = re.compile(r"sclass: the claim of JobId=(\d+) ends: (.*)")
SAFETY_NET = re.compile(r"sclass: (JobId=\S+ (?:is set aside|was called impossible).*)")
DECIDED = re.compile(r"sclass: (JobId=\S+) \(.*\) preempts JobId=([^ :]+)")

LAUNCHED = re.compile(r"Launching batch (?:job |JobId=)(\d+) ")
REFUSED = re.compile(
    r"Could not launch (?:job |JobId=)(\d+) .*not able to requeue it"
    r"|(?:Job |JobId=)(\d+) .*already killed, do not launch batch job"
)


def _time_of(line: str) -> float:
    return datetime.fromisoformat(line[1 : line.index("]")]).timestamp()


def _job_id(text: str) -> int:
    """Of the record that Slurm logs as JobId=7, JobId=7_* or JobId=7_2(9).

    0 for none: stock Slurm does not name every preemptor.
    """
    return int((re.findall(r"\((\d+)\)", text) or re.findall(r"\d+", text) or [0])[0])


class Recorder:
    def __init__(self, stack: ExitStack, folder: Path, observer: Path) -> None:
        self.folder = folder
        self._stack = stack
        self.jobs: dict[Key, Job] = {}
        self.queues: dict[str, str] = {}
        self.reservations: dict[str, str] = {}
        self.nodes_up: list[int] = []
        self._lines: dict[str, Job] = {}
        self._log_offsets: dict[Path, int] = {}
        self._decided: set[int] = set()
        self._launched: dict[tuple[str, int], float] = {}  # by node and job id
        dump = subprocess.check_output(
            ["bash", "-c", 'source "$0/env" && env -0', folder], text=True
        )
        self.env = dict(item.split("=", 1) for item in dump.split("\0") if item)
        self.is_stock = self.env["SANDBOX_MODE"] != "sclass"
        users = self.env["SANDBOX_USER"], self.env["SANDBOX_OTHER_USER"]
        self.users = [user for user in users if user]  # two, if root runs it
        self._history = stack.enter_context((folder / "history").open("w", 1))
        self._commands = stack.enter_context((folder / "log/commands").open("w", 1))
        self._observer = stack.enter_context(
            subprocess.Popen(
                [observer],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._commands,
                text=True,
                env=self.env,
            )
        )

    def record(self, event: Event) -> None:
        print(encode(event), file=self._history)

    def _spawn(
        self, command: Sequence[str | Path], user: str, errors: IO[str] | int
    ) -> "subprocess.Popen[str]":
        account = pwd.getpwnam(user) if user else None
        print(datetime.now().time(), *command, file=self._commands)
        return subprocess.Popen(
            command,
            executable=shutil.which(command[0], path=self.env["PATH"]),
            stdin=subprocess.DEVNULL,
            stdout=self._commands,
            stderr=errors,
            text=True,
            cwd=self.folder / "work",
            env=self.env,
            user=account.pw_uid if account else None,
            group=account.pw_gid if account else None,
        )

    def run(self, *command: str | Path, user: str = "") -> bool:
        return not self._spawn(command, user, self._commands).wait()

    def allocate(self, *options: str, user: str) -> bool:
        """Whether salloc was given a job. It goes on waiting for the job's start."""
        salloc = self._spawn(["salloc", "--no-shell", *options], user, subprocess.PIPE)
        self._stack.enter_context(salloc)
        self._stack.callback(salloc.kill)
        assert salloc.stderr
        return any("job allocation" in line for line in salloc.stderr)

    def act(self, verb: str, target: str, command: str, user: str = "") -> bool:
        begin = time.time()
        succeeded = self.run(*command.split(), user=user)
        self.record(Action(begin, time.time(), verb, target, succeeded))
        return succeeded

    def order(self, verb: str, target: str, *words: str, is_undo: bool = False) -> None:
        undo = ["resume"] if verb == "pause" else [verb, "--undo"]
        if not self.is_stock:
            begin = time.time()
            succeeded = self.run("sclass", *(undo if is_undo else [verb]), *words)
            self.record(Order(begin, time.time(), verb, target, is_undo, succeeded))

    def daemon(self, verb: str, target: str, action: str, name: str) -> None:
        begin = time.time()
        if not self.run(SANDBOX, "daemon", self.folder, action, name):
            raise RuntimeError(f"could not {action} {name}")
        self.record(Action(begin, time.time(), verb, target, True))

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """Whoever waits for this file of work/ goes on only afterwards."""
        with (self.folder / "work" / name).open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def pid(self, daemon: str) -> int | None:
        command: list[str | Path] = [SANDBOX, "daemon", self.folder, "pid", daemon]
        answer = subprocess.run(command, capture_output=True, check=False).stdout
        return int(answer) if answer else None

    def look(self) -> None:
        deadline = time.time() + PATIENCE
        while not self._try_look():
            if time.time() > deadline or not (
                self.pid("slurmctld") or self.pid("backup")
            ):
                raise RuntimeError("slurmctld has died or hangs")
            time.sleep(1)

    def _try_look(self) -> bool:
        assert self._observer.stdout
        begin = time.time()
        print(file=self._observer.stdin, flush=True)
        lines: dict[str, Job] = {}
        others: dict[str, dict[str, str]] = {"node": {}, "queue": {}, "reservation": {}}
        while "\t" in (line := self._observer.stdout.readline().rstrip("\n")):
            if line.startswith("job"):
                lines[line] = self._lines.get(line) or self._parse_job(line)
            else:
                kind, name, value = line.split("\t")
                others[kind][name] = value
        if line != "end":
            return False
        end = time.time()
        jobs = {job.key: job for job in lines.values()}
        changed = [job for line, job in lines.items() if line not in self._lines]
        gone = [key for key in self.jobs if key not in jobs]
        self.jobs, self._lines = jobs, lines
        self.nodes_up = [expand(n)[0] for n, up in others["node"].items() if up == "1"]
        self.queues, self.reservations = others["queue"], others["reservation"]
        self.record(
            Look(
                begin, end, changed, gone, self.nodes_up, self.queues, self.reservations
            )
        )
        for name in "slurmctld", "backup":
            for line in self._new_lines(name):
                self._read_claims(line)
                self._read_preemptions(line)
        for node in others["node"]:
            for line in self._new_lines(node):
                self._read_launches(node, line)
        return True

    @staticmethod
    def _parse_job(line: str) -> Job:
        types = Job.__annotations__.values()
        return Job(*(kind(text) for kind, text in zip(types, line.split("\t")[1:])))

    def _new_lines(self, daemon: str) -> Iterator[str]:
        path = self.folder / "log" / f"{daemon}.log"
        if not path.exists():
            return
        with path.open("rb") as log:
            log.seek(self._log_offsets.setdefault(path, 0))
            for line in log:
                if line.endswith(b"\n"):
                    self._log_offsets[path] += len(line)
                    yield line.decode(errors="replace")

    def _read_launches(self, node: str, line: str) -> None:
        if found := LAUNCHED.search(line):
            self._launched[node, int(found[1])] = _time_of(line)
        elif found := REFUSED.search(line):
            job = int(found[1] or found[2])
            if launched := self._launched.get((node, job)):
                self.record(Refusal(_time_of(line), job, launched))

    def _read_claims(self, line: str) -> None:
        if found := PASSED.search(line):
            self.record(Takeover(_time_of(line), int(found[2]), int(found[1])))
        elif found := ENDED.search(line):
            self.record(ClaimEnd(_time_of(line), int(found[1]), found[2]))
        elif found := SAFETY_NET.search(line):
            self.record(SafetyNet(_time_of(line), found[1]))

    def _read_preemptions(self, line: str) -> None:
        if found := DECIDED.search(line):
            preemptor, victims = found[1], list(map(_job_id, found[2].split(",")))
            self._decided.update(victims)
        elif found := STOPPED.search(line):
            preemptor, victims = found[2], [_job_id(found[1])]
            if victims[0] in self._decided:
                self._decided.remove(victims[0])
                return
        else:
            return
        for victim in victims:
            self.record(Preemption(_time_of(line), victim, _job_id(preemptor)))
