"""Time loops: stages, temporaries, outputs, components, points and reductions."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from loops import run_trial
from PIL import Image
from stepped import reader

import clmove
from clmove import Field, Points, Stage, Stencil

HERE = Path(__file__).parent
WAYS = pytest.mark.parametrize(
    "pins", [{"schedule": "plain"}, {"depth": 2}], ids=["apart", "fused"]
)


def numbers(*shape, dtype="f4"):
    return np.random.default_rng(0).integers(-9, 10, shape).astype(dtype)


@pytest.mark.parametrize("seed", range(28))
def test_random_loops_have_numpys_bits(queue, seed):
    run_trial(seed, queue)


def test_random_loops_pass_under_oclgrind():
    script = [
        "sh",
        HERE.parent / "support/oclgrind.sh",
        "oclgrind",
        sys.executable,
        HERE / "loops.py",
    ]
    result = subprocess.run(
        [*script, "Oclgrind", "1", "7", "small"], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout
    assert "streamed" in result.stdout


def test_fused_temporaries_take_no_memory_and_explain_shows_the_stages(queue):
    u = clmove.to_device(queue, numbers(40, 64))
    stages = ["t_next = u(0,1);", Stage("u_next = t(-1,0);", np.s_[2:, :-3])]
    fused = Stencil(queue, stages, {"u": u}, temporaries={"t": "f4"}, depth=2)
    assert fused.temporary_bytes == u.nbytes
    assert "stage 0: fused, in phase 1 of 2\n  writes t\n  reads u(0..0, 1..1)" in fused.explain()
    assert "stage 1 on the region 2:40, 0:61: fused, in phase 2" in fused.explain()
    apart = Stencil(queue, stages, {"u": u}, temporaries={"t": "f4"}, schedule="plain")
    assert "stage 1 on the region 2:40, 0:61: alone" in apart.explain()
    assert (
        Stencil(queue, stages, {"u": u}, temporaries={"t": "f4"}, **apart.choice).choice
        == apart.choice
    )


@WAYS
def test_a_complex_field_has_two_components(queue, pins):
    cells = (numbers(9, 12) + 1j * numbers(12, 9).T).astype("c8")
    z, trace = clmove.to_device(queue, cells), np.zeros((3, 1), "c8")
    stages = [
        "w_next[0] = -z(0,1,1); w_next[1] = z(0,1,0);",
        "for (int k = 0; k < 2; k++) z_next[k] = w(0,0,k);",
    ]
    points = {
        "sources": Points("z", [[2, 3]], np.full((3, 1), 1j, "c8")),
        "receivers": Points("z", [[2, 2]], trace),
    }
    Stencil(
        queue,
        stages,
        {"z": z},
        boundary="constant",
        value=2 - 1j,
        temporaries={"w": "c8"},
        **points,
        **pins,
    ).run(3)
    for row in trace:
        cells = 1j * np.pad(cells[:, 1:], [(0, 0), (0, 1)], constant_values=2 - 1j)
        cells[2, 3] += 1j
        assert row == cells[2, 2]
    assert (z.get() == cells).all()


def test_a_loop_over_components_takes_its_offsets_from_a_table(queue):
    cells = numbers(10, 12, 2, 2)
    f, out = clmove.to_device(queue, cells), cla.zeros(queue, cells.shape, "f4")
    body = """const int dy[4] = {0, 1, 0, -1}, dx[4] = {1, 0, -1, 1};
              for (int i = 0; i < 4; i++)
                f_next[i / 2][i % 2] = f_at(dy[i], dx[i], i / 2, i % 2);"""
    Stencil(queue, body, {"f": Field(f, ndim=2)}, boundary="wrap").run(3, out={"f": out})
    for i, shift in enumerate([(0, -3), (-3, 0), (0, 3), (3, -3)]):
        assert (
            out.get()[..., i // 2, i % 2] == np.roll(cells[..., i // 2, i % 2], shift, (0, 1))
        ).all()


@pytest.mark.parametrize("shape", ["cpu", "gpu"])
def test_a_component_that_only_a_region_writes_is_read_everywhere(queue, shape):
    u, m = np.zeros(200, "f4"), numbers(200, 2)
    stages = ["u_next = u(0) + m(0, 1);", Stage("m_next[0] = u(-1);", np.s_[90:99])]
    Stencil(queue, stages, {"u": u, "m": Field(m, ndim=1)}, depth=2, device_shape=shape).run(2)
    assert (u == 2 * m[:, 1]).all()


def test_inputs_broadcast_without_memory_and_can_be_rebound(queue):
    total = cla.zeros(queue, (20, 64), "f4")
    row, column = clmove.to_device(queue, numbers(64)), clmove.to_device(queue, numbers(20, 1))
    stencil = Stencil(
        queue,
        "total_next = row(0,0) + column(0,1);",
        inputs={"row": row, "column": column},
        outputs={"total": total},
    )
    assert stencil.temporary_bytes == 0
    stencil.rebind({"row": 2 * row})
    stencil.run()
    assert (total.get() == 2 * numbers(64) + numbers(20, 1)).all()
    with pytest.raises(ValueError, match="axis 1 has the length 64 here, and 1"):
        stencil.rebind({"column": total + 1})


@WAYS
def test_reductions_leave_out_the_cells_that_a_stage_keeps(queue, pins):
    cells = numbers(9, 12, dtype="i4")
    results = {name: np.zeros((), "i4") for name in ("inner", "every", "none")}
    stages = [
        "u_next = inner_next = u(0,0);",
        "every_next = u(0,0); if (u(0,0) > 9) none_next = 0;",
    ]
    reductions = {
        name: ("min" if name == "none" else "sum", result) for name, result in results.items()
    }
    Stencil(queue, stages, {"u": cells.copy()}, boundary="keep", reductions=reductions, **pins).run(
        3
    )
    assert [int(r) for r in results.values()] == [cells[1:-1, 1:-1].sum(), cells.sum(), 2**31 - 1]


def test_a_param_on_the_device_is_read_at_each_run(queue):
    u, k = cla.zeros(queue, 8, "f4"), clmove.to_device(queue, np.array(2, "f4"))
    stencil = Stencil(queue, "u_next = u(0) + k;", {"u": u}, params={"k": k})
    stencil.run(2)
    clmove.fill(queue, k, 10)
    stencil.run(1)
    assert (u.get() == 14).all()


@WAYS
def test_until_ends_a_run_at_a_multiple_of_every(queue, pins):
    u, peak, seen = cla.zeros(queue, 40, "f4"), cla.zeros(queue, (), "f4"), []
    stages = ["u_next = u(1) + 1;", "peak_next = u(0);"]
    stencil = Stencil(queue, stages, {"u": u}, reductions={"peak": ("max", peak)}, **pins)
    stencil.run(
        1000, every=7, until=lambda: peak.get() > 15, progress=lambda done, _: seen.append(done)
    )
    assert (seen, stencil.step, float(u.get()[0])) == ([7, 14, 21], 21, 21)
    stencil.run(10, every=7, progress=lambda done, _: seen.append(done))
    assert (seen[3:], float(peak.get())) == ([7], 31)
    for settings, words in [
        ({"until": bool}, "needs every"),
        ({"every": 2}, "no effect"),
        ({"every": 0, "until": bool}, "at least 1"),
    ]:
        with pytest.raises(ValueError, match=words):
            stencil.run(5, **settings)


@WAYS
def test_a_long_run_of_points_goes_in_batches_on_any_queue(unordered_queue, pins):
    queue, steps = unordered_queue, 4500
    wavelet = numbers(steps, 1)
    u, out, trace = (cla.zeros(queue, shape, "f4") for shape in (40, 40, (steps, 1)))
    points = {
        "sources": Points("u", [9], clmove.to_device(queue, wavelet)),
        "receivers": Points("u", [5], trace),
    }
    stencil = Stencil(
        queue,
        ["t_next = u(0);", "u_next = t(1);"],
        {"u": u},
        temporaries={"t": "f4"},
        **points,
        **pins,
    )
    stencil.run(steps, out={"u": out})
    assert (clmove.get(queue, trace)[4:] == wavelet[:-4]).all()
    assert not clmove.get(queue, u).any()


@WAYS
def test_many_terms_of_one_cell_or_receiver_add_in_their_order(queue, pins):
    rng = np.random.default_rng(0)
    u, values, weights = rng.random(64, "f4"), rng.random(200, "f4"), rng.random(200, "f4")
    expected, taps, trace = u.copy(), rng.integers(64, size=200), np.zeros((1, 1), "f4")
    sources = Points("u", np.full((200, 1), 7), values[None])
    receivers = Points("u", taps.reshape(1, 200, 1), trace, weights[None])
    Stencil(queue, "u_next = u(0);", {"u": u}, sources=sources, receivers=receivers, **pins).run()
    expected[7] = sum(values, expected[7])
    assert (u == expected).all()
    assert trace[0, 0] == np.cumsum(weights * expected[taps])[-1]


def test_a_million_points_can_be_rebound(queue):
    cells, trace = numbers(1000, 1000), np.zeros((2, 10**6), "f4")
    where = np.random.default_rng(0).integers(1000, size=(10**6, 2))
    receivers = Points("u", where[:1], trace[:, :1])
    stencil = Stencil(
        queue,
        "u_next = u(0,1);",
        {"u": cells.copy()},
        boundary="wrap",
        receivers=receivers,
        depth=2,
    )
    stencil.rebind_points(receivers=Points("u", where, trace))
    stencil.run(2)
    assert (trace[1] == np.roll(cells, -2, 1)[tuple(where.T)]).all()
    with pytest.raises(ValueError, match="built without any in u"):
        stencil.rebind_points(sources=receivers)


def test_32_stages_are_the_limit(queue):
    u = numbers(200)
    Stencil(queue, ["u_next = u(1);"] * 32, {"u": u}, boundary="wrap").run(2)
    assert (u == np.roll(numbers(200), -64)).all()
    with pytest.raises(ValueError, match="at most 32 stages"):
        Stencil(queue, ["u_next = u(1);"] * 33, {"u": u})


@WAYS
def test_a_shorter_table_rebuilds_all_stages(queue, pins):
    u = np.arange(40, dtype="i4") % 2
    stages = ["u_next = u(1);", "u_next = table[u(1) & 3];"]
    stencil = Stencil(
        queue, stages, {"u": u}, params={"table": np.arange(4, dtype="i4")}, boundary="wrap", **pins
    )
    stencil.run(params={"table": np.array([2, 1], "i4")})
    assert u[:2].tolist() == [2, 1]
    with pytest.raises(IndexError, match="outside the table table"):
        stencil.run()


def test_weights_for_each_axis_are_a_stage_each(queue):
    cells, factors = numbers(20, 30, 3), [[1, 2, 1], np.arange(6), [2]]
    u = cells.copy()
    stencil = Stencil.from_weights(queue, u, factors, "reflect")
    stencil.run()
    sides = {"boundary": [("reflect",) * 2] * 3, "value": [(0, 0)] * 3, "sign": [(1, 1)] * 3}
    read = reader(cells, (1, 3, 0), sides)
    assert (
        u
        == sum(
            2 * a * b * read(i - 1, j - 3, 0)
            for i, a in enumerate([1, 2, 1])
            for j, b in enumerate(range(6))
        )
    ).all()
    assert "stage 2" in stencil.explain()
    with pytest.raises(ValueError, match="could be the rows of a table"):
        Stencil.from_weights(queue, u[..., 0], [[1, 2, 1], [1, 2, 1]])


SERIES = np.zeros((4, 1), "f4")
NUMBER = np.zeros((), "f4")
COPY = "u_next = u(0,0);"


@pytest.mark.parametrize(
    ("stages", "settings", "error", "words"),
    [
        (
            ["u_next = t(0,0);", "t_next = 1;"],
            {"temporaries": {"t": "f4"}},
            clmove.Error,
            "stage 0 reads the temporary t before",
        ),
        ([COPY, COPY], {"temporaries": {"t": "f4"}}, clmove.Error, "t_next is never assigned"),
        ([COPY, "int a = 1;"], {}, clmove.Error, "stage 1 assigns no"),
        ([COPY, "\nu_next = v;"], {}, clmove.Error, "stage 1: line 2"),
        (
            ["r_next = 1;", "u_next = r(0,0);"],
            {"reductions": {"r": ("sum", NUMBER)}},
            clmove.Error,
            "reads the reduction r",
        ),
        (
            [COPY, Stage(COPY, np.s_[:, 3:9])],
            {},
            IndexError,
            "region of stage 1 does not fit.*axis 1",
        ),
        ([Stage(COPY, np.s_[::2])], {}, ValueError, "stage 0.*the step 2"),
        ([Stage(COPY, np.s_[1, 1, 1])], {}, ValueError, "region has 3 axes"),
        ([Stage(COPY, np.s_[[0, -1]])], {}, TypeError, r"cannot have \[0, -1\]"),
        (
            ["u_next = u(1,0);", Stage(COPY, np.s_[0])],
            {"boundary": "keep"},
            ValueError,
            "stage 1 lies in the outer layers",
        ),
        ("u_next = k;", {"params": {"k": np.zeros(1, "f4")}}, clmove.Error, "even with one entry"),
        (
            COPY,
            {"sources": Points("u", [[0, 0]], SERIES.astype("c8"))},
            TypeError,
            "series is complex",
        ),
        ([], {}, ValueError, "no body"),
        ("u_next = u(i - 1, j);", {}, clmove.Error, "Offsets count from the cell itself"),
        (
            "u_next = u(0,0); f_next(1) = 0;",
            {"temporaries": {"f": np.dtype(("f4", 2))}},
            clmove.Error,
            r"written as f_next\[k\]",
        ),
        (
            COPY,
            {"inputs": {"c": Field(np.zeros((6, 8, 99), "f4"), ndim=2)}},
            ValueError,
            "99.*first",
        ),
        (COPY, {"sources": Points("u", [[0.5, 0]], SERIES, [1, 2])}, ValueError, r"needs \(1,\)"),
        (
            COPY,
            {"functions": "float f(void) { return u(0,0); }"},
            clmove.Error,
            "functions: line 1",
        ),
        (COPY, {"temporaries": {"t": NUMBER}}, TypeError, 'temporary "t".*dtype'),
        (COPY, {"reductions": {"r": ("mean", NUMBER)}}, ValueError, 'reduction "r".*mean'),
        (COPY, {"reductions": {"r": ("sum", SERIES)}}, ValueError, "must have no axes"),
        (COPY, {"inputs": {"c": np.zeros(5, "f4")}}, ValueError, "length 5 here, and 8 in u"),
        (COPY, {"inputs": {"c": np.zeros((6, 8, 2), "f4")}}, ValueError, "ndim"),
        (
            COPY,
            {"sources": Points("u", [[6, 0]], SERIES)},
            IndexError,
            "sources 0: point 0 lies outside.*index 6 on axis 0",
        ),
        (COPY, {"sources": Points("u", [[0, -1]], SERIES)}, IndexError, "point 0 lies outside"),
        (
            COPY,
            {"receivers": Points("u", [[0, 7.5]], SERIES)},
            IndexError,
            "receivers 0: point 0 lies outside.*beyond 7",
        ),
        (
            COPY,
            {"receivers": Points("u", [[0, np.nan]], SERIES)},
            IndexError,
            "outside the grid, at nan",
        ),
        (
            COPY,
            {"sources": Points("v", [[0, 0]], SERIES)},
            ValueError,
            'no field, output or temporary "v"',
        ),
        (COPY, {"sources": Points("u", [[0, 0]] * 2, SERIES)}, ValueError, r"shape \(steps, 2\)"),
        (COPY, {"sources": Points("u", [[[0, 0]]], SERIES)}, ValueError, "needs weights"),
        (
            COPY,
            {"sources": Points("u", [[0, 0]], SERIES), "receivers": Points("u", [[0, 0]], SERIES)},
            ValueError,
            "share memory",
        ),
    ],
)
def test_mistakes_are_named(queue, stages, settings, error, words):
    with pytest.raises(error, match=words):
        Stencil(queue, stages, {"u": numbers(6, 8)}, **settings)


def test_an_error_counts_points_as_the_list_does(queue):
    sources = [Points("z", [[cell]], SERIES.astype("c8")) for cell in (0, 9)]
    with pytest.raises(IndexError, match="sources 1: point 0"):
        Stencil(queue, "z_next[0] = 1;", {"z": np.zeros(9, "c8")}, sources=sources)


def test_a_reduction_without_terms_is_the_identity_and_does_not_block(queue):
    u, peak = clmove.to_device(queue, numbers(2, 16)), cla.zeros(queue, (), "f4")
    body = "u_next = peak_next = u(1,0);"
    stencil = Stencil(queue, body, {"u": u}, boundary="keep", reductions={"peak": ("max", peak)})
    gate = cl.UserEvent(queue.context)
    stencil.run(1, wait_for=[gate])
    gate.set_status(cl.command_execution_status.COMPLETE)
    assert peak.get() == -np.inf


def test_a_run_beyond_a_series_writes_nothing(queue):
    u, trace = numbers(6, 8), np.full((4, 1), 7, "f4")
    stencil = Stencil(queue, "u_next = 0;", {"u": u}, receivers=Points("u", [[0, 0]], trace))
    stencil.step = 1
    for calls in ({}, {"every": 1, "until": bool}):
        with pytest.raises(IndexError, match=r"receivers 0: .*step 4, and the series has 4 rows"):
            stencil.run(4, **calls)
    assert (u == numbers(6, 8)).all()
    assert (trace == 7).all()


@pytest.mark.parametrize("name", ["seismic_shot", "yee_scatterer", "poisson"])
def test_the_examples_check_themselves_and_draw(queue, tmp_path, name):
    path = tmp_path / "picture.png"
    runpy.run_path(str(HERE.parents[1] / "examples" / f"{name}.py"))["main"](
        path, queue.device.name
    )
    assert np.asarray(Image.open(path)).std() > 10


@pytest.mark.parametrize(
    ("planes", "stream", "boundary"), [(301, 100, "wrap"), (2100, 2100, "edge")]
)
def test_a_gpus_steady_loop_meets_each_point(queue, planes, stream, boundary):
    """The stages read only along the stream, or PoCL would get a kernel without that loop."""
    stages = ["h_next = h(0,0) + e(1,0) - e(0,0);", "e_next = e(0,0) + (h(0,0) - h(-1,0)) / 4;"]

    def run(**pins):
        rng = np.random.default_rng(planes)
        fields = {name: rng.random((planes, 64), "f4") for name in "eh"}
        rows = [0, planes - 1, 31, 32, *rng.integers(planes, size=8)]
        where = np.stack([rows, rng.integers(64, size=12)], axis=1)
        traces = np.zeros((6, 12), "f4")
        points = {
            "sources": Points("h", where[::2], rng.random((6, 6), "f4")),
            "receivers": Points("e", where, traces),
        }
        with Stencil(queue, stages, fields, boundary=boundary, **points, **pins) as stencil:
            stencil.run(6)
        return *fields.values(), traces

    found = run(schedule="streamed", device_shape="gpu", depth=3, tile=[stream, 64])
    assert all(map(np.array_equal, found, run(schedule="plain")))


@pytest.mark.parametrize("device_shape", ["gpu", "cpu"])
def test_an_earlier_term_stays_where_a_later_stage_keeps_its_cells(queue, device_shape):
    total = np.zeros((), "f4")
    stages = ["total_next = 100;", "u_next = u(1); total_next = 1;"]
    settings = {"boundary": "keep", "schedule": "plain", "device_shape": device_shape}
    reductions = {"total": ("sum", total)}
    Stencil(queue, stages, {"u": numbers(702)}, reductions=reductions, **settings).run(1)
    assert total == 2 * 100 + 700
