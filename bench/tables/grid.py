"""A table is lines and columns. A line chooses cases, and a column a device and a figure."""

import functools
import re
import statistics
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from .results import DEVICES, Row, load

# It raises KeyError for a row that lacks what it needs.
Figure: TypeAlias = Callable[[Row], float]
Summary: TypeAlias = Callable[[list[float]], float]

_rows_of = functools.cache(load)


class Pick(NamedTuple):
    """One figure of a cell, from the cases whose names begin with a pattern."""

    suite: str
    pattern: str
    summary: Summary = statistics.median

    def value(self, device: str, figure: Figure) -> float | None:
        values = []
        for row in _rows_of(device):
            if row["suite"] == self.suite and re.match(self.pattern, row["case"]):
                try:
                    values.append(figure(row))
                except KeyError:
                    continue
        return self.summary(values) if values else None


class Line(NamedTuple):
    label: str
    picks: Sequence[Pick]
    figure: Figure | None = None  # in place of the columns'
    note: str | None = None  # in a last column


class Column(NamedTuple):
    heading: str
    device: str
    figure: Figure | None = None


def line(label: str, suite: str, *patterns: str, figure: Figure | None = None) -> Line:
    """A figure for each pattern. If one matches several cases, it is their median."""
    return Line(label, [Pick(suite, pattern) for pattern in patterns], figure)


def spread(label: str, suite: str, pattern: str = "", figure: Figure | None = None) -> Line:
    picks = [Pick(suite, pattern), Pick(suite, pattern, min)]
    return Line(f"{label}: median, worst", picks, figure)


def mean(label: str, suite: str, pattern: str = "") -> Line:
    picks = [Pick(suite, pattern, statistics.geometric_mean), Pick(suite, pattern, min)]
    return Line(f"{label}: geometric mean, worst", picks)


def on_each_device(figure: Figure | None = None, what: str = "") -> list[Column]:
    return [Column(f"{device}, {what}" if what else device, device, figure) for device in DEVICES]


def _text(value: float) -> str:
    if isinstance(value, int) or abs(value) >= 99.95:
        return f"{value:.0f}"
    return f"{value:.1f}" if abs(value) >= 9.995 else f"{value:.2f}"


def _cell(line: Line, column: Column) -> str:
    figure = line.figure or column.figure
    assert figure, f"{line.label} has no figure"
    values = [pick.value(column.device, figure) for pick in line.picks]
    return ", ".join(_text(value) for value in values if value is not None)


class Table(NamedTuple):
    corner: str
    columns: Sequence[Column]
    lines: Sequence[Line]
    notes: str | None = None  # the heading of the lines' notes

    def markdown(self) -> str:
        headings = [self.corner, *(column.heading for column in self.columns)]
        rows = [[*headings, self.notes]]
        for line in self.lines:
            cells = [_cell(line, column) for column in self.columns]
            if not any(cells):
                raise ValueError(f"there is no result for {line.label!r}")
            rows.append([line.label, *cells, line.note])
        texts = [" | ".join(cell for cell in row if cell is not None) for row in rows]
        rule = "|---" * (len(headings) + bool(self.notes)) + "|"
        return "".join(
            f"{text}\n" for text in [f"| {texts[0]} |", rule, *(f"| {t} |" for t in texts[1:])]
        )
