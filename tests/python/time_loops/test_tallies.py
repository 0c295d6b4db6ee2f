"""Terms, which a stencil's last pass reduces without storing them."""

import numpy as np
import pytest

import clmove

SHAPE = (70, 132)
INNER = np.s_[1:-1, 1:-1]
OPERATIONS = ("sum", "min", "max", "max_abs")


def cancelling(dtype, rng):
    """Numbers of all exponents and their negatives, so that a sum is only that of a few."""
    unsigned = np.dtype(f"u{dtype.itemsize}")
    infinity = np.array(np.inf, dtype).view(unsigned)
    least_normal = np.finfo(dtype).tiny.view(unsigned)
    grid = np.zeros(SHAPE, dtype)
    for end, rest in [(infinity, 1), (infinity, least_normal // 2), (least_normal, 5)]:
        half = rng.integers(end, size=grid[INNER].size // 2, dtype=unsigned)
        cells = np.concatenate([half.view(dtype), -half.view(dtype)])
        cells[[0, half.size]] = np.array([rest, 0], unsigned).view(dtype)
        grid[INNER] = rng.permutation(cells).reshape(grid[INNER].shape)
        yield grid.copy()


def samples(dtype, rng):
    """Grids whose kept cells would change the results."""
    if dtype.kind == "f":
        ends = [-np.inf, np.inf]
        noise = rng.standard_normal(SHAPE).astype(dtype)
        zeros = np.where(noise > 3, -0.0, 0.0).astype(dtype)
        lonely = [np.where(noise == noise[9, 77], nan, noise) for nan in (np.nan, -np.nan)]
        lonely += [np.where(noise == noise[9, 77], end, noise) for end in ends]
        grids = [noise, abs(noise), -abs(noise), zeros, -zeros, *lonely, *cancelling(dtype, rng)]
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
        ("plain", "gpu", "f4 i4 u1"),
        ("plain", "cpu", "f4 f8 i1 u8"),
        ("local", "gpu", "f8 i8 f2"),
        ("streamed", "gpu", "f4 f8 i2"),
        ("streamed", "cpu", "f4 i4 u4"),
        ("resident", "cpu", "f8 i8 f2"),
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
        assert tallied == len(OPERATIONS) * len(inputs)
        for turn in range(12):
            for name, cells in inputs.items():
                cells[...] = grids[name][turn % len(grids[name])]
            stencil.run(1 + turn % 7)
            for name, (operation, result) in reductions.items():
                wanted = np.zeros_like(result)
                clmove.reduce(queue, wanted, inputs[name[:2]][INNER], operation)
                assert result.tobytes() == wanted.tobytes(), (name, turn, result, wanted)


@pytest.mark.parametrize("pins", [{}, {"schedule": "plain"}], ids=["fused", "apart"])
@pytest.mark.parametrize("shape", [(500, 400), (500, 400, 3)])
def test_reductions_take_no_grid_of_memory(queue, shape, pins):
    u = clmove.to_device(queue, np.ones(shape, "f4"))
    results = {"peak": ("max", np.zeros((), "f4")), "total": ("sum", np.zeros((), "f4"))}
    rest = ",0" * (len(shape) - 1)
    stages = [f"u_next = u(1{rest}) + 1;", f"peak_next = total_next = u(0{rest});"]
    with clmove.Stencil(queue, stages, {"u": u}, reductions=results, **pins) as stencil:
        stencil.run(3)
        assert stencil.temporary_bytes < 1.2 * u.nbytes
    assert [result for _, result in results.values()] == [4, 4 * u.size]
