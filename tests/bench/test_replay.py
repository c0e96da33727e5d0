"""The replay's arithmetic, on histories whose figures are known."""

import tempfile
import unittest
from pathlib import Path

import philly
from cluster import Status
from philly import HOUR, Arrival
from replay import History
from simulation import Figures


def preempted_once(arrival: Arrival) -> History:
    history = History(arrival)
    history.observe(Status("RUNNING", 0), 0)
    history.observe(Status("PENDING", 1), 1.5 * HOUR)
    history.observe(Status("RUNNING", 1), 3 * HOUR)
    history.ended = 4 * HOUR
    return history


class ReplayTest(unittest.TestCase):
    def test_a_victim_loses_its_run_and_waits_again(self) -> None:
        self.assertEqual(
            preempted_once(Arrival(0, HOUR, HOUR)).figures(),
            Figures(1, 1, 1.5 * HOUR, 300, used=2.5 * HOUR, waited=1.5 * HOUR),
        )

    def test_a_victim_keeps_what_it_has_saved(self) -> None:
        history = preempted_once(Arrival(0, 2 * HOUR, 8, save_every=HOUR))
        self.assertEqual((history.kept, history.losses), (HOUR, [HOUR / 2]))

    def test_each_save_is_reported_once(self) -> None:
        history = History(Arrival(0, HOUR, 1, save_every=100, reports_saves=1))
        history.observe(Status("RUNNING", 0), 50)
        reports = [now for now in range(50, 400, 40) if history.has_new_save(now)]
        self.assertEqual(reports, [170, 250, 370])

    def test_the_busiest_stretch_counts_only_the_time_inside_it(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            trace = Path(folder, "trace.csv")
            trace.write_text(
                "timestamp,duration,num_gpus\n"
                "1970-01-01 01:30:00,900,4\n"
                "1970-01-01 00:59:00,99999,8\n"
                "1970-01-01 01:10:00,60,1\n"
            )
            arrivals = philly.read(trace)
        first, second = (philly.busiest_stretch(arrivals, HOUR, n) for n in (1, 2))

        self.assertEqual((first.start, second.start), (HOUR, 0))
        self.assertEqual(first.arrivals, [Arrival(600, 60, 1), Arrival(1800, 900, 4)])
        self.assertEqual(second.arrivals, [Arrival(3540, 60, 8)])


if __name__ == "__main__":
    unittest.main()
