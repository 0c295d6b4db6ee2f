"""Settings that have no effect, and values that their types cannot hold."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import clmove
from clmove import Field, Halo, HaloGroup, Stencil

RECORD = np.dtype([("id", "u1"), ("at", "f4", 2)])
NESTED = np.dtype([("pairs", [("a", "i1"), ("b", "f2")], 2)])


def halo(queue, fields, **settings):
    return Halo(queue, fields, **settings)


def group(queue, fields, **settings):
    return HaloGroup([queue], [fields], **settings)


def stencil(queue, fields, **settings):
    named = dict(zip("uv", fields, strict=False))
    body = " ".join(f"{name}_next = {name}(-1, 0);" for name in named)
    return Stencil(queue, body, named, **settings)


@pytest.mark.parametrize("make", [halo, group, stencil])
@pytest.mark.parametrize("in_field", [False, True])
@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"value": 100}, "value would have no effect on the low side of axis 0: its rule is"),
        ({"boundary": "wrap", "sign": -1}, "sign -1 would have no effect.*its rule is wrap"),
        ({"boundary": "constant", "sign": -1}, "sign -1 would have no effect"),
        ({"boundary": ["constant", "edge"], "value": [5, 7]}, "value .* low side of axis 1"),
        ({"boundary": [("reflect", "edge"), "keep"], "sign": [(1, -1), 1]}, "high side of axis 0"),
    ],
)
def test_a_value_or_sign_without_effect_is_refused(queue, make, in_field, settings, words):
    array = np.zeros((4, 4), np.float32)
    with pytest.raises(ValueError, match=words):
        make(queue, [Field(array, **settings)]) if in_field else make(queue, [array], **settings)


@pytest.mark.parametrize("make", [halo, group, stencil])
@pytest.mark.parametrize(
    ("name", "own", "other"), [("value", 1, 2), ("boundary", "constant", "keep")]
)
def test_a_setting_that_every_field_overrides_is_refused(queue, make, name, own, other):
    field = Field(np.zeros((4, 4), np.float32), **{"boundary": "constant", name: own})
    with pytest.raises(ValueError, match=f"{name} would have no effect: every field has its own"):
        make(queue, [field], **{name: other})


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"width": 0}, "every width is 0"),
        ({"width": [0, 1], "corners": False}, "corners .* would have no effect"),
        ({"width": [0, 1], "boundary": ["constant", "edge"], "value": 3}, "its width is 0"),
        ({"width": [0, 1], "boundary": "reflect", "sign": [-1, 1]}, "its width is 0"),
        ({"boundary": "edge", "neighbours": {(1, 1): 3}}, r"direction \(1, 1\) would have no"),
        ({"corners": False, "neighbours": {(1, 1): 3}}, "exchanges no corners"),
    ],
)
def test_a_halo_refuses_what_cannot_act(queue, settings, words):
    with pytest.raises(ValueError, match=words):
        Halo(queue, np.zeros((4, 4), np.float32), **settings)


def test_a_stencil_refuses_a_value_that_its_radius_never_reaches(queue):
    with pytest.raises(ValueError, match="value would have no effect: the radius is 0"):
        stencil(queue, [np.zeros((4, 4))], radius=(1, 0), boundary=["edge", "constant"], value=3)


def test_a_setting_may_be_meant_for_some_sides_and_fields(queue):
    reals, counts = np.ones((3, 3), np.float32), np.ones((3, 3), np.uint8)
    fields = [reals, Field(counts, boundary="edge")]
    Halo(queue, fields, boundary=["constant", "symmetric"], value=0.5, sign=-1).update()
    assert reals.tolist() == [[-0.5, 0.5, -0.5], [-1, 1, -1], [-0.5, 0.5, -0.5]]
    stencil(queue, fields, boundary=["constant", "wrap"], value=0.25).run()
    assert reals[:, 1].tolist() == [0.25, 0.5, 1]
    assert (counts == 1).all()


def test_a_value_may_be_meant_for_another_block(queue):
    a, b = np.array([0, 1, 0]), np.array([0, 2, 0])
    HaloGroup([queue] * 2, [a, Field(b, boundary="edge")], boundary="constant", value=7).update()
    assert (a.tolist(), b.tolist()) == ([7, 1, 2], [1, 2, 2])


@pytest.mark.parametrize("make", [halo, stencil])
def test_a_bool_takes_no_sign(queue, make):
    with pytest.raises(TypeError, match=r"has the sign -1, and the type .* cannot be negated"):
        make(queue, [np.zeros((4, 4), bool)], boundary="reflect", sign=-1)


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        *(("i8", v) for v in (0.5, 2**63, 2.0**63, np.nan, -np.inf, np.uint64(2**63))),
        *(("u1", v) for v in (300, -1, np.int64(300), np.array([-1]), np.float32(1.5), [256])),
        *(("f4", v) for v in (1e40, -(10**40), 10**400, np.float64(1e40), 1j, 1 + 0j, "1")),
        *(("?", v) for v in (2, -1, 0.5, np.nan)),
        (">i2", Fraction(1, 2)),
        ("i4", Decimal("2.5")),
        ("i4", np.complex64(1)),
        ("f2", 65520),
        ("c8", 1e40j),
        (RECORD, (256, 0)),
        (RECORD, (1, (0, 1e40))),
        (RECORD, 0.5),
        (RECORD, np.array((300, (0, 0)), [("id", "i4"), ("at", "f4", 2)])),
        (NESTED, ([(1, 2), (128, 2)],)),
        ("S2", b"abc"),
        ("U1", "ab"),
        ("V2", b"abc"),
        ("M8[D]", np.datetime64("2000-01-01T12")),
    ],
)
def test_a_value_is_never_cut_or_wrapped(queue, dtype, value):
    array = np.zeros((4, 4), dtype)
    calls = [
        lambda: clmove.fill(queue, array, value),
        lambda: clmove.Plan(queue, [clmove.Fill(array, value)]),
    ]
    if np.isscalar(value):
        calls.append(lambda: Halo(queue, array, boundary="constant", value=value))
        calls.append(lambda: stencil(queue, [Field(array, boundary="constant", value=value)]))
    for call in calls:
        with pytest.raises((ValueError, TypeError), match=r"value .*(not fit|complex|a number)"):
            call()
    assert not any(array.tobytes())


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        *(("f4", v) for v in (0.1, 2**24 + 1, np.nan, -np.inf, -0.0, 1e-45, True, Fraction(1, 3))),
        *(("i8", v) for v in (2.0, -(2**63), 2**63 - 1, np.float32(-3), [np.uint8(7)])),
        ("f4", np.array(0x7FA00001, "u4").view("f4")),
        ("u8", 2**64 - 1),
        ("?", 1),
        ("f2", 65519),
        (">c8", 0.1 - 2j),
        ("g", np.longdouble(1) / 4),
        (RECORD, 3),
        (RECORD, (255, [0.1, 2])),
        (RECORD, np.array((1, (2, 3)), RECORD)[()]),
        (NESTED, ([(1, 0.1), (-128, 2)],)),
        (NESTED, ((1, 2),)),
        (NESTED, np.ones(1, NESTED)),
        ("S3", "ab"),
        ("V3", b"ab"),
        ("M8[h]", "2000-01-01"),
        ("m8[s]", 5),
        ("m8[s]", np.timedelta64("NaT", "s")),
    ],
)
def test_other_values_are_numpys(queue, dtype, value):
    array, expected = np.zeros(3, dtype), np.zeros(3, dtype)
    clmove.fill(queue, array, value)
    expected[...] = value
    assert array.tobytes()[:10] == expected.tobytes()[:10]


def test_numbers_in_params_and_sums_are_not_cut_either(queue):
    u = np.zeros(4, np.float32)
    with pytest.raises(ValueError, match=r'param "k": value 1e.40 does not fit the dtype float32'):
        Stencil(queue, "u_next = k;", {"u": u}, params={"k": 1e40})
    flagged = Stencil(queue, "u_next = k;", {"u": u}, params={"k": True})
    with pytest.raises(ValueError, match="value 2 does not fit the dtype bool"):
        flagged.run(params={"k": 2})
    with pytest.raises(ValueError, match="does not fit"):
        clmove.scatter(queue, u, [0], 1e40)
    assert not u.any()
