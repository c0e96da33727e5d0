#!/usr/bin/env python3
"""Prints the benchmark's results as Markdown tables, and draws the plot."""

import argparse
import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from bounds import BOUNDS, GIVE_UP
from plot import plot
from results import Results
from rows import ROWS, Row

TARGET_NODES = 1024  # the size for which the targets are set
GROWTH_TARGET = math.log(5, 4)  # four times the nodes, five times the cost


def figure(value: float | None) -> str:
    """Three significant digits."""
    if value is None:
        return "-"
    if value == math.inf:
        return f"over {GIVE_UP}"
    return f"{float(f'{value:.3g}'):,g}"


def table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    """Nothing, if there are no lines."""
    if not (lines := list(lines)):
        return ""
    rows = [header, ["---"] + ["--:"] * (len(header) - 1), *lines]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def _cost_line(results: Results, row: Row, nodes: int) -> list[str] | None:
    stock = results.median(row.name, nodes, "stock")
    sclass = results.median(row.name, nodes, "sclass")
    if stock is None and sclass is None:
        return None
    gain = None
    if stock and sclass:
        gain = sclass / stock if row.is_rate else stock / sclass
    line = [f"{row.title} ({row.unit})", figure(stock), figure(sclass), figure(gain)]
    if nodes != TARGET_NODES:
        return line
    if gain is None or row.target is None:
        return [*line, "-"]
    return [*line, f"{figure(row.target)}: {_verdict(gain >= row.target)}"]


def cost_table(results: Results, nodes: int) -> str:
    header = [f"{nodes:,} nodes", "Stock", "sclass", "Gain"]
    if nodes == TARGET_NODES:
        header.append("Target")
    return table(
        header, filter(None, (_cost_line(results, row, nodes) for row in ROWS))
    )


def bound_table(results: Results, nodes: int) -> str:
    lines = []
    for bound in BOUNDS:
        stock = results.worst(bound.name, nodes, "stock")
        sclass = results.worst(bound.name, nodes, "sclass")
        if stock is None and sclass is None:
            continue
        target = "-"
        if sclass is not None and bound.limit:
            target = f"{figure(bound.limit)}: {_verdict(sclass <= bound.limit)}"
        lines.append(
            [f"{bound.title} ({bound.unit})", figure(stock), figure(sclass), target]
        )
    return table([f"Bounds, {nodes:,} nodes", "Stock", "sclass", "At most"], lines)


def _growth(results: Results, row: Row, small: int, large: int) -> str:
    before = results.median(row.name, small, "sclass")
    after = results.median(row.name, large, "sclass")
    if not before or not after:
        return "-"
    limit = (large / small) ** GROWTH_TARGET
    return f"{figure(after / before)}: {_verdict(after / before <= limit)}"


def growth_table(results: Results) -> str:
    steps = list(pairwise(results.sizes()))
    return table(
        ["Growth of sclass's cost", *(f"{a:,} to {b:,} nodes" for a, b in steps)],
        (
            [row.title, *(_growth(results, row, *step) for step in steps)]
            for row in ROWS
            if row.is_decision
        ),
    )


def tables(results: Results) -> str:
    parts = [cost_table(results, nodes) for nodes in results.sizes()]
    if len(parts) > 1:
        parts.append(growth_table(results))
    parts += (bound_table(results, nodes) for nodes in results.sizes())
    if loads := [sample.load for sample in results.costs]:
        parts.append(f"Load average: {min(loads):.1f} to {max(loads):.1f}.\n")
    return "\n".join(filter(None, parts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="from bench.py")
    parser.add_argument("--svg", type=Path, help="where the plot goes")
    arguments = parser.parse_args()
    try:
        results = Results.read(*arguments.results)
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot read the results: {error}")
    print(tables(results), end="")
    if arguments.svg and results.costs:
        arguments.svg.write_text(plot(results))


if __name__ == "__main__":
    main()
