"""What test_ranks.py runs on every rank for redistributions. The argument is the name of the
device. tests/mpi has the random trials."""

import array
import contextlib
import sys

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from mpi4py import MPI
from pyopencl.tools import SVMAllocator

import clmove
from clmove.mpi import Redistribution

world = MPI.COMM_WORLD
rank, ranks = world.rank, world.size
last = rank == ranks - 1
devices = [d for p in cl.get_platforms() for d in p.get_devices() if d.name == sys.argv[1]]
context = cl.Context(devices[:1])
queue = cl.CommandQueue(context)
clmove.configure(queue, staging_bytes=1 << 16)


def rows_of(owner, count=4):
    return (slice(count * owner, count * (owner + 1)),)


def counting(block):
    return np.arange(block[0].start, block[0].stop, dtype="f4")


def check_a_transpose_in_place():
    side = 48 * ranks
    grid = np.arange(side * side, dtype="f4").reshape(side, side)
    own = rows_of(rank, 48)[0]
    for place in (clmove.to_device, clmove.get):
        u = place(queue, grid[own].copy())
        with Redistribution(queue, u.T, np.s_[:, own], u, (own,), world) as moves:
            assert ("dst overlaps src" in moves.explain()) == (ranks > 1)
            moves.run()
        assert np.array_equal(clmove.get(queue, u), grid.T[own])


def check_a_restart_on_fewer_ranks():
    whole = (slice(0, 4 * ranks),)
    dst = np.zeros(4 * ranks, "f4") if last else None
    src = counting(rows_of(rank))
    with Redistribution(queue, dst, whole if last else None, src, rows_of(rank), world) as moves:
        moves.run()
        assert f"rank {rank} of {ranks} keeps {16 * last} bytes" in moves.explain()
    assert not last or np.array_equal(dst, counting(whole))
    with Redistribution(queue, None, None, None, None, world) as nothing:
        nothing.run()


def check_the_highest_rank_gives_a_cell_that_several_hold():
    dst, src = np.zeros(4, "f4"), np.full(4, rank, "f4")
    with Redistribution(queue, dst, np.s_[:], src, np.s_[0:4, ...], world) as moves:
        moves.run()
    assert (dst == ranks - 1).all()


def check_more_ranks_than_cells_get_empty_blocks():
    comm = world.Create_cart([ranks, 1])
    for rows, shared in (0, False), (1, False), (2, False), (2, True):
        grid = np.arange(rows * 5, dtype="f4").reshape(rows, 5)
        block = clmove.mpi.split(comm, grid.shape, [shared, False])
        assert (grid[block].size == 0) == (rank >= rows - shared)
        own = clmove.to_device(queue, 0 * grid[block])
        clmove.mpi.scatter(queue, own, grid, block, comm)
        assert np.array_equal(clmove.get(queue, own), grid[block])
        back, copy = np.zeros((2, *grid.shape), "f4")
        clmove.mpi.gather(queue, back, own, block, comm, root=ranks - 1)
        assert not last or np.array_equal(back, grid)
        with Redistribution(queue, copy, np.s_[:, :], own, block, comm) as moves:
            moves.run()
        assert np.array_equal(copy, grid)
    if ranks > 1:
        cells = np.zeros((1, 5), "f4")[clmove.mpi.split(comm, (1, 5))]
        with pytest.raises(ValueError, match=r"rank 1: .* no owned cell"):
            clmove.Halo(queue, np.pad(cells, 1), boundary="edge", comm=comm)
        with pytest.raises(ValueError, match="rank 1: "):
            clmove.Stencil(queue, "u_next = u(1, 0);", {"u": cells}, comm=comm)


def check_svm_and_other_host_arrays():
    mine, next_one = rows_of(rank), rows_of((rank + 1) % ranks)
    allocator = None
    with contextlib.suppress(cl.Error):
        if queue.device.svm_capabilities:
            allocator = SVMAllocator(context, alignment=0, queue=queue)
    middle = cla.empty(queue, 4, "f4", allocator=allocator)
    clmove.mpi.scatter(queue, middle, array.array("f", range(4 * ranks)), mine, world)
    dst, other = array.array("f", [0] * 4), cla.empty(queue, 4, "f4", allocator=allocator)
    with Redistribution(queue, dst, next_one, middle, mine, world) as moves:
        moves.run()
        moves.rebind(other)
        moves.run()
    assert dst.tolist() == other.get().tolist() == counting(next_one).tolist()
    total = array.array("f", [0])
    clmove.reduce(queue, total, middle, comm=world)
    assert total[0] == sum(range(4 * ranks))


def check_a_run_waits_for_its_list():
    mine, next_one = rows_of(rank), rows_of((rank + 1) % ranks)
    dst, src = cla.zeros(queue, 4, "f4"), cla.zeros(queue, 4, "f4")
    given, gate = clmove.to_device(queue, counting(mine)), cl.UserEvent(queue.context)
    with Redistribution(queue, dst, next_one, src, mine, world) as moves:
        queue.finish()
        other = cl.CommandQueue(queue.context)
        filled = cl.enqueue_copy(other, src.data, given.data, wait_for=[gate])
        other.flush()
        moves.begin(wait_for=[filled])
        gate.set_status(cl.command_execution_status.COMPLETE)
        moves.end()
    assert np.array_equal(dst.get(), counting(next_one))


def check_bad_blocks_are_refused_on_all_ranks():
    mine = rows_of(rank)
    dst, src = np.zeros(4, "f4"), counting(mine)
    for changes, error, sentence in [
        ({1: rows_of(ranks)}, ValueError, rf"no rank's src holds the cell \({4 * ranks},?\)"),
        ({2: None, 3: None}, ValueError, "no rank's src holds the cell"),
        ({0: dst.view("i4")}, ValueError, "the blocks differ"),
        ({0: dst.reshape(4, 1)}, ValueError, "the blocks differ"),
        ({1: rows_of(rank, 3)}, ValueError, "dst_block"),
        ({3: np.s_[0:8:2,]}, ValueError, "src_block"),
        ({2: None}, TypeError, "src is None"),
        ({0: np.broadcast_to(dst[:1], 4)}, ValueError, "dst"),
    ]:
        arguments = dict(enumerate([dst, mine, src, mine])) | (changes if last else {})
        with pytest.raises(error, match=sentence):
            Redistribution(queue, *arguments.values(), world)
    assert not dst.any()


def check_bad_calls_are_refused_on_all_ranks():
    mine, next_one = rows_of(rank), rows_of((rank + 1) % ranks)
    dst, src = np.zeros(4, "f4"), counting(mine)
    with Redistribution(queue, dst, next_one, src, mine, world) as moves:
        with pytest.raises(ValueError, match="no run has begun"):
            moves.end()
        with pytest.raises(ValueError, match="the length 5 on axis 0, and had 4"):
            moves.rebind(np.zeros(4 + last, "f4"))
        with pytest.raises(TypeError, match="queue"):
            moves.run(queue=5 if last else None)
        if ranks > 1:
            with pytest.raises(ValueError, match="different calls"):
                moves.begin() if last else moves.run()
        assert not dst.any()
        moves.begin()
        with pytest.raises(ValueError, match="has begun, and has not ended"):
            moves.run()
        moves.end()
        assert np.array_equal(dst, counting(next_one))
        moves.begin()


check_a_transpose_in_place()
check_a_restart_on_fewer_ranks()
check_the_highest_rank_gives_a_cell_that_several_hold()
check_more_ranks_than_cells_get_empty_blocks()
check_svm_and_other_host_arrays()
check_a_run_waits_for_its_list()
check_bad_blocks_are_refused_on_all_ranks()
check_bad_calls_are_refused_on_all_ranks()
print("done")
