"""The policy alone, on histories that are short enough to work out."""

import unittest

import ideal
from replay import REQUEUE_DELAY, Arrival, History


def play(gpus: int, *jobs: tuple[str, int, int, int]) -> list[History]:
    histories = [History(Arrival(at, seconds, n), qos) for qos, n, at, seconds in jobs]
    ideal.play(histories, gpus, 10_000)
    return histories


class IdealTest(unittest.TestCase):
    def test_the_least_work_is_lost_although_the_youngest_is_another(self) -> None:
        small, large, _ = play(
            5, ("low", 1, 0, 5000), ("low", 4, 100, 5000), ("high", 1, 200, 50)
        )
        self.assertEqual((small.lost_runs, large.lost_runs), ([200], []))
        self.assertEqual(small.started, 200 + REQUEUE_DELAY)

    def test_the_lowest_class_goes_whatever_it_costs(self) -> None:
        low, medium, _ = play(
            2, ("low", 1, 0, 5000), ("medium", 1, 900, 5000), ("high", 1, 1000, 50)
        )
        self.assertEqual((low.lost_runs, medium.lost_runs), ([1000], []))

    def test_a_waiting_high_job_holds_all_later_jobs_back(self) -> None:
        _, head, behind, low = play(
            4,
            ("high", 2, 0, 1000),
            ("high", 4, 10, 100),
            ("high", 1, 20, 100),
            ("low", 1, 30, 100),
        )
        self.assertEqual((head.started, behind.started, low.started), (1000, 1100, 1100))

    def test_equals_wait_and_may_overtake_below_high(self) -> None:
        first, large, small = play(
            4, ("medium", 2, 0, 1000), ("medium", 4, 10, 100), ("medium", 1, 20, 100)
        )
        self.assertEqual((first.lost_runs, large.started, small.started), ([], 1000, 20))


if __name__ == "__main__":
    unittest.main()
