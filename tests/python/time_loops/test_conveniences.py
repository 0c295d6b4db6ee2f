"""Short ways to give points and params, against the long ones."""

import numpy as np
import pytest

import clmove
from clmove import Points, Stencil


def test_a_position_takes_a_factor_and_one_point_a_flat_series(queue):
    u = np.zeros((4, 6), np.float32)
    pulse = np.array([8, 0, 16, 0], np.float32)[::2]
    trace = np.zeros(2, np.float32)
    Stencil(
        queue,
        "u_next = u(0,0);",
        {"u": u},
        sources=Points("u", [[1.5, 2.25]], pulse, weights=[3]),
        receivers=Points("u", [[1.0, 2.5]], trace, weights=[-2]),
    ).run(2)
    expected = np.zeros_like(u)
    expected[1:3, 2:4] = 3 * 24 * np.outer([0.5, 0.5], [0.75, 0.25])
    assert np.array_equal(u, expected)
    assert trace.tolist() == [-12, -36]


def test_each_run_reads_a_param_that_is_a_host_array_without_axes(queue):
    u = np.zeros(5, np.float32)
    k = np.zeros((), np.float32)
    stencil = Stencil(queue, "u_next = u(0) + k;", {"u": u}, params={"k": k})
    clmove.reduce(queue, k, np.ones(7, np.float32))
    stencil.run()
    assert (u == 7).all()
    k[...] = 1
    with pytest.raises(ValueError, match="not a field"):
        stencil.run(out={"w": u})
    stencil.run(2)
    assert (u == 9).all()
    stencil.run(params={"k": 10})
    k[...] = 100
    stencil.run()
    assert (u == 29).all()


def test_a_host_scalar_that_progress_changes_counts_from_the_next_interval(queue):
    u = np.zeros(5, np.float32)
    k = np.ones((), np.float32)
    stencil = Stencil(queue, "u_next = u(0) + k;", {"u": u}, params={"k": k})
    stencil.run(4, every=2, progress=lambda *_: k.fill(10))
    assert (u == 22).all()


def test_a_host_scalar_cannot_be_what_the_run_writes(queue):
    u = np.ones(5, np.float32)
    stencil = Stencil(queue, "u_next = u(0) + k;", {"u": u}, params={"k": u[2, ...]})
    with pytest.raises(ValueError, match='param "k" shares memory'):
        stencil.run()
    assert (u == 1).all()
