"""Each kind of disagreement, on evidence that is written out."""

import unittest

import config
import judge
import offered
from cases import draw_case, draw_site
from model import Case, Evidence, Job, Limit, Options, Queue, Record, Sight, Trial

HELP = """Parallel run options:
  -N, --nodes=N               number of nodes on which to run
      --mail-type=type        notify on state change
"""


def sight(state: str, gpus: int = 8) -> Sight:
    nodes = "n1" if state == "RUNNING" else ""
    return Sight((Record("1", state, "", nodes, "main", f"gres/gpu={gpus}", "", ""),))


RUNS, WAITS = sight("RUNNING"), sight("PENDING")


class Judge(unittest.TestCase):
    def setUp(self) -> None:
        self.main = Queue("main", "base", ["n1"])
        self.trial = Trial(Case(draw_site(1, 0, 2205), 0))
        self.options: Options = {}  # of all jobs
        self.low = self.job("low")
        self.trial.residents[self.low] = RUNS

    def job(self, class_: str, queue: Queue | None = None) -> Job:
        queues = [queue or self.main]
        return Job(class_, "user", "one", class_, class_, queues, [self.options])

    def verdict(self, evidence: Evidence, class_: str = "high") -> tuple[str, str]:
        job = self.job(class_)
        self.trial.case.requests.append(job)
        self.trial.evidence[job] = evidence
        outcome, kind = judge.judge(self.trial, job)
        return outcome, kind or ""

    def test_a_start_at_once(self) -> None:
        found = self.verdict(Evidence(alone=RUNS, sclass=RUNS))
        self.assertEqual(found, (judge.AT_ONCE, ""))

    def test_a_stall(self) -> None:
        found = self.verdict(Evidence(alone=RUNS, sclass=WAITS))
        self.assertEqual(found[1], judge.NOT_STARTED)
        self.assertEqual(judge.disagreements(self.trial), {judge.NOT_STARTED: "high"})

    def test_a_refusal_of_what_stock_starts(self) -> None:
        found = self.verdict(Evidence(alone=RUNS, sclass=Sight(refusal="no")))
        self.assertEqual(found[1], judge.NOT_STARTED)

    def test_a_needless_victim(self) -> None:
        found = self.verdict(Evidence(alone=RUNS, sclass=RUNS, stopped=[self.low]))
        self.assertEqual(found[1], judge.NEEDLESS_VICTIM)

    def test_a_preemption(self) -> None:
        found = self.verdict(
            Evidence(WAITS, cleared=RUNS, sclass=RUNS, stopped=[self.low])
        )
        self.assertEqual(found, (judge.PREEMPTS, ""))

    def test_an_immune_job(self) -> None:
        found = self.verdict(Evidence(WAITS, cleared=RUNS, sclass=WAITS))
        self.assertIn("without the permitted victims", found[1])

    def test_a_victim_in_vain(self) -> None:
        found = self.verdict(
            Evidence(WAITS, cleared=WAITS, sclass=WAITS, stopped=[self.low])
        )
        self.assertEqual(found[1], "a victim in vain")

    def test_a_start_that_stock_does_not_make(self) -> None:
        found = self.verdict(Evidence(WAITS, cleared=WAITS, sclass=RUNS))
        self.assertEqual(found[1], "started where stock does not")

    def test_a_victim_in_another_base_queue(self) -> None:
        other = self.job("low", Queue("side", "base", ["n1"]))
        self.trial.residents[other] = RUNS
        found = self.verdict(
            Evidence(WAITS, cleared=RUNS, sclass=RUNS, stopped=[other])
        )
        self.assertIn("P1", found[1])

    def test_a_victim_relieves_a_limit(self) -> None:
        self.trial.case.limits.append(Limit("account", "one", "", "gres/gpu", 8))
        found = self.verdict(
            Evidence(WAITS, cleared=RUNS, sclass=RUNS, stopped=[self.low])
        )
        self.assertEqual(found, (judge.RELIEVED, ""))

    def test_a_limit_that_victims_would_relieve_excuses_nothing(self) -> None:
        self.trial.case.limits.append(Limit("account", "one", "", "gres/gpu", 8))
        found = self.verdict(Evidence(WAITS, cleared=RUNS, sclass=WAITS))
        self.assertIn("without the permitted victims", found[1])

    def test_a_limit_is_relieved_only_in_the_queue_that_the_job_gets(self) -> None:
        side = Queue("side", "base", ["n2"])
        for is_elsewhere, verdict in (True, "is held back by P1"), (False, judge.PREEMPTS):
            self.setUp()
            self.trial.case.limits.append(Limit("account", "one", "", "gres/gpu", 8))
            self.low.queues = [side if is_elsewhere else self.main]
            job = self.job("high")
            job.queues.append(side)
            self.trial.case.requests.append(job)
            self.trial.evidence[job] = Evidence(WAITS, cleared=RUNS, sclass=WAITS)
            self.assertEqual(judge.judge(self.trial, job)[0], verdict)

    def share_a_resource(self) -> None:
        self.setUp()
        self.trial.case.resources["power"] = 1
        self.trial.case.limits.append(Limit("cluster", "", "", "power", 1))
        self.options["resources"] = "power:1"

    def test_a_victim_relieves_no_hierarchical_resource(self) -> None:
        self.share_a_resource()
        found = self.verdict(Evidence(WAITS, cleared=RUNS, sclass=WAITS))
        self.assertEqual(found, (judge.LACKS_RESOURCE, ""))
        self.share_a_resource()
        found = self.verdict(
            Evidence(WAITS, cleared=RUNS, sclass=RUNS, stopped=[self.low])
        )
        self.assertIn("lacks a hierarchical resource", found[1])

    def test_a_waiting_job_holds_back(self) -> None:
        self.verdict(Evidence(WAITS, cleared=WAITS, emptied=RUNS, sclass=WAITS))
        found = self.verdict(Evidence(RUNS, beside=RUNS, sclass=WAITS))
        self.assertEqual(found, ("is held back by O1", ""))
        found = self.verdict(Evidence(RUNS, beside=RUNS, sclass=RUNS))
        self.assertIn("against O1", found[1])

    def test_backfill_holds_back_only_where_it_keeps_nodes(self) -> None:
        self.verdict(Evidence(WAITS, emptied=RUNS, sclass=WAITS), "low")
        found = self.verdict(Evidence(RUNS, RUNS, sclass=WAITS, kept={"n1"}), "low")
        self.assertEqual(found, ("is held back by O4", ""))
        found = self.verdict(Evidence(RUNS, RUNS, sclass=WAITS, kept={"n2"}), "low")
        self.assertEqual(found[1], judge.NOT_STARTED)

    def test_an_impossible_job_holds_nobody_back(self) -> None:
        self.verdict(Evidence(WAITS, cleared=WAITS, emptied=WAITS, sclass=WAITS))
        found = self.verdict(Evidence(RUNS, beside=RUNS, sclass=WAITS))
        self.assertEqual(found[1], judge.NOT_STARTED)


class Drawing(unittest.TestCase):
    def test_a_seed_fixes_a_case(self) -> None:
        def commands(seed: int) -> list[list[str]]:
            case = draw_case(draw_site(seed, 0, 2605), 7)
            return [config.command(job) for job in case.residents + case.requests]

        self.assertEqual(commands(1), commands(1))
        self.assertNotEqual(commands(1), commands(2))

    def test_a_new_option_of_sbatch_is_noticed(self) -> None:
        drawn = offered.drawn(2205, cases=50)
        self.assertEqual(offered.unaccounted(HELP, drawn), [])
        newer = HELP + "  -Y, --yet-unknown=N         something new\n"
        self.assertEqual(offered.unaccounted(newer, drawn), ["yet-unknown"])


if __name__ == "__main__":
    unittest.main()
