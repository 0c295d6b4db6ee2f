"""The pictures of the tutorial's simulation, from the code on that page."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure


def run_tutorial(page: Path) -> dict[str, Any]:
    """Returns its variables."""
    names: dict[str, Any] = {}
    exec("".join(re.findall(r"^```python\n(.*?)^```", page.read_text(), re.M | re.S)), names)
    return names


def show_water(axes: Axes, heights: "np.typing.NDArray[np.float32]") -> None:
    bound = float(abs(heights).max())
    axes.imshow(heights, cmap="RdBu", vmin=-bound, vmax=bound)
    axes.set(xlabel="column", ylabel="row")


def ripples(names: dict[str, Any]) -> Figure:
    figure = Figure(figsize=(4.4, 3), layout="constrained")
    show_water(figure.add_subplot(), names["ripples"])
    return figure


def gauges(names: dict[str, Any]) -> Figure:
    figure = Figure(figsize=(8, 3), layout="constrained")
    tank, traces = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)
    show_water(tank, names["surface"])
    tank.axvline(150, color="grey", linestyle=":")
    tank.plot(120, 100, "k*")
    for gauge, (side, column) in enumerate({"left": 60, "right": 180}.items()):
        tank.plot(column, 100, f"C{gauge}v", markeredgecolor="black")
        traces.plot(names["traces"][:, gauge], label=f"{side} gauge")
    traces.set(xlabel="step", ylabel="height")
    traces.legend(frameon=False)
    return figure
