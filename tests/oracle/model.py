"""What a case is made of. Nothing here talks to a cluster."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Options = dict[str, str | None]
"""sbatch's long options without their dashes; None for one that takes no value."""

Kind = Literal["base", "shared", "shared-cluster", "unmanaged"]
Scope = Literal["cluster", "association", "account", "qos", "queue"]
Per = Literal["", "user", "account"]

CLASSES: dict[Kind, tuple[str, ...]] = {
    "base": ("high", "medium", "low"),
    "shared": ("shared-medium", "shared-low"),
    "shared-cluster": ("shared-cluster",),
    "unmanaged": ("normal",),
}
# The best first. The QOS `normal` stands for a job without a class.
RANKING = [name for names in CLASSES.values() for name in names]
USERS = ("$SANDBOX_USER", "$SANDBOX_OTHER_USER")
ADMIN = "$ADMIN"
# For the cases that need no accounts of their own, which are slow to create.
COMMON_ACCOUNTS = ["one", "two"]
STRANGERS = "strangers"  # an account without jobs
# The first two jobs of each cluster, which stay as they are.
RUNNING_JOB, PENDING_JOB = 1, 2


class Site(NamedTuple):
    """The settings that a whole cluster, and so many cases, have in common."""

    seed: int
    number: int
    release: int
    topology: Literal["flat", "tree", "block"]
    settings: dict[str, str]

    @property
    def reserves_ports(self) -> bool:
        return self.settings.get("SlurmctldParameters") == "enable_stepmgr"


class Hardware(NamedTuple):
    threads: int = 1
    gpus: tuple[str, ...] = ("",) * 8  # the type of each
    near_cores: bool = False  # gres.conf has Cores= and Links=
    shards: bool = False

    def gres(self) -> str:
        kinds = [
            f"gpu:{kind}:{self.gpus.count(kind)}".replace("::", ":")
            for kind in dict.fromkeys(self.gpus)
        ]
        return ",".join(kinds + [f"shard:{4 * len(self.gpus)}"] * self.shards)


class Node(NamedTuple):
    name: str
    hardware: Hardware
    features: tuple[str, ...]
    settings: str


@dataclass
class Queue:
    name: str
    kind: Kind
    nodes: list[str]
    settings: dict[str, str] = field(default_factory=dict)
    quota: int | None = None


@dataclass
class Reservation:
    name: str
    nodes: list[str]
    settings: str
    lends: bool = False  # it has a MaxStartDelay
    hosts: bool = False  # jobs of the case may ask for it


@dataclass(eq=False)
class Job:
    name: str
    user: str
    account: str
    qos: str
    class_: str
    queues: list[Queue]
    components: list[Options]  # several make a heterogeneous job
    wave: int = 0  # residents start in waves, each with at most one to a node
    suspended: bool = False

    def option(self, name: str) -> str | None:
        return self.components[0].get(name)

    @property
    def required_nodes(self) -> set[str]:
        lists = (options.get("nodelist") or "" for options in self.components)
        return {node for nodes in lists for node in nodes.split(",") if node}

    def outranks(self, other: "Job") -> bool:
        return RANKING.index(self.class_) < RANKING.index(other.class_)


class Limit(NamedTuple):
    """A limit or a stock of licenses that several jobs draw on."""

    scope: Scope
    holder: str  # the QOS or queue; for an account, how its descendants' names begin
    per: Per
    resource: str  # "jobs", a TRES or a license
    value: int


@dataclass
class Case:
    site: Site
    number: int
    nodes: list[Node] = field(default_factory=list)
    queues: list[Queue] = field(default_factory=list)
    reservations: list[Reservation] = field(default_factory=list)
    limits: list[Limit] = field(default_factory=list)
    accounts: list[str] = field(default_factory=lambda: COMMON_ACCOUNTS)
    parent: str = "root"  # of its accounts
    qos: dict[str, str] = field(default_factory=dict)  # its own, by class
    exempt: set[str] = field(default_factory=set)  # QOS with a PreemptExemptTime
    licenses: dict[str, int] = field(default_factory=dict)
    resources: dict[str, int] = field(default_factory=dict)  # hierarchical ones
    sacctmgr: list[str] = field(default_factory=list)  # once the accounts exist
    before: list[str] = field(default_factory=list)  # scontrol, before any job
    after: list[str] = field(default_factory=list)  # and once the residents run
    residents: list[Job] = field(default_factory=list)
    vacated: str = ""  # a node that goes down, and so gets no residents
    # A second one is submitted only if the first stays pending.
    requests: list[Job] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"c{self.number}"

    @property
    def node_names(self) -> list[str]:
        return [node.name for node in self.nodes]

    def nodes_of(self, job: Job) -> list[Node]:
        return [node for node in self.nodes if node.name in job.queues[0].nodes]

    def take_own_accounts(self) -> None:
        self.accounts = [f"{self.name}team{letter}" for letter in "ab"]

    @property
    def powering_down(self) -> bool:
        return any("POWER_DOWN" in command for command in self.after)


class Record(NamedTuple):
    """One line of squeue: a job, a component or a task."""

    id: str
    state: str
    reason: str
    nodes: str
    queue: str
    tres: str
    system_comment: str
    admin_comment: str
    planned_nodes: str = ""  # by backfill
    start_time: str = ""


def _expand(hostlist: str) -> list[str]:
    """A case's nodes differ only in a last digit, which keeps this short."""
    prefix, _, ranges = hostlist.rstrip("]").partition("[")
    if not ranges:
        return [prefix] * bool(prefix)
    return [
        f"{prefix}{digit}"
        for part in ranges.split(",")
        for digit in range(int(part[0]), int(part[-1]) + 1)
    ]


class Sight(NamedTuple):
    """A job as one cluster showed it. Without records it has ended or was refused."""

    records: tuple[Record, ...] = ()
    refusal: str = ""

    @property
    def running(self) -> list[Record]:
        return [r for r in self.records if r.state in ("RUNNING", "CONFIGURING")]

    @property
    def started(self) -> bool:
        return bool(self.running)

    @property
    def pending(self) -> bool:
        return not self.started and any(r.state == "PENDING" for r in self.records)

    @property
    def why(self) -> str:
        for record in self.records:
            if "why=" in record.system_comment:
                return record.system_comment.split("why=")[1].split()[0].rstrip("]")
        return ""

    @property
    def nodes(self) -> set[str]:
        return {node for record in self.records for node in _expand(record.nodes)}

    def planned_nodes(self, before: float) -> set[str]:
        return {
            node
            for record in self.records
            if record.start_time.isdigit() and int(record.start_time) < before
            for node in _expand(record.planned_nodes)
        }

    def amount(self, tres: str) -> int:
        return sum(
            int(word.split("=")[1])
            for record in self.records
            if record.state != "PENDING"
            for word in record.tres.split(",")
            if word.startswith(f"{tres}=")
        )

    def __str__(self) -> str:
        if not self.records:
            return f"refused: {self.refusal}" if self.refusal else "ended"
        return "; ".join(
            f"{r.id} {r.state} {r.nodes or r.reason} {r.system_comment}".strip()
            for r in self.records
        )


@dataclass
class Evidence:
    """What the two clusters did with one request."""

    alone: Sight = Sight()  # stock, with all residents
    beside: Sight | None = None  # stock, while the first request is pending too
    cleared: Sight | None = None  # stock, without the permitted victims
    emptied: Sight | None = None  # stock, without any resident
    sclass: Sight = Sight()
    # The nodes that sclass's backfill keeps for the first request, before this one ends.
    kept: set[str] = field(default_factory=set)
    stopped: list[Job] = field(default_factory=list)


@dataclass
class Trial:
    case: Case
    residents: dict[Job, Sight] = field(default_factory=dict)  # alike on both
    layouts: dict[Job, list[str]] = field(default_factory=dict)
    evidence: dict[Job, Evidence] = field(default_factory=dict)
    faults: list[tuple[str, str]] = field(default_factory=list)  # kind, detail
