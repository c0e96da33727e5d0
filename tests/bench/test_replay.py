"""The replay's arithmetic, on histories whose figures are known."""

import tempfile
import unittest
from pathlib import Path

from cluster import Status
from replay import HOUR, Arrival, History, busiest_stretch, summarise


class ReplayTest(unittest.TestCase):
    def test_a_victim_loses_its_run_and_waits_again(self) -> None:
        low = History(Arrival(at=0, seconds=9 * HOUR, gpus=8), "low")
        low.observe(Status("RUNNING", 0), 0)
        low.observe(Status("PENDING", 1), HOUR)
        low.observe(Status("RUNNING", 1), 3 * HOUR)
        high = History(Arrival(at=HOUR / 2, seconds=2 * HOUR, gpus=4), "high")
        high.observe(Status("RUNNING", 0), HOUR)
        high.ended = 3 * HOUR

        self.assertEqual(
            summarise([low, high], nodes=1, now=4 * HOUR),
            {
                "GPU-hours lost": 8,
                "Preemptions": 1,
                "GPUs stopped": 8,
                "Jobs finished": 1,
                "GPUs allocated, %": 75,
                "GPUs doing work that was kept, %": 50,
                "Mean wait of high jobs, minutes": 30,
                "Mean wait of low jobs, minutes": 120,
            },
        )

    def test_the_busiest_stretch_counts_only_the_time_inside_it(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            trace = Path(folder, "trace.csv")
            trace.write_text(
                "timestamp,duration,num_gpus\n"
                "1970-01-01 01:30:00,900,4\n"
                "1970-01-01 00:59:00,99999,8\n"
                "1970-01-01 01:10:00,60,1\n"
            )
            stretch = busiest_stretch(trace, HOUR)
            self.assertEqual(busiest_stretch(trace, HOUR, rank=2).start, 0)

        self.assertEqual(stretch.start, HOUR)
        self.assertEqual(stretch.arrivals, [Arrival(600, 60, 1), Arrival(1800, 900, 4)])


if __name__ == "__main__":
    unittest.main()
