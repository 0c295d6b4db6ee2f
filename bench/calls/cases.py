"""The calls that are timed. Each is so small that the device needs less time than the host."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from typing import Any, TypeAlias

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from numpy.typing import NDArray

import clmove

Call: TypeAlias = Callable[[], object]

SIDE = 16
VALUES = np.arange(SIDE * SIDE, dtype=np.float32).reshape(SIDE, SIDE)
WRAPPED = np.pad(VALUES[1:-1, 1:-1], 1, "wrap")


@dataclass
class Case:
    name: str
    next_call: Callable[[], Call]  # is not timed, and gives what is
    is_right: Callable[[], bool]  # after any number of calls
    transfer: Call | None = None  # PyOpenCL's own, which takes the launch's place as the baseline


def repeating(call: Callable[..., object], *arguments: Any, **keywords: Any) -> Callable[[], Call]:
    return lambda: partial(call, *arguments, **keywords)


def holds(array: cla.Array, expected: NDArray[Any]) -> Callable[[], bool]:
    return lambda: np.array_equal(array.get(), expected)


def zeros(queue: cl.CommandQueue) -> cla.Array:
    return cla.to_device(queue, np.zeros_like(VALUES))


def launch(queue: cl.CommandQueue) -> Call:
    """The baseline: PyOpenCL's launch of an empty kernel with two buffers.

    It names the size of a group, so that the driver does not have to choose one.
    """
    source = "__kernel void empty(__global float *a, __global const float *b) {}"
    kernel = cl.Kernel(cl.Program(queue.context, source).build(), "empty")
    a, b = (cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, VALUES.nbytes) for _ in range(2))
    return partial(kernel, queue, (1,), (1,), a, b)


def plans(queue: cl.CommandQueue) -> Iterator[Case]:
    src, dst = cla.to_device(queue, VALUES), zeros(queue)
    yield Case("plan.run", repeating(clmove.Plan(queue, [(dst, src.T)]).run), holds(dst, VALUES.T))

    u = cla.to_device(queue, VALUES)
    rows = [(u[0, 1:-1], u[-2, 1:-1]), (u[-1, 1:-1], u[1, 1:-1])]
    columns = [(u[1:-1, 0], u[1:-1, -2]), (u[1:-1, -1], u[1:-1, 1])]
    corners = ([0, 0, -1, -1], [0, -1, 0, -1])
    expected = WRAPPED.copy()
    expected[corners] = VALUES[corners]
    four = clmove.Plan(queue, rows + columns)
    yield Case("plan.run of four moves", repeating(four.run), holds(u, expected))

    first, second = zeros(queue), zeros(queue)
    plan, moves = clmove.Plan(queue, [(first, src.T)]), cycle([(second, src.T), (first, src.T)])

    def rebind_and_run() -> None:
        plan.rebind([next(moves)])
        plan.run()

    yield Case("plan.rebind and run", repeating(rebind_and_run), holds(second, VALUES.T))


def halos(queue: cl.CommandQueue) -> Iterator[Case]:
    u = cla.to_device(queue, VALUES)
    yield Case("halo.update", repeating(clmove.Halo(queue, u).update), holds(u, WRAPPED))

    fields = [cla.to_device(queue, VALUES) for _ in range(8)]
    eight = clmove.Halo(queue, fields)
    yield Case("halo.update of eight fields", repeating(eight.update), holds(fields[-1], WRAPPED))

    v = cla.to_device(queue, VALUES)
    halo = clmove.Halo(queue, v)

    def begin_and_end() -> None:
        halo.begin()
        halo.end()

    yield Case("halo.begin and end", repeating(begin_and_end), holds(v, WRAPPED))

    # The two blocks are alike, so each gets from the other what it would from itself.
    blocks = [cla.to_device(queue, VALUES) for _ in range(2)]
    group = clmove.HaloGroup([queue, queue], blocks)
    yield Case("group.update of two blocks", repeating(group.update), holds(blocks[1], WRAPPED))


def stencils(queue: cl.CommandQueue) -> Iterator[Case]:
    def case(name: str, **arguments: Any) -> Case:
        u = zeros(queue)
        body = "u_next = fmax(u(-1,0), u(0,1)) + k;"
        stencil = clmove.Stencil(queue, body, {"u": u}, params={"k": 1.0}, depth=1)
        return Case(
            name, repeating(stencil.run, **arguments), lambda: bool((u.get() == stencil.step).all())
        )

    # A field ends where it began, so an odd number of passes ends with a copy.
    yield case("stencil.run")
    yield case("stencil.run of two passes", steps=2)
    yield case("stencil.run with a param", params={"k": 1.0})

    u, v = cla.to_device(queue, VALUES), zeros(queue)
    stencil = clmove.Stencil(queue, "u_next = u(0,0) + 1;", {"u": u})
    yield Case("stencil.run with out", repeating(stencil.run, out={"u": v}), holds(v, VALUES + 1))


def one_shots(queue: cl.CommandQueue) -> Iterator[Case]:
    src = cla.to_device(queue, VALUES)
    turned, dense, sliced, filled, gathered, scattered = (zeros(queue) for _ in range(6))
    yield Case("copy", repeating(clmove.copy, queue, turned, src.T), holds(turned, VALUES.T))
    yield Case("copy, dense", repeating(clmove.copy, queue, dense, src), holds(dense, VALUES))

    half = SIDE // 2
    yield Case(
        "copy of new slices",
        lambda: partial(clmove.copy, queue, sliced[half:], src[::2]),
        holds(sliced, np.concatenate([np.zeros((half, SIDE)), VALUES[::2]])),
    )
    yield Case("fill", repeating(clmove.fill, queue, filled, 7), holds(filled, VALUES * 0 + 7))

    rows = cla.to_device(queue, np.arange(SIDE, dtype=np.int32)[::-1].copy())
    gather = repeating(clmove.gather, queue, gathered, src, rows)
    yield Case("gather", gather, holds(gathered, VALUES[::-1]))
    scatter = repeating(clmove.scatter, queue, scattered, rows, src, unique=True)
    yield Case("scatter, unique", scatter, holds(scattered, VALUES[::-1]))


def transfers(queue: cl.CommandQueue) -> Iterator[Case]:
    """Both contenders block. PyOpenCL's has arrays of its own, so that it hides no wrong result."""

    def cases(kind: str, allocate: Callable[[], NDArray[Any]]) -> Iterator[Case]:
        given, found, other = allocate(), allocate(), allocate()
        given[...], found[...], other[...] = VALUES, 0, 0
        src, dst, buffer = cla.to_device(queue, VALUES), zeros(queue), zeros(queue).data
        yield Case(
            f"upload of 1 KiB{kind}",
            repeating(clmove.copy, queue, dst, given),
            holds(dst, VALUES),
            partial(cl.enqueue_copy, queue, buffer, other),
        )
        yield Case(
            f"download of 1 KiB{kind}",
            repeating(clmove.copy, queue, found, src),
            lambda: np.array_equal(found, VALUES),
            partial(cl.enqueue_copy, queue, other, buffer),
        )

    yield from cases("", lambda: np.empty_like(VALUES))
    yield from cases(", pinned", lambda: clmove.pinned_empty(queue, VALUES.shape, VALUES.dtype))


def all_cases(queue: cl.CommandQueue) -> Iterator[Case]:
    for family in (plans, halos, stencils, one_shots, transfers):
        yield from family(queue)
