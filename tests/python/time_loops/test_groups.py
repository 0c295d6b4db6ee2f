"""Steps that are not fused as a whole, but in groups of stages."""

import re

import numpy as np
import pytest
from loops import LONG_STEPS, run_trial

import clmove
from clmove import Field, Points, Stage, Stencil

START = np.random.default_rng(0).integers(-9, 10, (40, 64)).astype("f4")


def groups_of(stencil):
    """The first and the last stage of each launch that has several."""
    return sorted(set(re.findall(r"launch of stages (\d+) to (\d+)", stencil.explain())))


def beside_a_ring(queue, stages, fields, **settings):
    """A last stage on a field that wraps keeps the step from being fused as a whole."""
    ring = Field(clmove.to_device(queue, START), boundary="wrap")
    stages = [*stages, "ring_next = ring(0,1) + u(0,1);"]
    return Stencil(queue, stages, fields | {"ring": ring}, boundary="edge", **settings)


def shifted(cells):
    return np.pad(cells[1:], [(0, 1), (0, 0)], "edge")


@pytest.mark.parametrize("seed", [LONG_STEPS + i for i in (0, 1, 4)])
def test_random_long_steps_have_numpys_bits(queue, seed):
    assert "launch of stages" in run_trial(seed, queue)


@pytest.mark.parametrize("device_shape", ["auto", "gpu"])
def test_a_temporary_within_a_group_takes_no_memory(queue, device_shape):
    u = clmove.to_device(queue, START)
    stages = ["t_next = u(1,0);", "u_next = t(1,0) - u(0,0);"]
    settings = {"temporaries": {"t": "f4"}, "device_shape": device_shape}
    with beside_a_ring(queue, stages, {"u": u}, **settings) as stencil:
        assert groups_of(stencil) == [("0", "1")]
        assert stencil.temporary_bytes == 2 * u.nbytes
        stencil.run(1)
    assert (u.get() == shifted(shifted(START)) - START).all()


def test_a_launch_ends_where_sources_come_between_stages(queue):
    u, sources = START.copy(), Points("t", [[5, 7]], np.full((1, 1), 100, "f4"))
    stages = ["t_next = u(1,0);", "u_next = t(1,0);"]
    with beside_a_ring(queue, stages, {"u": u}, temporaries={"t": "f4"}, sources=sources) as s:
        assert groups_of(s) == []
        s.run(1)
    assert u[4, 7] == START[6, 7] + 100


def test_stages_on_one_region_share_a_launch_unless_a_schedule_is_pinned(queue):
    layer = np.s_[:8]
    stages = [Stage("m_next = u(0,0);", layer), Stage("u_next = 2 * m(0,0);", layer)]
    for pins, groups in [({}, [("0", "1")]), ({"schedule": "plain"}, [])]:
        fields = {"u": START.copy(), "m": np.zeros_like(START)}
        with beside_a_ring(queue, stages, fields, **pins) as stencil:
            assert groups_of(stencil) == groups
            stencil.run(2)
        assert (fields["u"] == np.concatenate([4 * START[layer], START[8:]])).all()


@pytest.mark.parametrize("steps", [1, 2])
def test_terms_that_an_earlier_launch_has_begun_are_all_reduced(queue, steps):
    total = np.zeros((), "f4")
    stages = [
        Stage("r_next = 7;", np.s_[:8]),
        "t_next = u(1,0);",
        "u_next = t(1,0) - u(0,0); if (CLMV_INDEX(0) >= 4) r_next = 100;",
    ]
    settings = {"temporaries": {"t": "f4"}, "reductions": {"r": ("sum", total)}}
    with beside_a_ring(queue, stages, {"u": clmove.to_device(queue, START)}, **settings) as stencil:
        stencil.run(steps)
    assert total == (4 * 7 + 36 * 100) * 64
