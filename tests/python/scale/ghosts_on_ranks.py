"""What test_ranks.py runs on every rank for stencils whose arrays have ghosts. The argument is the
name of the device."""

import sys

import numpy as np
import pyopencl as cl
import pytest
from mpi4py import MPI

import clmove

world = MPI.COMM_WORLD
devices = [d for p in cl.get_platforms() for d in p.get_devices() if d.name == sys.argv[1]]
context = cl.Context(devices[:1])
queue = cl.CommandQueue(context)
ring = world.Create_cart([world.size, 1], [True, True])
grid = np.arange(12 * world.size * 16, dtype="f4").reshape(-1, 16)
block = clmove.mpi.split(ring, grid.shape)


def padded(width):
    return clmove.to_device(queue, np.pad(grid[block], width, constant_values=np.nan))


def shifting(u, width, **pins):
    fields = {"u": clmove.Field(u, width=width)}
    return clmove.Stencil(queue, "u_next = u(1,-1);", fields, boundary="wrap", comm=ring, **pins)


def holds(u, width, steps):
    wanted = np.roll(grid, (-steps, steps), (0, 1))[block]
    return np.array_equal(u.get()[width:-width, width:-width], wanted)


def check_the_array_is_used_where_it_lies():
    u, v = padded(4), padded(4)
    with shifting(u, 4) as stencil:
        assert "its own ghosts are filled" in stencil.explain()
        assert stencil.temporary_bytes < 2 * u.nbytes
        for steps in (1, 1, 9):
            stencil.run(steps)
        stencil.run(2, out={"u": v})
        assert holds(u, 4, 11) and holds(v, 4, 13)
        stencil.rebind({"u": v})
        stencil.run(1)
        assert holds(u, 4, 11) and holds(v, 4, 14)
        with pytest.raises(ValueError, match="length 4 here"):
            stencil.rebind({"u": clmove.to_device(queue, grid[block])})


def check_a_depth_beyond_the_ghosts_takes_copies():
    u = padded(1)
    with shifting(u, 1, depth=3) as stencil:
        assert "its own ghosts" not in stencil.explain()
        assert stencil.choice["depth"] == 3
        stencil.run(7)
    assert holds(u, 1, 7)


def check_ghosts_that_meet_other_memory_are_never_written():
    rows = [(1, 1), (0, 0)]
    cells = np.zeros((25, 16), "f4")
    cells[1:13], cells[13:] = grid[block], 1
    both = clmove.to_device(queue, cells)
    body = "u_next = u(1,0) + c(0,0);"
    settings = {"boundary": "wrap", "comm": ring}
    fields = {"u": clmove.Field(both[:14], width=rows)}
    with clmove.Stencil(queue, body, fields, {"c": both[13:]}, **settings) as stencil:
        stencil.run(2)
    cells[1:13] = np.roll(grid, -2, 0)[block] + 2
    fields = {"u": clmove.Field(padded(rows), width=rows)}
    with clmove.Stencil(queue, body, fields, {"c": both[13:]}, **settings) as stencil:
        with pytest.raises(ValueError, match="the ghosts of u and c share memory"):
            stencil.rebind({"u": both[:14]})
        with pytest.raises(ValueError, match="the ghosts of u and c share memory"):
            stencil.run(1, out={"u": both[:14]})
    assert np.array_equal(both.get(), cells)
    twice = dict.fromkeys("ac", clmove.Field(padded(rows), width=rows))
    with clmove.Stencil(queue, "u_next = a(1,0) + c(-1,0);", fields, twice, **settings) as stencil:
        stencil.run(1)
    wanted = np.roll(grid, -1, 0) + np.roll(grid, 1, 0)
    assert np.array_equal(fields["u"].array.get()[1:-1], wanted[block])


def check_ranks_may_differ_in_their_ghosts():
    width = 1 + world.rank
    u = padded(width)
    with shifting(u, width) as stencil:
        stencil.run(5)
    assert holds(u, width, 5)


def check_there_are_no_slabs_or_teams_over_mpi():
    fields = {"u": grid[block].copy()}
    settings = {"boundary": "wrap", "comm": ring}
    with pytest.raises(ValueError, match="each rank has one queue"):
        clmove.Stencil([queue, queue], "u_next = u(1,0);", fields, **settings)
    with pytest.raises(ValueError, match="cannot go in slabs"):
        clmove.Stencil(queue, "u_next = u(1,0);", fields, device_bytes=600, **settings)


check_the_array_is_used_where_it_lies()
check_a_depth_beyond_the_ghosts_takes_copies()
check_ghosts_that_meet_other_memory_are_never_written()
check_ranks_may_differ_in_their_ghosts()
check_there_are_no_slabs_or_teams_over_mpi()
print("done")
