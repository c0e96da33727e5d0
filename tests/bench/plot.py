"""Draws the cost of each decision against the cluster's size, as SVG."""

import math
from collections.abc import Iterator
from html import escape

from results import Results
from rows import ROWS, Row

COLOURS = {"stock": "#c2570c", "sclass": "#1d63b8"}
LEFT, TOP, BOTTOM = 60, 64, 48
PANEL_WIDTH, PANEL_HEIGHT, MARGIN = 210, 260, 34


def _text(
    x: float, y: float, text: str, anchor: str = "middle", colour: str = "#333"
) -> str:
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">'
        f"{escape(text)}</text>"
    )


class _Axes:
    """Both are logarithmic, and the same in every panel."""

    def __init__(self, sizes: list[int], values: list[float]) -> None:
        self.sizes = sizes
        self.low = math.floor(math.log10(min(values)))
        self.high = math.floor(math.log10(max(values))) + 1

    def x(self, panel: int, nodes: int) -> float:
        span = math.log(self.sizes[-1] / self.sizes[0]) or 1
        share = math.log(nodes / self.sizes[0]) / span
        return LEFT + panel * PANEL_WIDTH + MARGIN + share * (PANEL_WIDTH - 2 * MARGIN)

    def y(self, value: float) -> float:
        share = (math.log10(value) - self.low) / (self.high - self.low)
        return TOP + (1 - share) * PANEL_HEIGHT


def _panel(results: Results, axes: _Axes, panel: int, row: Row) -> Iterator[str]:
    left = LEFT + panel * PANEL_WIDTH
    yield _text(left + PANEL_WIDTH / 2, TOP - 12, row.title)
    for power in range(axes.low, axes.high + 1):
        y = axes.y(10**power)
        yield f'<path d="M{left + 8} {y:.0f}h{PANEL_WIDTH - 16}" stroke="#ddd"/>'
        if not panel:
            yield _text(LEFT, y + 4, f"{10**power:,}", "end")
    for nodes in axes.sizes:
        yield _text(axes.x(panel, nodes), TOP + PANEL_HEIGHT + 18, f"{nodes:,}")
    for variant, colour in COLOURS.items():
        points = [
            (round(axes.x(panel, nodes)), round(axes.y(value)))
            for nodes in axes.sizes
            if (value := results.median(row.name, nodes, variant))
        ]
        line = " ".join(f"{x},{y}" for x, y in points)
        yield f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>'
        for x, y in points:
            yield f'<circle cx="{x}" cy="{y}" r="3.5" fill="{colour}"/>'


def plot(results: Results) -> str:
    rows = [row for row in ROWS if row.is_decision]
    names = {row.name for row in rows}
    values = [sample.value for sample in results.costs if sample.row in names]
    axes = _Axes(results.sizes(), values or [1])
    width = LEFT + len(rows) * PANEL_WIDTH
    height = TOP + PANEL_HEIGHT + BOTTOM
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"'
        ' font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        _text(12, 22, "slurmctld's CPU time in milliseconds", "start"),
        _text(width - 100, 22, "\u25cf stock Slurm", "end", COLOURS["stock"]),
        _text(width - 16, 22, "\u25cf sclass", "end", COLOURS["sclass"]),
        _text((LEFT + width) / 2, height - 8, "nodes of 8 GPUs"),
    ]
    for panel, row in enumerate(rows):
        parts += _panel(results, axes, panel, row)
    return "\n".join([*parts, "</svg>\n"])
