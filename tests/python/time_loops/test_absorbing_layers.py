"""Stages on regions with a field of their own, as an absorbing layer has, against NumPy."""

import numpy as np
import pytest

from clmove import Stage, Stencil

SHAPE = (21, 150)
REGIONS = [np.s_[:3], np.s_[-2:], np.s_[:, :5], np.s_[4:9, 70:75], np.s_[:, -19:]]
LAYER = "m_next = 0.5f * m(0,0) + h(0,-1); e_next = e(0,0) - 0.25f * m_next;"
STAGES = [
    "h_next = 0.5f * (h(0,0) + e(1,0) - e(0,1));",
    "e_next = 0.5f * (e(0,0) + h(-1,0));",
    *(Stage(LAYER, region) for region in REGIONS),
]


def step(arrays, boundary):
    e, h, m = (arrays[name] for name in "ehm")
    around = np.pad(e, 1, boundary)
    h[...] = 0.5 * (h + around[2:, 1:-1] - around[1:-1, 2:])
    around = np.pad(h, 1, boundary)
    e[...] = 0.5 * (e + around[:-2, 1:-1])
    for region in REGIONS:
        m[region] = (0.5 * m + around[1:-1, :-2])[region]
        e[region] -= 0.25 * m[region]


@pytest.mark.parametrize(
    ("boundary", "pins"),
    [
        ("wrap", {"schedule": "resident", "depth": 3, "tile": (20, 64)}),
        ("wrap", {"schedule": "streamed", "depth": 2}),
        ("edge", {"schedule": "streamed", "depth": 2, "tile": (8, 96)}),
        ("reflect", {"in_place": True, "tile": (8, 96)}),
    ],
)
def test_fused_layers_leave_the_rest_of_their_field_alone(queue, boundary, pins):
    rng = np.random.default_rng(0)
    arrays = {name: rng.random(SHAPE, np.float32) for name in "ehm"}
    expected = {name: array.copy() for name, array in arrays.items()}
    stencil = Stencil(queue, STAGES, arrays, boundary=boundary, device_shape="cpu", **pins)
    assert "stage 6 on the region 0:21, 131:150: fused" in stencil.explain()
    for steps in (1, 7):
        stencil.run(steps)
        for _ in range(steps):
            step(expected, boundary)
        for name in arrays:
            assert np.array_equal(arrays[name], expected[name]), name
