"""A sandbox with emulated nodes, which holds the cases of one site."""

import getpass
import os
import pwd
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from string import Template
from typing import TypeVar

import config
from config import SPARE
from model import PENDING_JOB, Case, Job, Record, Sight, Site

SANDBOX = Path(__file__).resolve().parents[2] / "contrib" / "sandbox"
PATIENCE = 120  # seconds, for what always happens
FIELDS = (
    "Name JobArrayID State Reason NodeList Partition tres-alloc"
    " system_comment admin_comment SchedNodes StartTime"
).split()
CLIENTS = 4
# As for cores in two blocks. The case goes on without the reservation.
RESERVATION_REFUSED = "Error creating the reservation: Requested nodes are busy"

T = TypeVar("T")
R = TypeVar("R")


def at_once(action: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(CLIENTS) as pool:
        return list(pool.map(action, items))


def wait_for(condition: Callable[[], bool], seconds: float = PATIENCE) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.3)
    return True


class Sandbox:
    def __init__(self, build: Path, stock: bool) -> None:
        self.stock = stock
        self.folder = Path(tempfile.mkdtemp(prefix="sclass-oracle.", dir="/tmp"))
        self._build = build
        self._emulator: subprocess.Popen[str] | None = None
        self._refusals: dict[str, str] = {}
        self._env: dict[str, str] = {}
        self._base: dict[str, str] = {}

    def start(self, options: Sequence[str]) -> None:
        subprocess.run(
            [str(SANDBOX), "start", f"--build={self._build}", f"--owner={os.getpid()}"]
            + [f"--emulated={SPARE}", f"--partition={SPARE} Nodes=ALL", "--no-grace"]
            + ["--stock"] * self.stock
            + [*options, str(self.folder)],
            check=True,
        )
        dump = subprocess.check_output(
            ["bash", "-c", 'source "$0/env" && env -0', self.folder], text=True
        )
        self._env = dict(item.split("=", 1) for item in dump.split("\0") if item)
        self._env |= {"ADMIN": getpass.getuser(), "SLURM_TIME_FORMAT": "%s"}
        # Without root the sandbox has one user, who then plays every part.
        self._env["SANDBOX_OTHER_USER"] = (
            self._env["SANDBOX_OTHER_USER"] or self._env["ADMIN"]
        )
        for line in (self.folder / "etc/slurm.conf").read_text().splitlines():
            key, value = line.split("=", 1)
            if key not in ("NodeName", "PartitionName"):
                self._base[key] = value
        # A victim must not come back, and preempt in its turn, while it is judged.
        self._base["AuthInfo"] = re.sub(
            r"cred_expire=\d+", "cred_expire=3600", self._base["AuthInfo"]
        )

    def stop(self, keep: bool) -> None:
        if self._emulator:
            self._emulator.kill()
            self._emulator.communicate()
        if (self.folder / "env").exists():
            subprocess.run([SANDBOX, "stop", self.folder], check=True)
        if not keep:
            shutil.rmtree(self.folder)

    @property
    def release(self) -> int:
        return int(self._env["SANDBOX_SLURM_RELEASE"])

    def _call(
        self, command: Sequence[str | Path], lines: Iterable[str] = ()
    ) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            command,
            input=Template("".join(f"{line}\n" for line in lines)).substitute(
                self._env
            ),
            env=self._env,
            cwd=self.folder / "work",
            capture_output=True,
            text=True,
            timeout=5 * PATIENCE,
        )

    def run(self, *command: str | Path, lines: Iterable[str] = ()) -> str:
        done = self._call(command, lines)
        if done.returncode:
            raise RuntimeError(f"{command[0]} in {self.folder}: {done.stderr}")
        return done.stdout

    def _script(self, command: Sequence[str], lines: Sequence[str]) -> None:
        """These programs forget a failure at the next line, but they do complain."""
        said = self._call(command, [*lines, "quit"]).stderr if lines else ""
        if complaint := said.replace(RESERVATION_REFUSED, "").strip():
            raise RuntimeError(f"{command} in {self.folder}: {complaint}")

    def _sacctmgr(self, *lines: str) -> None:
        self._script(["sacctmgr", "--immediate"], lines)

    def scontrol(self, lines: Sequence[str]) -> None:
        conf = f"SLURM_CONF={self.folder}/etc/scontrol.conf"
        self._script(["env", conf, "scontrol"], lines)

    def _write(self, name: str, lines: Sequence[str]) -> None:
        path = self.folder / name
        if lines:
            path.write_text("".join(f"{line}\n" for line in lines))
            path.chmod(0o644)

    def load(self, site: Site, cases: Sequence[Case]) -> None:
        """Starts the controller afresh, with these cases' nodes, queues and accounts."""
        self.run(SANDBOX, "daemon", self.folder, "stop", "slurmctld")
        shutil.rmtree(self.folder / "state")
        (self.folder / "state").mkdir()
        self._sacctmgr(*config.accounts(cases))
        at_once(self._sacctmgr, [line for case in cases for line in case.sacctmgr])
        if own := [name for case in cases for name in case.qos.values()]:
            self._sacctmgr(f"modify cluster sandbox set QOS+={','.join(own)}")
        self._configure(site, cases)
        self.run(SANDBOX, "daemon", self.folder, "start", "slurmctld")

    def open(self, cases: Sequence[Case]) -> None:
        """Brings the nodes up, until the calling thread ends."""
        self._start_emulator(cases)
        for _ in ("runs", "waits"):
            self.run(
                "sbatch", f"-p{SPARE}", "-Aone", "--exclusive", "-t60", "--wrap=true"
            )
        self.scontrol([line for case in cases for line in case.before])

    def _configure(self, site: Site, cases: Sequence[Case]) -> None:
        settings = self._base | config.site_settings(site, self.stock)
        common = [f"{key}={value}" for key, value in settings.items()]
        address, port = self._env["SANDBOX_ADDRESS"], self._env["SANDBOX_EMULATOR_PORT"]
        self._write("etc/slurm.conf", common + config.cases_conf(cases, address, port))
        # Each command would take longer to read the nodes than to do its work.
        self._write("etc/client.conf", common)
        # Or 22.05 would not reserve cores, as doc/admin.md says.
        self._write(
            "etc/scontrol.conf", [s.replace("tres_sclass", "tres") for s in common]
        )
        self._env["SLURM_CONF"] = str(self.folder / "etc/client.conf")
        self._write("etc/gres.conf", config.gres_conf(cases, str(self.folder)))
        self._write("etc/topology.conf", config.topology_conf(site, cases))
        self._write("etc/resources.yaml", config.resources_yaml(cases))
        self._write("etc/sclass.conf", config.sclass_conf(cases))
        for job in (job for case in cases for job in case.requests):
            if name := job.option("nodefile"):
                self._write(f"work/{name}", [name.removesuffix(".list")])

    def _start_emulator(self, cases: Sequence[Case]) -> None:
        shards = [n.name for case in cases for n in case.nodes if n.hardware.shards]
        program = self._build / "tests/oracle/oracle-nodes"
        with (self.folder / "log/nodes.out").open("w") as log:
            self._emulator = subprocess.Popen(
                [program, self.folder / "etc/gres.conf"],
                env=self._env | {"SHARD_NODES": ",".join(shards)},
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        assert self._emulator.stdout
        if not self._emulator.stdout.readline():
            raise RuntimeError(f"the emulated nodes of {self.folder} have exited")
        if set(self.node_states().values()) - {"idle", "allocated", "mixed"}:
            raise RuntimeError(f"{self.folder}: {self.run('sinfo', '-aR')}")

    def node_states(self) -> dict[str, str]:
        lines = self.run("sinfo", "-ahN", "-o%N %T").splitlines()
        return {name: state for name, state in map(str.split, lines)}

    def submit(self, job: Job) -> None:
        command = config.command(job)
        if os.geteuid() == 0:
            user = pwd.getpwnam(Template(job.user).substitute(self._env))
            become = (
                f"--reuid={user.pw_uid}",
                f"--regid={user.pw_gid}",
                "--clear-groups",
            )
            command = ["setpriv", *become, *command]
        done = self._call(command)
        self._refusals[job.name] = ""
        if done.returncode:
            self._refusals[job.name] = " ".join(done.stderr.split()) or "no message"

    def look(self) -> Callable[[Job], Sight]:
        """All jobs at one moment."""
        records: dict[str, list[Record]] = {}
        form = ",".join(f"{field}:|" for field in FIELDS)
        for line in self.run("squeue", "-ah", f"-O{form}", "--sort=i").splitlines():
            name, *words = line.replace("(null)", "").split("|")[: len(FIELDS)]
            records.setdefault(name, []).append(Record(*words))
        return lambda job: Sight(
            tuple(records.get(job.name, ())), self._refusals.get(job.name, "")
        )

    def layouts(self) -> dict[str, list[str]]:
        """The cores, memory and GPUs of each job that has some, by name."""
        found: dict[str, list[str]] = {}
        for line in self.run("scontrol", "-ado", "show", "job").splitlines():
            if name := re.search(r"JobName=(\S+)", line):
                found.setdefault(name[1], []).extend(
                    re.findall(r" Nodes=\S+ CPU_IDs=\S* Mem=\S+ GRES=\S*", line)
                )
        return found

    def cancel(self, jobs: Sequence[Job]) -> None:
        """Returns once their nodes are free."""

        def are_gone() -> bool:
            see = self.look()
            records = [record for job in jobs for record in see(job).records]
            ids = {
                re.split("[_+]", r.id)[0] for r in records if r.state != "COMPLETING"
            }
            if ids:
                self._call(["scancel", *ids])
            return not records

        if jobs and not wait_for(are_gone):
            raise RuntimeError(f"cancelled jobs stay in {self.folder}")

    def _cycles(self) -> list[int]:
        return [int(n) for n in re.findall(r"Total cycles: *(\d+)", self.run("sdiag"))]

    def settle(self, passes: int = 2) -> None:
        """Waits for passes of the main scheduler and of backfill."""
        before = self._cycles()

        def have_passed() -> bool:
            # Backfill rests until something changes.
            self.run("scontrol", "update", f"JobId={PENDING_JOB}", "Comment=wake")
            return all(
                now >= then + passes for then, now in zip(before, self._cycles())
            )

        if not wait_for(have_passed):
            raise RuntimeError(f"the schedulers of {self.folder} do not run")

    def log(self) -> list[str]:
        return (
            (self.folder / "log/slurmctld.log").read_text(errors="replace").splitlines()
        )
