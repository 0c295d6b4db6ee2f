"""Draws every picture into the folder that is given. The tutorial's need clmove and a device."""

import argparse
from pathlib import Path

import matplotlib

from . import diagrams, tank


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.pictures")
    parser.add_argument("folder", type=Path, help="the manual's pictures are in docs/pictures")
    folder = parser.parse_args().folder
    # Text stays text, and the same script gives the same files.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "clmove"})
    for draw in diagrams.view, diagrams.ghosts, diagrams.tiles:
        draw().savefig(folder / f"{draw.__name__}.svg", metadata={"Date": None, "Creator": None})
    names = tank.run_tutorial(Path(__file__).parents[2] / "docs/tutorial.md")
    for show in tank.ripples, tank.gauges:
        show(names).savefig(folder / f"{show.__name__}.png", metadata={"Software": None})


main()
