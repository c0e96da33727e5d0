"""Drawing sites and cases. A seed, a number and a release fix each of them."""

from random import Random

import options
from limits import draw_licenses, draw_limit
from model import (
    ADMIN,
    CLASSES,
    STRANGERS,
    USERS,
    Case,
    Hardware,
    Job,
    Node,
    Queue,
    Reservation,
    Site,
)

CASES_PER_SITE = 100
# For each wave of residents, the chance that it has one for a node.
WAVES = (0.95, 0.6, 0.3)

HARDWARE = (
    Hardware(),
    Hardware(),
    Hardware(near_cores=True),
    Hardware(threads=2),
    Hardware(gpus=("a100",) * 8),
    Hardware(gpus=("h100",) * 4, threads=2, near_cores=True),
    Hardware(gpus=("a100",) * 4 + ("h100",) * 4),
    # Without Cores=, 22.05 gives a job a GPU whose shards are in use.
    Hardware(gpus=("",) * 2, near_cores=True, shards=True),
)


def draw_site(seed: int, number: int, release: int) -> Site:
    """Topologies, MCS and reserved ports take turns, so that a few sites have them all."""
    rng = Random(f"site {seed} {number}")
    settings = {
        "SelectTypeParameters": rng.choice(
            ("CR_Core_Memory",) * 4
            + ("CR_CPU_Memory", "CR_Core", "CR_Socket_Memory")
            + ("CR_Core_Memory,CR_ONE_TASK_PER_CORE", "CR_Core_Memory,CR_Pack_Nodes")
        ),
        "PriorityType": rng.choice(("priority/basic", "priority/multifactor")),
        "EnforcePartLimits": rng.choice(("NO", "NO", "ANY", "ALL")),
        "AccountingStorageEnforce": "qos,limits,nojobs" + rng.choice(("", ",safe")),
    }
    if rng.random() < 0.5:
        settings["SchedulerParameters"] = "bf_busy_nodes"
    if number % 4 == 1 and release >= 2405:
        settings |= {"SlurmctldParameters": "enable_stepmgr", "PrologFlags": "Contain"}
    if number % 2 == 0:
        settings["MCSPlugin"] = rng.choice(("mcs/account", "mcs/user"))
        settings["MCSParameters"] = rng.choice(
            ("ondemand,ondemandselect", "enforced,ondemandselect") * 2
            + ("enforced,select",)
        )
    if number % 3 == 2:
        return Site(seed, number, release, "flat", settings)
    if number % 3 == 0 and release >= 2405:
        settings["TopologyPlugin"] = "topology/block"
        return Site(seed, number, release, "block", settings)
    settings["TopologyPlugin"] = "topology/tree"
    return Site(seed, number, release, "tree", settings)


def _draw_nodes(rng: Random, case: Case) -> None:
    count = 4 if case.site.topology == "block" else rng.choice((1, 2, 2, 3, 4))
    usual = rng.choice(HARDWARE)
    for index in range(1, count + 1):
        features = (rng.choice(("red", "blue")), "fast")[: rng.choice((1, 2))]
        settings = rng.choice(
            ("",) * 6
            + (" TmpDisk=1000", " TmpDisk=1000", " Weight=5", " MemSpecLimit=8000")
        )
        hardware = usual if rng.random() < 0.8 else rng.choice(HARDWARE)
        case.nodes.append(Node(f"{case.name}n{index}", hardware, features, settings))
    if case.site.release >= 2311 and rng.random() < 0.05:
        for node in case.node_names:
            health = rng.choice((3, 7))
            case.before.append(f'update NodeName={node} Extra={{"health":{health}}}')


def _draw_queues(rng: Random, case: Case) -> None:
    nodes = case.node_names
    cut = rng.randint(1, len(nodes))
    main = nodes[:cut] if rng.random() < 0.4 else nodes
    side = nodes[cut:] if rng.random() < 0.6 else nodes[cut - 1 :]
    case.queues.append(Queue(f"{case.name}main", "base", main))
    for queue, chance in (
        (Queue(f"{case.name}side", "base", side or nodes), 0.4),
        (Queue(f"{case.name}shared", "shared", nodes), 0.7),
        (Queue(f"{case.name}cluster", "shared-cluster", nodes), 0.3),
        (Queue(f"{case.name}plain", "unmanaged", nodes), 0.15),
    ):
        if rng.random() < chance:
            case.queues.append(queue)

    settings = """
        OverSubscribe=EXCLUSIVE OverSubscribe=YES:2 OverSubscribe=FORCE:2
        ExclusiveUser=YES MaxTime=60 DefaultTime=20 MaxNodes=1 MinNodes=2
        MaxCPUsPerNode=10 MaxMemPerNode=32000 MaxMemPerCPU=3000 DefMemPerNode=30000
        DefMemPerGPU=7000 DefCpuPerGPU=2 LLN=YES PriorityTier=2 OverTimeLimit=5
        PreemptMode=OFF PreemptMode=CANCEL GraceTime=2
    """.split()
    if case.site.release >= 2302:
        settings.append("MaxCPUsPerSocket=4")
    if case.site.topology == "block":
        settings.append("ExclusiveTopo=YES")
    for queue in case.queues:
        if rng.random() < 0.3:
            key, value = rng.choice(settings).split("=")
            queue.settings[key] = value


def _draw_reservation(rng: Random, case: Case) -> None:
    name, nodes = f"{case.name}r{len(case.reservations)}", case.node_names
    taken = {node for reservation in case.reservations for node in reservation.nodes}
    free = [node for node in nodes if node not in taken]
    if not free:
        return
    some = sorted(rng.sample(free, rng.randint(1, max(1, len(free) - 1))))
    ours, theirs = f"Accounts={case.accounts[0]}", f"Accounts={STRANGERS}"
    now, ahead = "StartTime=now Duration=7-0", "StartTime=now+40minutes Duration=60"
    part = f"CoreCnt={','.join(['4'] * len(some))}"
    if case.site.release >= 2311:
        # Slurm 23.11 reserves GPUs on several nodes only with a core on each.
        cores = f" CoreCnt={len(some)}" if case.site.release < 2405 else ""
        part = rng.choice((f"CoreCnt={4 * len(some)}", f"TRESPerNode=gres/gpu=1{cores}"))
    reservation = rng.choice(
        (
            Reservation(name, some, f"{theirs} {now}"),
            Reservation(name, some, f"{theirs} {now} {part}"),
            Reservation(name, some, f"{theirs} {ahead}"),
            Reservation(name, free, f"{theirs} {ahead} Flags=MAINT"),
            Reservation(name, some, f"{ours} {now}", hosts=True),
            Reservation(name, some, f"{ours} {now} {part}", hosts=True),
            Reservation(name, some, f"{ours} {ahead}", hosts=True),
            Reservation(name, some, f"{ours} StartTime=now Duration=50", hosts=True),
            Reservation(name, some, f"{ours} {now} Flags=FLEX", hosts=True),
            Reservation(name, some, f"{ours} {now} Flags=MAGNETIC"),
            Reservation(name, some, f"{ours} {now} MaxStartDelay=1", True, True),
        )
    )
    case.reservations.append(reservation)
    # Made late, it finds jobs in its way.
    late = theirs in reservation.settings and part not in reservation.settings
    late = late and rng.random() < 0.5
    (case.after if late else case.before).append(
        f"create ReservationName={name} Nodes={','.join(reservation.nodes)}"
        f" {reservation.settings}{' Flags=IGNORE_JOBS' * late}".replace(
            "MAINT Flags=", "MAINT,"
        )
    )


def _draw_trouble(rng: Random, case: Case) -> None:
    node = rng.choice(case.node_names)
    state = rng.choice(("DRAIN", "DRAIN", "FAIL", "DOWN", "POWER_DOWN", "queue"))
    if state == "queue":
        queue = rng.choice(case.queues).name
        case.after.append(f"update PartitionName={queue} State=DOWN")
        return
    case.after.append(f"update NodeName={node} State={state} Reason=drawn")
    if state in ("DOWN", "POWER_DOWN"):
        case.vacated = node


def _draw_job(rng: Random, case: Case, name: str, queue: Queue, best: int) -> Job:
    """`best` is how many times as likely the queue's best class is as another."""
    classes = CLASSES[queue.kind]
    class_ = rng.choice(classes[:1] * best + classes[1:] * 2)
    account = rng.choice(case.accounts[:1] + case.accounts)
    qos = case.qos.get(class_, class_)
    return Job(
        f"{case.name}{name}", rng.choice(USERS), account, qos, class_, [queue], []
    )


def _owns_its_nodes(case: Case, job: Job) -> bool:
    """If it were suspended, it would lose them to the end of any other job there."""
    return (
        "exclusive" in job.components[0]
        or any(key.startswith("Exclusive") for key in job.queues[0].settings)
        or case.site.settings.get("MCSParameters") == "enforced,select"
    )


def _draw_residents(rng: Random, case: Case) -> None:
    for wave, chance in enumerate(WAVES):
        free = [node for node in case.node_names if rng.random() < chance]
        while free:
            queues = [queue for queue in case.queues if free[0] in queue.nodes]
            if not queues:
                del free[0]
                continue
            queue = rng.choice(queues[:1] + queues)
            nodes = [node for node in free if node in queue.nodes]
            nodes = nodes[: 1 + (rng.random() < 0.2)]
            free = [node for node in free if node not in nodes]
            job = _draw_job(rng, case, f"j{len(case.residents)}", queue, best=2)
            job.wave = wave
            job.components = options.for_resident(rng, case, nodes)
            job.suspended = len(job.components) == 1 and rng.random() < 0.03
            # A job on whole nodes needs all ports, and a suspended one keeps its own.
            if _owns_its_nodes(case, job) or case.site.reserves_ports:
                job.suspended = False
            if job.option("reservation"):
                job.account = case.accounts[0]
            case.residents.append(job)


def _is_too_large(case: Case, job: Job) -> bool:
    kinds = [kind for kind in ("a100", "h100") if kind in str(job.components)]
    sizes = [
        node.hardware.gpus.count(kinds[0]) if kinds else len(node.hardware.gpus)
        for node in case.nodes_of(job)
    ]

    def number(name: str) -> int:
        return int((job.option(name) or "0").split(":")[-1].split("-")[0])

    return (
        max(number("nodes"), len(job.components))
        > sum(size >= max(number("gres"), number("gpus-per-node")) for size in sizes)
        or max(number("gpus"), number("gpus-per-task") * number("ntasks")) > sum(sizes)
        or number("ntasks") * max(1, number("cpus-per-task")) > 16 * len(sizes)
        and "overcommit" not in job.components[0]
    )


def _draw_requests(rng: Random, case: Case) -> None:
    for name in ("first", "second"):
        queue = rng.choice(case.queues[:1] * 3 + case.queues)
        job = _draw_job(rng, case, name, queue, best=6)
        base = [queue for queue in case.queues if queue.kind == "base"]
        # Where the two overlap, the permitted victims would depend on the choice.
        apart = len(base) == 2 and not set(base[0].nodes) & set(base[1].nodes)
        if apart and queue.kind == "base" and not base[0].quota and rng.random() < 0.5:
            job.queues = base
        if rng.random() < 0.04:
            job.user = ADMIN
        job.components = options.for_request(rng, case, job)
        # A job that is plainly too large shows little.
        while _is_too_large(case, job) and rng.random() < 0.93:
            job.components = options.for_request(rng, case, job)
        if case.requests and rng.random() < 0.4:
            job.components = [{"gres": "gpu:1", "time": "10"}]  # it may well overtake
        case.requests.append(job)
    # Stock cannot try another request on nodes that it has begun to reboot.
    if any("reboot" in job.components[0] for job in case.requests):
        del case.requests[1]


def _draw_quota(rng: Random, case: Case) -> None:
    case.queues[0].quota = rng.choice((4, 8, 8, 12))


def draw_case(site: Site, number: int, limited: bool = False) -> Case:
    """If `limited`, it has a limit, a license or both."""
    rng = Random(f"case {site.seed} {number}")
    case = Case(site, number)
    _draw_nodes(rng, case)
    _draw_queues(rng, case)
    if rng.random() < (0.75 if limited else 0.25):
        draw_limit(rng, case)
    reservations = rng.choice((0, 0, 0, 0, 1, 1, 2))
    if reservations:
        case.take_own_accounts()  # a magnetic one would attract other cases' jobs
    for _ in range(reservations):
        _draw_reservation(rng, case)
    if rng.random() < 0.12 or limited and not case.limits:
        draw_licenses(rng, case)
    if rng.random() < 0.08:
        _draw_quota(rng, case)
    _draw_residents(rng, case)
    if rng.random() < 0.15:
        _draw_trouble(rng, case)
    _draw_requests(rng, case)
    # With weights, Slurm can miss on an empty cluster a switch that would suit the job.
    if any(job.option("switches") for job in case.requests):
        case.nodes = [
            node._replace(settings=node.settings.replace(" Weight=5", ""))
            for node in case.nodes
        ]
    # The main scheduler holds a job if a node that it names lacks what it prefers.
    for request in (each for job in case.requests for each in job.components):
        if site.release >= 2302 and request.keys() & {"nodelist", "nodefile"}:
            request.pop("prefer", None)
    return case
