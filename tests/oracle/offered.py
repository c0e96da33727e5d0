"""Every option of sbatch is drawn, or is listed here with the reason why not."""

import re
from collections.abc import Iterable

import config
from cases import CASES_PER_SITE, draw_case, draw_site
from model import Job

IRRELEVANT = {
    "only the client acts on it": """
        export export-file get-user-env help ignore-pbs parsable quiet usage verbose
        version wait""",
    "it acts on the job's processes, once they have their resources": """
        chdir container container-id container-type cpu-freq error gpu-bind gpu-freq
        input mem-bind oom-kill-step output profile propagate tres-bind""",
    "it is a label or a message, which no scheduler reads": "mail-type mail-user wckey",
    "it is one more way to name the class, which submit.bats compares": "comment",
    "it is one more way to be a user, and cases have three": "gid uid",
    "it picks the cluster before any controller sees the job": (
        "clusters cluster-constraint"
    ),
    "only a plugin for one vendor's hardware reads it": "network power",
    "Slurm stages a buffer before it selects nodes, and cases have none": "bb bbf",
}


def options_of(jobs: Iterable[Job]) -> set[str]:
    words = (word for job in jobs for word in config.command(job))
    return {word[2:].split("=")[0] for word in words if word.startswith("--")}


def drawn(release: int, seed: int = 1, cases: int = 2000) -> set[str]:
    return options_of(
        job
        for number in range(cases)
        for job in draw_case(
            draw_site(seed, number // CASES_PER_SITE, release), number
        ).requests
    )


def _in_help(help_text: str) -> set[str]:
    found = set(re.findall(r"^ +(?:-\w,? +)?--([a-z][\w-]*)", help_text, re.MULTILINE))
    if "nodes" not in found:
        raise RuntimeError(f"this is not sbatch's help: {help_text[:200]}")
    return found


def unaccounted(help_text: str, options: set[str]) -> list[str]:
    listed = {name for names in IRRELEVANT.values() for name in names.split()}
    return sorted(_in_help(help_text) - options - listed)
