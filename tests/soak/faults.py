"""What happens to the cluster. Each fault yields how long to leave it be."""

import time
from collections.abc import Callable, Iterator
from random import Random

from history import Action, Key, Quota
from layout import GPUS_PER_NODE, MAINTENANCE_AHEAD, MAX_TIME, Layout, hostlist
from layout import queue_settings
from recorder import Recorder
from timeline import REGISTRATION

Fault = Iterator[float]


class Faults:
    def __init__(self, random: Random, recorder: Recorder, layout: Layout) -> None:
        self._random = random
        self._recorder = recorder
        self._layout = layout
        self._due: dict[str, tuple[float, Fault]] = {}
        self._deck: list[str] = []
        self._last_up: dict[int, float] = {}
        self._survivors: dict[tuple[Key, int], float] = {}  # by job and restarts
        self._quota = layout.quota
        for quota in layout.quotas(self._quota):
            recorder.record(Quota(0, 0, *quota))

    def begin_one(self, names: list[str]) -> None:
        """Every fault has its turn before any has a second."""
        self._deck = self._deck or self._random.sample(names, len(names))
        name = self._deck.pop()
        group, fault = FAULTS[name]
        if group not in self._due:
            self._due[group] = 0, fault(self)

    def advance(self, hurry: bool = False) -> None:
        for group, (due, fault) in list(self._due.items()):
            if hurry or due <= time.time():
                del self._due[group]
                if (seconds := next(fault, None)) is not None:
                    self._due[group] = time.time() + seconds, fault

    def clean_up(self) -> None:
        """What an admin must do after slurmctld was gone, with or without sclass.

        A job whose start was not saved starts twice, which drains its node. One
        whose end was not saved, or whose launch or first step met even a clean
        restart, stays running for minutes.
        """
        recorder, now = self._recorder, time.time()
        self._last_up.update((node, now) for node in recorder.nodes_up)
        for node, last_up in self._last_up.items():
            if "node" not in self._due and now > last_up + REGISTRATION:
                self._node("resume", node, "RESUME")
                self._last_up[node] = now
        for (key, restarts), recovered in list(self._survivors.items()):
            job = recorder.jobs.get(key)
            if not job or (job.state, job.restarts) != ("RUNNING", restarts):
                del self._survivors[key, restarts]
            elif now > recovered + self._layout.longest_run + 3:
                recorder.act("clean-up", job.name, f"scancel --state=RUNNING {job.id}")

    def spare_survivors(self) -> None:
        """Jobs have been kept from ending until now."""
        self._survivors = dict.fromkeys(self._survivors, time.time())

    def _note_survivors(self) -> None:
        self._recorder.look()
        for key, job in self._recorder.jobs.items():
            if job.state == "RUNNING":
                self._survivors.setdefault((key, job.restarts), time.time())

    def _start_controller(self, action: str = "start") -> None:
        self._recorder.daemon("restart", "", action, "slurmctld")
        self._note_survivors()

    def mend(self) -> None:
        while self._due:
            self.advance(hurry=True)
        # A crash may have undone a deletion.
        self._recorder.look()
        for name in self._recorder.reservations:
            self._unreserve(name)

    def _node(self, verb: str, node: int, state: str) -> None:
        command = f"scontrol update NodeName=n{node} State={state} Reason=soak"
        self._recorder.act(verb, str(node), command)

    def drain(self) -> Fault:
        node = self._random.choice(self._layout.nodes)
        self._node("drain", node, "DRAIN")
        yield self._random.uniform(2, 10)
        self._node("resume", node, "RESUME")

    def dead_node(self) -> Fault:
        node = self._random.choice(self._layout.nodes)
        self._recorder.daemon("node-death", str(node), "kill", f"n{node}")
        yield self._random.uniform(0, 3)
        self._node("node-failure", node, "DOWN")
        yield self._random.uniform(2, 8)
        self._recorder.daemon("node-failure", str(node), "start", f"n{node}")
        self._node("resume", node, "RESUME")

    def epilog(self) -> Fault:
        """Every epilog of a node hangs, mostly for so long that it counts as down."""
        node = self._random.choice(self._layout.nodes)
        with self._recorder.locked(f"n{node}.lock"):
            self._recorder.record(
                Action(time.time(), time.time(), "hang", str(node), True)
            )
            yield self._random.uniform(8, 35)
        self._recorder.record(
            Action(time.time(), time.time(), "go-on", str(node), True)
        )

    def _reserve(self, name: str, nodes: list[int], terms: str) -> Fault:
        recorder = self._recorder
        recorder.act(
            "reserve",
            name,
            f"scontrol create reservation Reservation={name} Nodes={hostlist(nodes)}"
            f" Duration={2 * MAX_TIME} {terms}",
        )
        yield self._random.uniform(8, 25)
        self._unreserve(name)

    def _unreserve(self, name: str) -> None:
        self._recorder.act("cancel-reserved", name, f"scancel --reservation={name}")
        self._recorder.act("unreserve", name, f"scontrol delete Reservation={name}")

    def reservation(self) -> Fault:
        users = ",".join(self._recorder.users)
        terms = f"StartTime=now Flags=IGNORE_JOBS MaxStartDelay=10 Users={users}"
        return self._reserve("kept", self._layout.reserved, terms)

    def magnetic(self) -> Fault:
        terms = "StartTime=now Flags=IGNORE_JOBS,MAGNETIC Accounts=magnet"
        return self._reserve("magnetic", self._layout.reserved, terms)

    def reserved_gpus(self) -> Fault:
        """One GPU of a node, where Slurm can reserve that; else the whole node."""
        terms = "StartTime=now Flags=IGNORE_JOBS Users=root"
        if self._layout.release >= 2311:
            terms += " TRESPerNode=gres/gpu=1 PartitionName=main"
        return self._reserve("gpus", self._layout.reserved, terms)

    def maintenance(self) -> Fault:
        terms = f"StartTime=now+{MAINTENANCE_AHEAD}minutes Flags=IGNORE_JOBS,MAINT"
        return self._reserve(
            "maintenance", self._layout.maintained, f"{terms} Users=root"
        )

    def partition(self) -> Fault:
        self._recorder.act(
            "create-queue",
            "passing",
            "scontrol create PartitionName=passing "
            + queue_settings("passing", self._layout.passing),
        )
        yield self._random.uniform(8, 25)
        # In one go: a new job would keep Slurm from deleting it.
        self._recorder.act("cancel-queue", "passing", "scancel --partition=passing")
        self._recorder.act(
            "delete-queue", "passing", "scontrol delete PartitionName=passing"
        )

    def pause(self) -> Fault:
        """Of one queue, or of all; then main may be resumed before the others."""
        queue = self._random.choice(["", "main", "research", "shared"])
        self._pause(queue)
        yield self._random.uniform(2, 6)
        if not queue:
            self._pause("main", is_undo=True)
            yield self._random.uniform(0, 4)
        self._pause(queue, is_undo=True)
        yield self._random.uniform(5, 15)

    def _pause(self, queue: str, is_undo: bool = False) -> None:
        options = [f"--partition={queue}"] if queue else []
        self._recorder.order("pause", queue, *options, is_undo=is_undo)

    def reconfigure(self) -> Fault:
        begin = time.time()
        self._quota = self._layout.quota + self._random.randint(0, GPUS_PER_NODE)
        settings = self._recorder.folder / "etc/sclass.conf"
        settings.write_text("\n".join([*self._layout.sclass_conf(self._quota), ""]))
        self._recorder.act("reconfigure", "", "scontrol reconfigure")
        self._note_survivors()  # from 23.11 on, slurmctld starts anew
        self._recorder.record(Quota(begin, time.time(), "research", self._quota))
        yield 0

    def accounting_outage(self) -> Fault:
        self._recorder.daemon("accounting", "", "stop", "slurmdbd")
        yield self._random.uniform(3, 15)
        self._recorder.daemon("accounting", "", "start", "slurmdbd")

    def restart(self) -> Fault:
        self._start_controller("restart")
        yield 0

    def crash(self) -> Fault:
        self._recorder.daemon("crash", "", "kill", "slurmctld")
        self._start_controller()
        yield 0

    def _takeover(self) -> Fault:
        self._recorder.daemon("crash", "", "kill", "slurmctld")
        begin = time.time()
        self._note_survivors()
        self._recorder.record(Action(begin, time.time(), "takeover", "", True))
        yield self._random.uniform(10, 20)

    def failover(self) -> Fault:
        yield from self._takeover()
        self._recorder.daemon("restart", "", "stop", "backup")
        self._start_controller()
        self._recorder.daemon("standby", "", "start", "backup")

    def hand_back(self) -> Fault:
        yield from self._takeover()
        self._start_controller()
        # A backup that has been in charge once may crash the next time.
        self._recorder.daemon("standby", "", "restart", "backup")


# Of each group, one fault is under way at a time.
FAULTS: dict[str, tuple[str, Callable[[Faults], Fault]]] = {
    "drain": ("node", Faults.drain),
    "dead-node": ("node", Faults.dead_node),
    "epilog": ("epilog", Faults.epilog),
    "reservation": ("reservation", Faults.reservation),
    "magnetic": ("reservation", Faults.magnetic),
    "reserved-gpus": ("reservation", Faults.reserved_gpus),
    "maintenance": ("maintenance", Faults.maintenance),
    "partition": ("partition", Faults.partition),
    "pause": ("pause", Faults.pause),
    "reconfigure": ("controller", Faults.reconfigure),
    "accounting": ("controller", Faults.accounting_outage),
    "restart": ("controller", Faults.restart),
    "crash": ("controller", Faults.crash),
    "failover": ("controller", Faults.failover),
    "hand-back": ("controller", Faults.hand_back),
}
