"""Compares sclass with stock Slurm on drawn cases. See doc/oracle.md."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import judge
import offered
import report
from cases import CASES_PER_SITE, draw_case, draw_site
from model import Trial
from sandbox import Sandbox, at_once
from trials import Round

# Of every 1,000 cases. About a third of what is usual.
LEAST_OUTCOMES = {
    judge.AT_ONCE: 100,
    judge.PREEMPTS: 50,
    judge.RELIEVED: 3,
    judge.SPARES: 50,
    judge.STAYS: 50,
    "is held back by O1": 5,
}
FULL_RUN = 2000


class Result(NamedTuple):
    """Of one site."""

    version: str
    release: int
    help_text: str
    trials: list[Trial]
    logs: str


def run_site(arguments: argparse.Namespace, numbers: Sequence[int]) -> Result:
    build = arguments.build.resolve()
    stock, sclass = both = Sandbox(build, stock=True), Sandbox(build, stock=False)
    keep = True
    try:
        at_once(lambda box: box.start(() if box.stock else arguments.sandbox), both)
        site = draw_site(arguments.seed, numbers[0] // CASES_PER_SITE, stock.release)
        cases = [draw_case(site, number, arguments.limits) for number in numbers]
        trials = Round(stock, sclass, cases, arguments.patience).run(site)
        keep = any(map(judge.disagreements, trials))
        return Result(
            stock.run("sbatch", "--version").strip(),
            stock.release,
            stock.run("sbatch", "--help"),
            trials,
            f"{stock.folder}/log (stock), {sclass.folder}/log",
        )
    finally:
        at_once(lambda box: box.stop(keep), both)


def print_cases(arguments: argparse.Namespace, result: Result) -> None:
    for trial in result.trials:
        faults, number = judge.disagreements(trial), trial.case.number
        if faults or arguments.case or arguments.verbose:
            lines = [
                f"DISAGREEMENT: {kind}: {detail}" for kind, detail in faults.items()
            ]
            lines += report.describe(trial) + [f"Logs: {result.logs}"] * bool(faults)
            again = f"--seed {arguments.seed} --case {number}"
            again += " --limits" * arguments.limits
            print(f"Case {number}: make oracle ORACLE='{again}'")
            print(*(f"  {line}" for line in lines), sep="\n", end="\n\n", flush=True)


def undrawn(result: Result, trials: Sequence[Trial]) -> list[str]:
    """A full run must also have had each drawn option in a request that stock took."""
    options = offered.drawn(result.release)
    if len(trials) >= FULL_RUN:
        options = offered.options_of(
            job
            for trial in trials
            for job, evidence in trial.evidence.items()
            if not evidence.alone.refusal
        )
    return [
        f"--{name} is neither drawn nor listed as irrelevant"
        for name in offered.unaccounted(result.help_text, options)
    ]


def shortfalls(outcomes: Counter[str], cases: int) -> list[str]:
    return [
        f"too few requests of the kind '{outcome}': {outcomes[outcome]}"
        for outcome, least in LEAST_OUTCOMES.items()
        if outcomes[outcome] < least * cases // 1000
    ]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, required=True, help="the build folder")
    add("--seed", type=int, default=1)
    add("--sites", type=count, default=FULL_RUN // CASES_PER_SITE, help="how many")
    add("--cases", type=count, default=CASES_PER_SITE, help="how many of each site")
    add("--case", type=int, nargs="+", help="run and print only these")
    add("--limits", action="store_true", help="give each case a limit or a license")
    add("--jobs", type=count, default=3, help="how many sites run at once")
    add("--patience", type=count, default=30, help="seconds for a start that is due")
    add("--verbose", action="store_true", help="print every case")
    add("sandbox", nargs="*", help="after --, options for sclass's sandbox")
    arguments = parser.parse_args()
    if arguments.cases > CASES_PER_SITE:
        parser.error(f"a site has {CASES_PER_SITE} cases: raise --sites instead")
    return arguments


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def compare(arguments: argparse.Namespace) -> int:
    started = time.monotonic()
    numbers = arguments.case or [
        site * CASES_PER_SITE + index
        for site in range(arguments.sites)
        for index in range(arguments.cases)
    ]
    sites: dict[int, list[int]] = {}
    for number in sorted(set(numbers)):
        sites.setdefault(number // CASES_PER_SITE, []).append(number)
    trials: list[Trial] = []
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for result in pool.map(partial(run_site, arguments), sites.values()):
            print_cases(arguments, result)
            trials += result.trials

    outcomes = Counter(judge.judge(t, job)[0] for t in trials for job in t.evidence)
    print(
        f"{result.version}, seed {arguments.seed}: {len(trials)} cases,"
        f" {sum(len(trial.residents) for trial in trials)} running jobs,"
        f" {outcomes.total()} requests, {time.monotonic() - started:.0f} s"
    )
    for outcome, number in outcomes.most_common():
        print(f"{number:6} {outcome}")
    failed = [faults for faults in map(judge.disagreements, trials) if faults]
    kinds = Counter(kind for faults in failed for kind in faults)
    problems = [f"{number} times {kind}" for kind, number in kinds.most_common()]
    if not arguments.case:
        problems += undrawn(result, trials) + shortfalls(outcomes, len(trials))
    for problem in problems:
        print(f"FAILED: {problem}")
    print(f"{len(failed)} of {len(trials)} cases disagree or use the safety net.")
    return bool(problems)


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="sclass-tree.", dir="/tmp") as tree:
        if not os.environ.get("SCLASS_TREE"):  # or each sandbox installs its own
            os.chmod(tree, 0o755)
            make = ["make", "-s", "-C", arguments.build, "install", f"DESTDIR={tree}"]
            make += ["LIBTOOLFLAGS=--no-warnings"]
            subprocess.run(make, check=True, umask=0o022, stdout=subprocess.DEVNULL)
            os.environ["SCLASS_TREE"] = tree
        return compare(arguments)


if __name__ == "__main__":
    sys.exit(main())
