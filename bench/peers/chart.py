"""Draws the README's chart from `clmove bench --json`, with the figures of bench.peers if it ran:

python3 -m bench.peers.chart all.json docs/speed.svg
"""

import argparse
import json
import re
import statistics
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

# A label, a suite, and a pattern for the names of the cases.
GROUPS = [
    ("Tensor\ntransposes", "transpose", r"\d|odd"),
    ("2-D transposes,\n1 to 16 bytes", "layout", r"\d+-byte"),
    ("AoS, SoA\nand RGB", "layout", "AoS|SoA|RGB|planes"),
    ("Rank 8\nand 12", "layout", "rank"),
    ("Transposes\nthat convert", "indexed", "convert.*(transposed|planes)"),
    (
        "Strided, to and\nfrom the host",
        "host",
        "(up|down) (transposed|interleave|sub-box)(?!.*pinned).*GiB",
    ),
]
PLAIN = "plain OpenCL"
COLOURS = {
    "clmove": "#0b5fa5",
    "torch.compile": "#e08a1e",
    "PyTorch": "#c4452f",
    "CuPy": "#3f9b57",
    "NumPy": "#3f9b57",
    PLAIN: "#8a8a8a",
}


def shares_of(row: dict[str, Any]) -> dict[str, float]:
    limit = row["limit_seconds"]
    shares = {"clmove": limit / row["seconds"]}
    if row["baselines"]:
        shares[PLAIN] = limit / min(row["baselines"].values())
    for name, seconds in row.get("peers", {}).items():
        shares[name] = row.get("peer_limit_seconds", limit) / seconds
    return shares


def draw(run: dict[str, Any]) -> Figure:
    groups = {}
    for label, suite, pattern in GROUPS:
        rows = [r for r in run["rows"] if r["suite"] == suite and re.match(pattern, r["case"])]
        if rows:
            groups[f"{label} ({len(rows)})"] = [shares_of(row) for row in rows]
    names = [n for n in COLOURS if any(n in case for cases in groups.values() for case in cases)]
    if not names:
        raise ValueError("the run has no case of the suites transpose, layout, indexed or host")

    figure = Figure(figsize=(9.5, 3.6), layout="constrained")
    axes = figure.add_subplot()
    width = 0.8 / len(names)
    for place, name in enumerate(names):
        values = [[case[name] for case in cases if name in case] for cases in groups.values()]
        spots = [i + (place - (len(names) - 1) / 2) * width for i, v in enumerate(values) if v]
        axes.bar(
            spots,
            [statistics.median(v) for v in values if v],
            width * 0.9,
            label=name,
            color=COLOURS[name],
        )
        axes.plot(spots, [min(v) for v in values if v], "o", ms=4, mfc="white", mec="black")
    axes.axhline(1, color="black", linewidth=0.6)
    axes.set_xticks(range(len(groups)), list(groups))
    axes.set_ylabel("Share of a dense copy's speed")
    axes.set_title(
        f"{run['device']}: the median case as a bar, and the worst as a dot", fontsize=11
    )
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=len(names), frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.peers.chart")
    parser.add_argument("run", type=Path, help="the JSON of a run")
    parser.add_argument("picture", type=Path, help="an SVG or PNG file")
    options = parser.parse_args()
    # Text stays text, and the same run gives the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "clmove"})
    try:
        figure = draw(json.loads(options.run.read_text()))
    except (OSError, ValueError) as error:
        parser.error(f"{options.run}: {error}")
    figure.savefig(options.picture, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
