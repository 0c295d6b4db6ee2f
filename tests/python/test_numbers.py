"""Conversion and arithmetic, against NumPy."""

import itertools

import numpy as np
import pytest
from elsewhere import queue_elsewhere
from layouts import assert_same

import clmove

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

TYPES = [np.dtype(letter) for letter in "?bBhHiIlLefdFD"]
SHAPES = ["gpu", "cpu"]


def samples(dtype, seed=0):
    """200 values: the ends of every type, ties in rounding, and noise."""
    rng = np.random.default_rng(seed)
    if dtype.kind == "c":
        parts = [samples(np.dtype(dtype.char.lower()), seed + i) for i in range(2)]
        return np.stack(parts, axis=1).view(dtype).ravel()
    powers = [2**n + step for n in (0, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63) for step in (-1, 0, 1)]
    if dtype.kind == "f":
        reals = [0.5, 1.5, 65519.9, 65520, 2.0**-25, 2.0**-24, 1e-40, 1e300, np.inf, np.nan]
        reals += [1 + 2.0**-11, 1 + 2.0**-11 + 2.0**-40, 1 + 3 * 2.0**-11 - 2.0**-40]
        values = np.array([*map(float, powers), *reals, *rng.random(40) * 300]).astype(dtype)
    else:
        values = np.array([*powers, 2**60 + 2**36 + 1], np.uint64).astype(dtype)
    noise = np.frombuffer(rng.bytes(200 * dtype.itemsize), dtype)
    if dtype.kind == "b":
        return noise.view(np.uint8) > 127
    return rng.permutation(np.concatenate([values, -values, noise[~np.isnan(noise)]])[:200])


def is_defined(values, dtype):
    """Where NumPy defines a cast."""
    if values.dtype.kind not in "fc" or dtype.kind not in "iu":
        return np.ones(values.shape, bool)
    whole = np.trunc(values.real.astype(np.float64))
    return (whole >= np.iinfo(dtype).min) & (whole < float(np.iinfo(dtype).max + 1))


def run(queue, dst, src, shape, op="copy"):
    on_device = clmove.to_device(queue, dst)
    move = clmove.Move(on_device, clmove.to_device(queue, src), op=op, casting="unsafe")
    clmove.Plan(queue, [move], device_shape=shape).run()
    return on_device.get()


def pairs():
    return [(a, b) for a, b in itertools.product(TYPES, TYPES) if (a.kind, b.kind) != ("b", "c")]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("op", ["copy", "negate"])
def test_every_conversion_has_the_bits_of_astype(queue, shape, op):
    for dst, src in pairs():
        if (op, src.kind) == ("negate", "b"):
            continue
        values = samples(src)
        wanted = -values if op == "negate" else values
        defined = is_defined(wanted, dst)
        found = run(queue, np.ones(200, dst), values, shape, op)
        assert found[defined].tobytes() == wanted.astype(dst)[defined].tobytes(), (dst, src)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("op", ["add", "subtract"])
def test_every_sum_is_that_of_ufunc_at(queue, shape, op):
    for dst, src in pairs():
        if (op, dst.kind, src.kind) == ("subtract", "b", "b"):
            continue
        old, terms = samples(dst), samples(src, 5)
        defined = is_defined(getattr(np, op)(old, terms), dst)
        found = run(queue, old, terms, shape, op)
        getattr(np, op).at(old, np.arange(200), terms)
        np.testing.assert_array_equal(found[defined], old[defined], f"{dst} and {src}")


def test_every_half_converts_both_ways(queue):
    halves = np.arange(2**16).astype(np.uint16).view(np.float16)
    halves = halves[~np.isnan(halves)]
    floats = run(queue, np.zeros(halves.shape, np.float32), halves, "auto")
    assert_same(floats, halves.astype(np.float32))
    ties = np.concatenate([(floats.view(np.uint32) + 4095 + i).view(np.float32) for i in range(3)])
    ties = ties[~np.isnan(ties)]
    assert_same(run(queue, np.zeros(ties.shape, np.float16), ties, "auto"), ties.astype(np.float16))


@pytest.mark.parametrize(
    ("dst", "src"), [("f4", ">f4"), (">f8", "f4"), (">c16", ">i2"), ("c8", ">c8")]
)
def test_host_arrays_of_the_other_byte_order_convert(queue, dst, src):
    values = samples(np.dtype(src).newbyteorder("=")).astype(src)
    found = np.ones(200, dst)
    clmove.copy(queue, found, values)
    assert_same(found, values.astype(dst))


def test_an_image_becomes_planes_of_floats(queue):
    image = np.random.default_rng(0).integers(256, size=(301, 403, 3), dtype=np.uint8)
    planes = clmove.to_device(queue, np.zeros((3, 301, 403), np.float32))
    clmove.copy(queue, planes, image.transpose(2, 0, 1))
    assert_same(planes, np.ascontiguousarray(image.transpose(2, 0, 1), np.float32))


def test_copy_takes_an_operation(queue):
    a = clmove.to_device(queue, np.arange(3.0))
    clmove.copy(queue, a, a[::-1], op="subtract")
    clmove.copy(queue, a, a, op="negate")
    assert a.get().tobytes() == np.array([2, -0.0, -2]).tobytes()


def test_a_copy_between_contexts_converts(queue):
    other = queue_elsewhere([queue.device])
    values = np.arange(12.0).reshape(3, 4)
    dst = clmove.to_device(queue, np.ones((4, 3), np.complex64))
    clmove.copy(queue, dst, clmove.to_device(other, values).T)
    assert_same(dst, np.ascontiguousarray(values.T, np.complex64))
    clmove.release(other.context)


@pytest.mark.parametrize("casting", ["no", "equiv", "safe", "same_kind"])
def test_casting_refuses_what_copyto_refuses(queue, casting):
    for dst, src in itertools.product(["i2", "u4", "f4", ">f4", "c8", "?"], repeat=2):
        found, values = np.zeros(3, dst), np.ones(3, src)
        if np.can_cast(src, dst, casting):
            clmove.copy(queue, found, values, casting=casting)
            assert found.all()
        else:
            with pytest.raises(TypeError, match="cannot cast"):
                clmove.copy(queue, found, values, casting=casting)
            assert not found.any()


@pytest.mark.parametrize(
    ("dst", "src", "options", "error", "words"),
    [
        ("i4", "f4", {}, TypeError, "'same_kind'"),
        ("i8", "u8", {"op": "add"}, TypeError, "the result is float64"),
        ("?", "?", {"op": "negate"}, TypeError, "cannot negate the type bool"),
        ("?", "c8", {"casting": "unsafe"}, TypeError, "to bool"),
        ("f4,f4", "f4,f4", {"op": "add"}, TypeError, "cannot add"),
        ("M8[s]", "M8[ms]", {}, TypeError, "dtypes differ"),
        ("f4", "f4", {"op": "max"}, ValueError, "op must be one of"),
        ("f4", "f4", {"casting": "any"}, ValueError, "casting must be one of"),
    ],
)
def test_bad_types_are_refused(queue, dst, src, options, error, words):
    with pytest.raises(error, match=f"move 0: .*{words}"):
        clmove.Plan(queue, [clmove.Move(np.zeros(3, dst), np.zeros(3, src), **options)])
