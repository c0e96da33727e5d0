"""The checker, on short histories that break one rule or just keep it."""

import unittest
from typing import Any

from check import HANDOVER, Checker
from history import Action, End, Event, Job, Key, Look, Preemption, Quota
from history import Refusal, Submission, Takeover

QUEUES = {"main": "n[1-2]", "research": "n[2-3]", "shared": "n[1-3]"}


class Story:
    """Each call happens one second after the one before."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.nodes_up = [1, 2, 3]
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
            Look(now, now, list(changed), lost, self.nodes_up, QUEUES, {})
        )

    def submit(
        self, qos: str, queue: str = "main", held: int = 0, **request: Any
    ) -> int:
        self._submitted += 1
        id_, name, now = len(self._jobs) + 1, f"s{self._submitted}", self._tick()
        plain = Submission(
            now,
            now,
            name,
            1,
            4,
            [1, 2, 3],
            [],
            "",
            1,
            False,
            bool(held),
            True,
            False,
            True,
        )
        self.events.append(plain._replace(**request))
        self.look(Job(id_, name, 0, 0, "PENDING", 0, 0, qos, queue, held, 0, 0, "", ""))
        return id_

    def change(self, id_: int, **fields: Any) -> None:
        self.look(self._jobs[id_]._replace(**fields))

    def start(self, id_: int, node: int = 1, gpus: str = "0-3") -> int:
        self.change(
            id_, state="RUNNING", node_list=f"n{node}", gres=f"gpu:4(IDX:{gpus})"
        )
        return id_

    def preempt(self, victim: int, preemptor: int, state: str = "PENDING") -> None:
        self.events.append(Preemption(self._tick(), victim, preemptor))
        self.change(victim, state=state, restarts=int(state == "PENDING"))

    def lose(self, id_: int) -> None:
        """The latest job: the next look misses it, and its id is free again."""
        self._lost.append(self._jobs.pop(id_).key)

    def take_over(self, id_: int) -> None:
        self.events.append(Takeover(self._tick(), id_))

    def refuse(self, id_: int, launched: float) -> None:
        self.events.append(Refusal(self._tick(), id_, launched))

    def act(self, verb: str, id_: int | None = None) -> None:
        now, target = self._tick(), self._jobs[id_].name if id_ else ""
        self.events.append(Action(now, now, verb, target, True))

    def end(self) -> None:
        self.events.append(End(self._tick()))


class CheckerTest(unittest.TestCase):
    def setUp(self) -> None:
        self.story = Story()

    def expect(self, rules: str = "") -> None:
        violations = Checker(self.story.events).violations
        self.assertEqual(" ".join(violation.rule for violation in violations), rules)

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

    def test_a1_the_quota_may_be_filled_and_not_exceeded(self) -> None:
        self.story.events.append(Quota(0, 0, "main", 4))
        self.story.start(self.story.submit("low"))
        self.expect()
        self.story.start(self.story.submit("low"), gpus="7")
        self.expect("A1")

    def test_a_gpu_has_one_job(self) -> None:
        self.story.start(self.story.submit("low"), node=1, gpus="0,2-3")
        self.story.start(self.story.submit("low"), node=2, gpus="3")
        self.expect()
        self.story.start(self.story.submit("low"), node=1, gpus="1,3")
        self.expect("GPU")

    def test_p2_a_preemptor_starts_unless_it_is_held(self) -> None:
        for verb, rules in ("accounting", "P2"), ("hold", ""):
            story = self.story = Story()
            victim, preemptor = story.start(story.submit("low")), story.submit("high")
            story.preempt(victim, preemptor)
            story.act(verb, preemptor if verb == "hold" else None)
            story.look(after=HANDOVER)
            self.expect(rules)

    def test_p3_a_preemptor_needs_no_second_round(self) -> None:
        story = self.story
        victims = [story.start(story.submit("low"), node) for node in (1, 2)]
        preemptor = story.submit("high")
        for victim in victims:
            story.preempt(victim, preemptor)
        story.start(preemptor)
        story.look(after=HANDOVER)
        self.expect("P2")

    def test_v3_a_victim_is_needless_where_gpus_are_idle_or_being_vacated(self) -> None:
        for state, rules in ("RUNNING", ""), ("CANCELLED", "V3"):
            story = self.story = Story()
            victim = story.start(story.submit("low", plain=True))
            other = story.start(story.submit("high", plain=True), gpus="4-7")
            story.change(other, state=state, completing=int(state != "RUNNING"))
            story.preempt(victim, story.submit("high", plain=True, allowed=[1]))
            self.expect(rules)

    def test_v3_but_not_beside_a_job_that_may_hold_the_cores(self) -> None:
        story = self.story
        victim = story.start(story.submit("low"))
        story.preempt(victim, story.submit("high", plain=True, allowed=[1]))
        self.expect()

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
        story.preempt(victim, preemptor, state="COMPLETED")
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


if __name__ == "__main__":
    unittest.main()
