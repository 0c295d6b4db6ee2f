"""The 7-point update on a ring of ranks along axis 0."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from mpi4py import MPI
from numpy.typing import NDArray

import clmove

from .timing import Rig, Row, on_all, race

BODY = """u_next = 0.4f * u(0,0,0) + 0.1f * (u(-1,0,0) + u(1,0,0) + u(0,-1,0) + u(0,1,0) +
                                           u(0,0,-1) + u(0,0,1));"""
STEPS = 200
INNER = np.s_[1:-1, 1:-1, 1:-1]


@functools.cache
def ring() -> MPI.Cartcomm:
    world = MPI.COMM_WORLD
    return world.Create_cart([world.size, 1, 1], [True] * 3)


def noise(planes: int, side: int) -> NDArray[np.float32]:
    """The same on all ranks, so that a block's result is that of the block alone."""
    return 1 + np.random.default_rng(0).random((planes, side, side), np.float32)


def heat(queue: cl.CommandQueue, u: Any, comm: MPI.Cartcomm | None, **pins: Any) -> clmove.Stencil:
    return clmove.Stencil(queue, BODY, {"u": u}, boundary="wrap", comm=comm, **pins)


def single_steps(rig: Rig) -> Row:
    """By hand, two arrays take turns. The quickest of some groups counts."""
    queue, side = rig.queue, rig.side
    padded = np.pad(noise(side, side), 1)
    ours = clmove.to_device(queue, padded)
    stencil = heat(queue, clmove.Field(ours, width=1), ring())
    kernel = cl.Program(queue.context, Path(__file__).with_name("heat.cl").read_text()).build().heat
    pair = [clmove.to_device(queue, padded) for _ in range(2)]
    halos = [
        clmove.Halo(queue, u, width=1, boundary="wrap", corners=False, comm=ring()) for u in pair
    ]

    def by_hand(group: tuple[int, ...] | None) -> None:
        for step in range(STEPS):
            halos[step % 2].update()
            kernel(queue, (side,) * 3, group, pair[1 - step % 2].data, pair[step % 2].data)

    def by_clmove() -> None:
        for _ in range(STEPS):
            stencil.run(1)

    groups = [None, (min(side, 128), 2, 1), (32, 4, 2)]
    times = race(rig._replace(rounds=1), {str(g): functools.partial(by_hand, g) for g in groups})
    best = min(groups, key=lambda group: times[str(group)])
    pair[0].set(padded)
    seconds = race(rig, {"clmove": by_clmove, "by hand": functools.partial(by_hand, best)})
    is_right = on_all(np.array_equal(ours.get()[INNER], pair[0].get()[INNER]))
    for collective in (stencil, *halos):
        collective.release()
    return Row(
        "times as fast as by hand", seconds["by hand"] / seconds["clmove"], seconds, is_right
    )


def long_run(rig: Rig) -> Row:
    """Against one rank that advances its block alone, while the others rest."""
    block = noise(rig.side, rig.side)
    together, alone = (clmove.to_device(rig.queue, block) for _ in range(2))
    is_first = MPI.COMM_WORLD.rank == 0
    with heat(rig.queue, together, ring()) as shared, heat(rig.queue, alone, None) as single:
        seconds = race(
            rig,
            {
                "all ranks": lambda: shared.run(STEPS),
                "one rank": lambda: single.run(STEPS * is_first),
            },
        )
    is_right = on_all(not is_first or np.array_equal(together.get(), alone.get()))
    return Row(
        "of as many times one", seconds["one rank"] / seconds["all ranks"], seconds, is_right
    )


def hidden_exchange(rig: Rig, depth: int) -> Row:
    """The other ranks have thin blocks, so they keep rank 0 waiting for no more than the messages.

    The exchange alone is a halo's with as many layers, and the kernels alone are the same on a
    block without neighbours. A GPU's block is so long that its interior outlasts the exchange.
    """
    queue, side, rank = rig.queue, rig.side, MPI.COMM_WORLD.rank
    planes = side if queue.device.type & cl.device_type.CPU else 32 * side
    block = np.tile(noise(depth, side), (planes // depth if rank == 0 else 1, 1, 1))
    together, alone = (clmove.to_device(queue, block) for _ in range(2))
    padded = clmove.to_device(queue, np.pad(block, [(depth, depth), (0, 0), (0, 0)]))
    steps = STEPS // 4 // depth * depth
    with (
        heat(queue, together, ring(), depth=depth) as shared,
        heat(queue, alone, None, **shared.choice) as single,
        clmove.Halo(queue, padded, width=[depth, 0, 0], boundary="wrap", comm=ring()) as halo,
    ):

        def exchange() -> None:
            for _ in range(steps // depth):
                halo.update()

        seconds = race(
            rig,
            {
                "both": lambda: shared.run(steps),
                "kernels": lambda: single.run(steps),
                "exchange": exchange,
                # What a run over ranks takes beside its passes: it copies the block in and out.
                "copies": lambda: [
                    clmove.copy(queue, padded[depth:-depth], together) for _ in range(2)
                ],
            },
        )
    exposed = seconds["both"] - seconds["kernels"] - seconds["copies"]
    is_right = on_all(np.array_equal(together.get(), alone.get()))
    by_pass = {name: value * depth / steps for name, value in seconds.items()}
    return Row("of the exchange is hidden", 1 - exposed / seconds["exchange"], by_pass, is_right)
