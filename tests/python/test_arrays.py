"""The functions that return arrays."""

import runpy
from pathlib import Path

import numpy as np
import pyopencl.array as cla
import pytest
from hypothesis import given
from hypothesis import strategies as st
from layouts import DTYPES, SHAPES, assert_same, draw_array

import clmove

PARTICLE = np.dtype(
    [("id", "u1"), ("position", "f4", (2, 3)), ("state", [("mass", "f8"), ("kind", "i2")])],
    align=True,
)


@given(st.data(), SHAPES, DTYPES)
def test_new_arrays_are_c_ordered_copies(queue, data, shape, dtype):
    a, twin, memory = draw_array(data, queue, shape, dtype, 1)
    kinds = {
        clmove.get: np.ndarray,
        clmove.to_device: cla.Array,
        clmove.ascontiguousarray: cla.Array,
    }
    for function, kind in kinds.items():
        result = function(queue, a)
        assert isinstance(result, kind)
        assert_same(result, twin)
        clmove.fill(queue, result, 0)
    memory.check()


@given(st.data(), SHAPES.filter(len), DTYPES, st.lists(st.integers(0, 4), min_size=1, max_size=5))
def test_concatenate(queue, data, shape, dtype, lengths):
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    parts = []
    for seed, length in enumerate(lengths):
        shape[axis] = length
        parts.append(draw_array(data, queue, shape, dtype, seed))
    arrays, twins, _ = zip(*parts, strict=True)
    assert_same(clmove.concatenate(queue, arrays, axis), np.concatenate(twins, axis))


@given(st.data(), SHAPES, DTYPES, st.integers(1, 5))
def test_stack(queue, data, shape, dtype, count):
    axis = data.draw(st.integers(-len(shape) - 1, len(shape)))
    parts = [draw_array(data, queue, shape, dtype, seed) for seed in range(count)]
    arrays, twins, _ = zip(*parts, strict=True)
    assert_same(clmove.stack(queue, arrays, axis), np.stack(twins, axis))


@pytest.mark.parametrize("join", [clmove.concatenate, clmove.stack])
def test_joining_checks_its_arguments(queue, join):
    a = cla.zeros(queue, (2, 3), np.float32)
    with pytest.raises(ValueError, match="at least one"):
        join(queue, [])
    with pytest.raises(ValueError, match=r"\(3, 2\) in arrays\[1\]"):
        join(queue, [a, a.T])
    with pytest.raises(TypeError, match="dtypes differ"):
        join(queue, [a, a.view(np.int32)])
    with pytest.raises(IndexError, match="axis 3"):
        join(queue, [a, a], axis=3)


def test_stack_keeps_to_the_limit_on_axes(queue):
    with pytest.raises(ValueError, match="17 axes"):
        clmove.stack(queue, [np.zeros([1] * 16)])


def test_a_member_is_a_view_of_a_field(queue):
    raw = np.random.default_rng(0).integers(100, size=12 * PARTICLE.itemsize, dtype=np.uint8)
    host = raw.view(PARTICLE).reshape(3, 4)
    a = clmove.to_device(queue, host)
    position = clmove.member(a[::-1], "position")
    assert_same(clmove.get(queue, position), host[::-1]["position"])
    for array in (a, host):
        clmove.fill(queue, clmove.member(clmove.member(array, "state"), "kind"), -3)
    assert (host["state"]["kind"] == -3).all()
    assert clmove.get(queue, a).data.tobytes() == raw.tobytes()
    assert position.events is a.events


def test_a_member_must_exist(queue):
    with pytest.raises(ValueError, match="the fields are id, position, state"):
        clmove.member(cla.empty(queue, 2, PARTICLE), "x")
    with pytest.raises(TypeError, match="no fields"):
        clmove.member(cla.empty(queue, 2, np.float32), "x")


def test_a_device_failure_is_a_clmove_error(queue):
    endless = np.broadcast_to(np.uint8(1), 2**50)
    with pytest.raises(clmove.Error, match=r"(?i)allocat") as failure:
        clmove.to_device(queue, endless)
    assert failure.value.status < 0


def test_the_example_runs(capsys):
    root = Path(__file__).parents[2]
    runpy.run_path(str(root / "examples" / "strided_arrays.py"), run_name="__main__")
    assert capsys.readouterr().out.endswith("right\n")
