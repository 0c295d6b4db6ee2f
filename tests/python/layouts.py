"""Random strided arrays, each with a NumPy twin that says what should happen to it."""

import math

import numpy as np
import pyopencl as cl
from hypothesis import strategies as st
from pyopencl.array import Array

RECORD = np.dtype([("x", "f4"), ("id", "u2"), ("flag", "u1")])
DTYPES = st.sampled_from([np.dtype(name) for name in ("u1", "i2", "f4", "f8", "c16", RECORD)])
SHAPES = st.lists(st.integers(0, 5) | st.integers(1, 70), max_size=5).filter(
    lambda shape: math.prod(n + 1 for n in shape) < 40_000
)


class Memory:
    """Random bytes on the device or on the host."""

    def __init__(self, queue, size, on_device, seed):
        self.queue = queue
        self.expected = np.random.default_rng(seed).integers(256, size=size + 16, dtype=np.uint8)
        self.host = self.expected.copy()
        self.buffer = None
        if on_device:
            self.buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=self.host)

    def arrays(self, layout):
        """The array under test, and its twin."""
        twin = np.ndarray(buffer=self.expected, **layout)
        if self.buffer is None:
            return np.ndarray(buffer=self.host, **layout), twin
        return Array(self.queue, data=self.buffer, **layout), twin

    def check(self):
        if self.buffer is not None:
            cl.enqueue_copy(self.queue, self.host, self.buffer)
        np.testing.assert_array_equal(self.host, self.expected)


@st.composite
def layouts(draw, shape, dtype):
    """The arguments of a permuted, stepped, reversed or misaligned array, and its size."""
    offset = draw(st.sampled_from([0, 16, dtype.itemsize, 3]))
    strides = [0] * len(shape)
    size = dtype.itemsize
    start = offset
    for axis in draw(st.permutations(range(len(shape)))):
        step = draw(st.sampled_from([1, 1, 1, -1, 2]))
        strides[axis] = size * step
        if step < 0:
            offset += size * max(shape[axis] - 1, 0)
        size *= max(shape[axis], 1) * abs(step) + draw(st.sampled_from([0, 0, 1]))
    layout = {"shape": tuple(shape), "dtype": dtype, "strides": tuple(strides), "offset": offset}
    return layout, start + size


def draw_array(data, queue, shape, dtype, seed):
    """Returns an array on either side, its twin, and its memory."""
    layout, size = data.draw(layouts(shape, dtype))
    memory = Memory(queue, size, data.draw(st.booleans()), seed)
    return *memory.arrays(layout), memory


def assign(dst, src):
    """`dst[...] = src`, bit for bit."""
    bits = np.dtype(("V", dst.dtype.itemsize))
    dst.view(bits)[...] = src.view(bits).copy()


def assert_same(found, expected):
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert found.flags.c_contiguous
    if isinstance(found, Array):
        found = found.get()
    assert found.tobytes() == expected.tobytes()
