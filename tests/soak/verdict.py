"""What the checker has found, and how much evidence is behind it."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple


class Rule(NamedTuple):
    violations: str
    cases: str = ""  # in each of which the rule could have been found broken


RULES = {
    "P1": Rule("preemptions of a job that the preemptor may not stop", "victims"),
    "O1": Rule(
        "high jobs that started before one that had waited longer",
        "starts of a high job while another waited",
    ),
    "O3": Rule(
        "starts on nodes that a waiting higher class could use",
        "starts while a higher class waited",
    ),
    "A1": Rule("starts over the quota", "starts under a quota"),
    "A4": Rule(
        "starts over a joint quota or one of a class", "jobs that had room, but for one"
    ),
    "A5": Rule(
        "starts over a limit or a stock of licenses; STALL and V3 judge the victims",
        "victims that made room in one",
    ),
    "GPU": Rule("GPUs held by two jobs, or jobs left without theirs", "starts"),
    "P2": Rule("preemptions in vain, or out of turn", "claims that led to a start"),
    "V3": Rule(
        "victims that could have been spared", "victims weighed against the room"
    ),
    "V5": Rule(
        "victims whose like had saved later", "victims that had saved later than theirs"
    ),
    "P6": Rule(
        "victims that had not saved, of a job with patience left",
        "jobs that could have preempted, but for their patience",
    ),
    "C1": Rule(
        "preemptions during a pause", "jobs that could have preempted, but for one"
    ),
    "C2": Rule(
        "starts in the way of a promoted job of the same class",
        "starts of or beside a promoted job while its class waited",
    ),
    "C3": Rule("protected victims", "victims beside a protected job"),
    "STALL": Rule(
        "jobs that could start or preempt, were not held back, and did neither",
        "pending jobs that came to be free to start or preempt",
    ),
    "O7": Rule("uses of the safety net"),
    "RUN": Rule("jobs that never ran to their end", "jobs that ran to their end"),
}
# So many refusals of jobs with one feature, and no other answer, are no accident.
REFUSALS = 8


class Violation(NamedTuple):
    rule: str
    time: float
    text: str


class Verdict:
    def __init__(self) -> None:
        self.violations: list[Violation] = []
        self.cases: Counter[str] = Counter()  # by rule
        self.seen: Counter[str] = Counter()  # all else that is worth counting
        self.actions: Counter[str] = Counter()
        self.features: Counter[str] = Counter()  # of the jobs that were accepted
        self.refused: Counter[str] = Counter()  # by feature
        self.has_ended = False

    def fail(self, rule: str, time: float, text: str) -> None:
        self.violations.append(Violation(rule, time, text))

    def broken(self) -> set[str]:
        return {violation.rule for violation in self.violations}

    def too_few(self, least: int) -> list[str]:
        """The rules and the features that the run says too little about."""
        rules = [name for name, rule in RULES.items() if rule.cases]
        if not self.has_ended:
            rules.remove("RUN")
        return [name for name in rules if self.cases[name] < least] + [
            feature
            for feature, count in self.refused.items()
            if count >= REFUSALS and not self.features[feature]
        ]

    def report(self, least: int) -> int:
        """Prints it, and returns an exit status."""
        for what, count in self.seen.items():
            print(f"{count:8} {what}")
        for title, counts in ("Actions", self.actions), ("Features", self.features):
            print(f"{title}:", ", ".join(f"{n} {x}" for x, n in sorted(counts.items())))
        for name, rule in RULES.items():
            violations = [v for v in self.violations if v.rule == name]
            word = "broken" if violations else "holds"
            cases = f", in {self.cases[name]} {rule.cases}" if rule.cases else ""
            if name == "RUN" and not (self.has_ended or violations):
                print("RUN not checked: the run was cut short")
            else:
                print(f"{name} {word}: {len(violations)} {rule.violations}{cases}")
            for _, time, text in violations[:10]:
                print(f"  {datetime.fromtimestamp(time):%T.%f}"[:-3], text)
        if too_few := self.too_few(least):
            print(f"Too few cases, where {least} are needed: {', '.join(too_few)}")
        return int(bool(self.violations or too_few))
