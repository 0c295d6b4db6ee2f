"""What test_mpi.py runs on every rank for time loops. The arguments are the name of the device, and
the seeds."""

import sys

import numpy as np
import pyopencl as cl
import pytest
from loops import run_trial
from mpi4py import MPI

import clmove

world = MPI.COMM_WORLD
devices = [d for p in cl.get_platforms() for d in p.get_devices() if d.name == sys.argv[1]]
context = cl.Context(devices[:1])
queue = cl.CommandQueue(context)
ring = world.Create_cart([world.size], [True])
last = world.rank == world.size - 1
WHOLE = 6 * world.size


def comm_of(shape, periods):
    uncut = [int(axis > 0 and length < 8) for axis, length in enumerate(shape)]
    return world.Create_cart(MPI.Compute_dims(world.size, uncut), periods)


def turning(u, **settings):
    """Each step moves u down by one cell."""
    stages = settings.pop("stages", ["t_next = u(0);", "u_next = t(1);"])
    return clmove.Stencil(
        queue, stages, {"u": u}, boundary="wrap", comm=ring, temporaries={"t": "f4"}, **settings
    )


def check_a_pulse_goes_round_in_many_batches():
    steps = 4200
    u, wavelet, trace = np.zeros(6, "f4"), np.zeros((steps, 1), "f4"), np.zeros((steps, 1), "f4")
    wavelet[0] = 1
    points = {
        "sources": clmove.Points("u", [0], wavelet),
        "receivers": clmove.Points("u", [WHOLE - 0.5], trace),
    }
    with turning(u, **points) as stencil:
        stencil.run(steps)
    assert (trace[:, 0] == 0.5 * (np.arange(steps) % WHOLE < 2)).all()


def check_one_rank_can_end_a_run():
    with turning(np.zeros(6, "f4")) as stencil:
        stencil.run(1000, every=7, until=lambda: last and stencil.step >= 20)
        assert stencil.step == 21


def check_a_reduction_without_terms():
    u, peak = np.ones((6, 2), "f4"), np.zeros((), "f4")
    plane = world.Create_cart([world.size, 1], [False, False])
    settings = {"boundary": "keep", "reductions": {"peak": ("max", peak)}, "comm": plane}
    with clmove.Stencil(queue, "u_next = peak_next = u(0,1);", {"u": u}, **settings) as stencil:
        stencil.run(2)
    assert peak == -np.inf


def check_only_some_ranks_pin_a_schedule():
    """The blocks are too short for a fused step. Its first two stages could share a launch."""
    u, v = np.arange(2, dtype="f4") + 2 * world.rank, np.zeros(2, "f4")
    stages = ["t_next = u(1);", "v_next = u(-1);", "u_next = t(1);", "u_next = u(1);"]
    settings = {"boundary": "wrap", "comm": ring, "temporaries": {"t": "f4"}}
    for schedule, is_grouped in [("auto", True), ("plain" if last else "auto", False)]:
        wanted = (u + 6) % (2 * world.size)
        with clmove.Stencil(queue, stages, {"u": u, "v": v}, schedule=schedule, **settings) as s:
            assert ("launch of stages 0 to 1" in s.explain()) == is_grouped
            s.run(2)
        assert (u == wanted).all()


def check_ranks_must_agree():
    u, series = np.ones(6, "f4"), np.ones((4, 1), "f4")
    with pytest.raises(ValueError, match="other sources or receivers"):
        turning(u, sources=clmove.Points("u", [world.rank], series))
    with pytest.raises(ValueError, match="another region"):
        turning(u, stages=["t_next = 1;", clmove.Stage("u_next = t(0);", np.s_[world.rank :])])
    with pytest.raises(IndexError, match=f"index {WHOLE} on axis 0"):
        turning(u, receivers=clmove.Points("u", [WHOLE], series))
    with turning(u, sources=clmove.Points("u", [WHOLE - 1], series + last)) as stencil:
        with pytest.raises(ValueError, match="differ in the series"):
            stencil.run(2)
        with pytest.raises(ValueError, match="differ in their new sources"):
            stencil.rebind_points(sources=clmove.Points("u", [world.rank], series))
        calls = [stencil.run, lambda: stencil.rebind_points(sources=[])]
        with pytest.raises(ValueError, match="others rebind points"):
            calls[last]()
        assert (u == 1).all()
        stencil.rebind_points(sources=clmove.Points("u", [6], series))
        stencil.run(1)
    assert u[0] == 1 + (world.rank == 1)


for seed in sys.argv[2:]:
    run_trial(int(seed), queue, True, comm_of)
check_a_pulse_goes_round_in_many_batches()
check_one_rank_can_end_a_run()
check_a_reduction_without_terms()
if world.size > 1:
    check_only_some_ranks_pin_a_schedule()
    check_ranks_must_agree()
print("done")
