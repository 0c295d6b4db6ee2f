"""A 3-D FFT of a grid that is split over ranks: `mpirun -n 4 python fft3d.py [DEVICE]`.

Each rank transforms the rows of its block on its device. Between the three axes, a redistribution
gives every rank other rows, which are whole and contiguous along the next. Rank 0 checks the result
against NumPy's. DEVICE is a part of a device's name.
"""

import sys
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from mpi4py import MPI

import clmove

SHAPE = (64, 32, 128)  # powers of two

# One pass of Stockham's radix-2 FFT over each row. It joins transforms of the length `half_span`.
BUTTERFLIES = """
__kernel void butterflies(__global float2 *to, __global const float2 *from, int half_span) {
  const int i = get_global_id(0), half_row = get_global_size(0), k = i % half_span;
  const size_t row = get_global_id(1) * 2 * half_row;
  const float2 a = from[row + i], b = from[row + i + half_row];
  const float c = cospi((float)k / half_span), s = -sinpi((float)k / half_span);
  const float2 turned = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
  to[row + 2 * i - k] = a + turned;
  to[row + 2 * i - k + half_span] = a - turned;
}
"""


class Pencils:
    """This rank's block of the grid, with whole rows along one axis that are contiguous."""

    def __init__(self, queue: cl.CommandQueue, axis: int) -> None:
        world = MPI.COMM_WORLD
        ranks = MPI.Compute_dims(world.size, [int(other == axis) for other in range(3)])
        self.block = clmove.mpi.split(world.Create_cart(ranks), SHAPE)
        order = [*(other for other in range(3) if other != axis), axis]
        shape = tuple(self.block[other].stop - self.block[other].start for other in order)
        self.rows: Any = cla.empty(queue, shape, np.complex64)
        self.spare: Any = cla.empty(queue, shape, np.complex64)
        in_grids_order = tuple(np.argsort(order).tolist())
        self.cells = self.rows.transpose(in_grids_order)  # type: ignore[no-untyped-call]

    def transform(self, queue: cl.CommandQueue, butterflies: cl.Kernel) -> None:
        length = self.rows.shape[-1]
        source, target = self.rows, self.spare
        for power in range(length.bit_length() - 1):
            items = (length // 2, source.size // length)
            butterflies(queue, items, None, target.data, source.data, np.int32(2**power))
            source, target = target, source
        if source is not self.rows:
            clmove.copy(queue, self.rows, source)


def main(device: str = "") -> None:
    world = MPI.COMM_WORLD
    devices = [d for p in cl.get_platforms() for d in p.get_devices() if device in d.name]
    if not devices:
        sys.exit(f"No device has {device!r} in its name.")
    context = cl.Context(devices[:1])
    queue = cl.CommandQueue(context)
    butterflies = cl.Program(queue.context, BUTTERFLIES).build().butterflies
    grid = spectrum = None
    if world.rank == 0:
        grid = (
            np.random.default_rng(0)
            .standard_normal((*SHAPE, 2), np.float32)
            .view(np.complex64)[..., 0]
        )
        spectrum = np.empty_like(grid)

    held = Pencils(queue, 2)
    clmove.mpi.scatter(queue, held.cells, grid, held.block, world)
    held.transform(queue, butterflies)
    for axis in (1, 0):
        turned = Pencils(queue, axis)
        with clmove.mpi.Redistribution(
            queue, turned.cells, turned.block, held.cells, held.block, world
        ) as change:
            change.run()
        held = turned
        held.transform(queue, butterflies)
    clmove.mpi.gather(queue, spectrum, held.cells, held.block, world)

    if grid is not None and spectrum is not None:
        wanted = np.fft.fftn(grid.astype(np.complex128))
        error = np.linalg.norm(spectrum - wanted) / np.linalg.norm(wanted)
        print(f"An FFT of {SHAPE} on {world.size} ranks of {queue.device.name}")
        print(f"It differs from NumPy's by {error:.1e} of its norm")
        if not error < 1e-6:
            sys.exit("The transform is wrong.")


if __name__ == "__main__":
    main(*sys.argv[1:])
