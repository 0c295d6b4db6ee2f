"""`Stencil`, against NumPy."""

import itertools
import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from PIL import Image
from stepped import reader, run_trial, step

import clmove

ROOT = Path(__file__).parents[2]
COUNT = "u_next = u(0,1) + k;"


@pytest.mark.parametrize(
    ("seed", "shape", "pins"),
    [
        (0, (100, 100), {}),
        (1, (1, 7), {}),
        (2, (300,), {"depth": 5}),
        (3, (9, 20, 36), {"schedule": "streamed", "depth": 2}),
        (4, (40, 72), {"schedule": "streamed", "depth": 3, "device_shape": "gpu"}),
        (5, (33, 41), {"schedule": "resident", "depth": 2, "device_shape": "gpu"}),
        (6, (5, 12, 16), {"schedule": "plain", "device_shape": "gpu"}),
        (7, (7, 19, 9), {"schedule": "local", "device_shape": "gpu", "item": (1, 4, 1)}),
    ],
)
def test_steps_have_numpys_bits(queue, seed, shape, pins):
    run_trial(seed, queue, shape, **pins)


@pytest.mark.parametrize(("radius", "rows"), [(1, 2), (2, 4)])
def test_bricks_that_end_with_the_grid_mirror_their_own_rows(queue, radius, rows):
    arrays = {"u": np.random.default_rng(0).integers(99, size=(7, 6 * rows, 12), dtype="u4")}
    sides = {"boundary": [("symmetric", "edge")] * 3, "value": [(0, 0)] * 3, "sign": [(1, 1)] * 3}
    terms = " + ".join(f"{7 + 2 * j} * u({j % 2}, {j}, -1)" for j in range(-radius, radius + 1))
    radii, u = (1, radius, 1), clmove.to_device(queue, arrays["u"])
    pins = {"depth": 2, "item": (1, rows, 4), "tile": (4, 4 * rows, 16), "device_shape": "gpu"}
    clmove.Stencil(queue, f"u_next = {terms};", {"u": u}, radius=radii, **sides, **pins).run(5)
    for _ in range(5):
        arrays = step(arrays, {"u": terms}, radii, {"u": sides}, {})
    assert (u.get() == arrays["u"]).all()


@pytest.mark.parametrize("shape", [(6, 9, 40), (2, 1, 40)])
def test_a_gpus_floor_negates_the_constants_that_it_meets_at_corners(queue, shape):
    arrays = {"u": np.random.default_rng(0).integers(99, size=shape, dtype="i4")}
    sides = {
        "boundary": [("symmetric", "constant"), ("constant", "reflect"), ("symmetric", "constant")],
        "value": [(0, 3), (5, 0), (0, 7)],
        "sign": [(-1, 1), (1, -1), (-1, 1)],
    }
    corners = itertools.product((-3, 0, 2), repeat=3)
    terms = " + ".join(f"{1 + 2 * i} * u{corner}" for i, corner in enumerate(corners))
    u = clmove.to_device(queue, arrays["u"])
    pins = {"schedule": "plain", "item": (1, 1, 1), "device_shape": "gpu"}
    clmove.Stencil(queue, f"u_next = {terms};", {"u": u}, **sides, **pins).run(1)
    assert (u.get() == step(arrays, {"u": terms}, (3, 3, 3), {"u": sides}, {})["u"]).all()


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_weights_correlate_in_vectors_too(queue, dtype):
    rng = np.random.default_rng(0)
    cells, weights = rng.random((6, 21, 10)).astype(dtype), rng.random((3, 5, 3)) - 0.5
    weights[0, 1] = 0
    sides = {
        "boundary": [("reflect", "constant")] * 3,
        "value": [(0, 2)] * 3,
        "sign": [(-1, 1)] * 3,
    }
    read = reader(cells, (1, 2, 1), sides)
    terms = [
        w * read(*np.subtract(at, (1, 2, 1)))
        for at, w in np.ndenumerate(weights.astype(dtype))
        if w
    ]
    u = clmove.to_device(queue, cells)
    pins = {"schedule": "local", "item": (1, 8, 1), "device_shape": "gpu"}
    clmove.Stencil.from_weights(queue, u, weights, **sides, **pins).run(1)
    assert clmove.get(queue, u).tobytes() == sum(terms[1:], terms[0]).tobytes()


def correlated(cells, weights, rule):
    radius = [n // 2 for n in weights.shape]
    sides = {"boundary": [(rule, rule)], "value": [(0, 0)], "sign": [(1, 1)]}
    read = reader(cells, radius, {name: one * cells.ndim for name, one in sides.items()})
    terms = [w * read(*np.subtract(at, radius)) for at, w in np.ndenumerate(weights) if w]
    return sum(terms[1:], terms[0])


def test_a_large_table_of_even_lengths_has_the_bits_of_its_sum(queue):
    rng = np.random.default_rng(0)
    cells, weights = rng.random((70, 90), "f4"), rng.random((64, 24), "f4")
    # A zero weight on an infinite cell is left out, and a sum of -0 stays so.
    weights[::9, ::4] = 0
    cells[:, 40:], cells[3, 5] = -0.0, np.inf
    u = clmove.to_device(queue, cells)
    blur = clmove.Stencil.from_weights(queue, u, weights, boundary="reflect", schedule="plain")
    assert np.count_nonzero(weights) > 1400
    blur.run(1)
    assert u.get().tobytes() == correlated(cells, weights, "reflect").tobytes()


def test_an_interleaved_image_runs_in_long_rows(queue):
    rng = np.random.default_rng(0)
    cells, weights = rng.random((20, 52, 3), "f4"), rng.random((3, 4, 1), "f4")
    once = correlated(cells, weights, "symmetric")
    u, v = clmove.to_device(queue, cells), clmove.to_device(queue, cells)
    blur = clmove.Stencil.from_weights(queue, u, weights, boundary="symmetric")
    assert "the short axis 2 runs as part of axis 1" in blur.explain()
    assert "-1..1, -2..1, 0..0" in blur.explain() and "copies it" not in blur.explain()
    blur.run(1, out={"u": v})
    assert v.get().tobytes() == once.tobytes()

    rgba = clmove.to_device(queue, np.full((20, 52, 4), 7, "f4"))
    clmove.copy(queue, rgba[:, :, :3], v)
    blur.rebind({"u": rgba[:, :, :3]})
    blur.run(1)
    assert (rgba.get()[:, :, :3] == correlated(once, weights, "symmetric")).all()
    assert (rgba.get()[:, :, 3] == 7).all()

    again = clmove.Stencil.from_weights(queue, u, weights, boundary="symmetric", **blur.choice)
    assert again.choice == blur.choice and blur.choice["tile"][2] == 0


def test_channels_mix_in_fortran_order_and_with_a_shorter_table(queue):
    cells = np.random.default_rng(0).integers(4, size=(30, 3), dtype="u1").T
    u, table = clmove.to_device(queue, cells.T).T, np.arange(256, dtype="u1")[::-1].copy()
    body = "u_next = lut[u(1, -1)] + CLMV_INDEX(0) * CLMV_INDEX(1);"
    mix = clmove.Stencil(queue, body, {"u": u}, params={"lut": table}, boundary="wrap")
    assert "the short axis 0 runs as part of axis 1" in mix.explain()
    mix.run(1, params={"lut": table[:4]})
    indices = np.outer(range(3), range(30)).astype("u1")
    assert (u.get() == table[np.roll(cells, (-1, 1), (0, 1))] + indices).all()


@pytest.mark.parametrize(
    "body",
    [
        "int a[3] = {u(-1,-1), u(0,0), u(1,1)}; u_next = a[m(0,0)];",
        "int a[3]; for (int i = 0; i < 3; i++) a[i] = u_at(i - 1, i - 1); u_next = *(a + m(0,0));",
        "u_next = u_at(m(0,0) - 1, m(0,0) - 1);",
    ],
)
def test_each_cell_has_its_own_private_memory(queue, body):
    rng = np.random.default_rng(0)
    cells, picks = (
        rng.integers(999, size=(20, 203), dtype="i4"),
        rng.integers(3, size=(20, 203), dtype="i4"),
    )
    u = clmove.to_device(queue, cells)
    clmove.Stencil(queue, body, {"u": u}, {"m": picks}, radius=1, boundary="wrap", depth=2).run(2)
    for _ in range(2):
        cells = np.choose(picks, [np.roll(cells, 1 - i, (0, 1)) for i in range(3)])
    assert (u.get() == cells).all()


def test_no_meaningless_cell_divides_by_zero(queue):
    """PoCL ignores the trap, unless the program has a handler of its own."""
    code = f"""if True:
        import faulthandler, numpy as np, pyopencl as cl, clmove
        devices = [d for p in cl.get_platforms() for d in p.get_devices()]
        devices = [d for d in devices if d.name == {queue.device.name!r}]
        context = cl.Context(devices[:1])
        queue = cl.CommandQueue(context)
        u, d = np.full((9, 203), 6, "i4"), np.full((9, 203), 3, "i4")
        body = "u_next = (u(0,-1) + u(0,1) + u(1,0)) / d(0,0);"
        stencil = clmove.Stencil(queue, body, {{"u": u}}, {{"d": d}}, depth=2)
        faulthandler.enable()
        stencil.run(3)
        assert (u == 6).all()"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture
def counter(queue):
    """After n steps, every cell is n."""
    u = cla.zeros(queue, (64, 64), np.int32)
    return u, clmove.Stencil(queue, COUNT, {"u": u}, params={"k": 1})


def test_out_leaves_the_field_and_params_stay_changed(queue, counter):
    u, stencil = counter
    v = cla.empty_like(u)
    event = stencil.run(3, out={"u": v}, params={"k": 5})
    assert event in v.events
    assert (v.get() == 15).all()
    assert not u.get().any()
    stencil.rebind({"u": v})
    stencil.run()
    assert (v.get() == 20).all()
    assert stencil.step == 4
    assert stencil.temporary_bytes == u.nbytes


@pytest.mark.parametrize("pins", [{"schedule": "plain"}, {"in_place": True}])
def test_a_chain_of_time_levels_is_right_on_the_host_into_out_and_in_parts(queue, pins):
    rng = np.random.default_rng(0)
    cells = {name: rng.integers(999, size=(9, 24), dtype="i4") for name in "upq"}
    expressions = {"u": "(u(-1,0) + u(0,1) - p(0,0) + q(0,0)) & 4095", "p": "u(0,0)", "q": "p(0,0)"}
    sides = {"boundary": [("keep", "keep")] * 2, "value": [(0, 0)] * 2, "sign": [(1, 1)] * 2}
    fields = {name: cla.to_device(queue, cells[name]) for name in "uq"} | {"p": cells["p"].copy()}
    body = "".join(f"{name}_next = {value};" for name, value in expressions.items())
    stencil = clmove.Stencil(queue, body, fields, boundary="keep", **pins)

    for steps in range(1, 8):
        out = {name: cla.zeros(queue, (9, 24), "i4") for name in rng.choice(["u", "q", "uq"])}
        parts = []
        stencil._pacer._units = 1  # two steps in the first part
        stencil.run(steps, out=out, progress=lambda done, _, parts=parts: parts.append(done))
        assert parts[0] == min(steps, 2)
        fields |= out
        stencil.rebind(out)
        stencil.run(steps)
        for _ in range(2 * steps):
            cells = step(cells, expressions, (1, 1), dict.fromkeys(cells, sides), {})
        assert (fields["p"] == cells["p"]).all()
        assert all((fields[name].get() == cells[name]).all() for name in "uq")


def test_numpy_arrays_and_tables_are_taken(queue):
    cells = np.arange(6, dtype=">i2").reshape(2, 3).T
    mask = np.broadcast_to(np.array([True, False]), (3, 2))
    body = "u_next = mask(0,0) ? table[u(0,0)] : u(0,0) * half_;"
    params = {"table": np.arange(10, 16, dtype=np.int8), "half_": 0.5}
    stencil = clmove.Stencil(queue, body, {"u": cells}, {"mask": mask}, params, radius=0)
    stencil.run(params={"table": np.arange(20, 26, dtype=np.int8)})
    assert cells.tolist() == [[20, 1], [21, 2], [22, 2]]


def test_the_choice_pins_another_stencil(queue, counter):
    u, stencil = counter
    again = clmove.Stencil(queue, COUNT, {"u": u}, params={"k": 1}, **stencil.choice)
    assert again.explain() == stencil.explain()
    assert f"depth {stencil.choice['depth']}" in stencil.explain()


def test_a_short_run_does_not_block(queue, counter):
    u, stencil = counter
    gate = cl.UserEvent(queue.context)
    event = stencil.run(5, wait_for=[gate])
    waiting = event.command_execution_status != cl.command_execution_status.COMPLETE
    gate.set_status(cl.command_execution_status.COMPLETE)
    assert waiting
    assert (u.get() == 5).all()


def test_progress_sees_whole_steps_and_can_stop(queue, counter, monkeypatch):
    monkeypatch.setattr("clmove._stencils.long_runs._PART_SECONDS", 1e-9)
    u, _ = counter
    v, seen = cla.empty_like(u), []
    stencil = clmove.Stencil(queue, COUNT, {"u": u}, params={"k": 1}, depth=2)

    def progress(done, steps):
        assert (v.get() == done).all()
        seen.append((done, steps))

    stencil.run(10, out={"u": v}, progress=progress)
    assert seen == [(4, 10), (8, 10), (10, 10)]
    with pytest.raises(ZeroDivisionError):
        stencil.run(10, progress=lambda done, _: 1 / (done - 8))
    assert (u.get() == 8).all()
    assert stencil.step == 18


def test_a_body_of_unknown_cost_begins_with_a_short_part(queue):
    u, seen = cla.zeros(queue, 8, np.int32), []
    body = "u_next = u(0); for (int i = 0; i < n[0]; i++) u_next++;"
    stencil = clmove.Stencil(queue, body, {"u": u}, params={"n": np.ones(1, "i4")}, depth=2)
    stencil.rebind({"n": np.full(1, 3, "i4")})
    stencil.run(200, progress=lambda done, _: seen.append(done))
    assert (seen[0], seen[-1]) == (4, 200)
    assert (u.get() == 600).all()


def test_a_comment_is_no_loop(queue):
    u, seen = cla.zeros(queue, 8, np.int32), []
    stencil = clmove.Stencil(queue, "u_next = u(0) + 1; // for a while", {"u": u}, depth=2)
    stencil.run(200, progress=lambda done, _: seen.append(done))
    assert seen == [200]


def test_ctrl_c_stops_a_long_run_at_a_whole_step(counter):
    u, stencil = counter
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    killer = subprocess.Popen(["sh", "-c", f"sleep 0.5; kill -INT {os.getpid()}"])
    with pytest.raises(KeyboardInterrupt):
        stencil.run(10**12)
    killer.wait()
    assert signal.signal(signal.SIGINT, handler) is signal.default_int_handler
    assert stencil.step > 0
    assert (u.get() == stencil.step).all()


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        (
            {"body": "\nu_next = u(0,2);", "radius": 1},
            clmove.Error,
            "line 2 of the body: an offset of u",
        ),
        ({"body": b""}, TypeError, "body must be a str"),
        ({"body": "u_next = 0;\0x"}, ValueError, "null character"),
        ({"fields": {}}, ValueError, "needs a field"),
        ({"fields": [np.zeros(3)]}, TypeError, "dict of names"),
        ({"fields": {"u": 3}}, TypeError, 'field "u"'),
        ({"fields": {"u": np.zeros((1,) * 4)}}, ValueError, "1 to 3"),
        ({"fields": {"u": np.zeros(3, "f4,f4")}}, TypeError, "no number type"),
        ({"fields": {"u": clmove.Field(np.zeros(3), width=2)}}, ValueError, "ghosts alone take 4"),
        ({"inputs": {"u": np.zeros((3, 3))}}, ValueError, "clashes with u"),
        ({"params": {"k": "1"}}, TypeError, 'param "k"'),
        ({"radius": (1, 1, 1)}, ValueError, "each of the 2 axes"),
        ({"radius": 33}, ValueError, "0 to 32"),
        ({"boundary": "mirror"}, ValueError, "boundary must be one of"),
        ({"depth": 0}, ValueError, "at least 1"),
        ({"schedule": "fast"}, ValueError, "schedule must be one of"),
    ],
)
def test_bad_settings_are_named(queue, settings, error, words):
    usual = {"body": "u_next = 0;", "fields": {"u": np.zeros((3, 3), "f4")}}
    with pytest.raises(error, match=words):
        clmove.Stencil(queue, **usual | settings)


def test_a_refused_run_changes_nothing(counter):
    u, stencil = counter
    for arguments, error, words in [
        ({"steps": -1}, ValueError, "negative"),
        ({"steps": 1.5}, TypeError, "integer"),
        ({"out": {"w": u}}, ValueError, "not a field"),
        ({"out": {"u": u[1:]}, "params": {"k": 9}}, ValueError, "length 63"),
        ({"out": {"u": u.view(np.float32)}}, TypeError, "has the type float"),
        ({"params": {"k": 0.5}}, TypeError, "cannot hold 0.5"),
        ({"params": {"k": 2**31}}, ValueError, "does not fit"),
        ({"params": {"k": 7, "j": 1}}, ValueError, "no param 'j'"),
    ]:
        with pytest.raises(error, match=words):
            stencil.run(**arguments)
    stencil.run()
    assert (u.get() == 1).all()
    stencil.release()
    with pytest.raises(ValueError, match="released"):
        stencil.run()


def test_the_examples_write_pictures(queue, tmp_path):
    runpy.run_path(str(ROOT / "examples/duct_flow.py"))["main"](
        tmp_path / "c.png", queue.device.name
    )
    runpy.run_path(str(ROOT / "examples/gray_scott.py"))["main"](tmp_path / "a.png", "500")
    subprocess.run([ROOT / "build/examples/heat", tmp_path / "b.png"], check=True)
    for name, size in (("a.png", (512, 512)), ("b.png", (512, 384)), ("c.png", (768, 272))):
        picture = Image.open(tmp_path / name)
        assert picture.size == size
        assert len(picture.getcolors(1 << 24)) > 100


def test_tiles_overlap_for_an_input_where_the_fields_need_none(queue):
    rng = np.random.default_rng(0)
    cells, added = rng.integers(99, size=(2, 12, 80), dtype="i4")
    u = clmove.to_device(queue, cells)
    pins = {"schedule": "gathered", "depth": 2, "tile": (0, 32), "device_shape": "gpu"}
    body = "u_next = 3 * u(0,0) + c(1,2);"
    stencil = clmove.Stencil(queue, body, {"u": u}, {"c": added}, boundary="wrap", **pins)
    stencil.run(2)
    assert stencil.choice["schedule"] == "gathered"
    assert (u.get() == 9 * cells + 4 * np.roll(added, (-1, -2), (0, 1))).all()


def test_later_arrays_may_lie_beyond_two_billion_cells_of_their_buffer(queue):
    cells = np.random.default_rng(0).integers(99, size=(4, 6, 16), dtype="u1")
    u = clmove.to_device(queue, cells)
    large = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 2**31 + cells.size)
    far = cla.Array(queue, cells.shape, "u1", data=large, offset=2**31)
    settings = {"boundary": "wrap", "schedule": "plain", "device_shape": "gpu"}
    stencil = clmove.Stencil(queue, "u_next = u(1,0,0);", {"u": u}, **settings)
    stencil.rebind({"u": far})
    clmove.copy(queue, far, u)
    stencil.run(1)
    stencil.run(1, out={"u": u})
    assert (clmove.get(queue, far) == np.roll(cells, -1, 0)).all()
    assert (u.get() == np.roll(cells, -2, 0)).all()
