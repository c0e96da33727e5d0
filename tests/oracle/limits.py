"""Drawing a case's accounting limits and licenses."""

from random import Random
from typing import get_args

from model import STRANGERS, USERS, Case, Limit, Per, Scope

AMOUNTS = {"jobs": (1, 2, 3), "gres/gpu": (4, 8, 12), "cpu": (8, 16), "node": (1, 2)}
# No other job has a part in these.
OF_ONE_JOB = (
    "MaxTRESPerJob=gres/gpu=4",
    "MaxTRESPerJob=node=1",
    "MaxTRESPerNode=gres/gpu=4",
    "MaxTRESPerNode=cpu=8",
    "MaxTRESMinsPerJob=gres/gpu=300",
    "MaxWall=60",
)


def _shared(rng: Random, case: Case, scope: Scope, holder: str, per: Per) -> str:
    """Records a limit that jobs share, and returns it as sacctmgr takes it."""
    resource = rng.choice(("jobs", "gres/gpu", "gres/gpu", "cpu", "node"))
    value = rng.choice(AMOUNTS[resource])
    case.limits.append(Limit(scope, holder, per, resource, value))
    what = "Jobs" if resource == "jobs" else "TRES"
    key = f"Max{what}Per{per.title()}" if per else f"Grp{what}"
    return f"{key}={value}" if resource == "jobs" else f"{key}={resource}={value}"


def _for_qos(rng: Random, case: Case, scope: Scope, holder: str) -> str:
    if rng.random() < 0.3:
        setting = rng.choice(OF_ONE_JOB + ("MinTRESPerJob=gres/gpu=2",))
    else:
        setting = _shared(rng, case, scope, holder, rng.choice(get_args(Per)))
    return setting + rng.choice(("", "", " Flags=DenyOnLimit"))


def draw_limit(rng: Random, case: Case) -> None:
    case.take_own_accounts()
    account = case.accounts[0]
    place = rng.choice(("user", "account", "parent", "qos", "queue", "exempt"))
    if place == "user":
        setting = _shared(rng, case, "association", f"{account} {USERS[0]}", "")
        case.sacctmgr.append(f"modify user {USERS[0]} Account={account} set {setting}")
    elif place in ("account", "parent"):
        holder = account
        if place == "parent":
            holder = case.parent = f"{case.name}team"
        if rng.random() < 0.3:
            setting = rng.choice(OF_ONE_JOB)
        else:
            setting = _shared(rng, case, "account", holder, "")
        case.sacctmgr.append(f"modify account {holder} set {setting}")
    elif place == "queue":
        queue = case.queues[0]
        queue.settings["QOS"] = queue.name
        setting = _for_qos(rng, case, "queue", queue.name)
        case.sacctmgr.append(f"add qos {queue.name} {setting}")
    elif place == "qos":
        class_ = rng.choice(("high", "high", "medium"))
        qos = case.qos[class_] = f"{case.name}{class_}"
        case.sacctmgr.append(f"add qos {qos} {_for_qos(rng, case, 'qos', qos)}")
    else:
        qos = case.qos["low"] = f"{case.name}low"
        case.exempt.add(qos)
        case.sacctmgr.append(f"add qos {qos} PreemptExemptTime=01:00:00")


def draw_licenses(rng: Random, case: Case) -> None:
    name, count = f"{case.name}lic", rng.choice((1, 2, 3, 100))
    if case.site.release >= 2511 and rng.random() < 0.4:
        case.resources[name] = count
    elif rng.random() < 0.2:
        case.licenses[name] = count + 1
        case.before.append(
            f"create ReservationName={name} Licenses={name}:1 Flags=ANY_NODES"
            f" Accounts={STRANGERS} StartTime=now Duration=7-0"
        )
    else:
        case.licenses[name] = count
    case.limits.append(Limit("cluster", "", "", name, count))
