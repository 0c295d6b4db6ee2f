"""Pinned arrays: calls block on them, and whatever reads one waits for its transfers."""

import gc
import threading

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from elsewhere import queue_elsewhere
from layouts import RECORD, assert_same

import clmove


def later(queue):
    """An event that completes when a call that fails to wait has long gone ahead."""
    gate = cl.UserEvent(queue.context)
    threading.Timer(0.05, gate.set_status, [cl.command_execution_status.COMPLETE]).start()
    return gate


def pinned_copy(queue, values):
    pinned = clmove.pinned_empty(queue, values.shape, values.dtype)
    pinned[...] = values
    return pinned


def arriving(queue, values, dtype="f4"):
    """A pinned array of zeros, to which `values` are on their way by another queue."""
    values = np.array(values, dtype)
    pinned = pinned_copy(queue, np.zeros_like(values))
    side = cl.CommandQueue(queue.context)
    there = clmove.to_device(side, values)
    clmove.copy(side, pinned, there, blocking=False, wait_for=[later(queue)])
    return pinned


def plan_of(queue, dst, src, **options):
    return clmove.Plan(queue, [(dst, src)]).run(**options)


@pytest.mark.parametrize("move", [clmove.copy, plan_of])
def test_a_call_is_done_with_a_pinned_array_when_it_returns(unordered_queue, move):
    queue = unordered_queue
    pinned, there = pinned_copy(queue, np.ones(100)), cla.empty(queue, 100, float)
    move(queue, there, pinned, wait_for=[later(queue)])
    pinned[:] = 2
    move(queue, pinned, there, wait_for=[later(queue)])
    assert (pinned == 1).all()


def test_a_stencil_is_done_with_a_pinned_field_when_it_returns(queue):
    u = pinned_copy(queue, np.zeros(64, "f4"))
    stencil = clmove.Stencil(queue, "u_next = u(0) + 1;", {"u": u})
    stencil.run(3, wait_for=[later(queue)])
    assert (u == 3).all()


def test_a_halo_is_done_with_a_pinned_field_when_it_returns(queue):
    u = pinned_copy(queue, np.arange(6.0))
    halo = clmove.Halo(queue, u, boundary="keep", neighbours={(1,): 1})
    (message,) = halo.messages()
    halo.pack()
    clmove.copy(queue, message.receive, message.send)
    halo.unpack(wait_for=[later(queue)])
    assert u[5] == 4


@pytest.mark.parametrize("move", [clmove.copy, plan_of])
@pytest.mark.parametrize("view", [lambda a: a, lambda a: a.T, lambda a: a[::-1], lambda a: a[2:3]])
def test_a_dense_transfer_need_not_block(queue, move, view):
    values = np.arange(24.0).reshape(4, 6)
    pinned, there = pinned_copy(queue, np.zeros((4, 6))), clmove.to_device(queue, values)
    gate = cl.UserEvent(queue.context)
    done = move(queue, view(pinned), view(there), blocking=False, wait_for=[gate])
    assert not pinned.any()
    gate.set_status(cl.command_execution_status.COMPLETE)
    done.wait()
    assert (view(pinned) == view(values)).all()


def test_a_call_that_would_block_refuses_blocking_false(queue):
    pinned, there = pinned_copy(queue, np.zeros((4, 4))), clmove.to_device(queue, np.ones((4, 4)))
    far = queue_elsewhere(queue.context.devices)
    closed = cl.Buffer(queue.context, cl.mem_flags.HOST_NO_ACCESS, 128)
    for dst, src, words in [
        (np.zeros((4, 4)), there, "dst is not from pinned_empty"),
        (there, np.zeros((4, 4)), "src is not from pinned_empty"),
        (clmove.pinned_empty(far, (4, 4)), there, "another context"),
        (pinned, np.ones((4, 4)), "between NumPy arrays"),
        (pinned.T, there, "contiguous"),
        (pinned[:, :2], there[:, :2], "contiguous"),
        (pinned, there[0], "contiguous"),
        (pinned, clmove.to_device(queue, np.ones((4, 4), "f4")), "converts"),
        (pinned, cla.Array(queue, (4, 4), float, data=closed), "flags"),
    ]:
        with pytest.raises(ValueError, match=f"blocking=False.*{words}"):
            clmove.copy(queue, dst, src, blocking=False)
    with pytest.raises(ValueError, match=r"move 1: blocking=False.*pinned_empty"):
        clmove.Plan(queue, [(pinned, there), (np.zeros((4, 4)), there)]).run(blocking=False)
    with pytest.raises(ValueError, match=r"blocking=False.*different contexts"):
        clmove.copy(far, cla.empty(far, (4, 4), float), there, blocking=False)
    with pytest.raises(ValueError, match=r"blocking=False.*fills"):
        clmove.fill(queue, pinned, 1, blocking=False)
    with pytest.raises(ValueError, match=r"move 0: blocking=False.*forced"):
        clmove.Plan(queue, [(pinned, there)], transfer="pipeline").run(blocking=False)
    assert not pinned.any()
    clmove.fill(queue, there, 5, blocking=False)
    assert (there.get() == 5).all()


def test_a_fill_waits_for_its_value(queue):
    there = cla.empty(queue, 3, "f4")
    clmove.fill(queue, there, arriving(queue, 7))
    assert (there.get() == 7).all()
    clmove.Plan(queue, [clmove.Fill(there, [arriving(queue, [0, 8])[1, ...]])]).run()
    assert (there.get() == 8).all()
    pair = np.dtype("f4, i4")
    pairs = np.zeros(2, pair)
    clmove.fill(queue, pairs, arriving(queue, [(1, 2)], pair)[0])
    assert pairs.tolist() == [(1, 2)] * 2
    clmove.fill(queue, pairs, (arriving(queue, 3), 4))
    assert pairs.tolist() == [(3, 4)] * 2


def test_a_halo_waits_for_its_settings_and_fields(queue):
    u = np.zeros(6, "f4")
    clmove.Halo(queue, u, boundary="constant", value=arriving(queue, [[5, 6]])).update()
    assert u.tolist() == [5, 0, 0, 0, 0, 6]
    u = arriving(queue, [0, 1, 2, 0])
    clmove.Halo(queue, u).update()
    assert u.tolist() == [2, 1, 2, 1]


@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
def test_a_stencil_waits_for_its_params_and_fields(queue, dtype):
    u = np.zeros(4, "f4")
    params = {"a": arriving(queue, 1, dtype), "w": arriving(queue, [0, 10], dtype)}
    stencil = clmove.Stencil(queue, "u_next = u(0) + a + w[1];", {"u": u}, params=params)
    stencil.run()
    assert (u == 11).all()
    stencil.run(params={"a": arriving(queue, 2, dtype)})
    stencil.run(params={"w": arriving(queue, [0, 20], dtype)})
    assert (u == 11 + 12 + 22).all()
    stencil.rebind({"u": (other := arriving(queue, [100] * 4))})
    stencil.run()
    assert (other == 122).all()


def test_a_stencil_waits_for_its_weights(queue):
    u = np.arange(4, dtype="f4")
    clmove.Stencil.from_weights(queue, u, arriving(queue, [0, 0, 2])).run()
    assert u.tolist() == [2, 4, 6, 6]


def test_moves_wait_for_their_lists_and_sources(queue):
    values, found = np.array([3.0, 4.0]), np.zeros(2)
    clmove.gather(queue, found, values, arriving(queue, [1, 1], "i2"))
    assert found.tolist() == [4, 4]
    clmove.gather(queue, found, values, [arriving(queue, 1, "i4"), 0])
    assert found.tolist() == [4, 3]
    clmove.scatter(queue, found, [1, 0], arriving(queue, [5, 6]))
    assert found.tolist() == [6, 5]
    clmove.copy(queue, found, arriving(queue, [7, 8], "f8")[::-1])
    assert found.tolist() == [8, 7]


def test_transfers_that_do_not_block_keep_their_order(context, unordered_queue):
    queue = unordered_queue
    values = np.arange(50_000, dtype=np.int32).reshape(100, 500)
    a, b = clmove.to_device(queue, values), cla.empty(queue, (50, 500), np.int32)
    pinned = clmove.pinned_empty(queue, values.shape, values.dtype)
    gate = cl.UserEvent(context)
    clmove.copy(queue, pinned, a, blocking=False, wait_for=[gate])
    done = clmove.copy(queue, b, pinned[50:], blocking=False)
    assert done.command_execution_status != cl.command_execution_status.COMPLETE
    gate.set_status(cl.command_execution_status.COMPLETE)
    assert_same(clmove.get(queue, pinned.T), values.T.copy())
    assert_same(clmove.get(queue, b), values[50:])


@pytest.mark.parametrize("alias", [np.asarray, lambda a: np.frombuffer(a.data), np.from_dlpack])
def test_any_view_of_a_pinned_array_keeps_the_order(queue, alias):
    other_queue = queue_elsewhere(queue.context.devices)
    pinned = clmove.pinned_empty(queue, 100)
    for value, reader in enumerate([cl.CommandQueue(queue.context), other_queue], 1):
        there = clmove.to_device(queue, np.full(100, float(value)))
        view = alias(pinned)
        if not view.flags.writeable:
            view = pinned
        clmove.copy(queue, view, there, blocking=False, wait_for=[later(queue)])
        assert_same(clmove.get(reader, alias(pinned)), np.full(100, float(value)))


@pytest.mark.parametrize("join", [None, clmove.concatenate, clmove.stack])
def test_functions_that_return_an_array_are_done_with_a_pinned_source(queue, join):
    pinned = clmove.pinned_empty(queue, 100)
    pinned[:] = 1
    result = (join or clmove.to_device)(
        queue, [pinned] if join else pinned, wait_for=[later(queue)]
    )
    pinned[:] = 2
    assert (result.get() == 1).all()


def test_a_pinned_array_outlives_release_and_may_go_with_a_transfer_in_flight(context):
    queue = queue_elsewhere(context.devices)
    clmove.to_device(queue, np.zeros(1))
    before = queue.context.reference_count
    pinned = clmove.pinned_empty(queue, 1 << 22, np.int32)[::-1][::-1]
    pinned[:] = np.arange(1 << 22)
    there = cla.empty(queue, pinned.shape, pinned.dtype)
    clmove.copy(queue, there, pinned, blocking=False)
    clmove.release(queue.context)
    assert pinned[-1] == (1 << 22) - 1
    del pinned
    assert_same(there.get(), np.arange(1 << 22, dtype=np.int32))
    del there
    gc.collect()
    assert queue.context.reference_count <= before


@pytest.mark.parametrize(
    ("shape", "dtype"), [((), "f4"), ((0, 3), "u1"), (5, RECORD), ([2, 3], "c16")]
)
def test_pinned_empty_is_like_empty(queue, shape, dtype):
    found, expected = clmove.pinned_empty(queue, shape, dtype), np.empty(shape, dtype)
    assert type(found) is np.ndarray
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert found.flags.c_contiguous and found.flags.writeable and found.flags.aligned


@pytest.mark.parametrize(
    ("shape", "dtype", "error", "words"),
    [
        ((3, -1), "f4", ValueError, "negative"),
        (2.5, "f4", TypeError, "integer"),
        (3, object, TypeError, "Python objects"),
        ((2**40, 2**40), "f4", ValueError, "overflows"),
        (2**50, "u1", clmove.Error, "largest buffer"),
    ],
)
def test_bad_pinned_arrays_are_refused(queue, shape, dtype, error, words):
    with pytest.raises(error, match=words):
        clmove.pinned_empty(queue, shape, dtype)


def test_a_view_of_some_fields_is_refused_and_padding_is_not(queue):
    packed = np.dtype([("a", "u1"), ("b", "u1"), ("c", "u2")])
    point = np.dtype([(name, "f4") for name in "xyz"])
    for some in (
        clmove.pinned_empty(queue, 4, packed)[["a", "c"]],
        np.zeros(12, "f4").view(point)[["x", "z"]],
        np.zeros(12, "f4").view(point)[["x", "y"]],
    ):
        with pytest.raises(ValueError, match="some fields"):
            clmove.fill(queue, some, (1, 2))
    wide = np.dtype({"names": ["a", "b"], "formats": ["f4", "f4"], "itemsize": 32})
    aligned = np.dtype([("a", "u1"), ("b", "f8")], align=True)
    for whole in clmove.pinned_empty(queue, 4, wide), np.zeros(8, "f8").view(aligned):
        clmove.fill(queue, whole, (1, 2))
        assert whole.tolist() == [(1, 2)] * 4
