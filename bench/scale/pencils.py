"""Slabs to pencils, as a distributed FFT needs them between its axes."""

from typing import Any

import numpy as np
from mpi4py import MPI

import clmove

from .timing import Rig, Row, on_all, race


def slabs_to_pencils(rig: Rig) -> Row:
    """The grid is split along axis 0, and then along axis 1, with axis 0 contiguous."""
    world, queue, side = MPI.COMM_WORLD, rig.queue, rig.side
    share = side // world.size
    own = slice(world.rank * share, (world.rank + 1) * share)
    shape = (share, side, side)
    parts = np.random.default_rng(world.rank).random((*shape, 2))
    slab = clmove.to_device(queue, parts.view(np.complex128)[..., 0])
    ours: Any
    ours, theirs = (clmove.to_device(queue, np.zeros(shape, slab.dtype)) for _ in range(2))
    change = clmove.mpi.Redistribution(
        queue, ours.transpose((2, 0, 1)), np.s_[:, own], slab, (own,), world
    )
    fetched, finished = (np.empty(shape, slab.dtype) for _ in range(2))
    packed, received = (np.empty((world.size, share, share, side), slab.dtype) for _ in range(2))
    counts = [packed[0].size] * world.size

    def by_numpy() -> None:
        slab.get(ary=fetched)
        packed[...] = fetched.reshape(share, world.size, share, side).swapaxes(0, 1)
        world.Alltoallv([packed, counts], [received, counts])
        finished[...] = received.reshape(side, share, side).transpose(1, 2, 0)
        theirs.set(finished)

    foreign = packed[0].view(np.uint8), received[0].view(np.uint8)
    partner = world.size - 1 - world.rank
    seconds = race(
        rig,
        {
            "clmove": change.run,
            "NumPy": by_numpy,
            "MPI alone": lambda: world.Sendrecv(foreign[0], partner, recvbuf=foreign[1]),
        },
    )
    change.release()
    is_right = on_all(np.array_equal(ours.get(), theirs.get()))
    return Row("times as fast as NumPy", seconds["NumPy"] / seconds["clmove"], seconds, is_right)
