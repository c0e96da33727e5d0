"""A case in the words of Slurm's files and commands, with what came of it."""

import shlex

import config
import rules
from model import Job, Trial


def _command(job: Job) -> str:
    user = job.user.lstrip("$").removeprefix("SANDBOX_").lower()
    return f"{user}$ {shlex.join(config.command(job))}"


def describe(trial: Trial) -> list[str]:
    case = trial.case
    lines = [" ".join(f"{key}={value}" for key, value in case.site.settings.items())]
    for node in case.nodes:
        lines.append(
            config.node_line(node) + "  # with Cores=" * node.hardware.near_cores
        )
    jobs = [
        *trial.residents,
        *trial.evidence,
        *(case.residents if trial.faults else ()),
    ]
    for queue in case.queues:
        if any(queue in job.queues for job in jobs):
            lines.append(config.queue_line(case, queue))
    lines += [f"Licenses={name}:{count}" for name, count in case.licenses.items()]
    lines += config.resources_yaml([case]) + config.sclass_conf([case])
    lines += [f"sacctmgr {line}" for line in case.sacctmgr]
    lines += [f"scontrol {line}" for line in case.before]
    for job in case.residents:
        if job in trial.residents:
            lines.append(_command(job) + "  # then suspended" * job.suspended)
            lines.append(f"    has{''.join(trial.layouts[job])}")
        elif any(job.name in detail for _, detail in trial.faults):
            lines.append(_command(job))
    lines += [f"scontrol {line}" for line in case.after]
    for job, evidence in trial.evidence.items():
        victims = " ".join(
            victim.name for victim in rules.permitted_victims(trial, job)
        )
        answers = {
            "stock": evidence.alone,
            "stock, behind the first": evidence.beside,
            f"stock, without {victims}": evidence.cleared,
            "stock, emptied": evidence.emptied,
            "sclass": evidence.sclass,
            "sclass keeps for the first": " ".join(sorted(evidence.kept)),
            "sclass stopped": " ".join(victim.name for victim in evidence.stopped),
        }
        lines.append(_command(job))
        lines += [f"    {who}: {answer}" for who, answer in answers.items() if answer]
    return lines
