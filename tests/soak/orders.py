"""When a pause, a promotion, a protection or a save was in force (C1-C3, V5).

An order takes effect at some time during its command, and one that failed may have.
"""

import math
from collections import defaultdict
from dataclasses import dataclass

from history import Action, Job, Key, Order
from layout import CLASSES


@dataclass
class Span:
    order: Order
    first_run: float = 0  # bounds on the job's restarts as it was given
    last_run: float = math.inf
    surely_until: float = math.inf
    maybe_until: float = math.inf

    def end(self, by: Action | Order, is_certain: bool) -> None:
        self.surely_until = min(self.surely_until, by.begin)
        if is_certain:
            self.maybe_until = min(self.maybe_until, by.end)


class Orders:
    def __init__(self) -> None:
        self._spans: dict[tuple[str, str], list[Span]] = defaultdict(list)
        self._new: list[Span] = []  # since the last look

    def add(self, order: Order, jobs: dict[Key, Job]) -> None:
        job = jobs.get((order.target, 0, 0))
        for target in [order.target] if order.target else CLASSES:
            spans = self._spans[order.verb, target]
            if order.is_undo:
                for span in spans:
                    span.end(order, order.succeeded)
            else:
                spans.append(Span(order, job.restarts if job else 0))
                self._new.append(spans[-1])

    def add_action(self, action: Action) -> None:
        if action.verb in ("class", "move"):
            for span in self._spans["promote", action.target]:
                span.end(action, action.succeeded)
        elif action.verb == "crash":
            # It may undo a start or an end, after which the job's mark is gone.
            for (verb, _), spans in self._spans.items():
                for span in spans if verb != "pause" else ():
                    span.end(action, is_certain=False)

    def add_look(self, jobs: dict[Key, Job]) -> None:
        for span in self._new:
            if job := jobs.get((span.order.target, 0, 0)):
                span.last_run = max(job.restarts, span.first_run)
        self._new = []

    def _of(self, verb: str, target: Job | str) -> tuple[list[Span], int]:
        if isinstance(target, str):
            return self._spans.get((verb, target), []), 0
        return self._spans.get((verb, target.name), []), target.restarts

    def surely(
        self, verb: str, target: Job | str, since: float, until: float = math.inf
    ) -> Order | None:
        """The latest that was in force all that time, for this run or this queue."""
        spans, run = self._of(verb, target)
        for span in reversed(spans):
            is_given = span.order.succeeded and span.order.end <= since
            if is_given and span.first_run == run and until <= span.surely_until:
                return span.order
        return None

    def maybe(self, verb: str, target: Job | str, since: float) -> Order | None:
        """The latest that may have been in force at any time since then."""
        spans, run = self._of(verb, target)
        for span in reversed(spans):
            if run <= span.last_run and since <= span.maybe_until:
                return span.order
        return None
