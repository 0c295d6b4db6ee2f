"""Plans, events and lifetimes."""

import copy
import gc
from unittest import mock

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from hypothesis import given
from hypothesis import strategies as st
from layouts import DTYPES, RECORD, SHAPES, Memory, assign, layouts

import clmove

ROUTES = ["auto", "dense", "rows", "tile", "records", "boxes", "generic"]


def numbered(queue, start=0):
    return cla.to_device(queue, np.arange(start, start + 36, dtype=np.int32).reshape(6, 6))


@given(st.data(), st.lists(st.tuples(SHAPES, DTYPES), max_size=5), st.sampled_from(ROUTES))
def test_a_plan_means_its_moves_in_order(queue, data, kinds, route):
    drawn = [data.draw(layouts(*kind)) for kind in kinds for _ in range(2)]
    size = max((size for _, size in drawn), default=0)
    memories = [Memory(queue, size, seed > 0, seed) for seed in range(3)]
    pairs = [data.draw(st.sampled_from(memories)).arrays(layout) for layout, _ in drawn]
    moves = list(zip(pairs[::2], pairs[1::2], strict=True))
    plan = clmove.Plan(queue, [(dst[0], src[0]) for dst, src in moves], route=route)
    for _ in range(2):
        plan.run()
        for dst, src in moves:
            assign(dst[1], src[1])
    for memory in memories:
        memory.check()


@given(st.data(), st.lists(st.tuples(SHAPES, DTYPES, st.booleans()), max_size=5))
def test_fills_keep_their_place_among_moves_and_are_rebound(queue, data, kinds):
    drawn = [data.draw(layouts(shape, dtype)) for shape, dtype, _ in kinds for _ in range(2)]
    size = max((size for _, size in drawn), default=0)
    places = [data.draw(st.integers(0, 2)) for _ in drawn]
    plan, memories = None, []
    for _ in range(2):
        memories += [Memory(queue, size, seed > 0, seed) for seed in range(3)]
        pairs = [memories[at - 3].arrays(x) for at, (x, _) in zip(places, drawn, strict=True)]
        moves = []
        for index, (dst, src) in enumerate(zip(pairs[::2], pairs[1::2], strict=True)):
            _, dtype, fills = kinds[index]
            value = (1.5, index, 9) if dtype == RECORD else 70 + index
            moves.append(clmove.Fill(dst[0], value) if fills else (dst[0], src[0]))
            if fills:
                dst[1][...] = value
            else:
                assign(dst[1], src[1])
        if plan:
            plan.rebind(moves)
        else:
            plan = clmove.Plan(queue, moves)
        plan.run()
    for memory in memories:
        memory.check()


def test_a_fills_value_is_copied_and_fixed(queue):
    a, value = numbered(queue), np.array(5)
    plan = clmove.Plan(queue, [clmove.Fill(a, value)])
    value[...] = 6
    for move in clmove.Fill(a, value), (a, a):
        with pytest.raises(ValueError, match="move 0: its dtype or fill value would change"):
            plan.rebind([move])
    assert plan.run() in a.events
    assert (a.get() == 5).all()


@pytest.mark.parametrize("dtype", ["g", "G", ">g", "g,G", [("x", "g", 2)]])
def test_the_padding_of_a_long_double_is_no_part_of_a_fills_value(queue, dtype):
    a, b, value = np.zeros(4, dtype), np.zeros(4, dtype), np.full(1, 1.5, dtype)
    if np.finfo("g").nmant == 63:
        value.view("u1").reshape(-1, np.dtype("g").itemsize)[:, 0 if dtype == ">g" else -1] ^= 0x55
    plan = clmove.Plan(queue, [clmove.Fill(a, 1.5)])
    plan.rebind([clmove.Fill(b, value)])
    plan.run()
    assert (b == np.full(4, 1.5, dtype)).all()


def test_an_encoding_error_names_its_subject(queue):
    with pytest.raises(ValueError, match="move 0: 'ascii' codec"):
        clmove.Plan(queue, [clmove.Fill(np.zeros(2, "S3"), "\xe9")])
    with pytest.raises(ValueError, match="field 0: 'ascii' codec"):
        clmove.Halo(queue, cla.empty(queue, 4, "S3"), 1, "constant", value="\xe9")


def test_a_plan_describes_itself(queue):
    a = numbered(queue)
    plan = clmove.Plan(queue, [(a[:, 0], a[:, 4]), clmove.Move(a[:, 5], a[:, 1])])
    assert (plan.launches, plan.temporary_bytes) == (1, 0)
    assert "boxes: 2 moves" in plan.explain()
    forced = clmove.Plan(queue, [(a, a.T)], route="tile", device_shape="cpu")
    assert "CPU shape, 144 temporary bytes" in forced.explain()
    assert "tile:" in forced.explain()


def test_a_move_that_shares_no_launch_takes_its_own_route(queue):
    values = np.arange(128 * 128, dtype=np.int32).reshape(128, 128)
    # A launch has 32 buffers, so the last of 17 pairs is left over.
    pairs = [(cla.to_device(queue, values * 0), cla.to_device(queue, values).T) for _ in range(17)]
    plan = clmove.Plan(queue, pairs)
    assert "1. boxes: 16 moves" in plan.explain()
    assert "2. tile:" in plan.explain()
    plan.run()
    assert all((dst.get() == values.T).all() for dst, _ in pairs)


def test_large_copies_of_every_word_share_a_launch_of_the_gpu_shape(queue):
    values = np.random.default_rng(1).integers(0, 256, (2000, 1600), dtype=np.uint8)
    src, dst = cla.to_device(queue, values), cla.to_device(queue, values * 0)
    expected, moves = values * 0, []
    # Short runs go by words of 1 to 16 bytes. The long ones are shifted, by bytes and by uints.
    for to, length in [(1, 3), (6, 6), (20, 12), (40, 24), (80, 48), (201, 601), (812, 700)]:
        expected[:, to : to + length] = values[:, :length]
        moves.append((dst[:, to : to + length], src[:, :length]))
    plan = clmove.Plan(queue, moves, route="boxes", device_shape="gpu")
    assert plan.launches == 1
    assert "DEPTH=4" in plan.explain()
    plan.run()
    assert (dst.get() == expected).all()


def test_a_wait_list_that_is_no_list_is_named(queue):
    a, b = numbered(queue), numbered(queue, 100)
    with pytest.raises(TypeError, match="wait_for must be a list of events, not int"):
        clmove.Plan(queue, [(a, b)]).run(wait_for=3)
    assert (a.get() == numbered(queue).get()).all()


def test_rebinding_swaps_arrays(queue):
    a, b = numbered(queue), numbered(queue, 100)
    host, other = np.zeros((2, 6), np.int32)
    plan = clmove.Plan(queue, [(a, b.T), (host, a[:, 1])])
    plan.rebind([(b, a.T), (other, b[:, 1])])
    plan.run()
    np.testing.assert_array_equal(b.get(), a.get().T)
    assert (other.tolist(), host.any()) == (list(range(6, 12)), False)


def test_a_refused_rebinding_leaves_the_plan_as_it_was(queue):
    a, b = numbered(queue), numbered(queue, 100)
    plan = clmove.Plan(queue, [(a, b.T)])
    for moves, words in [
        ([], "has 1 moves"),
        ([(a, b)], "src of move 0: .* strides"),
        ([(a, a.T)], "aliasing"),
        ([(a, b.get().T)], "host memory"),
    ]:
        with pytest.raises(ValueError, match=words):
            plan.rebind(moves)
    plan.run()
    np.testing.assert_array_equal(a.get(), np.arange(100, 136).reshape(6, 6).T)


def test_errors_name_the_move(queue):
    a = numbered(queue)
    repeated = cla.Array(queue, 6, np.int32, data=a.data, strides=(0,))
    with pytest.raises(ValueError, match="move 1: cannot broadcast"):
        clmove.Plan(queue, [(a, a), (a[0], a)])
    with pytest.raises(ValueError, match="move 0: dst overlaps itself"):
        clmove.Plan(queue, [(repeated, a[0])])
    with pytest.raises(ValueError, match="move 1: value must be one element"):
        clmove.Plan(queue, [(a, a), clmove.Fill(a, [1, 2])])
    with pytest.raises(ValueError, match="move 0: dst overlaps itself"):
        clmove.Plan(queue, [clmove.Fill(repeated, 0)])
    indices = cla.to_device(queue, np.array([6]))
    plan = clmove.Plan(queue, [clmove.Fill(a, 0), clmove.Move(a[:1], a, src_indices=indices)])
    plan.run()
    with pytest.raises(IndexError, match="move 1"):
        plan.check_indices()
    with pytest.raises(TypeError, match="move 0 must be a"):
        clmove.Plan(queue, (a, a))
    with pytest.raises(ValueError, match="route must be one of"):
        clmove.Plan(queue, [], route="fast")


def test_a_plan_keeps_its_arrays_and_outlives_release(context):
    own = cl.Context(context.devices)
    queue = cl.CommandQueue(own)
    a = cla.empty(queue, 1000, np.int64)
    plan = clmove.Plan(queue, [(a[::-1], np.arange(1000))])
    clmove.release(own)
    gc.collect()
    plan.run()
    assert a.get().tolist() == list(range(999, -1, -1))


def test_a_plan_cannot_be_copied(queue):
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.copy(clmove.Plan(queue, []))


def test_release_lets_go_of_the_context(context):
    own = cl.Context(context.devices)
    queue = cl.CommandQueue(own)
    before = queue.context.reference_count
    clmove.Plan(queue, [])
    assert own.reference_count > before
    clmove.release(own)
    assert own.reference_count == before


def test_the_queue_of_an_arrays_unsubmitted_event_is_flushed(queue):
    """Drivers here submit at once, so the events are imitations."""

    def event(status):
        class Imitation(cl.UserEvent):
            command_execution_status = getattr(cl.command_execution_status, status)
            command_queue = mock.Mock()

        imitation = Imitation(queue.context)
        imitation.set_status(cl.command_execution_status.COMPLETE)
        return imitation

    a = clmove.to_device(queue, np.zeros(4))
    a.events[:] = waiting, running = [event("QUEUED"), event("RUNNING")]
    clmove.fill(queue, a, 1)
    waiting.command_queue.flush.assert_called_once()
    running.command_queue.flush.assert_not_called()


def test_calls_follow_array_events_without_blocking(context, unordered_queue):
    queue = unordered_queue
    a, b = numbered(queue), numbered(queue, 100)
    clmove.copy(queue, a, b.T).wait()
    gate = cl.UserEvent(context)
    events = [clmove.fill(queue, a, 7, wait_for=[gate])]
    events += [clmove.copy(queue, b.T, a) for _ in range(30)]
    events.append(clmove.fill(queue, a, 8))
    pending = events[-1].command_execution_status
    gate.set_status(cl.command_execution_status.COMPLETE)
    assert pending != cl.command_execution_status.COMPLETE
    assert events[-2] in b.events
    assert len(b.events) < 12
    assert (b.get() == 7).all()
    assert (a.get() == 8).all()
