"""Checks and times one library on one case."""

import functools
import itertools
import re
import statistics
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .libraries import NumPy, Run
from .views import NUMPY_NAMES, Move, View

SAMPLES = 4096
NOISE_NUMBERS = 1_000_003
# Calls are timed in batches of about this length, which hides the cost of Python and of a launch.
BATCH_SECONDS = 2e-3
STENCIL = re.compile(r"(star|box) 1, (\d+)\^(\d) (float|double), keep")


class WrongResult(Exception):
    pass


def seconds_of(library: NumPy, run: Run) -> float:
    def batch(calls: int) -> float:
        library.wait()
        start = time.perf_counter()
        for _ in range(calls):
            run()
        library.wait()
        return (time.perf_counter() - start) / calls

    once = batch(1)
    calls = max(1, min(50, round(BATCH_SECONDS / once)))
    return once if once > 0.1 else statistics.median(batch(calls) for _ in range(7))


@functools.cache
def _noise(dtype: str, seed: int) -> NDArray[np.uint8]:
    """The bytes of floats that every type can hold, or else random bits."""
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return random.uniform(0, 100, NOISE_NUMBERS).astype(dtype).view(np.uint8)
    return random.integers(0, 256, NOISE_NUMBERS * 16, np.uint8)


def _filled(library: NumPy, views: list[View], seed: int) -> Any:
    noise = library.put(_noise(views[0].dtype, seed), views[0].host)
    memory = library.memory(-(-max(view.end for view in views) // 16) * 16, views[0].host)
    for start in range(0, len(memory), len(noise)):
        memory[start : start + len(noise)] = noise[: len(memory) - start]
    return memory


def _read(library: NumPy, memory: Any, view: View, at: list[NDArray[np.int64]]) -> NDArray[Any]:
    return library.get(memory[library.put(view.bytes_at(at), view.host)]).view(view.dtype)


def time_moves(library: NumPy, moves: list[Move]) -> float:
    random = np.random.default_rng(1)
    dst = _filled(library, [move.dst for move in moves], 1)
    src = _filled(library, [move.src for move in moves], 2)
    listed = next((view for view in (moves[0].dst, moves[0].src) if view.listed), None)
    rows = random.permutation(listed.shape[0])[: listed.listed] if listed else np.zeros(1, int)
    runs = [library.run_of(move, dst, src, library.put(rows)) for move in moves]
    for move, run in zip(moves, runs, strict=True):
        at = [
            random.integers(0, n, SAMPLES)
            for n in (move.src if move.dst.listed else move.dst).shape
        ]
        to, origin = ([rows[at[0]], *at[1:]] if v.listed else at for v in (move.dst, move.src))
        expected = _read(library, src, move.src, origin).astype(move.dst.dtype)
        if move.operation != "copy":
            before = _read(library, dst, move.dst, to)
            expected = -expected if move.operation == "negate" else before + expected
        run()
        if _read(library, dst, move.dst, to).tobytes() != expected.tobytes():
            raise WrongResult(library.name)
    return seconds_of(library, lambda: [run() for run in runs])


def time_dense_copy(library: NumPy, size: int) -> float:
    view = View(False, "uint8", 0, (size,), (1,), 0)
    return time_moves(library, [Move(view, view, "copy")])


def time_stencil(library: NumPy, name: str) -> float | None:
    """One step of a star or a box of radius 1 that keeps its rim; None for other cases."""
    match = STENCIL.fullmatch(name)
    if not match:
        return None
    side, axes = int(match[2]), int(match[3])
    offsets = [
        offset
        for offset in itertools.product(range(3), repeat=axes)
        if match[1] == "box" or sum(o != 1 for o in offset) < 2
    ]
    weights = [(0.5 + (i + 0.5) / len(offsets)) / len(offsets) for i in range(len(offsets))]

    def step(inner: Any, u: Any) -> None:
        length = inner.shape[0]
        terms = [
            (weight, u[tuple(slice(o, o + length) for o in offset)])
            for weight, offset in zip(weights, offsets, strict=True)
        ]
        total = terms[0][0] * terms[0][1]
        for weight, cells in terms[1:]:
            total += weight * cells
        inner[...] = total

    strides = tuple(side**axis for axis in reversed(range(axes)))
    grid = View(False, NUMPY_NAMES[match[4]], 0, (side,) * axes, strides, 0)
    dst, src = (library.view(_filled(library, [grid], seed), grid) for seed in (1, 2))
    inner, compiled = dst[(slice(1, -1),) * axes], library.compile(step)
    compiled(inner, src)
    expected = np.empty((8,) * axes)
    step(expected, library.get(src[(slice(10),) * axes]))
    if not np.allclose(library.get(inner[(slice(8),) * axes]), expected):
        raise WrongResult(library.name)
    return seconds_of(library, lambda: compiled(inner, src))
