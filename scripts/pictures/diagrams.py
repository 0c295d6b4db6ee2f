"""The diagrams of the manual: a view, ghosts with their rules, and tiles in time."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

STRONG, LIGHT, GHOST, PLAIN, LINE = "#0b5fa5", "#b9d7f0", "#fbdcae", "#f4f4f4", "#8a8a8a"
Rule = Literal["constant", "edge", "symmetric", "reflect", "wrap"]
RULES: list[Rule] = ["constant", "edge", "symmetric", "reflect", "wrap"]


def sheet(width: float, height: float, cell_inches: float) -> tuple[Figure, Axes]:
    """A figure whose unit is a cell, with the origin at the top left."""
    figure = Figure(figsize=(width * cell_inches, height * cell_inches))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    return figure, axes


def cell(axes: Axes, x: float, y: float, colour: str, label: object = "") -> None:
    axes.add_patch(Rectangle((x, y), 1, 1, facecolor=colour, edgecolor=LINE, linewidth=0.6))
    ink = "white" if colour == STRONG else "black"
    axes.text(x + 0.5, y + 0.54, str(label), ha="center", va="center", color=ink, fontsize=9)


def measure(axes: Axes, start: float, end: float, y: float, label: str) -> None:
    """An arrow along a row, with its label below."""
    arrow = {"arrowstyle": "|-|", "mutation_scale": 3, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", (start, y), (end, y), arrowprops=arrow)
    axes.text(start, y + 0.35, label, va="top", fontsize=9)


def view() -> Figure:
    figure, axes = sheet(25, 11, 0.32)
    array = np.arange(24).reshape(4, 6)
    chosen = array[1:3, 1::2]
    axes.text(0.5, 0.9, "a, with 4 rows of 6")
    axes.text(10.5, 0.9, "The view a[1:3, 1::2]")
    axes.text(0.5, 6.6, "In memory")
    for (row, column), number in np.ndenumerate(array):
        colour = STRONG if number in chosen else PLAIN
        cell(axes, 0.5 + column, 1.3 + row, colour, number)
        cell(axes, 0.5 + number, 7, colour, number)
    for (row, column), number in np.ndenumerate(chosen):
        cell(axes, 10.5 + column, 1.3 + row, STRONG, number)
    measure(axes, 0.5, 7.5, 8.4, "offset: 7 elements")
    measure(axes, 7.5, 9.5, 8.4, "stride of axis 1: 2 elements")
    measure(axes, 7.5, 13.5, 9.8, "stride of axis 0: 6 elements")
    return figure


def ghosts() -> Figure:
    figure, axes = sheet(25, 9.4, 0.32)
    axes.text(0.5, 0.9, "A grid of 3 x 4, with 2 layers of ghosts")
    for (row, column), is_own in np.ndenumerate(np.pad(np.ones((3, 4), bool), 2)):
        label = column - 1 if is_own and row == 3 else ""
        cell(axes, 0.5 + column, 1.6 + row, LIGHT if is_own else GHOST, label)

    axes.text(15.5, 0.9, "Its middle row, by each rule")
    for row, rule in enumerate(RULES):
        y = 1.6 + 1.5 * row
        axes.text(15, y + 0.54, rule, ha="right", va="center", family="monospace")
        for column, value in enumerate(np.pad([1, 2, 3, 4], 2, rule)):
            cell(axes, 15.5 + column, y, LIGHT if 2 <= column < 6 else GHOST, value)
    return figure


def tiles() -> Figure:
    depth, written, count = 4, 10, 3
    left, cells = 7, count * written + 2 * depth
    figure, axes = sheet(left + cells + 0.5, 2 * depth + 7.5, 0.176)
    axes.text(left, 1.3, "The cells of a row that are right in each of three tiles")
    colours = [LIGHT, GHOST, LIGHT]
    for step in range(depth + 1):
        y = 2.2 + 2.5 * step
        names = {0: "read", depth: f"step {depth}, written"}
        axes.text(left - 0.5, y + 1, names.get(step, f"step {step}"), ha="right", va="center")
        for tile in range(count):
            for x in range(tile * written + step, (tile + 1) * written + 2 * depth - step):
                cell(axes, left + x, y + tile % 2, colours[tile])
    return figure
