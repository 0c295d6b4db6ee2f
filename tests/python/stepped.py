"""Random stencils, and what they mean step by step in NumPy."""

import numpy as np
from padded import drop_unused

import clmove

RULES = ["constant", "edge", "symmetric", "reflect", "keep"]


def pad_axis(array, axis, radius, rules, values, signs):
    n = array.shape[axis]
    layers = []
    for at in range(-radius, n + radius):
        sign, layer = 1, None
        while layer is None and not 0 <= at < n:
            side = int(at >= 0)
            rule = rules[side]
            if rule == "constant":
                layer = np.full_like(array.take([0], axis), values[side])
            elif rule == "wrap":
                at %= n
            elif rule == "symmetric" or (rule == "reflect" and n > 1):
                extra = rule == "symmetric"
                at = 2 * n - 2 + extra - at if side else -at - extra
                sign *= signs[side]
            else:
                at = side * (n - 1)
        layer = array.take([at], axis) if layer is None else layer
        layers.append(layer if sign > 0 else -layer)
    return np.concatenate(layers, axis)


def reader(array, radius, settings):
    """The function that gives an array at some offsets."""
    padded = array
    for axis, r in enumerate(radius):
        sides = (settings[name][axis] for name in ("boundary", "value", "sign"))
        padded = pad_axis(padded, axis, r, *sides)
    return lambda *offsets: padded[
        tuple(slice(r + o, r + o + n) for r, o, n in zip(radius, offsets, array.shape, strict=True))
    ]


def step(arrays, expressions, radius, settings, params):
    """An expression is both OpenCL C and Python."""
    names = {name: reader(array, radius, settings[name]) for name, array in arrays.items()}
    new = dict(arrays)
    for name, expression in expressions.items():
        inner = tuple(
            slice(r * (low == "keep"), max(n - r * (high == "keep"), 0))
            for (low, high), r, n in zip(
                settings[name]["boundary"], radius, arrays[name].shape, strict=True
            )
        )
        new[name] = arrays[name].copy()
        new[name][inner] = eval(expression, names | params)[inner]
    return new


def random_settings(rng, periods):
    sides = range(len(periods))
    return {
        "boundary": [("wrap",) * 2 if p else tuple(rng.choice(RULES, 2)) for p in periods],
        "value": [rng.integers(-1, 2, 2).tolist() for _ in sides],
        "sign": [rng.choice([-1, 1], 2).tolist() for _ in sides],
    }


def run_trial(seed, queue, shape, comm_of=None, **pins):
    """Two fields and an input of one type. `comm_of` makes a communicator from the periods."""
    rng = np.random.default_rng(seed)
    dtype = np.dtype(rng.choice(["f4", "f4", "f8", "u4"]))
    radius = rng.integers(1, 3, len(shape)).tolist()
    periods = (rng.random(len(shape)) < 0.3).tolist()
    settings = {name: random_settings(rng, periods) for name in "uvp"}
    for one in settings.values():
        drop_unused(one, [(r, r) for r in radius])
        if dtype.kind == "u":
            one["value"] = np.abs(one["value"]).tolist()

    def read():
        return (
            f"{rng.choice(list('uvp'))}({', '.join(str(rng.integers(-r, r + 1)) for r in radius)})"
        )

    expressions = {f: f"k * ({read()} - {read()} * {read()} + {read()} + {read()})" for f in "uv"}
    params = {"k": dtype.type(3 if dtype.kind == "u" else 0.25)}
    arrays = {
        name: (rng.random(shape) * (99 if dtype.kind == "u" else 1)).astype(dtype) for name in "uvp"
    }

    comm = comm_of and comm_of(periods)
    block = clmove.mpi.split(comm, shape) if comm else ()
    memories = {}
    for name, array in arrays.items():
        # Rows with a padded pitch, whose padding is compared too.
        padded = np.pad(array[block], [(0, 0)] * (len(shape) - 1) + [(0, 4)], constant_values=7)
        memories[name] = clmove.to_device(queue, padded)
    fields = {name: clmove.Field(m[..., :-4], **settings[name]) for name, m in memories.items()}
    body = "\n".join(f"{name}_next = {expression};" for name, expression in expressions.items())
    inputs = {"p": fields.pop("p")}
    with clmove.Stencil(queue, body, fields, inputs, params, radius, comm=comm, **pins) as stencil:
        for steps in (10, 11, int(rng.integers(4))):
            stencil.run(steps)
            for _ in range(steps):
                arrays = step(arrays, expressions, radius, settings, params)
            for name, memory in memories.items():
                found, note = clmove.get(queue, memory), f"seed {seed}\n{body}\n{stencil.explain()}"
                assert found[..., :-4].tobytes() == arrays[name][block].tobytes(), note
                assert (found[..., -4:] == 7).all(), note
