"""Least and greatest terms, which a stencil's last pass reduces without storing them."""

import numpy as np
import pytest

import clmove

SHAPE = (70, 132)  # more cells than tallies
INNER = np.s_[1:-1, 1:-1]
OPERATIONS = ("min", "max", "max_abs")


def samples(dtype, rng):
    """Grids whose kept cells would change the results."""
    if dtype.kind == "f":
        ends = [-np.inf, np.inf]
        noise = rng.standard_normal(SHAPE).astype(dtype)
        zeros = np.where(noise > 3, -0.0, 0.0).astype(dtype)
        lonely = [np.where(noise == noise[9, 77], nan, noise) for nan in (np.nan, -np.nan)]
        grids = [noise, abs(noise), -abs(noise), zeros, -zeros, *lonely]
    else:
        ends = [np.iinfo(dtype).min, np.iinfo(dtype).max]
        noise = rng.integers(*ends, SHAPE, dtype)
        grids = [noise, noise >> 1, noise | ends[0], *(np.full(SHAPE, end, dtype) for end in ends)]
    for inner in grids:
        grid = np.resize(np.array([*ends, ends[1]], dtype), SHAPE)
        grid[INNER] = inner[INNER]
        yield grid


@pytest.mark.parametrize(
    ("schedule", "device_shape", "types"),
    [
        ("plain", "gpu", "f4 i4 u4"),
        ("plain", "cpu", "f4 f8 i4 u8"),
        ("local", "gpu", "f8 i8"),
        ("streamed", "gpu", "f4 f8 i2"),
        ("streamed", "cpu", "f4 i4 u4"),
        ("resident", "cpu", "f8 i8"),
    ],
)
def test_the_results_are_those_of_reduce(queue, schedule, device_shape, types):
    inputs = {name: np.zeros(SHAPE, name) for name in types.split()}
    reductions = {
        f"{name}_{operation}": (operation, np.zeros((), name))
        for name in inputs
        for operation in OPERATIONS
    }
    body = "".join(f"{name}_next = {name[:2]}(0,0);" for name in reductions) + "u_next = u(1,1);"
    pins = {"schedule": schedule, "device_shape": device_shape, "boundary": "keep"}
    fields = {"u": np.zeros(SHAPE, "f4")}
    rng = np.random.default_rng(0)
    grids = {name: list(samples(np.dtype(name), rng)) for name in inputs}
    with clmove.Stencil(queue, body, fields, inputs, reductions=reductions, **pins) as stencil:
        tallied = stencil.explain().count("the last pass reduces its terms")
        assert tallied == len(OPERATIONS) * len(inputs.keys() - {"i2"})
        for turn in range(7):
            for name, cells in inputs.items():
                cells[...] = grids[name][turn % len(grids[name])]
            stencil.run(1 + turn)
            for name, (operation, result) in reductions.items():
                wanted = np.zeros_like(result)
                clmove.reduce(queue, wanted, inputs[name[:2]][INNER], operation)
                assert result.tobytes() == wanted.tobytes(), (name, turn, result, wanted)


def test_a_maximum_takes_no_grid_of_memory(queue):
    u = clmove.to_device(queue, np.ones((500, 400), "f4"))
    peak = np.zeros((), "f4")
    body = "u_next = u(1,0) + 1; peak_next = u_next;"
    with clmove.Stencil(queue, body, {"u": u}, reductions={"peak": ("max", peak)}) as stencil:
        stencil.run(3)
        assert stencil.temporary_bytes < 1.1 * u.nbytes
    assert peak == 4
