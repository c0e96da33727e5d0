"""Drawing the sbatch options of a job."""

from random import Random

from model import ADMIN, RUNNING_JOB, Case, Job, Options


def _one_of(rng: Random, *choices: Options) -> Options:
    return rng.choice(choices)


def _gpu_type(rng: Random, case: Case) -> str:
    kinds = sorted({kind for node in case.nodes for kind in node.hardware.gpus if kind})
    return f"{rng.choice(kinds)}:" if kinds and rng.random() < 0.5 else ""


def plain_size(rng: Random, case: Case) -> Options:
    """A size whose number of GPUs does not depend on where the job runs."""
    gpus = f"{_gpu_type(rng, case)}{rng.choice((1, 2, 2, 4, 4, 6, 8))}"
    nodes = rng.choice("1112")
    return _one_of(
        rng,
        {"nodes": nodes, "gres": f"gpu:{gpus}"},
        {"nodes": nodes, "gpus-per-node": gpus},
        {"gpus": gpus},
    )


def size(rng: Random, case: Case) -> Options:
    def one_of(*values: int | str) -> str:
        return str(rng.choice(values))

    if any(node.hardware.shards for node in case.nodes) and rng.random() < 0.4:
        return {"gres": f"shard:{one_of(1, 2, 4)}"}
    if rng.random() < 0.45:
        return plain_size(rng, case)
    kind = _gpu_type(rng, case)
    gres = f"gpu:{kind}{one_of(1, 2, 4, 8)}"
    sizes: list[Options] = [
        {"gres": gres, "nodes": one_of("1-2", "1-3", "2-4", 3)},
        {"gres": gres, "nodes": "1-3", "use-min-nodes": None},
        {"gres": gres, "cpus-per-task": one_of(2, 6, 12)},
        {"gres": gres, "cpus-per-gpu": one_of(1, 2, 3)},
        {"gres": gres, "ntasks-per-node": one_of(2, 4, 9), "nodes": one_of(1, 2)},
        {"gres": gres, "gres-flags": one_of("enforce-binding", "disable-binding")},
        {"gpus": f"{kind}{one_of(3, 8, 12, 16)}"},
        {"gpus": f"{kind}{one_of(2, 4, 8)}", "ntasks-per-gpu": one_of(1, 2)},
        {"gpus-per-task": f"{kind}{one_of(1, 2, 4)}", "ntasks": one_of(1, 2, 3, 6)},
        {
            "gpus-per-socket": f"{kind}{one_of(1, 2, 4)}",
            "sockets-per-node": one_of(1, 2),
        },
        {"ntasks": one_of(4, 12, 20, 40)},
        {"ntasks": one_of(2, 3), "cpus-per-task": one_of(4, 7, 16)},
        {"ntasks": one_of(4, 12), "ntasks-per-core": one_of(1, 2)},
        {"ntasks": one_of(4, 8), "ntasks-per-socket": one_of(2, 4)},
        {"ntasks": one_of(8, 40), "nodes": one_of(1, 2), "overcommit": None},
        {"ntasks": one_of(3, 8), "spread-job": None},
        {"mincpus": one_of(4, 10, 16)},
        {"cores-per-socket": one_of(2, 6, 8), "ntasks": one_of(1, 8)},
        {"extra-node-info": one_of("2:2", "1:8", "2:4:1")},
    ]
    if case.site.release >= 2302:
        sizes.append({"tres-per-task": "gres/gpu=2", "ntasks": one_of(1, 3)})
    return rng.choice(sizes)


def _memory(rng: Random, options: Options) -> Options:
    choices: list[Options] = [
        {"mem": rng.choice(("0", "8000", "30000", "60000"))},
        {"mem-per-cpu": rng.choice(("500", "4000", "9000"))},
    ]
    if any("gpu" in f"{key}{value}" for key, value in options.items()):
        choices.append({"mem-per-gpu": rng.choice(("2000", "7000", "15000"))})
    return rng.choice(choices)


def _sharing(rng: Random, case: Case) -> Options:
    choices: list[Options] = [
        {"exclusive": None},
        {"exclusive": "user"},
        {"oversubscribe": None},
    ]
    if "MCSPlugin" in case.site.settings:
        choices += [{"exclusive": "mcs"}] * 2
    if case.site.topology == "block":
        choices += [{"exclusive": "topo"}] * 2
    return rng.choice(choices)


def _unusual(rng: Random, case: Case, job: Job) -> Options:
    nodes = job.queues[0].nodes
    feature, other = (rng.choice(rng.choice(case.nodes_of(job)).features) for _ in "ab")
    some = ",".join(sorted(rng.sample(nodes, rng.randint(1, min(2, len(nodes))))))
    choices: list[Options] = [
        {"nodelist": some},
        {"nodefile": f"{rng.choice(nodes)}.list"},
        {"exclude": rng.choice(case.node_names)},
        {"constraint": rng.choice((feature, "red|blue", f"{feature}&{other}"))},
        {"constraint": rng.choice(("[red|blue]", "[red*1&blue*1]")), "nodes": "2"},
        {"prefer": feature, "constraint": other},
        {"prefer": rng.choice((feature, feature, "fast"))},
        {"contiguous": None, "nodes": "2"},
        {"core-spec": "2"},
        {"thread-spec": "2"},
        {"threads-per-core": str(rng.randint(1, case.nodes[0].hardware.threads))},
        {"hint": rng.choice(("nomultithread", "compute_bound", "memory_bound"))},
        {
            "distribution": rng.choice(
                ("cyclic", "block:block", "plane=2", "block,Pack")
            )
        },
        {"time": "120", "time-min": "10"},
        {"deadline": rng.choice(("now+15minutes", "now+5hours")), "time-min": "5"},
        {"array": rng.choice(("7", "0-1%1"))},
        {"nice": "100"},
        {"no-requeue": None},
        {"requeue": None},
        {"no-kill": None},
        {"signal": "R:TERM@5"},
        {"delay-boot": "5"},
        _one_of(
            rng,
            {"hold": None},
            {"begin": "now+1hour"},
            {"dependency": f"afterok:{RUNNING_JOB}"},
            {"dependency": f"after:{RUNNING_JOB}"},
        ),
    ]
    if job.user == ADMIN:
        return _one_of(rng, {"priority": "1000"}, {"reboot": None})
    if any("TmpDisk" in node.settings for node in case.nodes_of(job)):
        choices += [{"tmp": "500"}] * 2
    if case.site.topology == "tree":
        choices += [{"switches": "1@50:00", "nodes": rng.choice("223")}] * 5
    elif case.site.topology == "block":
        choices += [{"segment": rng.choice("12"), "nodes": rng.choice("224")}] * 5
        if case.site.release >= 2511:
            choices += [
                {"segment": "1", "nodes": "2", flag: None}
                for flag in ("spread-segments", "consolidate-segments")
            ] * 2
    if case.site.settings.get("MCSPlugin") == "mcs/account":
        choices.append({"mcs-label": job.account})
    if case.site.reserves_ports:
        choices += [{"resv-ports": rng.choice(("2", "60"))}] * 2
    return rng.choice(choices)


def _from_the_case(rng: Random, case: Case, chance: float) -> Options:
    options: Options = {}
    for name in case.licenses:
        if rng.random() < chance:
            options["licenses"] = f"{name}:{rng.choice((1, 1, 2))}"
    for name in case.resources:
        if rng.random() < chance:
            options["resources"] = f"{name}:{rng.choice((1, 1, 2))}"
    return options


def _may_be_heterogeneous(case: Case) -> bool:
    """26.05 takes each such submission off its limits' usage, and stock gets more."""
    return case.site.release < 2605 or all(x.scope == "cluster" for x in case.limits)


def for_request(rng: Random, case: Case, job: Job) -> list[Options]:
    # With a quota, the judge takes the job's GPUs from stock's allocation.
    fixed = any(queue.quota for queue in case.queues)
    common: Options = {}
    if rng.random() < 0.8:
        common["time"] = rng.choice(("10", "20", "120"))
    for reservation in case.reservations:
        if reservation.hosts and job.account == case.accounts[0] and rng.random() < 0.7:
            common["reservation"] = reservation.name
    if rng.random() < 0.06 and len(job.queues) == 1 and _may_be_heterogeneous(case):
        return [{**common, "gres": f"gpu:{rng.choice((1, 2, 4, 8))}"} for _ in range(2)]
    options = plain_size(rng, case) if fixed else size(rng, case)
    options |= common | _from_the_case(rng, case, 0.8)
    if rng.random() < 0.25:
        options |= _memory(rng, options)
    if not fixed:
        if rng.random() < 0.2:
            options |= _sharing(rng, case)
        for _ in range(rng.choice((0, 1, 1, 2))):
            options |= _unusual(rng, case, job)
    if any("Extra=" in command for command in case.before):
        options["extra"] = f"health>{rng.choice((1, 5, 5, 9))}"
    return [options]


def for_resident(rng: Random, case: Case, nodes: list[str]) -> list[Options]:
    """Pinned to its nodes, so that both clusters give it the same."""
    time = rng.choice(("20", "25", "60", "600"))
    hardware = next(node.hardware for node in case.nodes if node.name == nodes[0])
    gpus = max(1, len(hardware.gpus) // rng.choice((1, 1, 2, 2, 4, 8)))
    options: Options = {"time": time, "gres": f"gpu:{gpus}"}
    if len(nodes) == 2 and rng.random() < 0.3 and _may_be_heterogeneous(case):
        return [{**options, "nodelist": node} for node in nodes]
    options |= {"nodelist": ",".join(nodes)} | _from_the_case(rng, case, 0.4)
    if hardware.shards and rng.random() < 0.5:
        options["gres"] = f"shard:{rng.choice((1, 4))}"
    elif rng.random() < 0.1:
        del options["gres"]
    if rng.random() < 0.6:
        options["cpus-per-task"] = rng.choice(("2", "4", "8", "14"))
    if rng.random() < 0.2:
        options |= _memory(rng, options)
    if rng.random() < 0.2:
        options |= _sharing(rng, case)
    if case.site.reserves_ports and rng.random() < 0.2:
        options["resv-ports"] = "60"
    if rng.random() < 0.1:
        options["no-requeue"] = None
    for reservation in case.reservations:
        if reservation.lends and rng.random() < 0.8:
            options["signal"] = "R:TERM@5"
        elif reservation.hosts and not reservation.lends:
            if set(nodes) <= set(reservation.nodes):
                options["reservation"] = reservation.name
    return [options]
