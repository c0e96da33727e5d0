"""The harness on a real slurmctld. No time is judged here."""

import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from cluster import start_cluster
from results import Results
from workload import GPUS_PER_NODE, Job

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("SCLASS_BUILD", HERE.parents[1] / "build"))


def setUpModule() -> None:
    programs = ["tests/bench/bench-nodes", "tests/bench/bench-load"]
    subprocess.check_call(["flock", BUILD, "make", "-s", "-C", BUILD, *programs])


def run(script: str, *arguments: str | Path) -> str:
    command = [sys.executable, "-B", HERE / script, *arguments]
    return subprocess.check_output(command, text=True)


class ClusterTest(unittest.TestCase):
    def test_the_benchmark_measures_reports_and_plots(self) -> None:
        rows = ["preempt-gpus", "cannot-fit", "backfill"]
        options = "--variants sclass --nodes 16 --repeats 1 --percent 1".split()
        with tempfile.TemporaryDirectory() as folder:
            samples, svg = Path(folder, "bench.json"), Path(folder, "bench.svg")
            options += [f"--build={BUILD}", f"--output={samples}", "--rows", *rows]
            tables = run("bench.py", *options)

            self.assertEqual([s.row for s in Results.read(samples).costs], rows)
            self.assertEqual(run("report.py", "--svg", svg, samples), tables)
            self.assertIn("| A preemptor that cannot fit (ms CPU) | - |", tables)
            self.assertEqual(svg.read_text().count("<circle"), 2)

    def test_v2_eight_whole_nodes_of_1024_cost_the_16_gpus_of_the_emptiest(
        self,
    ) -> None:
        rng = random.Random(1)
        nodes = range(1, 1025)
        emptiest = rng.sample(nodes, 8)
        jobs = [
            Job("low", 2 if node in emptiest else rng.randint(5, 8), node=node)
            for node in nodes
        ]
        # With this RestartCost, how long the set-up takes changes nothing.
        with start_cluster(BUILD, len(nodes), ["--sclass=RestartCost=86400"]) as cluster:
            running = {cluster.allocate(job): job for job in jobs}
            cluster.wait_running(cluster.batch(Job("high", GPUS_PER_NODE, nodes=8)))
            statuses = cluster.jobs()

        stopped = [
            job.gpus
            for job_id, job in running.items()
            if job_id not in statuses or statuses[job_id].state != "RUNNING"
        ]
        self.assertEqual(stopped, [2] * 8)


if __name__ == "__main__":
    unittest.main()
