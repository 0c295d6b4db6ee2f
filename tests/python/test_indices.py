"""Index lists, against NumPy."""

import math
import threading

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from elsewhere import queue_elsewhere
from hypothesis import given
from hypothesis import strategies as st
from layouts import DTYPES, assert_same, assign, draw_array

import clmove

ROWS = st.lists(st.integers(0, 4), max_size=2)
POSITIONS = st.lists(st.sampled_from([0, 1, 2, 2, 3, 3]), max_size=3)
INDEX_TYPES = st.sampled_from(["i1", "u1", "i2", ">u2", "i4", ">i4", "u4", "i8", "u8"])


def draw_indices(data, queue, length, shape, unique=False):
    """Indices of either sign for NumPy, and the same as a list or as an array on either side."""
    size = math.prod(shape)
    rows = data.draw(
        st.lists(st.integers(0, length - 1), min_size=size, max_size=size, unique=unique)
    )
    dtype = np.dtype(data.draw(INDEX_TYPES))
    if dtype.kind == "i":
        rows = [row - length * data.draw(st.booleans()) for row in rows]
    indices = np.array(rows, int).reshape(shape)
    kind = data.draw(st.sampled_from(["list", "host", "device", "transposed"]))
    if kind == "list" and size > 0:
        return indices, indices.tolist()
    if kind == "transposed":
        return indices, clmove.to_device(queue, indices.T.astype(dtype)).transpose()
    array = indices.astype(dtype)
    return indices, clmove.to_device(queue, array) if kind == "device" else array


def draw_broadcast(data, shape):
    """A shape that NumPy's assignment broadcasts to this one."""
    kept = [data.draw(st.sampled_from([length, length, 1])) for length in shape]
    return data.draw(st.sampled_from([kept, kept[1:], kept[2:], [1, *kept]]))


def bits(array):
    return array.view(("V", array.dtype.itemsize))


@given(st.data(), st.integers(1, 20), POSITIONS, ROWS, DTYPES)
def test_gather_is_indexing(queue, data, length, positions, row, dtype):
    indices, given_indices = draw_indices(data, queue, length, draw_broadcast(data, positions))
    src_row = [data.draw(st.sampled_from([size, size, 1])) for size in row]
    src, src_twin, _ = draw_array(data, queue, [length, *src_row], dtype, 1)
    dst, dst_twin, memory = draw_array(data, queue, [*positions, *row], dtype, 2)
    clmove.gather(queue, dst, src, given_indices)
    assign(dst_twin, bits(src_twin)[indices, ...])
    memory.check()
    clmove.check_indices(queue)


@given(st.data(), st.integers(1, 20), POSITIONS, ROWS, DTYPES)
def test_scatter_is_assignment_by_index(queue, data, length, positions, row, dtype):
    unique = math.prod(positions) <= length // 2 and data.draw(st.booleans())
    indices, given_indices = draw_indices(data, queue, length, positions, unique)
    selected = [*positions, *row]
    src, src_twin, _ = draw_array(data, queue, draw_broadcast(data, selected), dtype, 1)
    dst, dst_twin, memory = draw_array(data, queue, [length, *row], dtype, 2)
    clmove.scatter(queue, dst, given_indices, src, unique=unique)
    values = np.empty(selected, bits(src_twin).dtype)
    values[...] = bits(src_twin)
    for position in np.ndindex(*positions):
        bits(dst_twin)[indices[position], ...] = values[(*position, ...)]
    memory.check()


@given(st.data(), POSITIONS, ROWS)
def test_both_lists_broadcast_as_in_numpy(queue, data, positions, row):
    to, dst_indices = draw_indices(data, queue, 4, positions)
    source, src_indices = draw_indices(data, queue, 5, draw_broadcast(data, positions))
    sums = np.zeros((4, *row), "i4")
    terms = np.arange(1, 1 + 5 * math.prod(row), dtype="i4").reshape(5, *row)
    found = clmove.to_device(queue, sums)
    move = clmove.Move(found, terms, op="add", dst_indices=dst_indices, src_indices=src_indices)
    clmove.Plan(queue, [move]).run()
    values = np.empty((*positions, *row), "i4")
    values[...] = terms[source]
    np.add.at(sums, to, values)
    assert_same(found, sums)


@pytest.mark.parametrize("shape", ["gpu", "cpu"])
@pytest.mark.parametrize("on_device", [False, True])
@pytest.mark.parametrize(
    ("dst", "src"), [("f4", "f4"), ("f4", "f8"), ("f2", "f2"), ("c8", "f4"), ("c8", "c8")]
)
def test_sums_have_the_bits_of_ufunc_at(queue, dst, src, on_device, shape):
    rng = np.random.default_rng(0)
    sums, terms = rng.random((7, 3)).astype(dst), rng.normal(size=(50, 3)).astype(src)
    to, source = rng.integers(-7, 7, 400), rng.integers(-50, 50, 400)
    found = clmove.to_device(queue, sums)
    lists = {
        "dst_indices": clmove.to_device(queue, to) if on_device else to,
        "src_indices": clmove.to_device(queue, source),
    }
    for ufunc in np.add, np.add, np.subtract:
        move = clmove.Move(found, terms, op=ufunc.__name__, **lists)
        clmove.Plan(queue, [move], device_shape=shape).run()
        ufunc.at(sums, to, terms[source])
        assert_same(found, sums)


@pytest.mark.parametrize("term", [1.0, 0.1, 2**-24 + 2**-50])
def test_equal_indices_on_the_device_all_count(queue, term):
    zeros, sums = np.zeros(100_000, "i4"), np.ones(1, "f4")
    found = clmove.to_device(queue, sums)
    clmove.scatter(queue, found, clmove.to_device(queue, zeros), term, op="add")
    # A Python float is added as a double. Some versions of NumPy do that only with an array.
    np.add.at(sums, zeros, np.full(len(zeros), term))
    assert_same(found, sums)


def test_the_last_copy_wins_unless_the_list_is_said_to_be_unique(queue):
    rows, values = np.array([0, 1, 0]), np.array([4, 5, 6])
    for indices in rows, clmove.to_device(queue, rows):
        found = np.zeros(2, int)
        clmove.scatter(queue, found, indices, values)
        assert list(found) == [6, 5]
    with pytest.raises(ValueError, match=r"unique is set, and dst_indices\[2\] repeats row 0"):
        clmove.scatter(queue, found, rows, values, unique=True)
    with pytest.raises(ValueError, match="unique has no effect"):
        clmove.Plan(queue, [clmove.Move(values, found, src_indices=rows, unique=True)])


def test_a_mask_on_the_host_selects_its_rows(queue):
    values, mask = np.arange(8.0).reshape(4, 2), np.array([True, False, False, True])
    found = np.zeros((2, 2))
    clmove.gather(queue, found, values, mask)
    assert_same(found, values[mask])
    clmove.scatter(queue, values, [False, True, True, False], 9.0)
    assert values.tolist() == [[0, 1], [9, 9], [9, 9], [6, 7]]
    with pytest.raises(TypeError, match="mask on the device"):
        clmove.gather(queue, found, values, clmove.to_device(queue, mask))


def test_a_list_that_runs_along_the_other_rows_is_refused(queue):
    move = clmove.Move(np.zeros((3, 2)), np.ones(5), dst_indices=[0], src_indices=[[1, 2]])
    with pytest.raises(ValueError, match="gather first"):
        clmove.Plan(queue, [move])


@pytest.mark.parametrize("shape", ["gpu", "cpu"])
def test_a_list_with_repeats_may_be_its_own_destination(queue, shape):
    values = np.random.default_rng(0).integers(0, 50, 50).astype("i4")
    found = clmove.to_device(queue, values)
    move = clmove.Move(found, found, op="add", dst_indices=found)
    clmove.Plan(queue, [move], device_shape=shape).run()
    np.add.at(values, values.copy(), values.copy())
    assert_same(found, values)


def test_arrays_without_a_context_work_in_every_call(queue):
    def bare(values):
        array = clmove.to_device(queue, np.array(values))
        return cla.Array(None, array.shape, array.dtype, data=array.base_data, events=array.events)

    sums, usual = bare([1, 2]), clmove.to_device(queue, np.array([10, 20]))
    clmove.copy(queue, sums, usual, op="add")
    clmove.copy(queue, usual, sums, op="add", blocking=False)
    clmove.scatter(queue, sums, bare([1, 1]), bare([100, 200]), op="add")
    assert list(clmove.get(queue, clmove.concatenate(queue, [sums, usual]))) == [11, 322, 21, 42]
    other = queue_elsewhere([queue.device])
    far = clmove.to_device(other, np.zeros(2, int))
    clmove.copy(queue, cla.Array(None, (2,), far.dtype, data=far.base_data), sums)
    assert list(far.get()) == [11, 322]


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
    for number in 300, np.uint16(300):
        with pytest.raises(ValueError, match="does not fit"):
            clmove.scatter(queue, counts, [1], number)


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
    fresh = queue_elsewhere([queue.device])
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
    clmove.release(fresh.context)
    with pytest.raises(IndexError, match=r"src_indices\[1\]"):
        clmove.get(fresh, found)
    assert list(clmove.get(fresh, found)) == [1, 0, 2]


def test_a_download_to_pinned_memory_raises_a_bad_index(queue):
    rows, values = (clmove.to_device(queue, np.array(a)) for a in ([0, 7], [1, 2]))
    pinned = clmove.pinned_empty(queue, 2, int)
    clmove.scatter(queue, values, rows, rows)
    with pytest.raises(IndexError, match=r"dst_indices\[1\]"):
        clmove.copy(queue, pinned, values)
    clmove.check_indices(queue)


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
        ([0, 1, 2**70], IndexError, "beyond 64 bits"),
        ([0, 1], ValueError, "to the listed rows of dst"),
        ([[0, 1], [2]], ValueError, "lengths differ"),
        ([0.0, 1.0, 2.0], TypeError, "integers"),
        ([True, False, True], IndexError, "mask of length 3"),
        ([[True] * 4], TypeError, "mask of 2 axes"),
        (None, TypeError, "an array or a list"),
        (slice(3), TypeError, "an array or a list"),
    ],
)
def test_bad_indices_are_refused(queue, indices, error, words):
    dst = clmove.to_device(queue, np.zeros(4))
    with pytest.raises(error, match=words):
        clmove.scatter(queue, dst, indices, np.ones(3))
    assert not dst.get().any()


def test_a_tuple_is_not_taken_for_a_list_of_rows(queue):
    grid = clmove.to_device(queue, np.zeros((3, 2), "i4"))
    for indices in ((0, 1), np.nonzero(np.eye(3, 2))):
        with pytest.raises(TypeError, match="is a tuple"):
            clmove.scatter(queue, grid, indices, 5)
    clmove.scatter(queue, grid, np.nonzero([0, 1, 1]), np.array([[1], [2]], "i4"))
    assert clmove.get(queue, grid).tolist() == [[0, 0], [1, 1], [2, 2]]
