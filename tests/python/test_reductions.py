"""reduce and dot against NumPy, and sums of reals against exact fractions."""

import math
from fractions import Fraction

import numpy as np
import pyopencl as cl
import pytest

import clmove


def on_device(queue, array):
    return clmove.to_device(queue, np.asarray(array))


def reduced(queue, src, op="sum", dtype=None, shape=()):
    dst = np.empty(shape, dtype or src.dtype)
    clmove.reduce(queue, dst, src, op)
    return dst


@pytest.mark.parametrize("shape", [(), (1, 1, 1), (7,), (5, 1), (9, 1, 1), (9, 1, 7), (9, 5, 7)])
def test_dst_is_the_reverse_of_a_broadcast(queue, shape):
    padded = np.random.default_rng(1).integers(-999, 999, (11, 7, 9)).astype(np.float32)
    inner = np.s_[1:-1, 1:-1, -2:0:-1]
    lengths = (1,) * (3 - len(shape)) + shape
    axes = tuple(axis for axis in range(3) if lengths[axis] == 1)
    dst = on_device(queue, np.zeros(shape, np.float32))
    for op, function in {"sum": np.sum, "max": np.max}.items():
        clmove.reduce(queue, dst, on_device(queue, padded)[inner], op)
        np.testing.assert_array_equal(dst.get(), function(padded[inner], axes).reshape(shape))


@pytest.mark.parametrize("decades", [0, 8, 30, 300])
def test_a_sum_is_the_exact_one_rounded_once_in_any_order(queue, decades):
    random = np.random.default_rng(decades)
    terms = random.normal(size=70_000) * 10.0 ** random.uniform(-decades, decades, 70_000)
    terms = np.concatenate([terms, -terms[:-100]])
    for _ in range(2):
        assert reduced(queue, on_device(queue, random.permutation(terms))) == math.fsum(terms)


def test_floats_are_rounded_only_to_the_dtype_of_dst(queue):
    big = np.finfo(np.float32).max
    terms = np.array([big, big, 1, 2**-24, 2**-60, 1e-45, -big, -big], np.float32)
    assert reduced(queue, terms) == 1 + 2**-23
    assert reduced(queue, terms, dtype=np.float64) == float(sum(map(Fraction, terms.tolist())))
    assert reduced(queue, terms[2:4]) == 1
    assert reduced(queue, terms[5:6]) == terms[5]
    assert reduced(queue, terms[:2]) == np.inf
    assert reduced(queue, terms[:2], dtype=np.float64) == 2 * float(big)


@pytest.mark.parametrize(
    ("terms", "total", "most"),
    [
        ([1, np.nan, np.inf], np.nan, np.nan),
        ([-np.inf, 1], -np.inf, 1),
        ([np.inf, -np.inf], np.nan, np.inf),
        ([-0.0, -0.0], 0.0, -0.0),
        ([-0.0, 0.0], 0.0, 0.0),
    ],
)
def test_special_values(queue, terms, total, most):
    for op, expected in {"sum": total, "max": most}.items():
        found = reduced(queue, np.array(terms, np.float32), op)
        assert found.tobytes() == np.float32(expected).tobytes()


def test_integers_are_summed_in_64_bits_and_booleans_counted(queue):
    assert reduced(queue, np.full(1000, -128, np.int8), dtype=np.int64) == -128_000
    assert reduced(queue, np.array([5, -128], np.int8), "max_abs", np.int16) == 128
    assert reduced(queue, np.array([0, 1, 7], np.uint8).view(bool), dtype=np.int64) == 2


def test_the_greatest_magnitude_of_signed_integers_fits_the_unsigned_type(queue):
    most = np.zeros((), "u1")
    clmove.reduce(queue, most, np.array([-128, 3], "i1"), "max_abs")
    assert most == 128


def test_complex_numbers_are_summed(queue):
    terms = np.array([[1 + 2j, 3 - 1j], [5j, 4]], np.complex64)
    np.testing.assert_array_equal(reduced(queue, terms, shape=(2,)), terms.sum(0))


def test_dot_broadcasts_and_takes_the_common_dtype(queue):
    matrix = np.random.default_rng(2).normal(size=(6, 50)).astype(np.float32)
    vector = np.arange(50, dtype=">i2")
    dst = np.empty((6, 1), np.float32)
    clmove.dot(queue, dst, on_device(queue, matrix), vector)
    np.testing.assert_array_equal(dst[:, 0], np.float32([math.fsum(r) for r in matrix * vector]))


def test_nothing_has_a_sum_and_no_maximum(queue):
    nothing = np.empty((0, 3), np.float32)
    assert (reduced(queue, nothing, shape=(3,)) == 0).all()
    assert reduced(queue, nothing, "max", shape=(0, 1)).size == 0
    with pytest.raises(ValueError, match="src is empty, so it has no max"):
        reduced(queue, nothing, "max")


def test_a_result_on_the_device_does_not_block_and_follows_the_events(queue, unordered_queue):
    src, dst = on_device(queue, np.ones(100, np.float32)), on_device(queue, np.float32(0))
    gate = cl.UserEvent(queue.context)
    clmove.fill(unordered_queue, src, 3, wait_for=[gate])
    done = clmove.reduce(unordered_queue, dst, src)
    assert dst.events == [done]
    gate.set_status(cl.command_execution_status.COMPLETE)
    assert clmove.get(unordered_queue, dst) == 300


def test_a_result_in_pinned_memory_is_there_at_once_and_raises_a_bad_index(queue):
    src, dst = on_device(queue, np.ones(4, np.float32)), clmove.pinned_empty(queue, (), np.float32)
    clmove.reduce(queue, dst, src)
    assert dst == 4
    clmove.gather(queue, src[:1], src[2:], on_device(queue, [9]))
    with pytest.raises(IndexError, match="outside its axis"):
        clmove.reduce(queue, dst, src)


@pytest.mark.parametrize(
    ("dst", "src", "op", "error", "words"),
    [
        (np.zeros(()), np.ones(3), "mean", ValueError, "one of sum, min, max, max_abs"),
        (np.zeros(()), np.ones(3), "dot", ValueError, "one of sum, min, max, max_abs"),
        (np.zeros(3), np.ones((3, 4)), "sum", ValueError, "or 1 to reduce the axis"),
        (np.zeros((), int), np.ones(3), "sum", TypeError, "does not fit a dst of int64"),
        (np.zeros((), complex), np.ones(3), "sum", TypeError, "does not fit a dst of complex"),
        (np.zeros(()), np.ones(3, complex), "max_abs", TypeError, "src is complex"),
        (np.zeros(()), np.zeros(3, "S8"), "max", TypeError, "no number type"),
        (np.zeros(()), [1.0], "sum", TypeError, "src must be"),
    ],
)
def test_bad_arguments(queue, dst, src, op, error, words):
    with pytest.raises(error, match=words):
        clmove.reduce(queue, dst, src, op)
    assert not dst.any()


def test_bad_factors(queue):
    with pytest.raises(ValueError, match=r"a of shape \(3,\) with b of \(4,\)"):
        clmove.dot(queue, np.zeros(()), np.ones(3), np.ones(4))
    with pytest.raises(TypeError, match="b is complex"):
        clmove.dot(queue, np.zeros(()), np.ones(3), np.ones(3, complex))
