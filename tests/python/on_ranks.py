"""What test_mpi.py runs on every rank. The argument is the name of the device."""

import math
import sys
import threading

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from mpi4py import MPI
from padded import run_trial
from stepped import run_trial as run_stencil_trial

import clmove

world = MPI.COMM_WORLD
devices = [d for p in cl.get_platforms() for d in p.get_devices() if d.name == sys.argv[1]]
context = cl.Context(devices[:1])
queue = cl.CommandQueue(context)
row = world.Create_cart([world.size], [False])
last = world.rank == world.size - 1


def check_random_halos():
    def halo(fields, dims, periods, corners):
        return clmove.Halo(queue, fields[0], corners=corners, comm=world.Create_cart(dims, periods))

    for seed in range(12):
        run_trial(1000 * world.size + seed, [queue], world.size, [world.rank], halo)


def check_a_random_stencil():
    dims = MPI.Compute_dims(world.size, 2)
    run_stencil_trial(world.size, queue, (31, 40), lambda p: world.Create_cart(dims, p), depth=3)


def check_named_neighbours():
    array = cla.to_device(queue, np.full(3, world.rank))
    below, above = row.Shift(0, 1)
    neighbours = {(-1,): below, (1,): above}
    clmove.Halo(queue, array, 1, "constant", -1, comm=world, neighbours=neighbours).update()
    assert array.get().tolist() == [world.rank - 1, world.rank, -1 if last else world.rank + 1]


def check_errors_reach_every_rank():
    blame = f"rank {world.size - 1}"
    for array, settings, error, words in [
        (np.zeros(5), {"width": "1" if last else 1}, TypeError, f"{blame}: field 0: width"),
        (np.zeros(5, "f4" if last else "i4"), {}, ValueError, f"{blame}.*int32 here and float"),
        (np.zeros(5 if last else 6), {"width": 2}, ValueError, f"{blame}.*wider.*axis 0"),
        (np.zeros((5, 5)), {}, ValueError, "has 2 grid axes"),
    ]:
        with pytest.raises(error, match=words):
            clmove.Halo(queue, array, boundary="edge", comm=row, **settings)
    with pytest.raises(ValueError, match="axis 0 is not periodic"):
        clmove.Halo(queue, np.zeros(5), comm=row)


def check_only_the_creating_thread_frees_the_communicator():
    threads = []
    key = MPI.Comm.Create_keyval(True, lambda *_: threads.append(threading.get_ident()))
    comm = row.Dup()
    comm.Set_attr(key, 0)
    halos = [clmove.Halo(queue, np.zeros(5), boundary="edge", comm=comm)]
    worker = threading.Thread(target=halos.clear)
    worker.start()
    worker.join()
    clmove.Halo(queue, np.zeros(5), boundary="edge", comm=comm).release()
    assert threads == [threading.get_ident()] * 2


def check_scatter_and_gather():
    grid = np.arange(66.0).reshape(11, 6)
    block = clmove.mpi.split(row, [11], shared=True)
    padded = cla.zeros(queue, (len(grid[block]) + 2, 6), np.float64)
    clmove.mpi.scatter(queue, padded[1:-1], grid if last else None, block, row, world.size - 1)
    np.testing.assert_array_equal(padded.get(), np.pad(grid[block], [(1, 1), (0, 0)]))
    back = cla.zeros(queue, (6, 11), np.float64).T if world.rank == 0 else None
    clmove.mpi.gather(queue, back, padded[1:-1], block, row)
    if back is not None:
        np.testing.assert_array_equal(clmove.get(queue, back), grid)
    late = cl.UserEvent(queue.context)

    def finish():
        grid[...] = 7
        late.set_status(cl.command_execution_status.COMPLETE)

    threading.Timer(0.1, finish).start()
    clmove.mpi.scatter(queue, padded[1:-1], grid, block, row, wait_for=[late])
    assert (padded[1:-1].get() == 7).all()
    with pytest.raises(TypeError, match="wait_for must hold"):
        clmove.mpi.gather(queue, back, padded[1:-1], block, row, wait_for=[0] if last else None)
    with pytest.raises(ValueError, match="has the shape"):
        clmove.mpi.gather(queue, back, padded if last else padded[1:-1], block, row)
    with pytest.raises(ValueError, match=r"the blocks differ: .* 8-byte int64, .* 8-byte double"):
        clmove.mpi.scatter(queue, padded[1:-1], grid.astype(np.int64), block, row)
    with pytest.raises(TypeError, match="differ in the dtype"):
        clmove.mpi.scatter(
            queue, np.zeros_like(grid, "M8[ms]")[block], grid.view("M8[s]"), block, row
        )


def check_reductions():
    grid = np.random.default_rng(5).normal(size=(11, 6)) * 10.0 ** np.arange(11)[:, None]
    own = clmove.to_device(queue, grid[clmove.mpi.split(row, [11])])
    sums, squares = np.empty(6), cla.empty(queue, (), np.float64)
    clmove.reduce(queue, sums, own, comm=row)
    clmove.dot(queue, squares, own, own, row)
    assert sums.tolist() == [math.fsum(column) for column in grid.T]
    assert squares.get() == math.fsum((grid * grid).flat)
    with pytest.raises(ValueError, match="op must be one of"):
        clmove.reduce(queue, sums, own, "mean" if last else "sum", row)


def check_mailboxes():
    near = world.Split_type(MPI.COMM_TYPE_SHARED).allgather(world.rank)
    has_near_neighbour = any(abs(other - world.rank) == 1 for other in near)
    for least in (16, sys.maxsize):
        clmove.configure(queue, mailbox_bytes=least)
        array = cla.to_device(queue, np.full((3, 8), world.rank))
        with clmove.Halo(
            queue, array, [1, 0], "edge", comm=world.Create_cart([world.size, 1], [0, 0])
        ) as halo:
            assert ("through shared memory" in halo.explain()) == (
                has_near_neighbour and least == 16
            )
            halo.update()
        expected = np.clip(world.rank + np.arange(-1, 2), 0, world.size - 1)
        assert (expected == array.get().T).all()


check_random_halos()
check_named_neighbours()
check_errors_reach_every_rank()
check_only_the_creating_thread_frees_the_communicator()
check_scatter_and_gather()
check_reductions()
check_a_random_stencil()
check_mailboxes()
print("done")
