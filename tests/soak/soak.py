"""A seeded random workload with faults, on a sandbox; then check.py's verdict."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from random import Random

import check
from faults import FAULTS, Faults
from history import Blocks, End, Key
from jobs import Requests
from layout import JOB_LOCK, Layout
from operators import Operators
from recorder import SANDBOX, Recorder
from scenes import SCENES, Stage, Stuck
from timeline import BOUND
from users import Users
from verdict import RULES, Verdict

STEP = 0.3  # seconds between looks
PENDING_PER_NODE = 5
STANDSTILL = 60  # seconds
CALM = BOUND + 5  # seconds
ROUNDS = 5  # of scenes, at most: one may fall between two looks


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, default=Path("build"), help="default: %(default)s")
    add("--seed", type=int, default=1)
    add("--jobs", type=int, default=1000, help="default: %(default)s")
    add("--nodes", type=int, default=8, help="at least 6; default: %(default)s")
    add("--longest-run", type=float, default=8, metavar="SECONDS",
        help="of a job, up to 50; default: %(default)s")  # fmt: skip
    add("--plain", action="store_true",
        help="only jobs of one node in one queue, with no other option")  # fmt: skip
    add("--omit", nargs="+", default=[], metavar="OPTION",
        help="draw no size with these options of sbatch, such as cpus-per-gpu")
    add("--faults", nargs="*", choices=FAULTS, default=list(FAULTS), metavar="FAULT",
        help="of %(choices)s; default: all")  # fmt: skip
    add("--fault-interval", type=float, default=15, metavar="SECONDS",
        help="default: %(default)s")  # fmt: skip
    add("--calm-interval", type=float, default=45, metavar="SECONDS",
        help="between the calms in which no job ends; default: %(default)s")  # fmt: skip
    add("--cases", type=int, default=10,
        help="the least of each rule; default: %(default)s")  # fmt: skip
    add("--until", nargs="+", choices=RULES, default=[], metavar="RULE",
        help="stop as soon as all of these are broken")  # fmt: skip
    add("--keep", action="store_true", help="keep the logs whatever the verdict")
    add("sandbox", nargs="*", help="after --, options for contrib/sandbox")
    arguments = parser.parse_args()
    if arguments.nodes < 6:
        parser.error("--nodes must be at least 6")
    if not 0 < arguments.longest_run <= 50:
        parser.error("--longest-run must be above 0 and at most 50")
    if not (arguments.build / "tests/soak/soak-observe").exists():
        parser.error(f"the soak is not built in {arguments.build}; run make soak there")
    return arguments


class Soak:
    def __init__(
        self, options: argparse.Namespace, layout: Layout, recorder: Recorder
    ) -> None:
        self._options = options
        self._layout = layout
        self._recorder = recorder
        self._random = Random(options.seed)
        stock = recorder.is_stock
        requests = Requests(
            Random(f"jobs {options.seed}"), layout, stock, options.plain, options.omit
        )
        self._users = Users(self._random, recorder, requests)
        self._operators = Operators(
            Random(f"operators {options.seed}"), recorder, self._users
        )
        self._faults = Faults(Random(f"faults {options.seed}"), recorder, layout)
        self._looked = self._moved = time.time()
        self._next_fault = time.time() + options.fault_interval
        self._states: set[tuple[Key, str, int]] = set()

    def run(self) -> None:
        recorder = self._recorder
        for command in self._layout.commands(recorder.users):
            if not recorder.run(*command.split()):
                raise RuntimeError(f"failed: {command}")
        (recorder.folder / "work" / JOB_LOCK).touch()
        (recorder.folder / "work" / JOB_LOCK).chmod(0o644)
        recorder.record(Blocks(time.time(), self._layout.block_size))
        if self._load():
            self._faults.mend()
            self._empty()
            try:
                self._add_cases()
            except Stuck as error:
                print(error)
            recorder.record(End(time.time()))

    def _look(self) -> None:
        time.sleep(max(0, self._looked + STEP - time.time()))
        self._looked = time.time()
        self._recorder.look()
        states = {
            (k, job.state, job.restarts) for k, job in self._recorder.jobs.items()
        }
        if states - self._states:
            self._moved = time.time()
        self._states = states

    def _stands_still(self) -> bool:
        return time.time() > self._moved + STANDSTILL

    def _load(self) -> bool:
        """False if --until cut it short."""
        options, users = self._options, self._users
        self._churn()
        while not self._stands_still():
            for phase in self._calm, self._churn:
                phase()
                if options.until and set(options.until) <= self._judge().broken():
                    return False
            if users.submitted >= options.jobs:
                break
        return True

    def _add_cases(self) -> None:
        """Of the rules that the random load has met too seldom."""
        stage = Stage(self._layout, self._recorder, self._users, self._look)
        for _ in range(ROUNDS):
            verdict = self._judge()
            lacking = {
                rule: self._options.cases - verdict.cases[rule]
                for rule in verdict.too_few(self._options.cases)
                if rule in SCENES
            }
            if verdict.violations or not lacking:
                return
            counts = ", ".join(f"{count} {rule}" for rule, count in lacking.items())
            print(f"Staging the cases that are lacking: {counts}", flush=True)
            for scene in dict.fromkeys(SCENES[rule] for rule in lacking):
                rules = (rule for rule in lacking if SCENES[rule] is scene)
                for _ in range(max(lacking[rule] for rule in rules)):
                    stage.play(scene)

    def _judge(self) -> Verdict:
        return check.judge(self._recorder.folder / "history")

    def _churn(self) -> None:
        """Until the next calm is due, or the last of --jobs has just been submitted."""
        options, users = self._options, self._users
        end = time.time() + options.calm_interval
        while time.time() < end and users.submitted < options.jobs:
            self._look()
            self._faults.clean_up()
            self._submit_some()
            if self._random.random() < options.nodes / 24:
                users.meddle()
            users.release(chance=0.1)
            if not options.plain:
                self._operators.act()
            if options.faults and time.time() > self._next_fault:
                self._faults.begin_one(options.faults)
                self._next_fault = time.time() + options.fault_interval
            self._faults.advance()

    def _calm(self) -> None:
        """No job ends by itself, so a job that is wrongly left waiting stays so."""
        self._report_progress()
        with self._recorder.locked(JOB_LOCK):
            begin = time.time()
            while time.time() < begin + CALM:
                self._look()
                if time.time() < begin + CALM - BOUND - 1:
                    self._users.submit()
        self._faults.spare_survivors()

    def _report_progress(self) -> None:
        if pid := self._recorder.pid("slurmctld"):
            pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
            size = pages * os.sysconf("SC_PAGE_SIZE") / 1e6
            print(
                f"{self._users.submitted} jobs; slurmctld {pid} has {size:.1f} MB",
                flush=True,
            )

    def _submit_some(self) -> None:
        # Victims sit out Slurm's requeue delay, and do not keep the nodes busy.
        now = time.time()
        pending = sum(job.eligible <= now for job in self._users.in_state("PENDING"))
        room = PENDING_PER_NODE * self._options.nodes - pending
        for _ in range(min(room, self._random.randint(0, self._options.nodes))):
            self._users.submit()

    def _empty(self) -> None:
        self._look()
        while self._users.in_state("PENDING", "RUNNING") and not self._stands_still():
            self._faults.clean_up()
            self._users.release(chance=1)
            self._look()


def slurm_release(build: Path) -> int:
    makefile = (build / "Makefile").read_text()
    return int("".join(re.findall(r"\nSLURM_VERSION = (\d+)\.(\d+)", makefile)[0]))


def main() -> int:
    options = parse_arguments()
    layout = Layout(options.nodes, options.longest_run, slurm_release(options.build))
    folder = Path(tempfile.mkdtemp(prefix="sclass-soak.", dir="/tmp"))
    print(f"The history and the logs are in {folder}", flush=True)
    start = [
        f"--build={options.build}",
        f"--owner={os.getpid()}",
        "--no-grace",
        *layout.sandbox_options(),
    ]
    if {"failover", "hand-back"} & set(options.faults):
        start.append("--backup")
    with tempfile.TemporaryDirectory() as etc:
        for name, text in layout.files().items():
            Path(etc, name).write_text(text)
            Path(etc, name).chmod(0o755)
        start += [f"--etc={etc}", *options.sandbox]
        subprocess.check_call([SANDBOX, "start", *start, folder])
    with ExitStack() as stack:
        stack.callback(subprocess.check_call, [SANDBOX, "stop", folder])
        observer = options.build.resolve() / "tests/soak/soak-observe"
        Soak(options, layout, Recorder(stack, folder, observer)).run()
    status = check.judge(folder / "history").report(
        0 if options.until else options.cases
    )
    if not options.keep and (options.until or not status):
        shutil.rmtree(folder)
    return status


if __name__ == "__main__":
    sys.exit(main())
