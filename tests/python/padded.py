"""Random halos, and what they mean on the padded global grid."""

import itertools
from dataclasses import dataclass

import numpy as np

import clmove

RULES = ["constant", "edge", "symmetric", "reflect", "keep"]
MIRRORS = ["symmetric", "reflect"]
DTYPES = ["i1", "u2", ">i4", "f2", "f4", "f8", "c8"]


@dataclass
class Spec:
    """A field of a grid. `cuts` has the starts of the blocks along each axis, and the end."""

    cuts: list
    components: tuple
    dtype: str
    settings: dict

    def length(self, axis):
        return self.cuts[axis][-1] + self.settings["shared"][axis]

    def indices(self, place):
        """The global indices of a block, with its ghosts, along each axis."""
        return [
            range(cuts[i] - low, cuts[i + 1] + shared + high)
            for cuts, i, (low, high), shared in zip(
                self.cuts, place, self.settings["width"], self.settings["shared"], strict=True
            )
        ]

    def fold(self, cell):
        """The sign, and a global cell, a constant, or None."""
        rules, cell, sign = self.settings["boundary"], list(cell), 1
        for axis, at in enumerate(cell):
            if not 0 <= at < self.length(axis) and rules[axis][at >= 0] == "keep":
                return sign, None
        for axis in reversed(range(len(cell))):
            n, period = self.length(axis), self.cuts[axis][-1]
            if rules[axis][0] == "wrap":
                cell[axis] %= period
            while not 0 <= (at := cell[axis]) < n:
                rule = rules[axis][at >= 0]
                if rule in ("keep", "constant"):
                    return sign, None if rule == "keep" else self.settings["value"][axis][at >= 0]
                if rule == "edge" or (rule == "reflect" and n == 1):
                    cell[axis] = min(max(at, 0), n - 1)
                else:
                    extra = rule == "symmetric"
                    cell[axis] = -at - extra if at < 0 else 2 * n - 2 + extra - at
                    sign *= self.settings["sign"][axis][at >= 0]
        return sign, tuple(cell)

    def cells(self, place, corners, depth):
        """The index, whether it is a ghost, the sign and the source of each cell that counts."""
        spans = self.indices(place)
        for index in np.ndindex(*map(len, spans)):
            outside = [
                max(low - i, i + 1 + high - len(span), 0)
                for i, span, (low, high) in zip(index, spans, self.settings["width"], strict=True)
            ]
            sign, source = self.fold([span[i] for span, i in zip(spans, index, strict=True)])
            if (
                source is not None
                and max(outside) <= depth
                and (corners or np.count_nonzero(outside) < 2)
            ):
                yield index, any(outside), sign, source


def drop_unused(settings, widths):
    """Puts the defaults in place of the values and signs that would be refused."""
    for axis, side in np.ndindex(len(widths), 2):
        rule, opposite = (settings["boundary"][axis][s] for s in (side, 1 - side))
        crossed = widths[axis][side] or (widths[axis][1 - side] and opposite in MIRRORS)
        if not crossed or rule != "constant":
            settings["value"][axis][side] = 0
        if not crossed or rule not in MIRRORS:
            settings["sign"][axis][side] = 1


def random_spec(rng, dims, periods):
    axes = len(dims)
    width = rng.integers(0, 5 if axes < 3 else 3, (axes, 2)).tolist()
    cuts = [
        [0, *np.cumsum(rng.integers(1, 4, n) + (max(w) if n > 1 else 0)).tolist()]
        for n, w in zip(dims, width, strict=True)
    ]
    settings = {
        "width": width,
        "boundary": [["wrap"] * 2 if p else rng.choice(RULES, 2).tolist() for p in periods],
        "value": rng.integers(1, 9, (axes, 2)).tolist(),
        "sign": rng.choice([1, -1], (axes, 2)).tolist(),
        "shared": (rng.random(axes) < 0.3).tolist(),
        "ndim": axes,
    }
    components, dtype = (2,) * (rng.random() < 0.3), rng.choice(DTYPES)
    if not np.any(width):
        return random_spec(rng, dims, periods)
    drop_unused(settings, width)
    return Spec(cuts, components, dtype, settings)


def expected_blocks(spec, places, blocks, accumulate, corners, depth):
    """For an update, it first makes the holders of each point agree."""
    cells = [list(spec.cells(place, corners, depth)) for place in places]
    grid = {}
    for block, listed in zip(blocks, cells, strict=True):
        for index, ghost, sign, source in listed:
            if accumulate and isinstance(source, tuple):
                grid[source] = grid.get(source, 0) + sign * block[index].real.astype(np.int64)
            elif not accumulate and not ghost:
                block[index] = grid.setdefault(source, block[index].copy())
    results = [block.copy() for block in blocks]
    for result, listed in zip(results, cells, strict=True):
        for index, ghost, sign, source in listed:
            if ghost != accumulate:
                value = np.asarray(grid.get(source, source)).astype(spec.dtype)
                result[index] = np.negative(value) if sign < 0 else value
    return results


def run_trial(seed, queues, ranks, own, make_halo):
    """`own` has the ranks of this process, and `make_halo` joins their fields."""
    rng = np.random.default_rng(seed)
    dims = [1] * rng.integers(1, 4)
    for factor in {1: [], 4: [2, 2], 8: [2, 2, 2]}.get(ranks, [ranks]):
        dims[rng.integers(len(dims))] *= factor
    periods = (rng.random(len(dims)) < 0.4).tolist()
    places = list(itertools.product(*map(range, dims)))
    specs = [random_spec(rng, dims, periods) for _ in range(rng.integers(1, 3))]
    corners, accumulate, halves = (rng.random(3) < [0.7, 0.3, 0.5]).tolist()
    corners = corners or sum(map(any, specs[0].settings["width"])) < 2
    widest = max(np.max(spec.settings["width"]) for spec in specs)
    depth = widest if rng.random() < 0.6 else rng.integers(widest + 1)

    fields, checks = {rank: [] for rank in own}, []
    for spec in specs:
        blocks = [
            rng.integers(1, 9, (*map(len, spec.indices(p)), *spec.components)).astype(spec.dtype)
            for p in places
        ]
        results = expected_blocks(spec, places, blocks, accumulate, corners, depth)
        for rank, flipped in enumerate(rng.random(ranks) < 0.5):
            if rank in own:
                queue = queues[rank % len(queues)]
                array = clmove.to_device(queue, blocks[rank].T if flipped else blocks[rank])
                array = array.T if flipped else array
                fields[rank].append(clmove.Field(array, **spec.settings))
                checks.append((queue, array, results[rank]))
    halo = make_halo(list(fields.values()), dims, periods, corners)
    if accumulate:
        halo.accumulate(depth=depth)
    elif halves:
        halo.begin(depth=depth)
        halo.end()
    else:
        halo.update(depth=depth)
    for queue, array, result in checks:
        np.testing.assert_array_equal(clmove.get(queue, array), result, f"seed {seed}\n{specs}")
