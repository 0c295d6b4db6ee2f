"""copy and fill, against NumPy."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.tools
import pytest
from elsewhere import queue_elsewhere
from hypothesis import given
from hypothesis import strategies as st
from layouts import DTYPES, RECORD, SHAPES, Memory, assign, draw_array, layouts

import clmove


@given(st.data(), SHAPES, DTYPES)
def test_copy_broadcasts_in_any_direction(queue, data, shape, dtype):
    kept = shape[data.draw(st.sampled_from([0, 0, 0, 1, 2])) :]
    src_shape = [data.draw(st.sampled_from([n, n, n, 1])) for n in kept]
    dst, dst_twin, dst_memory = draw_array(data, queue, shape, dtype, 1)
    src, src_twin, src_memory = draw_array(data, queue, src_shape, dtype, 2)
    assert isinstance(clmove.copy(queue, dst, src), cl.Event)
    assign(dst_twin, src_twin)
    dst_memory.check()
    src_memory.check()


@given(st.data(), SHAPES, DTYPES, st.booleans())
def test_an_overlapping_source_is_read_first(queue, data, shape, dtype, on_device):
    (to, size), (source, other_size) = (data.draw(layouts(shape, dtype)) for _ in range(2))
    memory = Memory(queue, max(size, other_size), on_device, 1)
    (dst, dst_twin), (src, src_twin) = memory.arrays(to), memory.arrays(source)
    clmove.copy(queue, dst, src)
    assign(dst_twin, src_twin)
    memory.check()


@given(st.data(), SHAPES, DTYPES)
def test_fill(queue, data, shape, dtype):
    dst, twin, memory = draw_array(data, queue, shape, dtype, 1)
    value = (1.5, 7, 9) if dtype == RECORD else 77
    clmove.fill(queue, dst, value)
    twin[...] = value
    memory.check()


def test_pyopencl_slices_and_pooled_memory(queue):
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    host = np.arange(60, dtype=np.float32).reshape(6, 10)
    a = cla.to_device(queue, host, allocator=pool)
    clmove.copy(queue, a[1::2, ::-3], a.T[2:5, 1:5])
    host[1::2, ::-3] = host.T[2:5, 1:5].copy()
    np.testing.assert_array_equal(a.get(), host)


def test_leading_unit_axes_of_the_source_are_dropped(queue):
    a = cla.zeros(queue, 3, np.int32)
    clmove.copy(queue, a, np.array([[[1, 2, 3]]], np.int32))
    assert a.get().tolist() == [1, 2, 3]


def test_a_nan_keeps_its_payload(queue):
    nan = np.array(0x7FA00001, np.uint32).view(np.float32)
    a = cla.zeros(queue, (4, 4), np.float32)
    clmove.fill(queue, a.T, nan)
    assert (clmove.get(queue, a[::-1]).view(np.uint32) == 0x7FA00001).all()


def strided(a, **changes):
    layout = {"shape": a.shape, "dtype": a.dtype, "strides": a.strides, "offset": 0} | changes
    return cla.Array(a.queue, data=a.base_data, **layout)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda q, a, b: clmove.copy(None, a, b), TypeError, "queue must be"),
        (lambda q, a, b: clmove.copy(q, a, [1, 2]), TypeError, "src must be"),
        (lambda q, a, b: clmove.copy(q, a.data, b), TypeError, "dst must be"),
        (lambda q, a, b: clmove.copy(q, a.view(np.int32), b), TypeError, "cannot cast"),
        (lambda q, a, b: clmove.copy(q, a, np.zeros((4, 5), "S4")), TypeError, "dtypes differ"),
        (lambda q, a, b: clmove.copy(q, a, np.zeros(5, object)), TypeError, "Python objects"),
        (lambda q, a, b: clmove.copy(q, a, b.T), ValueError, r"\(5, 4\) to dst of shape \(4, 5\)"),
        (lambda q, a, b: clmove.copy(q, a[0], b), ValueError, "broadcast"),
        (lambda q, a, b: clmove.copy(q, a, np.zeros([1] * 17, "f4")), ValueError, "17 axes"),
        (lambda q, a, b: clmove.copy(q, strided(a, offset=4), b), ValueError, "byte 84 of a 80"),
        (lambda q, a, b: clmove.copy(q, strided(a, strides=(0, 4)), b), ValueError, "itself"),
        (lambda q, a, b: clmove.copy(q, strided(a, offset=2**64), b), ValueError, "overflow"),
        (lambda q, a, b: clmove.copy(q, a, b, wait_for=[3]), TypeError, "wait_for"),
        (lambda q, a, b: clmove.fill(q, np.frombuffer(bytes(4), "u1"), 1), ValueError, "read-only"),
        (lambda q, a, b: clmove.fill(q, a, [1, 2]), ValueError, "one element"),
        (lambda q, a, b: clmove.fill(q, a, None), TypeError, "None"),
        (lambda q, a, b: clmove.fill(q, a, b[0, 0]), TypeError, "on the host"),
        (lambda q, a, b: clmove.copy(q, a, np.float32(1)), TypeError, "take scalars"),
        (lambda q, a, b: clmove.copy(q, a, np.ma.zeros(5, "f4")), TypeError, "masked"),
        (lambda q, a, b: clmove.fill(q, a.view(np.int32), 2**70), ValueError, "does not fit"),
    ],
)
def test_bad_arguments_write_nothing(queue, call, error, words):
    a, b = (cla.to_device(queue, np.full((4, 5), value, np.float32)) for value in (1, 2))
    with pytest.raises(error, match=words):
        call(queue, a, b)
    assert (a.get() == 1).all()


def test_a_view_of_some_fields_is_not_a_destination(queue):
    records = np.ones(4, RECORD)
    nested = np.ones(4, [("head", "u1"), ("body", RECORD, 2)])
    for whole in (records, nested["body"]):
        with pytest.raises(ValueError, match="some fields"):
            clmove.fill(queue, whole[["x", "flag"]][::2], 5)
        assert (whole["id"] == 1).all()


def test_an_array_of_another_context_is_refused(queue):
    foreign = clmove.to_device(queue_elsewhere(queue.context.devices), np.zeros(4))
    with pytest.raises(ValueError, match="buffer of dst belongs to another cl_context"):
        clmove.fill(queue, foreign, 0)


@pytest.mark.parametrize("shape", ["gpu", "cpu"])
def test_pixels_of_three_bytes_are_transposed(queue, shape):
    """They lie misaligned in local memory, which some drivers get wrong."""
    image = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    swapped = clmove.to_device(queue, np.zeros((640, 480, 3), np.uint8))
    source = clmove.to_device(queue, image).transpose((1, 0, 2))
    clmove.Plan(queue, [(swapped, source)], device_shape=shape).run()
    assert (swapped.get() == image.transpose(1, 0, 2)).all()
