"""What a stencil's body means: its reads, its stores, its names and its text."""

import numpy as np
import pytest
from elsewhere import queue_elsewhere
from programs import on_the_host, random_body

import clmove

# One for each kernel. The grids below have two axes and rows of whole vectors.
SCHEDULES = [
    {"schedule": "plain"},
    {"schedule": "streamed", "depth": 2},
    {"schedule": "plain", "device_shape": "gpu", "item": (2, 4)},
    {"schedule": "resident", "depth": 2, "device_shape": "gpu"},
    {"schedule": "local", "device_shape": "gpu"},
]
on_every_schedule = pytest.mark.parametrize(
    "pins", SCHEDULES, ids=lambda p: "-".join(map(str, p.values()))
)
RAMP = np.arange(20, dtype="i4") ** 2


def run(queue, body, cells, steps=1, **settings):
    u = clmove.to_device(queue, np.asarray(cells))
    clmove.Stencil(queue, body, {"u": u}, **settings).run(steps)
    return clmove.get(queue, u)


def moved(queue, values, dtype):
    result = np.empty(values.shape, dtype)
    clmove.copy(queue, result, clmove.to_device(queue, values), casting="unsafe")
    return result


# ---- Stores ----


def hard_reals(dtype):
    edges = [
        sign * (2.0**bits + d)
        for bits in (7, 8, 15, 16, 31, 32, 63, 64)
        for sign in (1, -1)
        for d in (-1, -0.5, 0)
    ]
    others = [0, -0.0, 0.9, -0.9, 300, -300, 1e30, -1e30, np.inf, -np.inf, np.nan]
    return np.resize(np.array(edges + others, dtype), (6, 64))


@on_every_schedule
def test_a_real_is_stored_in_an_integer_as_a_move_does(queue, pins):
    reals = hard_reals("f4")
    kinds = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "b1"]
    fields = {kind: np.zeros(reals.shape, kind) for kind in kinds}
    body = "".join(f"{kind}_next = x(0,0);" for kind in kinds)
    clmove.Stencil(queue, body, fields, {"x": reals}, **pins).run(2)
    for kind, found in fields.items():
        assert (found == moved(queue, reals, kind)).all(), kind


@pytest.mark.parametrize("half", [0, 1])
def test_every_way_to_an_integer_saturates_reals_and_wraps_integers(queue, half):
    ways = {
        "u_next = 1.5f * u(0);": 255,
        "u_next = 1.5 * u(0);": 255,
        "u_next = -exp(0.1f * u(0));": 0,
        "u_next = 300.0f;": 255,
        "u_next = u(0); u_next *= 1.5f;": 255,
        "u_next = u(0); u_next -= 250.5f - u(0) / 200;": 0,
        "u_next = (uchar)(1.5f * u(0));": 255,
        "const uchar c = 1e3f; u_next = c;": 255,
        "uchar t = 1.5f * u(0); u_next = t;": 255,
        "uchar a[2] = {0, 1.5f * u(0)}; a[0] = a[1] * 2.0f; u_next = a[0];": 255,
        "uchar *p = &u_next; *p = 1.5f * u(0);": 255,
        "float f; f = u_next = 1.5f * u(0); u_next = f / 5;": 51,
        "u_next = u(0) ? 1.5f * u(0) : 0, u_next -= 1;": 254,
        "#define SET(name, v) name##_next = v\nSET(u, 1.5f * u(0));\n": 255,
        "u_next = (uchar)(100 * M_PI_F);": 255,
        "u_next = convert_uchar(sqrt(2.25f) * u(0));": 255,
        "u_next = convert_uchar2_rte((float2)(1.5f * u(0))).y;": 255,
        "struct { uchar c; } s; uchar2 v; s.c = v.x = 1.5f * u(0); u_next = s.c *= 2.0f;": 255,
        "uchar a[2] = {0}; int i = 0; a[i++] += 1.5f * u(0); u_next = a[0] - i;": 254,
        "u_next = u(0) + 100;": 44,
        "u_next = u(0); u_next += max(100, 1);": 44,
        "u_next = popcount(u(0)) - 4L;": 255,
    }
    ways = dict(list(ways.items())[half::2])
    names = [f"v{i}" for i in range(len(ways))]
    body = "".join(
        "{\n" + way.replace("u_next", f"{name}_next").replace("SET(u", f"SET({name}") + "}"
        for name, way in zip(names, ways, strict=True)
    )
    fields = {name: np.zeros(128, "u1") for name in names}
    clmove.Stencil(queue, body, fields, {"u": np.full(128, 200, "u1")}).run()
    assert {way: set(fields[name]) for name, way in zip(names, ways, strict=True)} == {
        way: {value} for way, value in ways.items()
    }


def test_a_double_is_rounded_once_to_a_half_and_saturates_in_an_integer(queue):
    ties = 1 + np.arange(1, 129, 2) * 2.0**-11
    doubles = np.concatenate([ties + 2.0**-40, ties - 2.0**-40, -ties, hard_reals("f8")[0]])
    fields = {kind: np.zeros(doubles.shape, kind) for kind in ("f2", "i1", "u2", "i4", "u8")}
    body = "".join(f"{kind}_next = x(0);" for kind in fields)
    clmove.Stencil(queue, body, fields, {"x": doubles}).run()
    for kind, found in fields.items():
        assert np.array_equal(found, moved(queue, doubles, kind), equal_nan=True), kind
    assert (fields["f2"][:192] == doubles[:192].astype("f2")).all()


@on_every_schedule
def test_a_path_without_an_assignment_keeps_the_cell(queue, pins):
    cells = np.resize(np.array([1, 2], "f4"), (6, 64))
    found = run(queue, "if (u(0,0) > 1) u_next = 5;", cells, 3, **pins)
    assert (found == np.where(cells > 1, 5, 1)).all()


# ---- The radius ----


@pytest.mark.parametrize(
    ("body", "offsets"),
    [
        ("u_next = u(3);", [3]),
        ("u_next = u_at(3);", [3]),
        ("const int r = 2; enum { L = -r - 1 }; u_next = u(r) + u(L);", [2, -3]),
        ("int s = 0; for (int i = -2; i <= 2; i++) s += u_at(i); u_next = s;", range(-2, 3)),
        ("int s = 0; for (uint i = 0; i < 3; i++) s += u_at(i - 1); u_next = s;", [-1, 0, 1]),
        ("u_next = 0; for (size_t i = 0; i < 2; i++) u_next += u_at(i - 4);", [-4, -3]),
        (
            "int c[] = {4, -2}, k = 0; u_next = 0; do u_next += u_at(c[k]); while (++k < 2);",
            [4, -2],
        ),
    ],
)
def test_the_radius_is_the_farthest_reach(queue, body, offsets):
    expected = sum(np.roll(RAMP, -offset) for offset in offsets)
    assert (run(queue, body, RAMP, boundary="wrap") == expected).all()


@pytest.mark.parametrize("seed", range(4))
def test_random_bodies_mean_what_c_means(queue, tmp_path, seed):
    """A footprint that is too small would raise, and a wrong expansion would change the sum."""
    body, names = random_body(seed, 6), [f"x{part}" for part in range(6)]
    cells = np.random.default_rng(seed).integers(-6, 7, 500).astype("i2")
    settings = {"inputs": dict.fromkeys(names, cells), "boundary": "wrap", "schedule": "plain"}
    found = run(queue, body, np.zeros(cells.shape, "u8"), **settings)
    assert (found == on_the_host(body, len(names), cells, tmp_path)).all(), body


def test_keep_keeps_the_layers_of_the_default_radius(queue):
    cells = np.zeros((8, 9), "i4")
    stencil = clmove.Stencil(queue, "u_next = u(2,0) + 1;", {"u": cells}, boundary="keep")
    stencil.run()
    assert (cells == np.pad(np.ones((4, 7)), [(2, 2), (1, 1)])).all()
    assert "radius 2, 1\n" in stencil.explain()
    assert "at the offsets 2..2, 0..0" in stencil.explain()


@pytest.mark.parametrize(
    ("body", "settings", "words"),
    [
        ("u_next = u_at(u(0));", {}, "radius must be given"),
        ("u_next = u_at(n);", {"params": {"n": 1}}, "radius must be given"),
        ("u_next = u_at(u(0) & 3);", {"boundary": "keep"}, "radius must be given to say how many"),
        ("u_next = u(33);", {}, "an offset of u is 33, and a radius is at most 32"),
        ("u_next = u_at(3);", {"radius": 1}, "beyond the radius"),
        ("for (int i = -2; i < 2; i++) u_next = u_at(i);", {"radius": 1}, "beyond the radius"),
        ("u_next = w[4];", {"params": {"w": RAMP[:4]}}, "entry 4 of the table w, which has 4"),
        ("for (int i = 0; i < 2; i++) u_next = w[i - 1];", {"params": {"w": RAMP}}, "entry -1"),
        ("u_next = (size_t)w;", {"params": {"w": RAMP}}, "could not be checked"),
        ("u_next = u_next(-1);", {}, "read in a later stage"),
    ],
)
def test_a_stray_read_that_shows_fails_the_build(queue, body, settings, words):
    with pytest.raises(clmove.Error, match=words):
        clmove.Stencil(queue, body, {"u": RAMP.copy()}, **settings)


# ---- Reads that only a run can judge ----


@on_every_schedule
def test_one_stray_read_is_raised_and_no_meaningless_cell_is_blamed(queue, pins):
    rng = np.random.default_rng(0)
    cells = rng.integers(100, 104, size=(9, 68), dtype="i4")
    shifts = rng.integers(99, 102, size=cells.shape, dtype="i4")
    table = np.array([103, 101, 100, 102], "i4")
    u, m = clmove.to_device(queue, cells), clmove.to_device(queue, shifts)
    body = "u_next = w[u_at(0, m(0,0) - 100) - 100];"
    stencil = clmove.Stencil(queue, body, {"u": u}, {"m": m}, {"w": table}, radius=1, **pins)
    stencil.run(3)
    columns = np.clip(np.arange(68) + shifts - 100, 0, 67)
    for _ in range(3):
        cells = table[np.take_along_axis(cells, columns, 1) - 100]
    assert (clmove.get(queue, u) == cells).all()

    for array, culprit in ((m, "u_at with an offset beyond the radius"), (u, "the table w")):
        clmove.fill(queue, m, 100)
        clmove.fill(queue, u, 100)
        clmove.fill(queue, array[8:, 67:], 104)
        stencil.run()
        with pytest.raises(IndexError, match=culprit):
            clmove.get(queue, u)
        clmove.get(queue, u)


def test_a_run_on_host_arrays_raises_its_own_stray_read(queue):
    stencil = clmove.Stencil(queue, "u_next = w[u(0)];", {"u": RAMP.copy()}, params={"w": RAMP})
    with pytest.raises(IndexError, match="the table w"):
        stencil.run(2)
    assert stencil.step == 2


def test_a_stray_read_outlasts_the_release_of_its_context(context):
    queue = queue_elsewhere(context.devices)
    u = clmove.to_device(queue, RAMP)
    stencil = clmove.Stencil(queue, "if (u(0) > 3) u_next = w[5];", {"u": u}, params={"w": RAMP})
    clmove.release(queue.context)
    stencil.run(params={"w": RAMP[:2]})
    with pytest.raises(IndexError, match="the table w"):
        clmove.get(queue, u)


def test_a_stray_read_outlasts_its_stencil(queue):
    u = clmove.to_device(queue, RAMP)
    with clmove.Stencil(queue, "u_next = w[u(0)];", {"u": u}, params={"w": RAMP}) as stencil:
        stencil.run()
    with pytest.raises(IndexError, match="the table w"):
        clmove.check_indices(queue)


def test_a_run_that_is_sure_to_leave_a_table_writes_nothing(queue):
    u = clmove.to_device(queue, np.zeros(3, "i4"))
    body = "u_next = u(0) + w[CLMV_STEP] * x[2 * CLMV_INDEX(0) + 1];"
    params = {"w": RAMP[1:5], "x": RAMP[:6]}
    stencil = clmove.Stencil(queue, body, {"u": u}, params=params)
    with pytest.raises(IndexError, match="entry 7 of the table w, which has 4"):
        stencil.run(8)
    with pytest.raises(IndexError, match="entry 5 of the table x, which has 5"):
        stencil.run(1, params={"x": RAMP[:5]})
    assert not clmove.get(queue, u).any()
    stencil.run(4)
    assert clmove.get(queue, u).tolist() == [30, 270, 750]
    with pytest.raises(IndexError, match="entry 4 of the table w"):
        stencil.run(1)


def test_the_steps_that_are_measured_raise_nothing(queue):
    cells, pins = np.zeros(3, "i4"), {"schedule": "resident", "depth": 4, "tile": (256,)}
    body, params = "u_next = w[CLMV_STEP];", {"w": RAMP[2:3]}
    clmove.Stencil(queue, body, {"u": cells}, params=params, measure=True, **pins).run()
    assert (cells == 4).all()


def test_a_later_table_may_be_shorter_only_if_its_reads_fit(queue):
    cells = np.array([0, 1, 2], "u1")
    body = "u_next = lut[u(0)] + w[2] + (n > 3 ? w[3] : 0);"
    params = {"lut": np.arange(256, dtype="u1"), "w": RAMP[:4], "n": 4}
    stencil = clmove.Stencil(queue, body, {"u": cells}, params=params)
    with pytest.raises(IndexError, match="entry 2 of the table w, which has 2"):
        stencil.set_params({"w": RAMP[:2]})
    stencil.run()
    assert cells.tolist() == [13, 14, 15]
    stencil.run(params={"lut": np.arange(16, dtype="u1")[::-1], "w": RAMP[:3], "n": 3})
    assert cells.tolist() == [6, 5, 4]
    with pytest.raises(IndexError, match="the table w"):
        stencil.run(params={"n": 4})
    cells[:] = 16
    with pytest.raises(IndexError, match="the table lut"):
        stencil.run(params={"n": 3})


def test_reads_through_pointers_are_checked_too(queue):
    body = """
        const int i = m(0);
        __global const float *row = w + 2, *rows[2] = {w, row};
        struct cell { float value; };
        float sum = 0;
        switch (way) {
        case 0: sum = *(w + i); break;
        case 1: sum = row[i - 2]; break;
        case 2: sum = rows[1][i - 2]; break;
        case 3: sum = (i - 1)[&w[1]]; break;
        case 4: sum = vload4(0, w + i - 3).w; break;
        case 5: sum = vload_half(i, h); break;
        case 6: sum = ((__global const float (*)[4])w)[i / 4][i % 4]; break;
        case 7: sum = (way > 0 ? w : x)[i]; break;
        case 8: sum = ((__global const struct cell *)w + i)->value; break;
        default: for (__global const float *p = w; *p < i; p++) sum++;
        }
        u_next = sum;"""
    cells, picks, table = np.zeros(5, "f4"), np.arange(3, 8, dtype="i4"), np.arange(8, dtype="f4")
    # What follows the table in its buffer is not its own.
    w = clmove.to_device(queue, np.arange(99, dtype="f4"))[:8]
    params = {"w": w, "x": table, "h": table.astype("f2"), "way": 0}
    stencil = clmove.Stencil(queue, body, {"u": cells}, {"m": picks}, params)
    for way in range(10):
        picks[-1] = 7
        stencil.run(params={"way": way})
        assert (cells == picks).all(), way
        picks[-1] = 8
        with pytest.raises(IndexError, match="outside the table"):
            stencil.run()


def test_a_subscript_outside_a_private_array_is_raised(queue):
    cells = np.array([0, 1, 2], "i4")
    body = "int a[2][3] = {{4, 5, 6}}; a[1][u(0) - n] = 9; u_next = a[0][u(0)] + a[1][0];"
    stencil = clmove.Stencil(queue, body, {"u": cells}, params={"n": 0})
    stencil.run()
    assert cells.tolist() == [13, 5, 6]
    for n, values in ((1, [0, 1, 2]), (3, [3, 3, 3])):
        cells[:] = values
        with pytest.raises(IndexError, match="one of its own arrays"):
            stencil.run(params={"n": n})


def test_arrays_that_only_the_compiler_can_size_are_checked(queue):
    body = """
        struct { int a[2]; } s = {{4, 5}};
        typedef int pair[2];
        const int2 v = 5;
        const pair b = {4, 5};
        int c[] = {[1] = 5}, *end = &c[2];
        u_next = (way == 0 ? s.a[u(0)] : way == 1 ? b[u(0)] : way == 2 ? c[u(0)] : v[u(0)]);
        u_next += end[-1];"""
    cells = np.ones(3, "i4")
    stencil = clmove.Stencil(queue, body, {"u": cells}, params={"way": 0})
    for way in range(4):
        cells[:] = 1
        stencil.run(params={"way": way})
        assert (cells == 10).all()
        with pytest.raises(IndexError, match="one of its own arrays"):
            stencil.run()


def test_a_bool_table_reads_as_0_or_1(queue):
    mask = np.array([255, 0, 2], "u1").view(bool)
    body = "u_next = m[CLMV_INDEX(0)] + 10 * m[0] * vload2(0, m).x + 100 * *(m + CLMV_INDEX(0));"
    assert run(queue, body, np.zeros(3, "i4"), params={"m": mask}).tolist() == [111, 10, 111]


# ---- Params ----


@pytest.mark.parametrize("wide", [{"inputs": "f8"}, {"inputs": "i8"}, {"params": "u8"}])
def test_a_python_float_is_a_double_beside_any_array_of_64_bits(queue, wide):
    [(role, dtype)] = wide.items()
    settings = {"params": {"t0": 1e9 + 1}, "inputs": {}}
    settings[role]["t"] = np.full(1, 10**9 + 1, dtype)
    body = f"u_next = {'t(0)' if role == 'inputs' else 't[0]'} - t0 + (t0 > 1e9);"
    assert run(queue, body, np.zeros(1, "f4"), **settings) == 1


def test_a_param_is_never_cut_to_fit(queue):
    fields, body = {"u": np.zeros(1, "f4")}, "u_next = k + n + b;"
    stencil = clmove.Stencil(queue, body, fields, params={"k": 1.0, "n": np.uint8(1), "b": True})
    for name, value in (("k", 1e40), ("k", 10**400), ("n", 256), ("n", -1), ("n", 0.5), ("b", 2)):
        with pytest.raises((TypeError, ValueError), match=f'param "{name}"'):
            stencil.set_params({name: value})
    for value in (1e40, 2**64):
        with pytest.raises(ValueError, match='param "k"'):
            clmove.Stencil(queue, "u_next = k;", fields, params={"k": value})
    with pytest.raises(TypeError, match="which a float cannot hold"):
        clmove.Stencil.from_weights(queue, fields["u"], [1e40])


# ---- Names and text ----


@on_every_schedule
def test_no_name_of_the_library_clashes_with_the_users(queue, pins):
    words = "level job given pass index place offset fields bad cell around numbers bits array"
    body = (
        "".join(f"#define {word} 2\n" for word in words.split())
        + """
        #define long short
        #define float double
        int unroll = 0;
        __attribute__((opencl_unroll_hint)) for (int i = 0; i < level; i++) unroll += min_at(0, i);
        #pragma unroll level
        for (int i = 0; i < 2; i++) unroll += table[i];
        u_next = CLMV_STEP * step + CLMV_INDEX(1) + unroll + M_PI + *table;"""
    )
    params = {"step": 100, "M_PI": 3, "table": RAMP[1:3]}
    inputs = {"min": np.ones((6, 64), "i4")}
    found = run(queue, body, np.zeros((6, 64), "i4"), 4, inputs=inputs, params=params, **pins)
    assert (found == 300 + np.arange(64) + 7 + 3 + 1).all()


CLEAN = """#define TWICE(x) (2 * (x))
// the neighbours
int sum = u(-2) + TWICE(u(1)); /* a note
   on two lines */
u_next = sum;"""


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n") + "\r\n",
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN.replace(" ", "\t"),
        CLEAN.replace("the neighbours", "соседи 邻居 \u2013 don't \"??/ u(7)").replace(
            "a note", "הערה 😀 \udce9"
        ),
        CLEAN.replace("(2 *", "\\\r\n (2 \\ \t\n *").replace("u_next", "u_\\\nnext"),
        CLEAN.replace(" + ", "\u00a0+\u200b\u3000").replace("sum", "Σφ") + " // no line end \\",
    ],
    ids=["CRLF", "CR", "mark and tabs", "scripts", "continued", "pasted"],
)
def test_text_as_people_save_it_means_the_same(queue, text):
    expected = np.roll(RAMP, 2) + 2 * np.roll(RAMP, -1)
    assert (run(queue, text, RAMP, boundary="wrap") == expected).all()


def test_branches_are_those_that_the_compiler_takes(queue):
    body = """
        #ifndef M_PI_F
        #error don't
        #elif defined(cl_no_such_extension) || CHAR_BIT != 8
        u_next = u(7);
        #else
          #define ORDER 4
        #endif
        #if ORDER == 2
        u_next = u(1);
        #elif ORDER == 4
        u_next = u(2);
        #endif"""
    cells = RAMP.copy()
    stencil = clmove.Stencil(queue, body, {"u": cells}, boundary="wrap")
    stencil.run()
    assert (cells == np.roll(RAMP, -2)).all()
    assert "radius 2\n" in stencil.explain()
    with pytest.raises(clmove.Error, match="line 3 of the body"):
        clmove.Stencil(queue, "u_next = 0;\n#if 1\n#if +\n#endif\n#endif", {"u": cells})


def test_macros_of_plain_arithmetic_run_on_vectors(queue):
    cells = np.random.default_rng(0).random((12, 16), "f4")
    body = """#define ROW(j) (u(j,-1) + u(j,1))
        float numbers = ROW(-1); u_next = fma(ROW(1), 1.0f, numbers);"""
    pins = {"schedule": "local", "item": (4, 1), "device_shape": "gpu"}
    rows = np.roll(cells, 1, 1) + np.roll(cells, -1, 1)
    found = run(queue, body, cells, boundary="wrap", **pins)
    assert (found == np.roll(rows, 1, 0) + np.roll(rows, -1, 0)).all()


@pytest.mark.parametrize("schedule", ["plain", "resident"])
def test_a_body_may_print(queue, schedule, capfd):
    body = 'if (CLMV_INDEX(0) == 3) printf("cell %d\\n", u(0)); u_next = u(1);'
    found = run(queue, body, RAMP, boundary="wrap", schedule=schedule)
    assert (found == np.roll(RAMP, -1)).all()
    assert "cell 9" in capfd.readouterr().out


def test_quotients_have_the_same_bits_and_types_in_a_gpus_shape(queue):
    body = """float rest = u(0,1);
    rest /= u(1,0);
    const uchar4 halves = abs((char4)(6)) / (uchar4)(2);
    u_next = u(0,0) / u(0,-1) + rest + native_divide(u(-1,0), 2.0f) + abs((int)rest + 7) / 2;
    u_next = 1 + u_next / 64 + halves.y;"""
    cells = 1 + np.random.default_rng(0).random((60, 64), "f4")
    deep = {"schedule": "streamed", "depth": 2, "device_shape": "gpu", "tile": (20, 0)}
    found = [run(queue, body, cells, 4, **pins) for pins in (SCHEDULES[2], deep)]
    assert (found[0] == found[1]).all()
    assert ((found[0] > 4) & (found[0] < 4.3)).all()


@pytest.mark.parametrize("pins", SCHEDULES[:3], ids=str)
@pytest.mark.parametrize(
    "hint", ["", "\n#pragma unroll 2\n", "__attribute__((opencl_unroll_hint(2)))"], ids=repr
)
def test_a_long_loop_adds_in_its_own_order(queue, pins, hint):
    terms = np.float32(0.1) * np.arange(500, dtype="f4")
    cells = np.random.default_rng(1).random((6, 64), "f4")
    body = f"float sum = u(0,0); {hint} for (int i = 0; i < n; i++) sum += 0.1f * i; u_next = sum;"
    found = run(queue, body, cells, params={"n": terms.size}, **pins)
    assert (found == sum(terms, cells)).all()


def test_a_loop_may_have_its_own_hint_about_vectors(queue):
    body = """int sum = 0;
    #pragma clang loop vectorize(disable)
    for (int i = 0; i < n; i++) sum += u(0);
    u_next = sum;"""
    assert (run(queue, body, RAMP, params={"n": 3}) == 3 * RAMP).all()
