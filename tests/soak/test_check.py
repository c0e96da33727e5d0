"""The checker, on short histories that break one rule or just keep it."""

import io
import unittest
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any

from check import Checker
from history import Action, Blocks, ClaimEnd, End, Event, Job, Key, Look, Preemption
from history import Order, Quota, Refusal, SafetyNet, Submission, Takeover
from layout import MAX_TIME
from request import Request
from scenes import SCENES
from verdict import REFUSALS, RULES

QUEUES = {"main": "n[1-2]", "research": "n[2-3]", "shared": "n[1-3]"}


class Story:
    """Each call happens one second after the one before."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.nodes_up = [1, 2, 3]
        self.reservations: dict[str, str] = {}
        self._now = 1000.0
        self._jobs: dict[int, Job] = {}
        self._submitted = 0
        self._lost: list[Key] = []
        self.look()

    def _tick(self, seconds: float = 1) -> float:
        self._now += seconds
        return self._now

    def look(self, *changed: Job, after: float = 1) -> None:
        self._jobs.update((job.id, job) for job in changed)
        now, lost, self._lost = self._tick(after), self._lost, []
        self.events.append(
            Look(
                now, now, list(changed), lost, self.nodes_up, QUEUES, self.reservations
            )
        )

    def wait(self, seconds: int = 20) -> None:
        for _ in range(seconds):
            self.look()

    def submit(
        self, qos: str, queue: str = "main", held: int = 0, **request: Any
    ) -> int:
        self._submitted += 1
        id_, name, now = len(self._jobs) + 1, f"s{self._submitted}", self._tick()
        drawn = replace(Request([1, 2, 3], gpus=4, deferred=bool(held)), **request)
        drawn.gpus_each, drawn.exact = drawn.gpus, True
        self.events.append(Submission(now, now, name, True, drawn))
        job = Job(
            id_, name, 0, 0, "PENDING", 0, 0, qos, queue, held, 0, 0, 1, 60, 1, "", ""
        )
        self.look(job)
        return id_

    def change(self, id_: int, **fields: Any) -> None:
        self.look(self._jobs[id_]._replace(**fields))

    def start(self, id_: int, node: int = 1, gpus: str = "0-3") -> int:
        self.change(
            id_, state="RUNNING", node_list=f"n{node}", gres=f"gpu:4(IDX:{gpus})"
        )
        return id_

    def fill(self, qos: str, node: int, queue: str = "main", **request: Any) -> int:
        return self.start(self.submit(qos, queue, gpus=8, **request), node, "0-7")

    def preempt(self, victim: int, preemptor: int, state: str = "PENDING") -> None:
        self.events.append(Preemption(self._tick(), victim, preemptor))
        self.change(victim, state=state, restarts=int(state == "PENDING"))

    def lose(self, id_: int) -> None:
        """The latest job: the next look misses it, and its id is free again."""
        self._lost.append(self._jobs.pop(id_).key)

    def take_over(self, id_: int, holder: int = 0) -> None:
        self.events.append(Takeover(self._tick(), id_, holder))
        self.look()

    def end_claim(self, id_: int) -> None:
        self.events.append(ClaimEnd(self._tick(), id_, "so it says"))
        self.look()

    def refuse(self, id_: int, launched: float) -> None:
        self.events.append(Refusal(self._tick(), id_, launched))

    def act(self, verb: str, id_: int | None = None) -> None:
        now, target = self._tick(), self._jobs[id_].name if id_ else ""
        self.events.append(Action(now, now, verb, target, True))

    def order(self, verb: str, target: int | str, is_undo: bool = False) -> None:
        name = self._jobs[target].name if isinstance(target, int) else target
        now = self._tick()
        self.events.append(Order(now, now, verb, name, is_undo, True))
        self.look()

    def act_on_node(self, verb: str, node: int) -> None:
        now = self._tick()
        self.events.append(Action(now, now, verb, str(node), True))

    def end(self) -> None:
        self.events.append(End(self._tick()))


class StoryTest(unittest.TestCase):
    def setUp(self) -> None:
        self.story = Story()

    def expect(self, rules: str = "", but: str = "V3") -> None:
        """Most stories leave idle nodes beside their victims."""
        violations = Checker(self.story.events).verdict.violations
        self.assertEqual(" ".join(v.rule for v in violations if v.rule != but), rules)

    def cases(self, rule: str) -> int:
        return Checker(self.story.events).verdict.cases[rule]


class CheckerTest(StoryTest):
    def test_p1_needs_a_higher_rank_and_a_reachable_queue(self) -> None:
        for victim, preemptor, rules in [
            (("low", "main"), ("medium", "main"), ""),
            (("shared-medium", "shared"), ("low", "main"), ""),
            (("medium", "main"), ("medium", "main"), "P1"),
            (("low", "research"), ("high", "main"), "P1"),
            (("low", "main"), ("shared-medium", "shared"), "P1"),
            (("normal", "main"), ("high", "main"), "P1"),
        ]:
            with self.subTest(victim=victim, preemptor=preemptor):
                story = self.story = Story()
                story.preempt(
                    story.start(story.submit(*victim)), story.submit(*preemptor)
                )
                self.expect(rules)

    def test_p1_an_id_that_a_crash_has_freed_no_longer_names_the_lost_job(self) -> None:
        for qos, rules in ("high", ""), ("low", "P1"):
            story = self.story = Story()
            victim, id_ = story.start(story.submit("low")), story.submit("low")
            story.act("crash")
            story.lose(id_)
            story.look()
            now = story.events[-1].begin + 0.5
            story.events.append(Preemption(now + 0.25, victim, id_))
            story.events.append(Look(now, now + 0.5, [], [], [1, 2, 3], QUEUES, {}))
            self.assertEqual(story.submit(qos), id_)
            self.expect(rules)

    def test_p1_nor_does_its_next_owner_answer_for_the_lost_job(self) -> None:
        story = self.story
        victim, id_ = story.start(story.submit("low")), story.submit("high")
        story.events.append(Preemption(story.events[-1].begin + 0.5, victim, id_))
        story.act("crash")
        story.lose(id_)
        self.assertEqual(story.submit("low"), id_)
        self.expect()

    def test_o1_the_later_high_job_may_not_start(self) -> None:
        self.story.submit("high")
        self.story.start(self.story.submit("high"))
        self.expect("O1")

    def test_o1_the_earlier_one_may(self) -> None:
        first = self.story.submit("high")
        self.story.submit("high")
        self.story.start(first)
        self.expect()

    def test_o1_a_job_that_is_not_waiting_holds_nobody_back(self) -> None:
        self.story.submit("high", held=1)
        self.story.submit("high", nodes=3)
        self.story.submit("high", "research")
        self.story.start(self.story.submit("high"))
        self.expect()

    def test_o1_nor_does_one_whose_node_is_down(self) -> None:
        self.story.submit("high", nodes=2)
        self.story.nodes_up = [1, 3]
        self.story.start(self.story.submit("high"))
        self.expect()

    def test_o2_a_released_job_joins_the_tail(self) -> None:
        released = self.story.submit("high", held=1)
        self.story.submit("high")
        self.story.act("release", released)
        self.story.change(released, held=0)
        self.story.start(released)
        self.expect("O1")

    def test_o3_a_lower_class_keeps_off_usable_nodes_only(self) -> None:
        self.story.submit("medium", allowed=[2])
        self.story.start(self.story.submit("low"), node=1)
        self.expect()
        self.story.start(self.story.submit("low"), node=2)
        self.expect("O3")

    def test_p3_a_preemptor_starts_before_a_job_that_came_after_its_claim(self) -> None:
        story = self.story
        victim, preemptor = story.start(story.submit("low")), story.submit("medium")
        story.preempt(victim, preemptor)
        story.submit("high")
        story.start(preemptor)
        self.expect()

    def test_p3_so_does_a_job_that_a_claim_has_passed_to(self) -> None:
        story = self.story
        heir = story.submit("medium")
        story.take_over(heir)
        story.submit("high")
        story.start(heir)
        self.expect()

    def test_p2_but_not_before_one_that_was_there(self) -> None:
        story = self.story
        victim, preemptor = story.start(story.submit("low")), story.submit("medium")
        story.submit("high")
        story.preempt(victim, preemptor)
        story.start(preemptor)
        self.expect("O3")

    def test_a_requeue_that_a_crash_undoes_is_no_start(self) -> None:
        story = self.story
        victim = story.start(story.submit("low"))
        story.preempt(victim, story.submit("high"))
        story.act("crash")
        story.change(victim, state="RUNNING", restarts=0)
        self.expect()

    def test_a1_the_quota_may_be_filled_and_not_exceeded(self) -> None:
        self.story.events.append(Quota(0, 0, "main", 4))
        self.story.start(self.story.submit("low"))
        self.expect()
        self.story.start(self.story.submit("low"), gpus="7")
        self.expect("A1")

    def test_a4_nor_may_a_joint_one_or_that_of_a_class(self) -> None:
        for quota, qos, queue, rules in [
            (Quota(0, 0, "main,research", 7), "low", "research", "A4"),
            (Quota(0, 0, "main,research", 7), "shared-low", "shared", ""),
            (Quota(0, 0, "main", 7, "high"), "high", "main", "A4"),
            (Quota(0, 0, "main", 7, "high"), "high", "research", ""),
            (Quota(0, 0, "main", 7, "high"), "low", "main", ""),
        ]:
            with self.subTest(quota=quota, qos=qos, queue=queue):
                story = self.story = Story()
                story.events.append(quota)
                story.start(story.submit("high"))
                story.start(story.submit(qos, queue), node=2)
                self.expect(rules)

    def test_a4_only_a_job_within_its_class_s_quota_holds_lower_ones_back(self) -> None:
        for quota, rules in (11, ""), (12, "O3"):
            story = self.story = Story()
            story.events.append(Quota(0, 0, "main", quota, "high"))
            story.start(story.submit("high"))
            story.submit("high", gpus=8)
            story.start(story.submit("low"), node=2)
            self.expect(rules)

    def test_a5_nor_may_a_limit(self) -> None:
        for gpus in "0", "1", "2":
            self.expect()
            self.story.start(self.story.submit("low", pool="few", amount=1), gpus=gpus)
        self.expect("A5")

    def test_v3_a_victim_beside_idle_gpus_must_be_needed_for_a_cap(self) -> None:
        for pool, held, quota, rules in [
            ("family", 8, 99, ""),
            ("family", 4, 99, "V3"),
            ("few", 1, 99, "V3"),
            ("", 0, 7, ""),
            ("", 0, 8, "V3"),
        ]:
            with self.subTest(pool=pool, held=held, quota=quota):
                story = self.story = Story()
                story.events.append(Quota(0, 0, "main", quota))
                victim = story.start(story.submit("low", pool=pool, amount=held))
                story.preempt(victim, story.submit("high", pool="family", amount=4))
                self.expect(rules, but="")
                self.assertEqual(self.cases("A5"), held == 8)

    def test_a_gpu_has_one_job(self) -> None:
        self.story.start(self.story.submit("low"), node=1, gpus="0,2-3")
        self.story.start(self.story.submit("low"), node=2, gpus="3")
        self.expect()
        self.story.start(self.story.submit("low"), node=1, gpus="1,3")
        self.expect("GPU")

    def test_v3_a_victim_is_needless_where_gpus_are_idle_or_being_vacated(self) -> None:
        for state, rules in ("RUNNING", ""), ("CANCELLED", "V3"):
            story = self.story = Story()
            victim = story.start(story.submit("low"))
            other = story.start(story.submit("high"), gpus="4-7")
            story.change(other, state=state, completing=int(state != "RUNNING"))
            story.preempt(victim, story.submit("high", allowed=[1]))
            self.expect(rules, but="")

    def test_v3_but_not_if_it_holds_the_cores_or_the_node(self) -> None:
        for cores, exclusive, rules in (15, "", "V3"), (16, "", ""), (1, "user", ""):
            story = self.story = Story()
            victim = story.start(story.submit("low", user="other", exclusive=exclusive))
            story.change(victim, cores=cores)
            story.preempt(victim, story.submit("high", allowed=[1]))
            self.expect(rules, but="")

    def test_v3_the_idle_node_of_a_magnetic_reservation_comes_first(self) -> None:
        for magnetic, rules in (True, "V3"), (False, ""):
            story = self.story = Story()
            story.reservations = {"magnetic": "n2"}
            story.preempt(story.fill("low", 1), story.submit("high", magnetic=magnetic))
            self.expect(rules, but="")

    def test_o2_a_job_that_was_over_max_time_joins_the_tail(self) -> None:
        parked = self.story.submit("high", deferred=True)
        self.story.change(parked, minutes=MAX_TIME + 1)
        self.story.submit("high")
        self.story.act("shorten", parked)
        self.story.change(parked, minutes=60)
        self.story.start(parked)
        self.expect("O1")

    def test_o7_any_use_of_the_safety_net_is_a_failure(self) -> None:
        self.story.events.append(SafetyNet(1000, "JobId=1 is set aside for 10 s"))
        self.expect("O7")

    def test_a_run_fails_for_each_rule_of_which_it_met_too_few_cases(self) -> None:
        self.story.change(self.story.start(self.story.submit("low")), state="COMPLETED")
        self.story.end()
        verdict = Checker(self.story.events).verdict
        self.assertEqual(verdict.too_few(0), [])
        self.assertEqual(
            {*RULES} - {*verdict.too_few(1)}, {"GPU", "STALL", "O7", "RUN"}
        )
        with redirect_stdout(io.StringIO()):
            self.assertEqual([verdict.report(0), verdict.report(1)], [0, 1])

    def test_each_has_a_scene_to_make_up_for_that(self) -> None:
        self.assertEqual({*Checker([]).verdict.too_few(1)}, {*SCENES})

    def test_and_for_a_feature_that_was_always_refused(self) -> None:
        refusal = Submission(0, 0, "s", False, Request([], feature="prefer"))
        self.story.events += [refusal] * REFUSALS
        self.assertEqual(Checker(self.story.events).verdict.too_few(0), ["prefer"])

    def test_a_victim_is_not_held(self) -> None:
        story = self.story
        victim = story.start(story.submit("medium"))
        story.preempt(victim, story.submit("high"), state="RUNNING")
        story.change(victim, state="PENDING", restarts=1, held=1)
        self.expect("RUN")

    def test_a_job_gets_the_gpus_that_it_asked_for(self) -> None:
        self.story.start(self.story.submit("low"), gpus="")
        self.expect("GPU")

    def test_only_an_impossible_job_is_left_pending(self) -> None:
        self.story.submit("low", nodes=3)
        self.story.submit("low")
        self.story.end()
        self.expect("RUN")

    def test_a_victim_that_exits_in_its_grace_must_run_again(self) -> None:
        story = self.story
        victim, preemptor = story.start(story.submit("low")), story.submit("high")
        story.preempt(victim, preemptor, state="FAILED")
        story.change(story.start(preemptor), state="COMPLETED")
        story.end()
        self.expect("RUN")

    def test_only_a_crash_soon_after_submission_may_lose_a_job(self) -> None:
        for seconds, rules in (1, ""), (60, "RUN"):
            story = self.story = Story()
            job = story.submit("low")
            story.look(after=seconds)
            story.act("crash")
            story.lose(job)
            story.look()
            story.end()
            self.expect(rules)

    def test_such_a_crash_may_lose_the_rest_of_an_array(self) -> None:
        for seconds, rules in (1, ""), (60, "RUN"):
            story = self.story = Story()
            story.change(story.start(story.submit("low", tasks=2)), state="COMPLETED")
            story.look(after=seconds)
            story.act("crash")
            story.end()
            self.expect(rules)

    def test_a_node_may_refuse_only_an_id_whose_launch_a_crash_lost(self) -> None:
        for seconds, refused, rules in (1, 1, ""), (60, 1, "RUN"), (1, 2, "RUN"):
            story = self.story = Story()
            launched = story.events[-1].begin
            story.look(after=seconds)
            story.act("crash")
            job = story.submit("low", requeues=False)
            story.refuse(refused, launched)
            story.change(job, state="CANCELLED")
            story.end()
            self.expect(rules)


class OrdersTest(StoryTest):
    def test_c1_neither_side_of_a_preemption_is_paused(self) -> None:
        for paused, resumed, rules in [
            ("main", None, "C1"),
            ("shared", None, "C1"),
            ("", None, "C1"),
            ("", "main", "C1"),
            ("research", None, ""),
            ("main", "main", ""),
            ("main", "", ""),
        ]:
            with self.subTest(paused=paused, resumed=resumed):
                story = self.story = Story()
                victim = story.start(story.submit("shared-low", "shared"))
                story.order("pause", paused)
                story.act("crash")
                if resumed is not None:
                    story.order("pause", resumed, is_undo=True)
                story.preempt(victim, story.submit("high"))
                self.expect(rules)

    def test_c2_the_last_to_be_promoted_goes_first(self) -> None:
        for qos in "high", "low":
            for promoted, starter, rules in [
                ([2], 2, ""),
                ([2], 1, "C2"),
                ([2, 1], 1, ""),
                ([2, 1], 2, "C2"),
            ]:
                with self.subTest(qos=qos, promoted=promoted, starter=starter):
                    story = self.story = Story()
                    story.submit(qos)
                    story.submit(qos)
                    for id_ in promoted:
                        story.order("promote", id_)
                    story.start(starter)
                    self.expect(rules)
                    self.assertEqual(self.cases("C2"), 1)

    def test_c2_below_high_that_goes_for_its_own_nodes(self) -> None:
        self.story.order("promote", self.story.submit("low", allowed=[2]))
        self.story.start(self.story.submit("low"), node=1)
        self.expect()

    def test_c2_a_promotion_that_is_taken_back_excuses_nothing(self) -> None:
        story = self.story
        story.submit("high")
        story.order("promote", second := story.submit("high"))
        story.order("promote", second, is_undo=True)
        story.start(second)
        self.expect("O1")

    def test_c3_a_protected_run_is_no_victim(self) -> None:
        for then, rules in ("", "C3"), ("undo", ""), ("requeue", ""):
            story = self.story = Story()
            story.order("protect", victim := story.start(story.submit("low")))
            if then == "undo":
                story.order("protect", victim, is_undo=True)
            elif then == "requeue":
                story.change(victim, restarts=1)
            story.preempt(victim, story.submit("high"))
            self.expect(rules)

    def test_v5_of_two_like_jobs_the_one_that_saved_last_goes(self) -> None:
        for savers, victim, rules, cases in [
            ([1], 1, "", 1),
            ([1], 2, "V5", 0),
            ([1, 2], 1, "V5", 0),
            ([2, 1], 1, "", 1),
        ]:
            with self.subTest(savers=savers, victim=victim):
                story = self.story = Story()
                story.fill("low", 1)
                story.fill("low", 2)
                story.wait(2)
                for id_ in savers:
                    story.order("saved", id_)
                story.preempt(victim, story.submit("high"))
                self.expect(rules, but="")
                self.assertEqual(self.cases("V5"), cases)

    def test_p6_base_work_goes_early_only_if_it_has_saved(self) -> None:
        for victim, saves, seconds, rules in [
            (("low", "research"), False, 0, "P6"),
            (("low", "research"), True, 0, ""),
            (("low", "research"), False, 5, ""),
            (("shared-low", "shared"), False, 0, ""),
        ]:
            with self.subTest(victim=victim, saves=saves, seconds=seconds):
                story = self.story = Story()
                id_ = story.start(story.submit(*victim), node=3)
                if saves:
                    story.order("saved", id_)
                patient = story.submit("medium", "research")
                story.wait(seconds)
                story.preempt(id_, patient)
                self.expect(rules)


class ClaimsTest(StoryTest):
    """Job 1, on n1, has been stopped for job 2. A high job fills n2."""

    def setUp(self) -> None:
        story = self.story = Story()
        story.submit("low", gpus=8)
        story.submit("high", gpus=8, held=1)
        story.start(1, 1, "0-7")
        story.fill("high", 2)
        story.change(2, held=0)
        story.preempt(1, 2)

    def expect_p2(self, is_broken: bool) -> None:
        self.assertEqual("P2" in Checker(self.story.events).verdict.broken(), is_broken)

    def test_the_preemptor_starts_soon_after_its_victims_have_left(self) -> None:
        for completing in 0, 1:
            self.setUp()
            self.story.change(1, completing=completing)
            self.story.wait()
            self.expect_p2(not completing)

    def test_it_may_have_started_and_been_stopped_between_two_looks(self) -> None:
        for state in "PREEMPTED", "CANCELLED":
            self.setUp()
            self.story.change(2, state=state)
            self.story.look()
            self.expect_p2(state == "CANCELLED")

    def test_a_claim_that_ends_was_in_vain_though_the_job_starts(self) -> None:
        self.story.end_claim(2)
        self.story.start(2)
        self.expect_p2(True)

    def test_only_some_events_excuse_that(self) -> None:
        for verb, id_, is_excuse in [
            ("hold", 2, True),
            ("move", 2, True),
            ("crash", None, True),
            ("nice", 2, False),
            ("hold", 1, False),
            ("restart", None, False),
            ("reconfigure", None, False),
            ("reserve", None, False),
            ("accounting", None, False),
        ]:
            with self.subTest(verb=verb, id=id_):
                self.setUp()
                self.story.act(verb, id_)
                self.story.end_claim(2)
                self.story.look()
                self.expect_p2(not is_excuse)

    def test_a_fault_excuses_it_on_its_own_node_alone(self) -> None:
        for node in 1, 2:
            self.setUp()
            self.story.act_on_node("drain", node)
            self.story.end_claim(2)
            self.story.look()
            self.expect_p2(node == 2)

    def test_a_preemptor_needs_no_second_round(self) -> None:
        self.story.preempt(self.story.start(self.story.submit("low")), 2)
        self.story.start(2)
        self.expect_p2(True)

    def test_a_claim_passes_only_to_a_job_ahead(self) -> None:
        self.story.take_over(self.story.submit("low"), holder=2)
        self.story.look()
        self.expect_p2(True)

    def test_which_must_then_start(self) -> None:
        for starts in False, True:
            story = self.story = Story()
            holder = story.submit("medium")
            story.preempt(story.start(story.submit("low")), holder)
            story.take_over(heir := story.submit("high"), holder)
            if starts:
                story.start(heir)
            story.wait()
            self.expect_p2(not starts)

    def test_graces_overlap_behind_a_job_with_a_claim_or_with_room(self) -> None:
        for gpus, has_claim, is_broken in (
            (8, True, False),
            (4, False, False),
            (8, False, True),
        ):
            story = self.story = Story()
            victims = story.start(story.submit("low")), story.fill("low", 2)
            first = story.submit("high", gpus=gpus, allowed=[1])
            if has_claim:
                story.preempt(victims[0], first, state="RUNNING")
            story.preempt(victims[1], story.submit("high", gpus=8), state="RUNNING")
            self.expect_p2(is_broken)

    def test_but_starts_stay_in_order(self) -> None:
        story = self.story
        victim, second = story.start(story.submit("low", held=1)), story.submit("high")
        story.wait(3)
        story.preempt(victim, second)
        story.start(second)
        self.assertIn("O1", Checker(story.events).verdict.broken())

    def test_no_victim_for_a_job_whose_deadline_passes_in_the_grace(self) -> None:
        for seconds in 2, 30:
            story = self.story = Story()
            victim = story.fill("shared-low", 1, "shared")
            story.preempt(victim, story.submit("high", start_within=seconds))
            self.expect_p2(seconds == 2)


class StallsTest(StoryTest):
    """A high job fills n2, so all turns on n1."""

    def setUp(self) -> None:
        self.story = Story()
        self.story.fill("high", 2)

    def expect_stalled(self, *ids: int) -> None:
        self.story.wait()
        violations = Checker(self.story.events).verdict.violations
        found = [int(v.text.split()[1]) for v in violations if v.rule == "STALL"]
        self.assertEqual(found, list(ids))

    def test_a_job_with_room_starts(self) -> None:
        self.story.start(self.story.submit("low"))
        self.expect_stalled()
        self.expect_stalled(self.story.submit("low"))

    def test_a_node_that_dies_before_it_has_registered_is_waited_for(self) -> None:
        for seconds, stalls in (1, False), (20, True):
            self.setUp()
            self.story.act("restart")
            self.story.wait(seconds)
            self.story.act_on_node("node-death", 2)
            job = self.story.submit("low")
            self.expect_stalled(*[job] * stalls)

    def test_a_start_is_a_case_only_if_a_stall_would_have_shown(self) -> None:
        for has_rival in False, True:
            self.setUp()
            blocker = self.story.fill("high", 1)
            if has_rival:
                self.story.submit("low", nodes=2)
            job = self.story.submit("low")
            before = self.cases("STALL")
            self.story.lose(blocker)
            self.story.start(job)
            self.assertEqual(self.cases("STALL") - before, not has_rival)

    def test_a_job_preempts_where_p1_lets_it(self) -> None:
        for qos, stalls in ("low", True), ("medium", False):
            self.setUp()
            self.story.fill(qos, 1)
            self.expect_stalled(*[self.story.submit("medium")] * stalls)

    def test_exclusive_user_shields_only_who_is_no_victim_anyway(self) -> None:
        for qos, stalls in ("low", True), ("high", False):
            self.setUp()
            self.story.start(self.story.submit(qos, user="other", exclusive="user"))
            self.expect_stalled(*[self.story.submit("high")] * stalls)

    def test_exclusive_topo_needs_the_whole_block(self) -> None:
        for size in 1, 2:
            self.setUp()
            self.story.events.append(Blocks(0, size))
            job = self.story.submit("high", exclusive="topo")
            self.expect_stalled(*[job] * (size == 1))

    def test_a_waiting_job_ahead_holds_it_back(self) -> None:
        for ahead, behind in ("high", "high"), ("medium", "low"), ("low", "low"):
            self.setUp()
            self.story.submit(ahead, nodes=2)
            self.story.submit(behind)
            self.expect_stalled()

    def test_one_that_is_not_waiting_does_not(self) -> None:
        requests: list[dict[str, Any]] = [
            {"held": 1},
            {"nodes": 3},
            {"allowed": []},
            {"pool": "solver", "amount": 99},
        ]
        for request in requests:
            self.setUp()
            self.story.submit("high", **request)
            self.expect_stalled(self.story.submit("high"))

    def test_nor_does_a_later_one(self) -> None:
        first = self.story.submit("low")
        self.story.submit("low", nodes=2)
        self.expect_stalled(first)

    def test_a_full_quota_holds_it_back(self) -> None:
        self.story.events.append(Quota(0, 0, "main", 11))
        self.story.submit("low")
        self.expect_stalled()

    def test_a5_a_job_preempts_through_a_limit_where_p1_lets_it(self) -> None:
        for pool, qos, queue, stalls in [
            ("few", "low", "main", True),
            ("few", "shared-low", "shared", True),
            ("few", "low", "research", False),
            ("few", "high", "main", False),
            ("power", "low", "main", False),
        ]:
            with self.subTest(pool=pool, qos=qos, queue=queue):
                self.setUp()
                holder = self.story.submit(qos, queue, pool=pool, amount=2)
                self.story.start(holder, node=1 if queue == "main" else 3)
                job = self.story.submit("high", pool=pool, amount=1)
                self.expect_stalled(*[job] * stalls)

    def test_a4_its_class_s_quota_holds_it_back_and_no_lower_class(self) -> None:
        self.story.events.append(Quota(0, 0, "main", 8, "high"))
        self.story.submit("high")
        self.expect_stalled(self.story.submit("low"))
        self.assertEqual(self.cases("A4"), 1)

    def test_c1_c3_it_preempts_only_once_the_order_is_taken_back(self) -> None:
        targets: dict[str, int | str] = {"pause": "main", "protect": 2}
        for verb, target in targets.items():
            self.setUp()
            self.story.fill("low", 1)
            self.story.order(verb, target)
            job = self.story.submit("high")
            self.expect_stalled()
            self.assertEqual(self.cases("C1"), verb == "pause")
            self.story.order(verb, target, is_undo=True)
            self.expect_stalled(job)

    def test_c2_a_promoted_job_is_held_back_by_none_of_its_class(self) -> None:
        for qos in "high", "low":
            self.setUp()
            self.story.submit(qos, nodes=2)
            self.story.order("promote", job := self.story.submit(qos))
            self.expect_stalled(job)

    def test_p6_patience_ends(self) -> None:
        self.story.fill("low", 3, "research")
        job = self.story.submit("medium", "research")
        self.story.wait(12)
        self.expect()
        self.assertEqual(self.cases("P6"), 1)
        self.expect_stalled(job)

    def test_p6_and_never_spares_shared_work(self) -> None:
        self.story.fill("shared-low", 1, "shared")
        self.expect_stalled(self.story.submit("low"))

    def test_time_min_gets_a_job_in_before_the_maintenance(self) -> None:
        self.story.reservations = {"maintenance": "n[1-2]"}
        self.story.submit("high")
        self.expect_stalled(self.story.submit("high", shrinks=True))

    def test_a_job_waits_only_so_long_for_a_node_whose_epilog_hangs(self) -> None:
        self.story.fill("low", 1)
        self.story.change(1, state="COMPLETED", completing=1)
        job = self.story.submit("high")
        self.story.wait(15)
        self.expect()
        self.expect_stalled(job)

    def test_time_without_a_controller_does_not_count(self) -> None:
        self.story.submit("low")
        self.story.look(after=60)
        self.expect()


if __name__ == "__main__":
    unittest.main()
