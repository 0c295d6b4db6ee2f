"""Index lists, against NumPy."""

import threading

import numpy as np
import pyopencl as cl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from layouts import DTYPES, assert_same, assign, draw_array

import clmove

ROWS = st.lists(st.integers(0, 4), max_size=2)


def draw_indices(data, queue, length, unique):
    """Indices of either sign for NumPy, and the same as a list or as an array on either side."""
    rows = data.draw(st.lists(st.integers(0, length - 1), max_size=12, unique=unique))
    indices = [row - length * data.draw(st.booleans()) for row in rows]
    kind = data.draw(st.sampled_from(["list", "i1", ">i4", "device i4", "device i8"]))
    if kind == "list":
        return indices, indices
    array = np.array(indices[::-1], kind.split()[-1])
    return indices, (clmove.to_device(queue, array) if "device" in kind else array)[::-1]


def bits(array):
    return array.view(("V", array.dtype.itemsize))


@given(st.data(), st.integers(1, 20), ROWS, DTYPES)
def test_gather_is_indexing(queue, data, length, row, dtype):
    indices, given_indices = draw_indices(data, queue, length, unique=False)
    src, src_twin, _ = draw_array(data, queue, [length, *row], dtype, 1)
    dst, dst_twin, memory = draw_array(data, queue, [len(indices), *row], dtype, 2)
    clmove.gather(queue, dst, src, given_indices)
    assign(dst_twin, bits(src_twin)[indices])
    memory.check()
    clmove.check_indices(queue)


@given(st.data(), st.integers(1, 20), ROWS, DTYPES)
def test_scatter_is_assignment_by_index(queue, data, length, row, dtype):
    indices, given_indices = draw_indices(data, queue, length, unique=True)
    shape = data.draw(st.sampled_from([[len(indices), *row], row]))
    src, src_twin, _ = draw_array(data, queue, shape, dtype, 1)
    dst, dst_twin, memory = draw_array(data, queue, [length, *row], dtype, 2)
    clmove.scatter(queue, dst, given_indices, src)
    bits(dst_twin)[indices] = bits(src_twin)
    memory.check()


@pytest.mark.parametrize(("dst", "src"), [("f4", "f4"), ("f4", "f8"), ("f2", "f2"), ("c8", "f4")])
def test_add_has_the_bits_of_add_at(queue, dst, src):
    rng = np.random.default_rng(0)
    sums, terms = rng.random((7, 3)).astype(dst), rng.normal(size=(50, 3)).astype(src)
    to, source = rng.integers(-7, 7, 400), rng.integers(-50, 50, 400)
    found = clmove.to_device(queue, sums)
    move = clmove.Move(
        found, terms, op="add", dst_indices=to, src_indices=clmove.to_device(queue, source)
    )
    plan = clmove.Plan(queue, [move])
    for _ in range(2):
        plan.run()
        np.add.at(sums, to, terms[source])
        assert_same(found, sums)


@given(st.data())
def test_lists_and_arrays_may_all_be_parts_of_one(queue, data):
    values = np.array(data.draw(st.lists(st.integers(0, 5), min_size=24, max_size=24)), "i4")
    found = clmove.to_device(queue, values)
    moves = []
    for _ in range(3):
        to, source, rows = (
            slice(start, start + 6) for start in data.draw(st.tuples(*[st.integers(0, 18)] * 3))
        )
        moves.append(clmove.Move(found[to], found[source], src_indices=found[rows]))
        values[to] = values[source][values[rows]]
    clmove.Plan(queue, moves, device_shape=data.draw(st.sampled_from(["gpu", "cpu"]))).run()
    assert_same(found, values)


def test_real_numbers_do_not_become_complex_over_their_own_indices(queue):
    dst = np.zeros(2, np.complex64)
    for array in dst, clmove.to_device(queue, dst):
        with pytest.raises(ValueError, match="share memory"):
            clmove.gather(queue, array, np.ones(1, "f4"), array.view(np.int64))


def test_a_number_can_be_scattered(queue):
    counts = clmove.to_device(queue, np.zeros(3, "u1"))
    clmove.scatter(queue, counts, [1], 7)
    clmove.scatter(queue, counts, [2, 1, 2], 1, op="add")
    assert list(counts.get()) == [0, 8, 2]
    with pytest.raises(TypeError, match="cannot cast"):
        clmove.scatter(queue, counts, [1], 0.5)


def test_a_plan_with_an_empty_list_can_be_rebound(queue):
    def moves():
        whole, none = (clmove.to_device(queue, np.ones(n)) for n in (3, 0))
        return [
            clmove.Move(none, whole, src_indices=[]),
            clmove.Move(np.ones(3), none, dst_indices=[]),
        ]

    plan = clmove.Plan(queue, moves())
    plan.rebind(moves())
    assert plan.launches == 0


@pytest.mark.parametrize("dtype", ["i2", "i4"])
def test_a_host_list_is_read_after_the_wait_list(queue, dtype):
    rows, found = np.zeros(2, dtype), np.zeros(2)
    gate = cl.UserEvent(queue.context)

    def arrive():
        rows[...] = 1
        gate.set_status(cl.command_execution_status.COMPLETE)

    threading.Timer(0.1, arrive).start()
    clmove.gather(queue, found, np.array([3.0, 4.0]), rows, wait_for=[gate])
    assert list(found) == [4, 4]


def test_an_array_is_permuted_in_place(queue):
    values, order = np.arange(300.0).reshape(100, 3), np.random.default_rng(0).permutation(100)
    found = clmove.to_device(queue, values)
    clmove.gather(queue, found, found, order)
    assert_same(found, values[order])
    clmove.scatter(queue, found, order, found)
    assert_same(found, values)


def test_arrays_share_a_list_in_one_launch_and_can_be_rebound(queue):
    arrays = [np.arange(30.0).reshape(10, 3), np.arange(10, dtype="i4"), np.arange(10, dtype="u1")]
    sources = [clmove.to_device(queue, array) for array in arrays]
    packed = [clmove.to_device(queue, array[:3]) for array in arrays]

    def moves(indices, **options):
        pairs = zip(packed, sources, strict=True)
        return [clmove.Move(*pair, src_indices=indices, **options) for pair in pairs]

    plan = clmove.Plan(queue, moves(clmove.to_device(queue, np.array([0, 0, 0]))))
    assert plan.launches == 1
    rows = clmove.to_device(queue, np.array([9, -2, 4]))
    plan.rebind(moves(rows))
    plan.run()
    for found, array in zip(packed, arrays, strict=True):
        assert_same(found, array[[9, -2, 4]])

    fixed = clmove.Plan(queue, moves([1, 2, 3]))
    fixed.rebind(moves([1, 2, 3]))
    for other in moves([1, 2, 4]), moves(rows), moves([1, 2, 3], op="add"):
        with pytest.raises(ValueError, match="cannot rebind move 0"):
            fixed.rebind(other)


def test_a_bad_index_on_the_device_skips_its_row_and_is_reported_once(queue):
    rows = clmove.to_device(queue, np.array([1, 3, -4, -3]))
    found, values = np.full(4, 9.0), np.arange(3.0)
    with pytest.raises(IndexError, match=r"^src_indices\[1\]"):
        clmove.gather(queue, found, values, rows)
    assert list(found) == [1, 9, 9, 0]
    clmove.check_indices(queue)

    plan = clmove.Plan(
        queue, [(np.zeros(3, complex), values), clmove.Move(values, found, dst_indices=rows)]
    )
    with pytest.raises(IndexError, match=r"move 1: dst_indices\[1\]"):
        plan.run()
    assert list(values) == [0, 1, 2]
    plan.check_indices()


@pytest.mark.parametrize("planned", [False, True])
def test_a_bad_index_outlasts_its_plan_and_configure(queue, planned):
    fresh = cl.CommandQueue(cl.Context([queue.device]))
    rows, values = (clmove.to_device(fresh, np.array(a)) for a in ([1, 99, 2], range(5)))
    found = clmove.to_device(fresh, np.zeros(3, int))
    if planned:
        plan = clmove.Plan(fresh, [clmove.Move(found, values, src_indices=rows)])
        clmove.configure(fresh, staging_bytes=1 << 20)
        plan.run()
        plan.release()
    else:
        clmove.gather(fresh, found, values, rows)
    clmove.configure(fresh, staging_bytes=1 << 21)
    with pytest.raises(IndexError, match=r"src_indices\[1\]"):
        clmove.get(fresh, found)
    assert list(clmove.get(fresh, found)) == [1, 0, 2]


def test_a_pinned_list_is_read_after_its_transfer(queue):
    rows = clmove.pinned_empty(queue, 2_000_000, np.int32)
    rows[...] = -9
    clmove.copy(queue, rows, clmove.to_device(queue, np.ones(rows.shape, np.int32)))
    found = np.zeros(2)
    clmove.gather(queue, found, np.array([3.0, 4.0]), rows[-2:])
    assert list(found) == [4, 4]


@pytest.mark.parametrize(
    ("indices", "error", "words"),
    [
        ([0, 4, 1], IndexError, r"dst_indices\[1\] is 4"),
        ([0, -5, 1], IndexError, r"dst_indices\[1\] is -5"),
        (np.array([0, 1, 2**64 - 1], np.uint64), IndexError, r"dst_indices\[2\]"),
        ([3, 0, -1], ValueError, r"dst_indices\[2\] repeats row 3 of dst_indices\[0\]"),
        ([0, 1], ValueError, "to the listed rows of dst"),
        ([[0, 1, 2]], ValueError, "one axis"),
        ([0.0, 1.0, 2.0], TypeError, "integers"),
        ([True, False, True], TypeError, "integers"),
        (None, TypeError, "an array or a list"),
        (slice(3), TypeError, "an array or a list"),
    ],
)
def test_bad_indices_are_refused(queue, indices, error, words):
    dst = clmove.to_device(queue, np.zeros(4))
    with pytest.raises(error, match=words):
        clmove.scatter(queue, dst, indices, np.ones(3))
    assert not dst.get().any()
