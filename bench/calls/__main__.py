"""Times small calls from Python on the host, beside PyOpenCL's:

    python3 -m bench.calls

The baseline is the launch of an empty kernel with two buffers, or for a transfer, enqueue_copy.
PYOPENCL_CTX chooses the device.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import pyopencl as cl

from .cases import Call, Case, all_cases, launch

# So few calls never fill a driver's queue, which would make the host wait for the device.
BATCH = 20
WARM_UP_ROUNDS = 3


def time_batch(queue: cl.CommandQueue, next_call: Callable[[], Call]) -> float:
    """Seconds for each call, on a queue that starts empty."""
    calls = [next_call() for _ in range(BATCH)]
    queue.finish()
    start = time.perf_counter()
    for call in calls:
        call()
    return (time.perf_counter() - start) / BATCH


def measure(queue: cl.CommandQueue, case: Case, baseline: Call, rounds: int) -> dict[str, Any]:
    """The two take turns, so that a change in the machine's speed meets both."""
    ours, theirs = [], []
    for _ in range(WARM_UP_ROUNDS + rounds):
        ours.append(time_batch(queue, case.next_call))
        theirs.append(time_batch(queue, lambda: baseline))
    if not case.is_right():
        sys.exit(f"{case.name} gave a wrong result")
    return {
        "suite": "python",
        "case": case.name,
        "verified": True,
        "seconds": statistics.median(ours[WARM_UP_ROUNDS:]),
        "baseline": "enqueue_copy" if case.transfer else "launch",
        "baseline_seconds": statistics.median(theirs[WARM_UP_ROUNDS:]),
    }


def print_table(device: str, rows: list[dict[str, Any]]) -> None:
    print(f"{device}: median host time of a call, in us")
    print(f"{'':28}{'clmove':>8}{'PyOpenCL':>10}{'beyond':>8}{'times':>7}  baseline")
    for row in rows:
        ours, theirs = row["seconds"] * 1e6, row["baseline_seconds"] * 1e6
        figures = f"{ours:8.1f}{theirs:10.1f}{ours - theirs:8.1f}{ours / theirs:7.2f}"
        print(f"{row['case']:28}{figures}  {row['baseline']}")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python3 -m bench.calls",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--case", default="", help="only the cases whose names have this part")
    parser.add_argument("--rounds", type=int, default=200, help=f"batches of {BATCH} calls")
    parser.add_argument("--json", action="store_true", help="print JSON, and not a table")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    usual = launch(queue)
    rows = [
        measure(queue, case, case.transfer or usual, options.rounds)
        for case in all_cases(queue)
        if options.case in case.name
    ]
    if not rows:
        parser.error(f"no case has {options.case!r} in its name")
    if options.json:
        print(json.dumps({"device": queue.device.name, "rows": rows}))
    else:
        print_table(queue.device.name, rows)


main()
