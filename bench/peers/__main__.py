"""Times PyTorch, CuPy and NumPy, where they are installed, on the cases of a run of clmove:

    build/clmove bench --json | python3 -m bench.peers > all.json

Each row gains "peers", with seconds by library. A summary goes to stderr.
"""

import argparse
import json
import statistics
import sys
from collections import defaultdict
from typing import Any

from .libraries import NumPy, installed
from .timing import WrongResult, time_dense_copy, time_moves, time_stencil
from .views import read_move

# From here on a dense copy is the limit, and not a launch.
LARGE_BYTES = 16 << 20


def measure(row: dict[str, Any], libraries: list[NumPy], on_cuda: bool) -> None:
    row["peers"] = {}
    for library in libraries:
        moves = [read_move(move, library.widest) for move in row.get("work", [])]
        if moves and library.takes(moves):
            row["peers"][library.name] = time_moves(library, moves)
        elif row["suite"] == "stencil" and (seconds := time_stencil(library, row["case"])):
            row["peers"][library.name] = seconds
    # Batches hide the latency that clmove's times and its limit both include.
    if on_cuda and "work" in row and row["suite"] != "host" and row["bytes"] >= LARGE_BYTES:
        dense = time_dense_copy(libraries[0], row["bytes"])
        row["peer_limit_seconds"] = min(dense, row["limit_seconds"])


def summarise(rows: list[dict[str, Any]]) -> None:
    gains = defaultdict(list)
    for row in rows:
        for name, seconds in row["peers"].items():
            gains[row["suite"], name].append(seconds / row["seconds"])
    print("clmove is so many times as fast: median, least, most (cases)", file=sys.stderr)
    for (suite, name), values in gains.items():
        figures = f"{statistics.median(values):7.2f} {min(values):7.2f} {max(values):8.2f}"
        print(f"{suite:10} {name:14} {figures} ({len(values)})", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python3 -m bench.peers",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--only", metavar="LIBRARY", action="append", help="may be repeated")
    options = parser.parse_args()
    try:
        run = json.load(sys.stdin)
        on_cuda = "NVIDIA" in run["device"]
        on_cpu = run["is_cpu"]
    except (ValueError, KeyError, TypeError):
        parser.error("the input is not the output of `clmove bench --json`")
    if not on_cuda and not on_cpu:
        parser.error(f"{run['device']} is neither a CPU nor one of NVIDIA's GPUs")
    libraries = installed(on_cuda)
    names = [library.name for library in libraries]
    if not libraries or not set(options.only or []) <= set(names):
        parser.error(f"the libraries for this device are: {', '.join(names) or 'none installed'}")
    libraries = [library for library in libraries if library.name in (options.only or names)]
    for row in run["rows"]:
        if sys.stderr.isatty():
            print(f"{row['suite']}: {row['case']}\033[K", end="\r", file=sys.stderr)
        try:
            measure(row, libraries, on_cuda)
        except WrongResult as library:
            sys.exit(f"{library} gave a wrong result for {row['case']}")
    json.dump(run, sys.stdout)
    summarise(run["rows"])


main()
