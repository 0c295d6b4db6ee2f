"""Stencils on several devices of one process."""

import re

import numpy as np
import pyopencl as cl
import pytest
from elsewhere import queue_elsewhere
from loops import run_trial

import clmove
from clmove import Points, Stencil

SHIFT = "u_next = u(1,0) + 1;"


@pytest.fixture(scope="module")
def queues(queue):
    """The first two share a context."""
    return [queue, cl.CommandQueue(queue.context), queue_elsewhere([queue.device])]


def counting(*shape):
    return np.arange(np.prod(shape), dtype="f4").reshape(shape)


def shifted(cells, steps):
    return np.roll(cells, -steps, 0) + steps


def blocks_of(stencil):
    return [(int(a), int(b)) for a, b in re.findall(r"has (\d+):(\d+) of axis", stencil.explain())]


def test_a_bound_leaves_room_for_a_cpus_scratch(queues):
    u = np.zeros((400, 256, 256), "f4")
    body = "u_next = u(-1,0,0) + u(1,0,0) + u(0,-1,0) + u(0,1,0) + u(0,0,-1) + u(0,0,1);"
    bound = int(1.06 * u.nbytes)
    with Stencil(queues[:2], body, {"u": u}, device_bytes=bound, contract=True) as stencil:
        assert stencil.temporary_bytes <= bound


@pytest.mark.parametrize("seed", range(200, 205))
def test_random_loops_on_several_devices_have_numpys_bits(queues, seed):
    run_trial(seed, queues[seed % 2 :], is_small=True, in_slabs=seed % 4 > 1)


@pytest.mark.parametrize(
    ("shares", "ends"),
    [(None, [20, 40, 60]), ([1, 2, 3], [10, 30, 60]), ([1e-9, 1e9, 1], [1, 59, 60])],
)
def test_devices_get_their_shares(queues, shares, ends):
    u = counting(60, 32)
    with Stencil(queues, SHIFT, {"u": u}, boundary="wrap", shares=shares) as stencil:
        assert blocks_of(stencil) == list(zip([0, *ends], ends, strict=False))
        stencil.run(9)
    assert np.array_equal(u, shifted(counting(60, 32), 9))


@pytest.mark.parametrize("rows", [1, 2])
def test_a_short_grid_takes_fewer_devices(queues, rows):
    u = counting(rows, 3)
    with Stencil(queues, SHIFT, {"u": u}, boundary="wrap") as stencil:
        assert len(blocks_of(stencil)) == (rows if rows > 1 else 0)
        stencil.run(3)
    assert np.array_equal(u, shifted(counting(rows, 3), 3))


def test_changes_between_runs_reach_every_device(queues):
    u, other, table = counting(30, 8), counting(30, 8) * 2, np.float32([0, 5])
    on_device = clmove.to_device(queues[0], table)
    wavelet, trace = np.full((9, 1), 100, "f4"), np.zeros((9, 1), "f4")
    settings = {
        "params": {"k": 1.0, "w": on_device},
        "sources": Points("u", [[0, 0]], 0 * wavelet),
        "receivers": Points("u", [[0, 0]], trace),
    }
    body = "u_next = u(1,0) + k * w[1] + CLMV_STEP;"
    with Stencil(queues, body, {"u": u}, boundary="wrap", **settings) as stencil:
        stencil.run(1)
        on_device.set(table + 1)
        stencil.run(1, params={"k": 2.0})
        assert np.array_equal(u, np.roll(counting(30, 8), -2, 0) + 5 + 12 + 1)
        stencil.rebind({"u": other, "w": np.float32([0, 3, 9])})
        stencil.rebind_points(Points("u", [[29, 7]], wavelet), Points("u", [[29, 7]], trace))
        stencil.step = 8
        stencil.run(1)
    wanted = np.roll(counting(30, 8) * 2, -1, 0) + 6 + 8
    wanted[29, 7] += 100
    assert np.array_equal(other, wanted)
    assert trace[8] == wanted[29, 7]


def test_a_reduction_over_all_devices_ends_a_run(queues):
    u, peak = counting(30, 8), np.zeros((), "f4")
    settings = {"boundary": "wrap", "reductions": {"peak": ("max", peak)}}
    with Stencil(queues, SHIFT + "peak_next = u_next;", {"u": u}, **settings) as stencil:
        stencil.run(1000, every=4, until=lambda: peak > 249)
        assert stencil.step == 12
    assert np.array_equal(u, shifted(counting(30, 8), 12))


def test_a_bad_read_on_one_device_is_raised_and_the_next_run_is_right(queues):
    u, table = np.zeros((30, 8), "f4"), np.float32([1, 0])
    body = "u_next = w[(int)u(1,0)];"
    with Stencil(queues, body, {"u": u}, params={"w": table}, boundary="wrap") as stencil:
        u[25, 3] = 2
        with pytest.raises(IndexError, match="device 2"):
            stencil.run(1)
        u[...] = 0
        stencil.run(3)
    assert (u == 1).all()


def test_a_mistake_in_the_body_is_reported_once(queues):
    with pytest.raises(clmove.Error, match="nonsense") as refusal:
        Stencil(queues, "u_next = nonsense;", {"u": counting(30, 8)})
    assert "device 1" not in str(refusal.value)


def test_bad_devices_and_shares_are_refused(queues):
    u = counting(30, 8)
    for given, shares, error, sentence in [
        ([], None, ValueError, "the list of queues is empty"),
        ([queues[0], None], None, TypeError, "queue"),
        (queues[0], [1], ValueError, "no effect with one queue"),
        (queues, [1, 2], ValueError, "3 queues, and 2 shares"),
        (queues, "abc", TypeError, "a list of numbers"),
        (queues, [1, 0, 1], ValueError, "device 1 has the share 0"),
        (queues * 22, None, ValueError, "1 to 64 devices"),
    ]:
        with pytest.raises(error, match=sentence):
            Stencil(given, SHIFT, {"u": u}, shares=shares)
    assert np.array_equal(u, counting(30, 8))


def test_the_grid_must_be_on_the_host(queues):
    u = counting(30, 8)
    on_device = clmove.to_device(queues[0], u)
    with pytest.raises(ValueError, match=r'field "u".*host'):
        Stencil(queues, SHIFT, {"u": on_device})
    with Stencil(queues, SHIFT, {"u": u}, boundary="wrap") as stencil:
        with pytest.raises(ValueError, match="host"):
            stencil.rebind({"u": on_device})
        with pytest.raises(ValueError, match="host"):
            stencil.run(1, out={"u": on_device})
        stencil.run(1)
    assert np.array_equal(u, shifted(counting(30, 8), 1))
