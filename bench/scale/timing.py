"""Timing on all ranks, and what a case reports."""

import statistics
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

import pyopencl as cl
from mpi4py import MPI


class Rig(NamedTuple):
    queue: cl.CommandQueue
    side: int  # of the cubes
    rounds: int


class Row(NamedTuple):
    figure: str  # what `value` is
    value: float
    seconds: dict[str, float]
    verified: bool


def race(rig: Rig, entrants: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """The median seconds of each on its slowest rank. They take turns, after one that warms up."""
    times: dict[str, list[float]] = {name: [] for name in entrants}
    for _ in range(1 + rig.rounds):
        for name, call in entrants.items():
            rig.queue.finish()
            MPI.COMM_WORLD.Barrier()
            start = time.perf_counter()
            call()
            rig.queue.finish()
            times[name].append(MPI.COMM_WORLD.allreduce(time.perf_counter() - start, MPI.MAX))
    return {name: statistics.median(all_rounds[1:]) for name, all_rounds in times.items()}


def on_all(is_right: bool) -> bool:
    return bool(MPI.COMM_WORLD.allreduce(bool(is_right), MPI.LAND))
