"""A wave in a basin with reflecting walls:  mpirun -n 4 python shallow_water.py

Rank 0 then runs it alone, and the two results must have the same bits. The kernels are in
shallow_water.cl.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from mpi4py import MPI
from numpy.typing import NDArray

import clmove

SHAPE = (61, 47)
STEPS = 200


def launch(queue: cl.CommandQueue, kernel: cl.Kernel, box: tuple[slice, ...], *rest: Any) -> None:
    """Runs one work-item for each index of a box. The last axis is OpenCL's first."""
    items = tuple(part.stop - part.start for part in box[::-1])
    arguments: list[Any] = [a.data if isinstance(a, cla.Array) else np.int32(a) for a in rest]
    if all(items):
        kernel(queue, items, None, *arguments, global_offset=tuple(p.start for p in box[::-1]))


def simulate(
    queue: cl.CommandQueue, program: cl.Program, world: MPI.Intracomm, heights: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Takes the heights from rank 0, and returns them there."""
    accelerate, flow = cl.Kernel(program, "accelerate"), cl.Kernel(program, "flow")
    comm = world.Create_cart(MPI.Compute_dims(world.size, 2), periods=[False, False])
    block = clmove.mpi.split(comm, SHAPE)
    rows, columns = (part.stop - part.start + 2 for part in block)
    v, next_v = (cla.zeros(queue, (rows + 1, columns), np.float32) for _ in range(2))
    u, next_u = (cla.zeros(queue, (rows, columns + 1), np.float32) for _ in range(2))
    h = cla.zeros(queue, (rows, columns), np.float32)

    # A wall mirrors everything, and turns the velocity that points into it around.
    fields = [
        clmove.Field(v, shared=[True, False], boundary=["reflect", "symmetric"], sign=[-1, 1]),
        clmove.Field(u, shared=[False, True], boundary=["symmetric", "reflect"], sign=[1, -1]),
        clmove.Field(h),
    ]
    halo = clmove.Halo(queue, fields, boundary="symmetric", corners=False, comm=comm)
    interior, rim, owned = halo.interior, halo.rim, halo.owned[2]

    clmove.mpi.scatter(queue, h[owned], heights, block, comm)
    for _ in range(STEPS):
        along = [(next_v, v, h, columns, 1, 0), (next_u, u, h, columns, 0, 1)]
        halo.begin()
        for field, arguments in enumerate(along):
            launch(queue, accelerate, interior[field], *arguments)
        halo.end()
        for field, arguments in enumerate(along):
            for box in rim[field]:
                launch(queue, accelerate, box, *arguments)
        v, next_v, u, next_u = next_v, v, next_u, u
        halo.rebind([v, u, h])
        launch(queue, flow, owned, h, v, u, columns)
    result = np.empty_like(heights)
    clmove.mpi.gather(queue, result, h[owned], block, comm)
    comm.Free()
    return result


def main() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    program = cl.Program(queue.context, Path(__file__).with_suffix(".cl").read_text()).build()
    y, x = np.indices(SHAPE)
    start = np.exp(((y - 20) ** 2 + (x - 15) ** 2) / -30).astype(np.float32)

    together = simulate(queue, program, MPI.COMM_WORLD, start)
    if MPI.COMM_WORLD.rank == 0:
        np.testing.assert_array_equal(together, simulate(queue, program, MPI.COMM_SELF, start))
        np.testing.assert_allclose(together.sum(), start.sum(), rtol=1e-5)
        print(
            f"Shallow water on {queue.device.name}, {STEPS} steps: the same on 1 and "
            f"{MPI.COMM_WORLD.size} ranks. The peak has fallen from 1 to {together.max():.3f}."
        )


if __name__ == "__main__":
    main()
