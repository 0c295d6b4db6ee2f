"""Arrays in SVM, and host arrays that are not NumPy's, wherever an array goes."""

import array
import ctypes
import gc
import mmap
import threading
import time

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from pyopencl.tools import SVMAllocator, SVMPool

import clmove
from clmove import Field, Fill, Move, Points
from clmove._intake import as_array

CANARY = 0x5A
MARGIN = 64  # bytes
COARSE, FINE = 1, 2


class Described:
    """An array that only `__array_interface__` describes."""

    def __init__(self, cells):
        self._cells = cells

    @property
    def __array_interface__(self):
        return self._cells.__array_interface__


class Copying(Described):
    @property
    def __array_interface__(self):
        return self._cells.__array_interface__ | {"data": bytearray(self._cells.tobytes())}


def need_svm(queue, grain=COARSE):
    try:
        grains = queue.device.svm_capabilities
    except cl.Error:
        grains = 0
    if not grains & grain:
        pytest.skip("the device lacks this kind of SVM")


class Store:
    """Makes arrays of one kind between canaries, and reads them back without clmove."""

    def __init__(self, queue, kind):
        self.queue, self.kind, self._made = queue, kind, {}
        if "svm" in kind:
            need_svm(queue, FINE if kind == "fine svm" else COARSE)
            self._pool = SVMPool(SVMAllocator(queue.context, alignment=0, queue=queue))

    def _place(self, padded, like):
        def inside(memory):
            return np.ndarray(like.shape, like.dtype, memory, MARGIN)

        if self.kind == "memoryview":
            return memoryview(inside(padded)), padded
        if self.kind == "interface":
            return Described(inside(padded)), padded
        if self.kind == "svm pool":
            whole = cla.to_device(self.queue, padded, allocator=self._pool).base_data
            return cla.Array(self.queue, like.shape, like.dtype, data=whole, offset=MARGIN), whole
        empty = cl.fsvm_empty if self.kind == "fine svm" else cl.csvm_empty
        whole = empty(self.queue.context, padded.size, np.uint8, alignment=MARGIN)
        cl.enqueue_copy(self.queue, cl.SVM(whole), padded)
        return cl.SVM(inside(whole)), cl.SVM(whole)

    def __call__(self, values, dtype=np.float32):
        like = np.array(values, dtype)
        margin = np.full(MARGIN, CANARY, np.uint8)
        padded = np.concatenate([margin, like.reshape(-1).view(np.uint8), margin])
        given, whole = self._place(padded, like)
        self._made[id(given)] = given, whole, like
        return given

    def holds(self, given, expected):
        _, whole, like = self._made[id(given)]
        found = whole
        if "svm" in self.kind:
            found = np.empty(like.nbytes + 2 * MARGIN, np.uint8)
            cl.enqueue_copy(self.queue, found, whole)
        assert (found[:MARGIN] == CANARY).all() and (found[-MARGIN:] == CANARY).all()
        np.testing.assert_array_equal(np.ndarray(like.shape, like.dtype, found, MARGIN), expected)


@pytest.fixture(params=["memoryview", "interface", "svm pool", "coarse svm", "fine svm"])
def store(queue, request):
    return Store(queue, request.param)


GRID = np.random.default_rng(1).integers(100, size=(6, 6)).astype(np.float32)


def test_copies_fills_and_lists(queue, store):
    a, b, rows = store(GRID), store(0 * GRID), store([4, 0, 4, 1, 2, 2], np.int32)
    order = [4, 0, 4, 1, 2, 2]
    clmove.gather(queue, b, a, rows)
    store.holds(b, GRID[order])
    clmove.scatter(queue, b, rows, 7)
    store.holds(b, np.where(np.isin(range(6), order)[:, None], 7, GRID[order]))
    clmove.copy(queue, b, clmove.to_device(queue, a).T)
    store.holds(b, GRID.T)
    clmove.copy(queue, b, a, op="add")
    np.testing.assert_array_equal(clmove.get(queue, b), GRID.T + GRID)
    clmove.fill(queue, b, 3)
    both = clmove.get(queue, clmove.stack(queue, [a, b]))
    np.testing.assert_array_equal(both, [GRID, 0 * GRID + 3])
    store.holds(a, GRID)


def test_plans_keep_their_arrays_and_are_rebound(queue, store):
    def moves(a, b, c):
        return [Fill(c, 1), (b, a), Move(c, b, op="subtract")]

    first, second = ([store(k * GRID) for _ in range(3)] for k in (1, 2))
    plan = clmove.Plan(queue, moves(*first))
    plan.run()
    plan.rebind(moves(*second))
    plan.run()
    store.holds(first[2], 1 - GRID)
    store.holds(second[2], 1 - 2 * GRID)


def test_halos(queue, store):
    u, v, w = store(GRID), store(GRID), store(-GRID)
    edge = Field(v, boundary="edge")
    halo = clmove.Halo(queue, [u, edge])
    halo.update(u)
    store.holds(u, np.pad(GRID[1:-1, 1:-1], 1, "wrap"))
    store.holds(v, GRID)
    halo.rebind([None, w])
    halo.update([edge])
    store.holds(w, np.pad(-GRID[1:-1, 1:-1], 1, "edge"))


def test_reductions(queue, store):
    a, total, greatest = store(GRID), store([0]), store([0] * 6)
    clmove.dot(queue, total, a, a)
    clmove.reduce(queue, greatest, a, "max")
    store.holds(total, [(GRID * GRID).sum()])
    store.holds(greatest, GRID.max(0))


def test_stencils(queue, store):
    u, out, trace, peak = store(GRID), store(0 * GRID), store([[0], [0]]), store(0)
    stencil = clmove.Stencil(
        queue,
        "u_next = peak_next = u(0, 1) + f(0, 0) * w[1];",
        {"u": u},
        {"f": store(GRID)},
        {"w": store([0, 2])},
        boundary="wrap",
        reductions={"peak": ("max", peak)},
        receivers=Points("u", store([[1, 2]], np.int32), trace),
    )
    stencil.run()
    first = np.roll(GRID, -1, 1) + 2 * GRID
    store.holds(u, first)
    stencil.rebind({"f": store(GRID.T.copy())})
    stencil.run(out={"u": out}, params={"w": store([0, 3])})
    second = np.roll(first, -1, 1) + 3 * GRID.T
    store.holds(out, second)
    store.holds(peak, second.max())
    store.holds(trace, [[first[1, 2]], [second[1, 2]]])


# ---- Host arrays ----


def test_the_exporters_of_the_standard_library(queue):
    source = clmove.to_device(queue, np.arange(1, 5, dtype=np.uint8))
    for dst in bytearray(4), array.array("B", bytes(4)), mmap.mmap(-1, 4), (ctypes.c_uint8 * 4)():
        clmove.copy(queue, dst, source)
        assert bytes(dst) == b"\1\2\3\4"
    doubles = array.array("d", [9] * 8)
    clmove.copy(queue, memoryview(doubles)[::-2], b"\1\2\3\4")
    assert doubles.tolist() == [9, 4, 9, 3, 9, 2, 9, 1]
    records = np.zeros(2, [("x", "f4"), ("y", "i4")])
    clmove.fill(queue, clmove.member(memoryview(records), "y"), 5)
    assert records.tolist() == [(0, 5), (0, 5)]


def test_a_plan_keeps_its_exporter_from_moving(queue):
    cells = bytearray(4)
    plan = clmove.Plan(queue, [Fill(cells, 1)])
    with pytest.raises(BufferError):
        cells.extend(bytes(1 << 20))
    plan.run()
    assert cells == b"\1\1\1\1"


def test_a_destination_that_would_not_get_the_result_is_refused(queue):
    cells = np.zeros(4, np.uint8)
    frozen = Described(np.broadcast_to(cells, 4))
    for dst in bytes(4), memoryview(cells).toreadonly(), frozen, Copying(cells):
        assert clmove.get(queue, dst).tolist() == [0] * 4
        for call in (
            lambda dst: clmove.copy(queue, dst, cells + 1),
            lambda dst: clmove.fill(queue, dst, 1),
            lambda dst: clmove.Plan(queue, [(dst, cells + 1)]),
            lambda dst: clmove.Halo(queue, dst),
            lambda dst: clmove.reduce(queue, dst, cells + 1),
            lambda dst: clmove.Stencil(queue, "u_next = 1;", {"u": dst}),
        ):
            with pytest.raises(ValueError, match="is read-only"):
                call(dst)
    assert not cells.any()


def test_nothing_keeps_a_copy_that_would_go_stale(queue):
    cells = np.zeros(4, np.uint8)
    source = Copying(np.ones(4, np.uint8))
    for keep in (
        lambda: clmove.Plan(queue, [(cells, source)]),
        lambda: clmove.Stencil(queue, "u_next = v(0);", {"u": cells}, inputs={"v": source}),
    ):
        with pytest.raises(ValueError, match="a new copy of its data each time"):
            keep()


def test_what_only_looks_like_an_array_is_refused(queue):
    class Convertible:
        def __array__(self, dtype=None, copy=None):
            return np.zeros(4)

    class Masked:
        __array_interface__ = GRID.__array_interface__ | {"mask": GRID > 5}

    records = np.zeros(4, [("x", "f4"), ("y", "f4"), ("z", "f4")])
    released = memoryview(bytearray(4))
    released.release()
    for dst, error, words in [
        (Convertible(), TypeError, "not Convertible"),
        (np.float32(0), TypeError, "not a scalar"),
        (Masked(), TypeError, "masked"),
        ((ctypes.py_object * 4)(), TypeError, "Python objects"),
        (released, ValueError, "dst does not export its memory"),
        (memoryview(records[["x", "z"]]), ValueError, "a view of some fields"),
    ]:
        with pytest.raises(error, match=words):
            clmove.fill(queue, dst, 1)


# ---- SVM ----


def test_overlap_is_seen_between_all_ways_to_one_allocation(queue):
    need_svm(queue, FINE)
    cells = cl.fsvm_empty(queue.context, 9000, np.int32)
    on_device = cla.Array(queue, cells.shape, cells.dtype, data=cl.SVM(cells))
    for src in on_device[::-1][:8000], cl.SVM(cells[:8000]), cells[::-1][:8000]:
        cells[:] = expected = np.arange(9000, dtype=np.int32)
        expected[500:8500] = np.arange(8000) if isinstance(src, cl.SVM) else 8999 - np.arange(8000)
        clmove.copy(queue, cl.SVM(cells[500:8500]), src).wait()
        np.testing.assert_array_equal(cells, expected)
    with pytest.raises(ValueError, match="overlaps field 0"):
        clmove.Halo(queue, [cl.SVM(cells[:50]), on_device[49:99]])


@pytest.mark.filterwarnings("ignore:Array has different queue")
def test_calls_on_svm_do_not_block_and_its_memory_outlives_them(queue):
    need_svm(queue)
    # Without a queue, PyOpenCL takes memory back as soon as it is dropped.
    pool = SVMPool(SVMAllocator(queue.context, alignment=0))
    sources = [cla.to_device(queue, GRID, allocator=pool)]
    dst, gate = clmove.to_device(queue, 0 * GRID), cl.UserEvent(queue.context)
    clmove.copy(queue, dst, sources[0], blocking=False, wait_for=[gate])
    in_use = []

    def open_gate():
        time.sleep(0.1)
        in_use.append(pool.active_blocks)
        gate.set_status(cl.command_execution_status.COMPLETE)

    opener = threading.Thread(target=open_gate)
    opener.start()
    sources.clear()
    gc.collect()
    opener.join()
    assert (in_use, pool.active_blocks) == ([1], 0)
    np.testing.assert_array_equal(dst.get(), GRID)


def test_a_failed_call_does_not_spoil_an_allocation(queue):
    store = Store(queue, "coarse svm")
    cells, failed = store(GRID), cl.UserEvent(queue.context)
    clmove.fill(queue, cells, 1).wait()
    failed.set_status(-1)
    # No runtime fails a command reliably, so this stands in for the event of one.
    as_array(queue, cells, "cells").wrapping.events.append(failed)
    clmove.fill(queue, cells, 2)
    store.holds(cells, 0 * GRID + 2)


def test_svm_that_cannot_be_used_is_refused(queue):
    need_svm(queue)
    flags = cl.svm_mem_flags.READ_WRITE
    gone, bare = (cl.SVMAllocation(queue.context, 64, 0, flags, queue) for _ in range(2))
    released = cla.Array(queue, 4, np.int32, data=gone)
    gone.release()
    for dst, error, words in [
        (released, ValueError, "the SVM of dst has been released"),
        (cla.Array(queue, 17, np.int32, data=bare), ValueError, "dst .* 64"),
        (bare, TypeError, "not SVMAllocation"),
        (cl.SVM(np.zeros(4)), TypeError, "not from svm_empty"),
    ]:
        with pytest.raises(error, match=words):
            clmove.fill(queue, dst, 1)


POINT = np.dtype([("x", "f4"), ("y", "f4"), ("z", "f4")])


def test_no_kind_of_array_loses_the_fields_that_it_leaves_out(queue):
    need_svm(queue, FINE)
    points = cl.fsvm_empty(queue.context, 12, np.float32).view(POINT)
    ones = np.ones(4, POINT)[["x", "z"]]
    points[:] = 7
    some = points[["x", "z"]]
    for dst, error, words in [
        (cl.SVM(some), ValueError, "some fields"),
        (memoryview(some), (TypeError, ValueError), "some fields|cannot describe"),
        (Described(some), TypeError, "gaps"),
        (cl.SVM(np.ma.array(points)), TypeError, "masked"),
    ]:
        with pytest.raises(error, match=words):
            clmove.copy(queue, dst, ones)
    clmove.fill(queue, clmove.member(cl.SVM(points), "z"), 1).wait()
    assert points.tolist() == [(7, 7, 1)] * 4


@pytest.mark.parametrize("reader", ["get", "plan", "value", "list"])
def test_svm_without_its_tag_waits_for_the_calls_with_it(queue, reader):
    need_svm(queue, FINE)
    cells, other = cl.fsvm_empty(queue.context, 2, np.int32), cl.CommandQueue(queue.context)
    cells[:] = 0
    found = cla.zeros(other, 2, np.int32)
    plan = clmove.Plan(other, [(found, cells)])
    read = {
        "get": lambda: found.set(clmove.get(other, cells)),
        "plan": plan.run,
        "value": lambda: clmove.fill(other, found, cells[0, ...]),
        "list": lambda: clmove.gather(other, found, np.int32([0, 1]), [cells[0, ...], 1]),
    }[reader]
    read()  # so that no build outlasts the gate
    gate = cl.UserEvent(queue.context)
    clmove.fill(queue, cl.SVM(cells), 1, wait_for=[gate])
    opener = threading.Timer(0.1, gate.set_status, [cl.command_execution_status.COMPLETE])
    opener.start()
    read()
    opener.join()
    assert found.get().tolist() == [1, 1]


def test_weights_on_the_device_are_named(queue):
    need_svm(queue)
    with pytest.raises(TypeError, match="on the host, not SVM"):
        clmove.Stencil.from_weights(queue, GRID[0], cl.SVM(cl.csvm_empty(queue.context, 3, "f4")))
