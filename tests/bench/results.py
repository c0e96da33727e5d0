"""The benchmark's samples, as they are kept between measuring and reporting."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Sample:
    row: str
    nodes: int
    variant: str
    value: float
    load: float  # the machine's load average at the time


@dataclass
class Results:
    costs: list[Sample] = field(default_factory=list)

    @classmethod
    def read(cls, *paths: Path) -> "Results":
        results = cls()
        for path in paths:
            stored = json.loads(path.read_text())
            results.costs += (Sample(**sample) for sample in stored["costs"])
        return results

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1))

    def sizes(self) -> list[int]:
        return sorted({sample.nodes for sample in self.costs})

    def _values(self, row: str, nodes: int, variant: str) -> list[float]:
        return [
            sample.value
            for sample in self.costs
            if (sample.row, sample.nodes, sample.variant) == (row, nodes, variant)
        ]

    def median(self, row: str, nodes: int, variant: str) -> float | None:
        values = self._values(row, nodes, variant)
        return statistics.median(values) if values else None

    def worst(self, row: str, nodes: int, variant: str) -> float | None:
        return max(self._values(row, nodes, variant), default=None)
