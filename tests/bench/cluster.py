"""A sandbox with emulated nodes: its jobs, and what they cost the controller."""

import os
import pwd
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from workload import CPUS_PER_GPU, GPUS_PER_NODE, MB_PER_GPU, Job

SANDBOX = Path(__file__).resolve().parents[2] / "contrib" / "sandbox"
PATIENCE = 1800  # seconds; one decision of stock Slurm can take minutes
CLIENTS = 16
PERF_ATTEMPTS = 5
ISLAND = 4  # GPUs that share a socket and NVLink


class Status(NamedTuple):
    state: str
    restarts: int


class Cycles(NamedTuple):
    main: int
    backfill: int
    backfill_jobs: int


@dataclass
class Cost:
    cpu: float = 0
    wall: float = 0


def wait_for(condition: Callable[[], bool], poll: float = 0.25) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise RuntimeError(f"nothing happened for {PATIENCE} s")
        time.sleep(poll)


def hostlist(nodes: range) -> str:
    return f"n[{nodes[0]}-{nodes[-1]}]"


def _gres_line(gpu: int) -> str:
    island, cores = gpu // ISLAND, ISLAND * CPUS_PER_GPU
    links = (
        -1 if other == gpu else 2 * (other // ISLAND == island)
        for other in range(GPUS_PER_NODE)
    )
    return (
        f"Name=gpu File=@DIR@/dev/nvidia{gpu}"
        f" Cores={island * cores}-{(island + 1) * cores - 1}"
        f" Links={','.join(map(str, links))}"
    )


def _sandbox_options(nodes: int, options: Sequence[str]) -> list[str]:
    own_gres = any(option.startswith("--gres=") for option in options)
    return [
        f"--owner={os.getpid()}",
        "--no-grace",
        "--slurm-intervals",
        f"--emulated=n[1-{nodes}] CoresPerSocket={ISLAND * CPUS_PER_GPU}"
        f" RealMemory={GPUS_PER_NODE * MB_PER_GPU}",
        "--partition=main Nodes=ALL AllowQos=high,medium,low Default=YES",
        *(f"--gres={_gres_line(gpu)}" for gpu in range(GPUS_PER_NODE) if not own_gres),
        f"--conf=TreeWidth={nodes}",
        "--conf=SlurmdTimeout=0",
        "--conf=MaxJobCount=200000",
        "--conf=MinJobAge=10",
        *options,
    ]


class Cluster:
    """Use start_cluster(). Jobs come from a user with no rights in Slurm."""

    def __init__(self, stack: ExitStack, build: Path, folder: Path, nodes: int) -> None:
        self.folder = folder
        self.nodes = nodes
        self.profile: Path | None = None  # of the latest measurement
        self._stack = stack
        self._scheduler: str | None = None
        dump = subprocess.check_output(
            ["bash", "-c", 'source "$0/env" && env -0', folder], text=True
        )
        self._env = dict(item.split("=", 1) for item in dump.split("\0") if item)
        self._pid = self._controller_pid()

        programs = build / "tests" / "bench"
        self._emulator = self._spawn(
            [programs / "bench-nodes", folder / "etc/gres.conf"]
        )
        self._read(self._emulator)
        self.user = self._env["SANDBOX_USER"]
        user = pwd.getpwnam(self.user)
        load = shutil.copy(programs / "bench-load", folder)
        self._loads = [
            self._spawn([load], user=user.pw_uid, group=user.pw_gid)
            for _ in range(CLIENTS)
        ]

    def _spawn(
        self, command: Sequence[str | Path], **options: Any
    ) -> "subprocess.Popen[str]":
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=self._env,
            **options,
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    @staticmethod
    def _read(process: "subprocess.Popen[str]") -> str:
        assert process.stdout
        line: str = process.stdout.readline()
        if not line:
            raise RuntimeError(f"{process.args!r} exited")
        return line.strip()

    def _ask_all(self, commands: Sequence[str]) -> list[str]:
        """Several at a time, so they arrive only roughly in order."""
        answers = []
        for i in range(len(commands) + CLIENTS):
            load = self._loads[i % CLIENTS]
            if i >= CLIENTS:
                answers.append(self._read(load))
                if answers[-1].startswith("error"):
                    raise RuntimeError(f"{commands[i - CLIENTS]}: {answers[-1]}")
            if i < len(commands):
                print(commands[i], file=load.stdin, flush=True)
        return answers

    def _ask(self, command: str) -> str:
        return self._ask_all([command])[0]

    def run(self, *command: str | Path) -> str:
        return subprocess.check_output(command, env=self._env, text=True)

    def schedule(self, parameters: str) -> None:
        """Puts these SchedulerParameters in force."""
        if parameters != self._scheduler:
            self._scheduler = parameters
            self._configure(f"SchedulerParameters={parameters}")

    @contextmanager
    def preemption_off(self) -> Iterator[None]:
        """While it is on, Slurm walks all jobs for each submission."""
        lines = (self.folder / "etc/slurm.conf").read_text().splitlines()
        self._configure("PreemptType=preempt/none", "PreemptMode=OFF")
        yield
        self._configure(*(line for line in lines if line.startswith("Preempt")))

    def _configure(self, *settings: str) -> None:
        self.run(SANDBOX, "set", self.folder, *settings)
        self.run("scontrol", "reconfigure")
        if int(self._env["SANDBOX_SLURM_RELEASE"]) >= 2311:
            self._follow_restart()

    def _follow_restart(self) -> None:
        self._pid = self._controller_pid()
        self._emulator.send_signal(signal.SIGHUP)
        self._read(self._emulator)

    def set_partition(self, queue: str, nodes: range) -> None:
        self.run("scontrol", "update", f"Partition={queue}", f"Nodes={hostlist(nodes)}")

    def set_partitions(self, queues: dict[str, range]) -> None:
        """Slurm rebuilds its tables for each update, so many go by slurm.conf."""
        if len(queues) == 1:
            self.set_partition(*next(iter(queues.items())))
            return
        path = self.folder / "etc/slurm.conf"
        path.write_text(
            re.sub(
                r"(PartitionName=(\S+) Nodes=)\S+",
                lambda line: line[1] + hostlist(queues[line[2]]),
                path.read_text(),
            )
        )
        self._configure()

    def allocate(self, job: Job) -> int:
        return int(self._ask(f"allocate {job.request()}"))

    def batch(self, job: Job) -> int:
        return int(self._ask(f"batch {job.request()}"))

    def submit_all(self, verb: str, jobs: Sequence[Job]) -> list[int]:
        """`verb` is "allocate" or "batch"."""
        return list(map(int, self._ask_all([f"{verb} {j.request()}" for j in jobs])))

    def end(self, job_id: int) -> None:
        self._ask(f"end {job_id}")

    def begin(self, job_id: int) -> None:
        self._ask(f"begin {job_id}")

    def report_save(self, job_id: int) -> None:
        self._ask(f"saved {job_id}")

    def report_saves(self, job_ids: Sequence[int]) -> list[int]:
        """Returns the pause that the controller asks of each, in seconds."""
        return list(map(int, self._ask_all([f"saved {job_id}" for job_id in job_ids])))

    def ping(self, count: int) -> None:
        self._ask_all(["ping"] * count)

    def jobs(self, job_id: int | None = None) -> dict[int, Status]:
        records = (
            word.split(":") for word in self._ask(f"jobs {job_id or ''}").split()
        )
        return {int(id_): Status(state, int(n)) for id_, state, n in records}

    def count_states(self) -> Counter[str]:
        return Counter(status.state for status in self.jobs().values())

    def expect(self, **counts: int) -> None:
        """A figure counts only if the cluster is in the state that it names."""
        found = self.count_states()
        if any(found[state] != count for state, count in counts.items()):
            raise RuntimeError(f"expected jobs {counts}, found {dict(found)}")

    def wait_running(self, job_id: int, poll: float = 0.25) -> None:
        wait_for(lambda: self.jobs(job_id)[job_id].state == "RUNNING", poll)

    def cycles(self) -> Cycles:
        return Cycles(*map(int, self._ask("cycles").split()))

    def settle(self) -> Cycles:
        """Waits out the scheduling that earlier requests have queued."""
        before = None
        while (cycles := self.cycles()) != before:
            before = cycles
            time.sleep(1.2)  # the controller looks for work once a second
        return cycles

    def _controller_pid(self) -> int:
        return int(self.run(SANDBOX, "daemon", self.folder, "pid", "slurmctld"))

    def whole_cpu(self) -> float:
        # This clock id is what clock_getcpuclockid() returns on Linux.
        return time.clock_gettime(~self._pid << 3 | 2)

    def cpu(self) -> float:
        """Of all threads but the one that saves state, on a timer of its own."""
        seconds = self.whole_cpu()
        for task in Path(f"/proc/{self._pid}/task").iterdir():
            try:
                if (task / "comm").read_text() == "sstate\n":
                    return (
                        seconds - int((task / "schedstat").read_text().split()[0]) / 1e9
                    )
            except OSError:
                continue  # the thread has just ended
        return seconds

    @contextmanager
    def measure(self) -> Iterator[Cost]:
        cost = Cost()
        with self._perf(self.profile) if self.profile else nullcontext():
            cpu, wall = self.cpu(), time.monotonic()
            yield cost
            cost.wall = time.monotonic() - wall
            cost.cpu = self.cpu() - cpu

    @contextmanager
    def _perf(self, path: Path) -> Iterator[None]:
        record = "perf record -q -F 2000 --call-graph=dwarf,16384".split()
        record += [f"--pid={self._pid}", f"--output={path}"]
        # perf gives up if a thread ends while it attaches.
        for _ in range(PERF_ATTEMPTS):
            # The shell speaks once perf is recording, and ends with its input.
            with subprocess.Popen(
                [*record, "sh", "-c", "echo; exec cat"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            ) as perf:
                assert perf.stdout
                if perf.stdout.readline():
                    yield
                    return
        raise RuntimeError("perf cannot attach to slurmctld")

    def resident_mb(self) -> float:
        pages = int(Path(f"/proc/{self._pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


@contextmanager
def start_cluster(build: Path, nodes: int, options: Sequence[str]) -> Iterator[Cluster]:
    """`options` are the sandbox's. Its folder stays, with the logs, on failure."""
    folder = Path(tempfile.mkdtemp(prefix="sclass-bench.", dir="/tmp"))
    with ExitStack() as stack:
        subprocess.run(
            [
                SANDBOX,
                "start",
                f"--build={build}",
                *_sandbox_options(nodes, options),
                folder,
            ],
            check=True,
        )
        stack.callback(subprocess.check_call, [SANDBOX, "stop", folder])
        try:
            yield Cluster(stack, build, folder, nodes)
        except RuntimeError as error:
            raise RuntimeError(f"{error}; the logs are in {folder}/log") from error
    shutil.rmtree(folder)
