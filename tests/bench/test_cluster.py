"""The harness on a real slurmctld. No time is judged here."""

import os
import random
import subprocess
import sys
import tempfile
import unittest
from contextlib import ExitStack
from pathlib import Path

import cluster
from cluster import Cluster, start_cluster, wait_for
from results import Results
from workload import DAY, GPUS_PER_NODE, Job

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("SCLASS_BUILD", HERE.parents[1] / "build"))


def setUpModule() -> None:
    cluster.PATIENCE = 120


def run(script: str, *arguments: str | Path) -> str:
    command: list[str | Path] = [sys.executable, "-B", HERE / script, *arguments]
    return subprocess.check_output(command, text=True)


class HarnessTest(unittest.TestCase):
    def test_the_benchmark_measures_reports_and_plots(self) -> None:
        rows = ["preempt-gpus", "cannot-fit", "backfill"]
        rows += ["capped-idle", "capped-rpc", "capped-start"]
        options = "--variants sclass --nodes 16 --repeats 1 --percent 1".split()
        with tempfile.TemporaryDirectory() as folder:
            samples, svg = Path(folder, "bench.json"), Path(folder, "bench.svg")
            options += [f"--build={BUILD}", f"--output={samples}", "--rows", *rows]
            tables = run("bench.py", *options)

            self.assertEqual([s.row for s in Results.read(samples).costs], rows)
            self.assertEqual(run("report.py", "--svg", svg, samples), tables)
            self.assertIn("| A preemptor that cannot fit (ms CPU) | - |", tables)
            self.assertRegex(tables, r"a job that can start \(s\) \| - \| .* \| 2: ")
            self.assertEqual(svg.read_text().count("<circle"), 2)


class ThousandNodesTest(unittest.TestCase):
    """One low job on each node: 2 GPUs on eight of them, else 5 to 8."""

    cluster: Cluster
    running: dict[int, Job]

    @classmethod
    def setUpClass(cls) -> None:
        rng = random.Random(1)
        nodes = range(1, 1025)
        emptiest = rng.sample(nodes, 8)
        # With this RestartCost, how long the set-up takes changes nothing.
        options = [
            "--sclass=RestartCost=86400",
            "--conf=SchedulerParameters=bf_interval=1",
        ]
        stack = ExitStack()
        cls.addClassCleanup(stack.close)
        cls.cluster = stack.enter_context(start_cluster(BUILD, len(nodes), options))
        jobs = [
            Job("low", 2, node=node)
            if node in emptiest
            else Job("low", rng.randint(5, 8), 1, rng.randint(60, DAY - 60), node)
            for node in nodes
        ]
        cls.running = dict(zip(cls.cluster.submit_all("allocate", jobs), jobs))

    def test_v2_eight_whole_nodes_cost_the_16_gpus_of_the_emptiest(self) -> None:
        high = self.cluster.batch(Job("high", GPUS_PER_NODE, nodes=8))
        self.cluster.wait_running(high)

        statuses = self.cluster.jobs()
        stopped = [
            job.gpus
            for job_id, job in self.running.items()
            if job_id not in statuses or statuses[job_id].state != "RUNNING"
        ]
        self.assertEqual(stopped, [2] * 8)

    def squeue(self, job_id: int, form: str) -> str:
        return self.cluster.run("squeue", "-h", f"-j{job_id}", f"-o{form}").strip()

    def test_backfill_plans_a_job_for_the_node_that_comes_free_first(self) -> None:
        ends = self.cluster.run("squeue", "-h", "-tR", "-o%e %N").splitlines()
        low = self.cluster.batch(Job("low", GPUS_PER_NODE))
        self.addCleanup(self.cluster.end, low)

        wait_for(lambda: self.squeue(low, "%S") != "N/A")
        first = min(ends).split()[0]
        self.assertIn(
            self.squeue(low, "%S %Y"), [end for end in ends if end.startswith(first)]
        )


if __name__ == "__main__":
    unittest.main()
