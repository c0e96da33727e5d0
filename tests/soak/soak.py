"""A seeded random workload with faults, on a sandbox; then check.py's verdict."""

import argparse
import os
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
from history import End, Key
from jobs import Requests
from layout import GRACE, Layout
from recorder import SANDBOX, Recorder
from users import Users

STEP = 0.3  # seconds between looks
PENDING_PER_NODE = 5
STANDSTILL = 60  # seconds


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
        help="only jobs of one node in one queue, whose victims V3 can judge")  # fmt: skip
    add("--faults", nargs="*", choices=FAULTS, default=list(FAULTS), metavar="FAULT",
        help="of %(choices)s; default: all")  # fmt: skip
    add("--fault-interval", type=float, default=15, metavar="SECONDS",
        help="default: %(default)s")  # fmt: skip
    add("--until", nargs="+", choices=check.RULES, default=[], metavar="RULE",
        help="stop as soon as all of these are broken")  # fmt: skip
    add("--keep", action="store_true", help="keep the logs whatever the verdict")
    add("sandbox", nargs="*", help="after --, options for contrib/sandbox")
    arguments = parser.parse_args()
    if arguments.nodes < 6:
        parser.error("--nodes must be at least 6")
    if not 0 < arguments.longest_run <= 50:
        parser.error("--longest-run must be above 0 and at most 50")
    return arguments


class Soak:
    def __init__(
        self, options: argparse.Namespace, layout: Layout, recorder: Recorder
    ) -> None:
        self._options = options
        self._recorder = recorder
        self._random = Random(options.seed)
        stock = recorder.env["SANDBOX_MODE"] != "sclass"
        requests = Requests(Random(f"jobs {options.seed}"), layout, stock, options.plain)
        self._users = Users(self._random, recorder, requests)
        self._faults = Faults(Random(f"faults {options.seed}"), recorder, layout)
        self._looked = self._moved = time.time()
        self._states: set[tuple[Key, str, int]] = set()

    def run(self) -> None:
        for name, seconds in GRACE.items():
            self._recorder.run(
                *f"sacctmgr -i modify qos {name} set GraceTime={seconds}".split()
            )
        if self._load():
            self._faults.mend()
            self._empty()

    def _look(self) -> None:
        time.sleep(max(0, self._looked + STEP - time.time()))
        self._looked = time.time()
        self._recorder.look()
        self._faults.clean_up()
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
        next_fault = time.time() + options.fault_interval
        next_check, next_report = time.time(), time.time() + 60
        while users.submitted < options.jobs and not self._stands_still():
            self._look()
            self._submit_some()
            if self._random.random() < options.nodes / 24:
                users.meddle()
            users.release(chance=0.1)
            if options.faults and time.time() > next_fault:
                self._faults.begin_one(options.faults)
                next_fault = time.time() + options.fault_interval
            self._faults.advance()
            if time.time() > next_report:
                self._report_progress()
                next_report = time.time() + 60
            if options.until and time.time() > next_check:
                if set(options.until) <= check.broken_rules(
                    self._recorder.folder / "history"
                ):
                    return False
                next_check = time.time() + 3
        return True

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
            self._users.release(chance=1)
            self._look()
        self._recorder.record(End(time.time()))


def main() -> int:
    options = parse_arguments()
    layout = Layout(options.nodes, options.longest_run)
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
    subprocess.check_call([SANDBOX, "start", *start, *options.sandbox, folder])
    with ExitStack() as stack:
        stack.callback(subprocess.check_call, [SANDBOX, "stop", folder])
        observer = options.build.resolve() / "tests/soak/soak-observe"
        Soak(options, layout, Recorder(stack, folder, observer)).run()
    status = check.report(folder / "history")
    if not options.keep and (options.until or not status):
        shutil.rmtree(folder)
    return status


if __name__ == "__main__":
    sys.exit(main())
