"""Grids that go through the device in slabs."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from loops import run_trial

import clmove
from clmove import Stencil

PYTHON_TESTS = Path(__file__).parents[1]
OCLGRIND = ["sh", PYTHON_TESTS.parent / "support/oclgrind.sh", "oclgrind"]
HEAT = "u_next = 0.5f * u(0,0) + 0.125f * (u(-1,0) + u(1,0) + u(0,-1) + u(0,1));"


def noise(*shape, seed=0):
    return np.random.default_rng(seed).random(shape, "f4")


def on_device_alone(queue, body, fields, steps, **settings):
    arrays = {name: clmove.to_device(queue, cells) for name, cells in fields.items()}
    with Stencil(queue, body, arrays, schedule="plain", **settings) as stencil:
        stencil.run(steps)
    return {name: array.get() for name, array in arrays.items()}


@pytest.mark.parametrize("seed", range(103, 111))
def test_random_loops_in_slabs_have_numpys_bits(queue, seed):
    run_trial(seed, queue, is_small=seed % 2 == 0, in_slabs=True)


def test_slabs_pass_under_oclgrind():
    script = [sys.executable, PYTHON_TESTS / "loops.py", "Oclgrind", "1", "3", "small", "slabs"]
    result = subprocess.run([*OCLGRIND, *script], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_grid_larger_than_the_device_takes_slabs_unasked():
    code = """
import numpy as np, pyopencl as cl, pytest, clmove
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
cells = np.arange(600 * 32, dtype="f4").reshape(600, 32)
assert cells.nbytes > queue.device.global_mem_size
u = cells.copy()
with clmove.Stencil(queue, "u_next = u(1,0);", {"u": u}, boundary="wrap") as stencil:
    stencil.run(2)
    print(stencil.explain())
assert (u == np.roll(cells, -2, 0)).all()
with pytest.raises(ValueError, match="simulator"):
    clmove.Stencil([queue, queue], "u_next = u(1,0);", {"u": u})
"""
    command = [*OCLGRIND, "--global-mem-size", "65536", sys.executable, "-c", code]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "goes through the device in slabs" in result.stdout


@pytest.mark.parametrize("boundary", ["keep", "wrap", "reflect"])
@pytest.mark.parametrize("depth", [1, 3])
def test_earlier_time_levels_follow_their_leaders(queue, boundary, depth):
    body = """u_next = 0.5f * (u(-2,0) + u(1,0)) - 0.25f * (p(0,0) + q(0,0)) + u(0,1) / 8;
              p_next = u(0,0); q_next = p(0,0);"""
    fields = {name: noise(211, 24, seed=seed) for seed, name in enumerate("upq")}
    given = {name: cells.copy() for name, cells in fields.items()}
    out = np.zeros_like(given["p"])
    pins = {"boundary": boundary, "depth": depth, "device_bytes": 2 * out.nbytes}
    with Stencil(queue, body, given, **pins) as stencil:
        assert "in slabs" in stencil.explain()
        stencil.run(1)
        given = {name: cells.copy() for name, cells in given.items()}
        stencil.rebind(given)
        stencil.run(40)
        before = given["p"].copy()
        stencil.run(2, out={"p": out})
    wanted = on_device_alone(queue, body, fields, 43, boundary=boundary)
    assert all(np.array_equal(cells, wanted[name]) for name, cells in (given | {"p": out}).items())
    assert np.array_equal(given["p"], before)


def test_a_memory_mapped_file_is_a_host_array(queue, tmp_path):
    cells = noise(300, 40)
    np.save(tmp_path / "u.npy", cells)
    u = np.load(tmp_path / "u.npy", mmap_mode="r+")
    with Stencil(queue, HEAT, {"u": u}, device_bytes=u.nbytes // 2) as stencil:
        assert 0 < stencil.temporary_bytes <= u.nbytes // 2
        stencil.run(70)
    u.flush()
    wanted = on_device_alone(queue, HEAT, {"u": cells}, 70)["u"]
    assert np.array_equal(np.load(tmp_path / "u.npy"), wanted)


def test_a_run_in_slabs_stops_at_whole_steps(queue):
    cells = noise(300, 40)
    u, seen = cells.copy(), {}
    with Stencil(queue, HEAT, {"u": u}, device_bytes=u.nbytes // 2) as stencil:
        stencil.run(
            100,
            every=7,
            progress=lambda done, _: seen.update({done: u.copy()}),
            until=lambda: stencil.step > 20,
        )
        assert not stencil.is_torn
    assert list(seen) == [7, 14, 21]
    for steps, found in seen.items():
        assert np.array_equal(found, on_device_alone(queue, HEAT, {"u": cells}, steps)["u"])


def test_new_points_stay_within_the_bound(queue):
    def receivers(*shape):
        return clmove.Points("u", np.argwhere(np.ones(shape)), np.zeros((5, np.prod(shape)), "f4"))

    fields = {"u": noise(300, 40)}
    with Stencil(queue, HEAT, fields, receivers=receivers(1, 1), device_bytes=40000) as stencil:
        stencil.rebind_points(receivers=receivers(2, 3))
        with pytest.raises(ValueError, match="device_bytes is 40000"):
            stencil.rebind_points(receivers=receivers(300, 40))
        stencil.run(5)
        assert stencil.temporary_bytes <= 40000


def test_a_stray_read_leaves_the_fields_torn_until_they_are_restored(queue):
    u = np.zeros((300, 40), "f4")
    u[200, 3] = 7
    settings = {"params": {"w": np.float32([0, 0])}, "device_bytes": 20000}
    with Stencil(queue, "u_next = w[(int)u(1,0)];", {"u": u}, **settings) as stencil:
        with pytest.raises(IndexError):
            stencil.run(2)
        with pytest.raises(ValueError, match="overlap"):
            stencil.run(1, out={"u": u[::-1]})
        assert stencil.is_torn
        stencil.step = 0
        assert not stencil.is_torn


def test_a_stage_that_only_reduces_takes_no_steps_from_a_crossing(queue):
    def run(stages):
        u, peak = noise(3000, 40), np.zeros((), "f4")
        settings = {"reductions": {"peak": ("max", peak)}, "device_bytes": 30000}
        with Stencil(queue, stages, {"u": u}, schedule="plain", **settings) as stencil:
            stencil.run(2 * stencil.crossing_steps)
            assert peak == u.max()
            return stencil.crossing_steps

    assert run([HEAT, "peak_next = u(0,0);"]) >= 0.9 * run(HEAT + "peak_next = u_next;")


def test_a_grid_that_fits_takes_no_slabs(queue):
    u = noise(300, 40)
    with Stencil(queue, HEAT, {"u": u}, device_bytes=4 * u.nbytes) as stencil:
        assert "slabs" not in stencil.explain()


def test_too_little_memory_is_refused_with_the_least_that_would_do(queue):
    u = noise(300, 40)
    with pytest.raises(ValueError, match="may take 100 bytes of the device") as refusal:
        Stencil(queue, HEAT, {"u": u}, device_bytes=100)
    least = int(re.search(r"need (\d+)", str(refusal.value))[1])
    wanted = on_device_alone(queue, HEAT, {"u": u}, 3)["u"]
    with Stencil(queue, HEAT, {"u": u}, device_bytes=least) as stencil:
        stencil.run(3)
    assert np.array_equal(u, wanted)


@pytest.mark.parametrize(("bound", "error"), [(-1, ValueError), ("1G", TypeError)])
def test_a_bound_that_is_no_size_is_refused(queue, bound, error):
    with pytest.raises(error, match="device_bytes"):
        Stencil(queue, HEAT, {"u": noise(30, 40)}, device_bytes=bound)


def test_an_axis_on_which_only_some_arrays_wrap_is_not_cut(queue):
    fields = {"u": clmove.Field(noise(9000), boundary="wrap"), "v": noise(9000)}
    with pytest.raises(ValueError, match="cannot be cut across axis 0"):
        Stencil(queue, "u_next = v(1); v_next = u(-1);", fields, device_bytes=9000)
