"""The soak's cluster: its nodes, queues, accounts and limits."""

from collections.abc import Iterable

GPUS_PER_NODE = 8
CORES_PER_NODE = 16
MB_PER_CORE = 1000  # unless a job asks for memory
MB_PER_NODE = 64000
MAX_TIME = 600  # minutes, in every queue
MAINTENANCE_AHEAD = 30  # minutes; no job's time limit is near that
GRACE = {"medium": 2, "shared-low": 3}  # seconds
BORROWERS_GRACE = 5  # seconds, of a job that has borrowed from a reservation
BASE = ["high", "medium", "low"]
CLASSES: dict[str, list[str]] = {
    "main": BASE,
    "research": BASE,
    "passing": BASE,  # created and deleted during the run
    "shared": ["shared-medium", "shared-low"],
    "shared-cluster": ["shared-cluster"],
    "plain": [],  # not managed
}
# Seconds, by queue and class. `low` stops only shared work, so it must never wait.
PATIENCE = {("research", "medium"): 5, ("main", "low"): 600}
# How much there is of what jobs draw on besides nodes.
POOLS = {
    "solver": 4,  # licenses
    "power": 2,  # a hierarchical resource
    "family": 8,  # GPUs, for the accounts brother and sister
    "few": 2,  # jobs of that account
}
LICENSE = "solver"
UNRELIEVED = {"power"}  # A5: nobody is stopped for it
ACCOUNTS = {
    "family": f"GrpTRES=gres/gpu={POOLS['family']}",
    "brother": "Parent=family",
    "sister": "Parent=family",
    "few": f"GrpJobs={POOLS['few']}",
    "small": f"GrpTRES=gres/gpu={GPUS_PER_NODE // 2}",
    "magnet": "",  # of the magnetic reservation
}
# Jobs and epilogs do not end while the soak has locked their file in work/.
JOB_LOCK = "jobs.lock"
EPILOG = """#!/bin/sh
PATH=/usr/bin:/bin exec flock -s "${0%/etc/*}/work/$SLURMD_NODENAME.lock" true
"""


def hostlist(nodes: Iterable[int]) -> str:
    return ",".join(f"n{node}" for node in nodes)


def queue_settings(queue: str, nodes: Iterable[int]) -> str:
    classes = ",".join(CLASSES[queue]) or "ALL"
    return f"Nodes={hostlist(nodes)} AllowQos={classes} MaxTime={MAX_TIME}"


class Layout:
    """Odd nodes have A100s and even nodes H100s. The two base queues overlap."""

    def __init__(self, count: int, longest_run: float, release: int) -> None:
        self.longest_run = longest_run  # of a job, in seconds
        self.release = release  # Slurm's, such as 2205
        self.nodes = list(range(1, count + 1))
        half = count // 2
        self.queues = {
            "main": self.nodes[: half + 1],
            "research": self.nodes[half - 1 :],
            "shared": self.nodes[1:-1],
            "shared-cluster": self.nodes,
            "plain": self.nodes[-2:],
        }
        self.passing = self.nodes[half - 2 : half + 2]
        self.reserved = self.nodes[:1]
        self.maintained = self.nodes[half - 1 : half + 1]
        self.quota = GPUS_PER_NODE * half * 3 // 4  # of research, to begin with
        self.joint_quota = GPUS_PER_NODE * count * 3 // 4  # of main and research
        self.high_quota = GPUS_PER_NODE * ((half + 1) // 2)  # of high jobs in main
        self.by_type = {"a100": self.nodes[0::2], "h100": self.nodes[1::2]}
        self.has_blocks = release >= 2405
        self.block_size = 2 if self.has_blocks else count

    def files(self) -> dict[str, str]:
        """For the folder of slurm.conf."""
        files = {"epilog": EPILOG}
        if self.has_blocks:
            blocks = (
                f"BlockName=b{i} Nodes={hostlist(self.nodes[i : i + self.block_size])}\n"
                for i in range(0, len(self.nodes), self.block_size)
            )
            files["topology.conf"] = f"{''.join(blocks)}BlockSizes={self.block_size}\n"
        if self.release >= 2511:
            layer = f'{{nodes: ["n[1-{self.nodes[-1]}]"], count: {POOLS["power"]}}}'
            files[
                "resources.yaml"
            ] = f"- {{resource: power, mode: MODE_2, layers: [{layer}]}}\n"
        return files

    def _settings(self) -> list[str]:
        settings = [
            f"Licenses=solver:{POOLS['solver']}",
            "AccountingStorageEnforce=qos,limits",
            "Epilog=@DIR@/etc/epilog",
            "MinJobAge=60",  # no job is purged between two looks
            "SchedulerParameters=sched_interval=1,bf_interval=1,batch_sched_delay=0"
            ",sched_min_interval=0,extra_constraints",
        ]
        if self.release >= 2302:
            settings.append("MaxBatchRequeue=1")
        if self.has_blocks:
            settings.append("TopologyPlugin=topology/block")
        return settings

    def quotas(self, research: int) -> list[tuple[str, int, str]]:
        """Queues, GPUs and class of each."""
        return [
            ("research", research, ""),
            ("main,research", self.joint_quota, ""),
            ("main", self.high_quota, "high"),
        ]

    def sclass_conf(self, research: int) -> list[str]:
        return [
            *(
                f"Queue={queues} {f'Class={qos} ' if qos else ''}GPUs={gpus}"
                for queues, gpus, qos in self.quotas(research)
            ),
            *(
                f"Queue={queue} Class={qos} Patience={seconds}"
                for (queue, qos), seconds in PATIENCE.items()
            ),
        ]

    def sandbox_options(self) -> list[str]:
        return [
            *(
                f"--nodes={hostlist([node])} Gres=gpu:{gpu}:{GPUS_PER_NODE} Features={gpu}"
                f" CoresPerSocket={CORES_PER_NODE // 2} RealMemory={MB_PER_NODE}"
                for node in self.nodes
                for gpu, nodes in self.by_type.items()
                if node in nodes
            ),
            *(
                f"--partition={queue} {queue_settings(queue, nodes)}"
                for queue, nodes in self.queues.items()
            ),
            *(f"--sclass={line}" for line in self.sclass_conf(self.quota)),
            *(f"--conf={setting}" for setting in self._settings()),
        ]

    def commands(self, users: list[str]) -> list[str]:
        """What an admin does once the cluster is up."""
        accounting = [
            *(f"add account {name} {terms}" for name, terms in ACCOUNTS.items()),
            f"add user {','.join(users)} Account={','.join(ACCOUNTS)}",
            # From any value, since sacctmgr fails where it changes nothing.
            *(
                f"modify qos {name} set GraceTime={GRACE.get(name, 0)} Description=soak"
                for name in sorted(
                    {name for names in CLASSES.values() for name in names}
                )
            ),
        ]
        commands = [f"sacctmgr -i {command}" for command in accounting]
        if self.release >= 2311:
            commands += (
                f'scontrol update NodeName=n{node} Extra={{"health":{node}}}'
                for node in self.nodes
            )
        return commands
