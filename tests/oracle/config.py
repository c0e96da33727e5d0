"""The configuration files of a cluster that holds some cases, and their commands."""

from collections.abc import Sequence

from model import (
    ADMIN,
    CLASSES,
    COMMON_ACCOUNTS,
    RANKING,
    STRANGERS,
    USERS,
    Case,
    Hardware,
    Job,
    Node,
    Queue,
    Site,
)

# Outside all cases: backfill counts a pass only if it had a job to try.
SPARE = "spare"
CORES_PER_SOCKET = 8

# Each pass of a scheduler must see every job, or "stock did not start it" means nothing.
SCHEDULER = """
    sched_interval=1 sched_min_interval=0 batch_sched_delay=0 max_sched_time=30
    default_queue_depth=10000 bf_interval=1 bf_continue bf_max_time=600
    bf_max_job_test=10000 bf_yield_interval=10000000 max_switch_wait=3600
""".split()
# Or a job whose --prefer cannot be met is held, unless backfill sees it first.
SCHEDULER.append("ignore_prefer_validation")


def site_settings(site: Site, stock: bool) -> dict[str, str]:
    settings = {
        "MessageTimeout": "60",
        "GresTypes": "gpu,shard",
        "AllowSpecResourcesUsage": "YES",
        "MpiParams": "ports=60000-60999",  # sclass leaves a lack of them to O7
        "SlurmdTimeout": "0",
        "ReturnToService": "0",
        "TreeWidth": "65533",
        # A node that powers down or reboots stays so.
        "SuspendProgram": "/bin/true",
        "ResumeProgram": "/bin/true",
        "RebootProgram": "/bin/true",
        "SuspendTime": "86400",
        "SuspendTimeout": "3600",
        "ResumeTimeout": "3600",
        "SuspendRate": "0",
        **site.settings,
    }
    new = site.release >= 2311
    for key, words in (
        ("SchedulerParameters", SCHEDULER + ["extra_constraints"] * new),
        ("SlurmctldParameters", ["power_save_interval=1"] * new),
    ):
        if words := words + settings.get(key, "").split():
            settings[key] = ",".join(words)
    if stock:
        # It must preempt nobody, and with preemption off it refuses --signal=R.
        settings["PreemptExemptTime"] = "365-0"
    return settings


def node_line(node: Node) -> str:
    return (
        f"NodeName={node.name} ThreadsPerCore={node.hardware.threads}"
        f" Gres={node.hardware.gres()} Features={','.join(node.features)}{node.settings}"
    )


def queue_line(case: Case, queue: Queue) -> str:
    words = [f"PartitionName={queue.name}", f"Nodes={','.join(queue.nodes)}"]
    if queue.kind != "unmanaged":
        names = [case.qos.get(name, name) for name in CLASSES[queue.kind]]
        words.append(f"AllowQos={','.join(names)}")
    return " ".join(words + [f"{key}={value}" for key, value in queue.settings.items()])


def cases_conf(cases: Sequence[Case], address: str, port: str) -> list[str]:
    where = f"NodeAddr={address} Port={port}"
    lines = [
        f"NodeName=DEFAULT Sockets=2 CoresPerSocket={CORES_PER_SOCKET} RealMemory=64000",
        *(f"{node_line(node)} {where}" for case in cases for node in case.nodes),
        f"NodeName={SPARE} ThreadsPerCore=1 {where}",
        f"PartitionName={SPARE} Nodes={SPARE}",
        "PartitionName=all Nodes=ALL Default=YES",  # for reservations to draw on
        *(queue_line(case, queue) for case in cases for queue in case.queues),
    ]
    licenses = [f"{name}:{n}" for case in cases for name, n in case.licenses.items()]
    return lines + [f"Licenses={','.join(licenses)}"] * bool(licenses)


def gres_conf(cases: Sequence[Case], folder: str) -> list[str]:
    groups: dict[Hardware, list[str]] = {}
    for case in cases:
        for node in case.nodes:
            groups.setdefault(node.hardware, []).append(node.name)
    lines = []
    for hardware, names in groups.items():
        start, count = f"NodeName={','.join(names)}", len(hardware.gpus)
        for gpu, kind in enumerate(hardware.gpus):
            line = f"{start} Name=gpu File={folder}/dev/nvidia{gpu}"
            line += f" Type={kind}" if kind else ""
            if hardware.near_cores:
                socket = 2 * gpu // count
                first = socket * CORES_PER_SOCKET
                links = (
                    "-1" if other == gpu else str(int(2 * other // count == socket))
                    for other in range(count)
                )
                line += f" Cores={first}-{first + CORES_PER_SOCKET - 1}"
                line += f" Links={','.join(links)}"
            lines.append(line)
        if hardware.shards:
            lines.append(f"{start} Name=shard Count={4 * count}")
    return lines


def topology_conf(site: Site, cases: Sequence[Case]) -> list[str]:
    """Nodes 1 and 2 of a case are under one switch or in one block, 3 and 4 in another."""
    key = "BlockName" if site.topology == "block" else "SwitchName"
    lines = []
    for case in cases:
        names = case.node_names
        pairs = {f"{case.name}s{i}": names[i : i + 2] for i in range(0, len(names), 2)}
        lines += [f"{key}={name} Nodes={','.join(n)}" for name, n in pairs.items()]
        if site.topology == "tree":
            lines.append(f"SwitchName={case.name}top Switches={','.join(pairs)}")
    # Up to 24.11 no block may be smaller than the first, and a node needs none.
    if site.topology == "tree" or site.release > 2411:
        lines.append(f"{key}={SPARE} Nodes={SPARE}")
    return lines + ["BlockSizes=2,4"] * (site.topology == "block")


def resources_yaml(cases: Sequence[Case]) -> list[str]:
    return [
        f"- {{resource: {name}, mode: MODE_2,"
        f" layers: [{{nodes: [{', '.join(case.node_names)}], count: {count}}}]}}"
        for case in cases
        for name, count in case.resources.items()
    ]


def sclass_conf(cases: Sequence[Case]) -> list[str]:
    lines = [
        f"Queue={queue.name} GPUs={queue.quota}"
        for case in cases
        for queue in case.queues
        if queue.quota
    ]
    for name in RANKING:
        if own := [case.qos[name] for case in cases if name in case.qos]:
            lines.append(f"Class={name} QOS={name},{','.join(own)}")
    return lines


def accounts(cases: Sequence[Case]) -> list[str]:
    """For sacctmgr, in few commands, since each takes half a second."""
    children = {"root": {*COMMON_ACCOUNTS, STRANGERS}}
    for case in cases:
        children["root"] |= {case.parent} - {"root"}
        children.setdefault(case.parent, set()).update(case.accounts)
    names = ",".join(sorted(set().union(*children.values())))
    return [
        f"add account {','.join(sorted(accounts))} Parent={parent}"
        for parent, accounts in children.items()
    ] + [f"add user {','.join(USERS)},{ADMIN} Account={names}"]


def command(job: Job) -> list[str]:
    words = ["sbatch", "--wrap=true"]
    for index, options in enumerate(job.components):
        words += [":"] * (index > 0) + [
            f"--job-name={job.name}",
            f"--account={job.account}",
            f"--partition={','.join(queue.name for queue in job.queues)}",
            f"--qos={job.qos}",
            *(f"--{k}" if v is None else f"--{k}={v}" for k, v in options.items()),
        ]
    return words
