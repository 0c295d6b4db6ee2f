"""Ranks that disagree, or of which one is refused. test_mpi.py runs this on every rank.

The odd one out is the last rank, so that some are not its neighbours.
"""

import contextlib
import signal
import sys

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from mpi4py import MPI

import clmove

world = MPI.COMM_WORLD
devices = [d for p in cl.get_platforms() for d in p.get_devices() if d.name == sys.argv[1]]
context = cl.Context(devices[:1])
queue = cl.CommandQueue(context)
row = world.Create_cart([world.size], [False])
ring = world.Create_cart([world.size], [True])
last = world.rank == world.size - 1
blame = f"rank {world.size - 1}: "
GRID = np.arange(8 * world.size, dtype=np.int32)
BLOCK = clmove.mpi.split(ring, GRID.shape)


def odd(usual, other):
    return other if last else usual


def turner(u, table):
    params = {"k": 0, "w": table}
    body = "u_next = u(1) + k + w[1];"
    return clmove.Stencil(queue, body, {"u": u}, params=params, boundary="wrap", comm=ring)


def check_builds():
    usual = {"body": "u_next = k;", "params": {"k": 1}, "boundary": "constant", "comm": row}
    for other, error, words in [
        ({"radius": 99}, ValueError, blame + "axis 0 has the radius 99"),
        ({"depth": "2"}, TypeError, blame + "depth must be an integer"),
        ({"body": "u_next = k + 1;"}, ValueError, "another body"),
        ({"params": {"k": 2}}, ValueError, "other params"),
        ({"boundary": "edge"}, ValueError, "other boundary rules"),
        ({"value": 3}, ValueError, "another value"),
        ({"contract": True}, ValueError, "another option to contract"),
    ]:
        with pytest.raises(error, match=words):
            clmove.Stencil(queue, fields={"u": GRID[BLOCK].copy()}, **usual | odd({}, other))
    for dtypes in (("f4,i4", "i4,f4"), ("m8[s]", "m8[ms]")):
        cells = np.zeros(8, odd(*dtypes))
        with pytest.raises(TypeError, match="differ in the dtype"):
            clmove.Halo(queue, cells, comm=ring)
        with pytest.raises(TypeError, match="differ in the dtype"):
            clmove.mpi.scatter(queue, cells, np.zeros(GRID.shape, cells.dtype), BLOCK, row)
    with pytest.raises(TypeError, match=blame + "weights must be real"):
        clmove.Stencil.from_weights(queue, GRID[BLOCK].copy(), odd([1], ["1"]), comm=row)


def check_runs(on_host):
    u = GRID[BLOCK].copy() if on_host else cla.to_device(queue, GRID[BLOCK])
    out = cla.zeros(queue, 8, np.int32)
    zeros = np.zeros(2, np.int32)
    table = cla.to_device(queue, zeros)
    stencil = turner(u, table)
    for arguments, error, words in [
        ({"steps": odd(3, 4)}, ValueError, "3 to 4 steps"),
        ({"steps": odd(1, 10**12)}, ValueError, "1 to 1000000000000 steps"),
        ({"steps": 10**12 + last}, ValueError, "1000000000000 to 1000000000001 steps"),
        ({"steps": odd(1, 1.5)}, TypeError, blame + "steps must be an integer"),
        ({"params": {"k": odd(5, 6)}}, ValueError, 'the value of the param "k"'),
        ({"params": odd(None, {"w": zeros + 1})}, ValueError, 'the table of the param "w"'),
        ({"params": {"w": np.zeros(odd(2, 3), np.int32)}}, ValueError, "the table"),
        ({"params": {"w": odd(zeros, zeros * 1.0)}}, TypeError, blame + 'cannot rebind "w"'),
        ({"params": {odd("k", "j"): 9}}, ValueError, blame + "the stencil has no param 'j'"),
        ({"out": {"u": odd(out, out[1:])}}, ValueError, blame + "the destination of u"),
        ({"out": {"u": odd(out, None)}}, TypeError, blame + "out"),
        ({"out": {odd("u", "v"): out}}, ValueError, blame + "out has 'v'"),
        ({"queue": odd(queue, 1)}, TypeError, blame + "queue must be"),
        ({"wait_for": odd(None, [1])}, TypeError, blame + "wait_for must hold"),
        ({"progress": odd(None, 1)}, TypeError, blame + "progress must be callable"),
    ]:
        with pytest.raises(error, match=words):
            stencil.run(**arguments)
    for change, words in [
        (lambda n: stencil.set_params({"k": n}), 'param "k"'),
        (lambda n: setattr(stencil, "step", n), "differ in step"),
        (table.fill, 'param "w"'),
    ]:
        if last:
            change(1)
        world.Barrier()
        with pytest.raises(ValueError, match=words):
            stencil.run()
        change(0)
    for bad, error in [(out[1:], ValueError), ([], TypeError)]:
        with pytest.raises(error, match=blame + 'cannot rebind "u"'):
            stencil.rebind({"u": odd(out, bad)})
    assert (clmove.get(queue, u) == GRID[BLOCK]).all()
    stencil.run(3)
    assert (clmove.get(queue, u) == np.roll(GRID, -3)[BLOCK]).all()
    assert not out.get().any()
    stencil.release()


class Enough(Exception):
    pass


def enough(*_):
    raise Enough("for today")


def check_stops():
    u = cla.to_device(queue, GRID[BLOCK])
    with turner(u, np.zeros(2, np.int32)) as stencil:
        for steps in (1, 10**12):
            words = odd(blame + "Enough.*for today", "for today")
            with pytest.raises(odd(clmove.Error, Enough), match=words):
                stencil.run(steps, progress=odd(None, enough))
            with pytest.raises(KeyboardInterrupt):
                stencil.run(
                    steps, progress=odd(None, lambda *_: signal.raise_signal(signal.SIGINT))
                )
        reports = []
        stencil.run(2, progress=odd(None, lambda *report: reports.append(report)))
        assert reports == odd([], [(2, 2)])
        assert world.allgather(stencil.step) == [stencil.step] * world.size
        assert (u.get() == np.roll(GRID, -stencil.step)[BLOCK]).all()


def check_halo_calls():
    before = [-1, -1, world.rank + 1, world.rank + 1, -1, -1]
    a, b = (cla.to_device(queue, np.array(before, np.int32)) for _ in range(2))
    halo = clmove.Halo(queue, a, 2, "constant", comm=row)
    for call, error, words in [
        (lambda: halo.update(depth=odd(2, 1)), ValueError, "different depths"),
        (lambda: halo.update(odd(0, [])), ValueError, "different fields"),
        (lambda: halo.update(odd(0, 1)), IndexError, blame + "field 1 is selected"),
        (lambda: halo.update(depth=odd(2, 3)), ValueError, blame + "the depth is 3"),
        (lambda: halo.accumulate(wait_for=odd([], [1])), TypeError, blame + "wait_for"),
        (odd(halo.update, halo.accumulate), ValueError, "different calls"),
        (odd(halo.update, halo.end), ValueError, blame + "no update has begun"),
        (lambda: halo.rebind(odd(b, b[1:])), ValueError, blame + "cannot rebind field 0"),
        (lambda: halo.rebind(odd(b, [b, b])), ValueError, blame + "the halo has 1 fields"),
    ]:
        with pytest.raises(error, match=words):
            call()
    assert a.get().tolist() == before
    for call, error, words in [
        (lambda: (halo.begin(queue=odd(queue, 1)), halo.end()), TypeError, blame + "queue must"),
        (lambda: (halo.begin(depth=odd(2, 1)), halo.end()), ValueError, "different depths"),
        (lambda: (halo.begin(), halo.end(queue=odd(queue, 1))), TypeError, blame + "queue must"),
    ]:
        with pytest.raises(error, match=words):
            call()
    halo.end()
    assert a.get().tolist() == [world.rank] * 2 + before[2:4] + [odd(world.rank + 2, 0)] * 2
    assert b.get().tolist() == before
    halo.release()


def check_a_bad_index_of_one_rank():
    cells = cla.to_device(queue, np.ones(3, np.int32))
    halo = clmove.Halo(queue, cells, comm=ring)
    clmove.gather(
        queue, cla.empty(queue, 1, np.int32), cells, cla.to_device(queue, np.array([odd(0, 9)]))
    )
    # A call that does not block looks only now and then.
    with pytest.raises(IndexError, match=blame):
        for _ in range(100_000):
            halo.update()
    halo.update()
    halo.release()


def check_an_earlier_bad_index_beside_pinned_memory():
    cells, source = cla.zeros(queue, 3, np.int32), clmove.pinned_empty(queue, 3, np.int32)
    source[:] = 1
    rows = cla.to_device(queue, np.array([odd(0, 9)]))
    with clmove.Stencil(queue, "u_next = x(0);", {"u": cells}, {"x": source}, comm=row) as stencil:
        clmove.gather(queue, cla.empty(queue, 1, np.int32), cells, rows)
        stencil.run(4, progress=lambda *_: None)
    with pytest.raises(IndexError) if odd(False, True) else contextlib.nullcontext():
        clmove.get(queue, cells)


def check_a_stray_read_of_one_rank():
    u = cla.to_device(queue, np.array([0, 1, odd(0, 2)], np.int32))
    table = np.array([1, 0], np.int32)
    with clmove.Stencil(queue, "u_next = w[u(0)];", {"u": u}, params={"w": table}, comm=row) as s:
        with pytest.raises(IndexError, match=blame + "a stencil's body read outside the table w"):
            s.run()
        u.fill(0)
        s.run()
    assert u.get().tolist() == [1, 1, 1]
    # Only the last rank has a cell beyond this table.
    body, table = "u_next = w[CLMV_INDEX(0)];", np.zeros(3 * row.size - 1, np.int32)
    with clmove.Stencil(queue, body, {"u": u}, params={"w": table}, comm=row) as s:
        with pytest.raises(IndexError, match=blame + "the body would read entry"):
            s.run()
        assert u.get().tolist() == [1, 1, 1]


def check_settings():
    cells = np.ones(3, np.int32)
    with pytest.raises(ValueError, match=blame + "field 0: value would have no effect"):
        clmove.Halo(queue, cells, boundary="edge", value=odd(0, 7), comm=row)
    with pytest.raises(ValueError, match="width would have no effect"):
        clmove.Halo(queue, clmove.Field(cells, width=1), 2, comm=ring)
    # Only the last rank has a use for these.
    field = clmove.Field(cells, boundary=odd("edge", None))
    clmove.Halo(queue, field, boundary="constant", value=7, comm=row).update()
    assert cells.tolist() == [1, 1, odd(1, 7)]


def check_dealing():
    grid, own = GRID.copy(), np.zeros(8, np.int32)
    with pytest.raises(ValueError, match="some ranks scatter, and others gather"):
        if last:
            clmove.mpi.gather(queue, grid, own, BLOCK, ring)
        else:
            clmove.mpi.scatter(queue, own, grid, BLOCK, ring)
    assert not own.any()
    assert (grid == GRID).all()


check_builds()
check_runs(on_host=False)
check_runs(on_host=True)
check_stops()
check_halo_calls()
check_a_bad_index_of_one_rank()
check_an_earlier_bad_index_beside_pinned_memory()
check_a_stray_read_of_one_rank()
check_settings()
check_dealing()
print("done")
