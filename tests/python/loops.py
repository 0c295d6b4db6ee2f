"""Random time loops, and what they mean stage by stage in NumPy.

usage: loops.py DEVICE FIRST_SEED END_SEED [small] [slabs] [team]
"""

import dataclasses
import itertools
import math
import re
import sys

import numpy as np
import pyopencl as cl
from padded import drop_unused
from stepped import random_settings, reader

import clmove

FUNCTIONS = """
#define ONE ((real)1)
real above(real x) { return x > -ONE ? x : -ONE; }
real limit(real x) { if (x > ONE) return ONE; return above(x); }
"""
REDUCE = {"max": np.max, "min": np.min, "sum": math.fsum, "max_abs": lambda t: np.abs(t).max()}
GAP = 7
LONG_STEPS = 1000  # from this seed on, a step mostly has too many phases to be fused as a whole
MOST_ARRAYS = 64


@dataclasses.dataclass
class Array:
    kind: str
    dtype: np.dtype
    components: int  # 0 for none
    settings: dict
    shape: tuple


@dataclasses.dataclass
class Stage:
    writes: list  # of (name, component or None, expression)
    region: tuple | None
    parity: int | None


class Loop:
    """An expression is both OpenCL C and Python."""

    def __init__(self, seed, shape, is_split=False, has_double=True):
        self.rng = rng = np.random.default_rng(seed)
        self.shape, self.axes = shape, len(shape)
        self.real = np.dtype(rng.choice(["f4", "f4", "f8" if has_double else "f4"]))
        self.radius = [int(rng.choice([1, 1, 1, 2])) for _ in shape]
        self.periods = (rng.random(self.axes) < 0.3).tolist()
        self.calls = self.chance(0.5)
        self.ghost_share = [0, 0.9 if is_split else 0.1, 1 if is_split else 0][seed % 3]
        self.arrays = {}
        self.draw_arrays(is_split)
        self.reductions = {f"r{i}": rng.choice(list(REDUCE)) for i in range(self.count(5, 3, 1))}
        self.stages = self.draw_stages(seed >= LONG_STEPS)
        self.steps = [int(rng.integers(5, 12)), int(rng.integers(1, 4)), int(rng.integers(7))]
        self.sources = [self.draw_points() for _ in range(self.count(4, 3, 2))]
        self.receivers = [self.draw_points() for _ in range(self.count(4, 3, 2))]
        if seed >= LONG_STEPS:
            self.add_ballast()

    def chance(self, share):
        return self.rng.random() < share

    def count(self, *odds):
        return int(self.rng.choice(len(odds), p=np.array(odds) / sum(odds)))

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def named(self, *kinds):
        return [name for name, array in self.arrays.items() if array.kind in kinds]

    def draw_settings(self, is_split):
        periods = self.periods
        if not is_split and self.chance(0.04):
            periods = [not period for period in periods]
        settings = random_settings(self.rng, periods)
        if self.keeps_all:
            settings["boundary"] = [("wrap" if p else "keep",) * 2 for p in periods]
        drop_unused(settings, [(r, r) for r in self.radius])
        return settings

    def draw_arrays(self, is_split):
        self.keeps_all = self.chance(0.25)
        fields = self.count(1, 5, 6, 2)
        counts = {
            "field": fields,
            "output": max(self.count(3, 1), fields == 0),
            "temporary": self.count(5, 3, 1),
            "input": max(self.count(4, 4, 1), fields == 0),
        }
        for kind, count in counts.items():
            for i in range(count):
                dtype = np.dtype("f2") if self.real == "f4" and self.chance(0.1) else self.real
                shape = tuple(1 if kind == "input" and self.chance(0.4) else n for n in self.shape)
                components = self.pick([0, 0, 0, 0, 0, 0, 0, 2, 3])
                settings = self.draw_settings(is_split)
                self.arrays[f"{kind[0]}{i}"] = Array(kind, dtype, components, settings, shape)

    def draw_read(self, name, style):
        offsets = [0] * self.axes
        moved = {"own": [], "box": range(self.axes)}.get(style, [self.rng.integers(self.axes)])
        for axis in moved:
            low, high = -self.radius[axis] * (style != "up"), self.radius[axis] * (style != "down")
            offsets[axis] = self.rng.integers(low, high + 1)
        if components := self.arrays[name].components:
            offsets.append(self.rng.integers(components))
        return f"{name}({', '.join(map(str, offsets))})"

    def draw_expression(self, styles):
        names = [self.pick(list(styles)) for _ in range(4)]
        a, b, c, d = (self.draw_read(name, styles[name]) for name in names)
        if self.calls:
            return f"k * ({a} - limit({b} * {c}) + {d})"
        return f"k * ({a} - {b} + {c} * g + {d})"

    def draw_region(self):
        region = []
        for length in self.shape:
            low, high = sorted(self.rng.integers(length + 1, size=2).tolist())
            choices = [slice(None), slice(low, high), slice(None, high), slice(-1 - low % 2, None)]
            region.append(self.pick(choices) if length > 1 else slice(None))
        return tuple(region)

    def draw_stage(self, targets, readable):
        styles = {name: self.pick(["own", "own", "up", "down", "star", "box"]) for name in readable}
        writes = []
        for name in targets:
            count = self.arrays[name].components if name in self.arrays else 0
            for component in range(count) if count else [None]:
                is_copy = self.chance(0.12)
                copy = self.draw_read(self.pick(readable), "own")
                writes.append((name, component, copy if is_copy else self.draw_expression(styles)))
        region = self.draw_region() if self.chance(0.25) else None
        return Stage(writes, region, int(self.rng.integers(2)) if self.chance(0.15) else None)

    def draw_stages(self, is_long):
        count = 1 + self.count(2, 5, 3, 1) + 11 * is_long
        written = [*self.named("field", "output", "temporary"), *self.reductions]
        targets = [[self.pick(written)] if self.chance(0.6) else [] for _ in range(count)]
        for name in written:
            self.pick(targets).append(name)
        stages, readable = [], self.named("field", "input")
        for names in filter(None, targets):
            stages.append(self.draw_stage(list(dict.fromkeys(names)), readable))
            readable = readable + [n for n in names if n in self.arrays and n not in readable]
        return self.add_layers(stages) if self.named("field") and self.chance(0.25) else stages

    def add_layers(self, stages):
        """Stages with regions, and a field that only they use."""
        field = self.arrays["f0"]
        self.arrays["m"] = dataclasses.replace(field, components=self.pick([0, 0, 2]))
        for _ in range(1 + self.count(1, 1)):
            styles = {"m": "own", "f0": self.pick(["own", "star"])}
            writes = [
                ("m", 1 if self.arrays["m"].components else None, self.draw_expression(styles))
            ]
            for component in range(field.components) if field.components else [None]:
                writes.append(("f0", component, self.draw_expression(styles)))
            stages.insert(
                self.rng.integers(len(stages) + 1), Stage(writes, self.draw_region(), None)
            )
        return stages

    def add_ballast(self):
        """An input that no stage reads. With so many arrays, a kernel has three phases at most."""
        taken = len(self.reductions) + sum(a.components or 1 for a in self.arrays.values())
        settings = next(iter(self.arrays.values())).settings
        ones = (1,) * self.axes
        self.arrays["ballast"] = Array("input", self.real, MOST_ARRAYS - taken, settings, ones)

    def draw_points(self):
        """They are many, so that some lie on the seams of any tiles and ranks, and some repeat."""
        name = self.pick(self.named("field", "output", "temporary"))
        array, rng = self.arrays[name], self.rng
        count = self.pick([1, 5, math.prod(self.shape) // 8 + 1])
        kind = self.pick(["cells", "positions", "taps"])
        lengths = np.array(self.shape)
        where = rng.integers(lengths, size=(count, 3, self.axes))
        where = np.where(rng.random(where.shape) < 0.15, (lengths - 1) * (where % 2), where)
        weights = rng.random((count, 3)) - 0.5 if kind == "taps" else None
        if kind != "taps":
            where = where[:, 0]
        if kind == "positions":
            wraps = [rules[0] == "wrap" for rules in array.settings["boundary"]]
            fractions = rng.random(where.shape) * (rng.random(where.shape) < 0.8)
            where = where + fractions * ((where < lengths - 1) | wraps)
        series = ((rng.random((sum(self.steps), count)) - 0.5) / 8).astype(self.real)
        component = int(rng.integers(array.components)) if array.components else None
        return clmove.Points(name, where, series, weights, component=component)

    def body_of(self, stage):
        text = "".join(
            f"{name}_next{'' if component is None else [component]} = {expression};\n"
            for name, component, expression in stage.writes
        )
        if stage.parity is not None:
            indices = " + ".join(f"CLMV_INDEX({axis})" for axis in range(self.axes))
            text = f"if (({indices} + CLMV_STEP) % 2 == {stage.parity}) {{\n{text}}}"
        return clmove.Stage(text, stage.region)


class Reference:
    """Every array has an axis of components here."""

    def __init__(self, loop):
        self.loop, self.step, self.results = loop, 0, {}
        self.params = {"k": loop.real.type(0.25), "g": loop.real.type(0.75)}
        self.values = {
            name: (loop.rng.random((*a.shape, a.components or 1)) - 0.5).astype(a.dtype)
            for name, a in loop.arrays.items()
        }
        self.traces = [np.full_like(points.series, GAP) for points in loop.receivers]

    def reader(self, name):
        loop, array = self.loop, self.loop.arrays[name]
        whole = np.broadcast_to(self.values[name], (*loop.shape, array.components or 1))
        parts = [reader(part, loop.radius, array.settings) for part in np.moveaxis(whole, -1, 0)]
        return lambda *at: parts[at[-1] if array.components else 0](*at[: loop.axes]).astype(
            loop.real
        )

    def unkept(self, names):
        """The cells but those which all of these arrays keep."""
        loop = self.loop
        mask = np.ones(loop.shape, bool)
        for axis, side in np.ndindex(loop.axes, 2):
            arrays = [loop.arrays[name] for name in names]
            keep = [
                a.kind == "field" and a.settings["boundary"][axis][side] == "keep" for a in arrays
            ]
            if keep and all(keep):
                layers = np.s_[-loop.radius[axis] :] if side else np.s_[: loop.radius[axis]]
                np.moveaxis(mask, axis, 0)[layers] = False
        return mask

    def with_cells(self, stage):
        """A region within kept layers would be refused, so its stage takes the whole grid."""
        cells = self.unkept([name for name, _, _ in stage.writes if name in self.loop.arrays])
        return (
            stage if cells[stage.region or ...].any() else dataclasses.replace(stage, region=None)
        )

    def make_stage(self, stage, terms):
        loop = self.loop
        names = {name: self.reader(name) for name in loop.arrays} | self.params
        names["limit"] = lambda x: np.clip(x, -1, 1)
        mask = np.zeros(loop.shape, bool)
        mask[stage.region or ...] = True
        if stage.parity is not None:
            mask &= (sum(np.indices(loop.shape)) + self.step) % 2 == stage.parity
        written = [name for name, _, _ in stage.writes if name in loop.arrays]
        for name, component, expression in stage.writes:
            new = eval(expression, names)
            if name in terms:
                terms[name] = np.where(mask & self.unkept(written), new, terms[name])
                continue
            cells = mask & self.unkept([name])
            self.values[name] = self.values[name].copy()
            self.values[name][..., component or 0][cells] = new[cells]

    def taps(self, points, number):
        where = points.where[number]
        if points.weights is not None:
            return zip(map(tuple, where), points.weights[number], strict=True)
        low = np.floor(where).astype(int)
        taps = []
        for corner in itertools.product((0, 1), repeat=len(where)):
            weight = math.prod(
                f if high else 1 - f for f, high in zip(where - low, corner, strict=True)
            )
            taps += [(tuple((low + corner) % self.loop.shape), weight)] if weight else []
        return taps

    def add_sources(self, name):
        real = self.loop.real.type
        for points in (points for points in self.loop.sources if points.name == name):
            cells = self.values[name][..., points.component or 0]
            for number, value in enumerate(points.series[self.step]):
                for cell, weight in self.taps(points, number):
                    cells[cell] = real(cells[cell]) + real(weight) * value

    def record(self):
        real = self.loop.real.type
        for points, trace in zip(self.loop.receivers, self.traces, strict=True):
            cells = self.values[points.name][..., points.component or 0]
            for number in range(trace.shape[1]):
                products = (real(w) * real(cells[cell]) for cell, w in self.taps(points, number))
                trace[self.step, number] = sum(products, real(-0.0))

    def make_step(self):
        loop = self.loop
        for name in loop.named("output", "temporary"):
            self.values[name] = np.zeros_like(self.values[name])
        terms = {name: np.full(loop.shape, np.nan) for name in loop.reductions}
        last = {name: i for i, stage in enumerate(loop.stages) for name, _, _ in stage.writes}
        for i, stage in enumerate(loop.stages):
            self.make_stage(stage, terms)
            for name in (name for name in loop.arrays if last.get(name) == i):
                self.add_sources(name)
        self.record()
        for name, operation in loop.reductions.items():
            identity = {"max": -np.inf, "min": np.inf}.get(operation, 0)
            found = np.append(terms[name][~np.isnan(terms[name])], identity)
            self.results[name] = loop.real.type(REDUCE[operation](found))
        self.step += 1


class Memory:
    """A block of an array in some layout, with gaps that must stay as they are."""

    def __init__(self, queue, cells, order, layout, is_on_host, width):
        self.queue, axes = queue, len(order)
        self.cells = tuple(slice(w, w + n) for w, n in zip(width, cells.shape, strict=False))
        self.has_ghosts = any(width)
        cells = np.pad(cells, [*((w, w) for w in width), (0, 0)], constant_values=np.nan)
        order = [*order, axes] if layout == "interleaved" else [axes, *order]
        self.back = np.argsort(order)
        gaps = (1, 2) if layout == "odd" else (0, 4)
        self.inner = np.s_[..., gaps[0] : -gaps[1]]
        padded = np.pad(cells.transpose(order), [(0, 0)] * axes + [gaps], constant_values=GAP)
        padded = np.ascontiguousarray(padded)
        self.whole = padded if is_on_host else clmove.to_device(queue, padded)
        self.array = self.whole[self.inner].transpose(tuple(self.back.tolist()))

    def holds(self, cells):
        found = clmove.get(self.queue, self.whole)
        wanted = np.full_like(found, GAP)
        if self.has_ghosts:
            wanted[self.inner] = found[self.inner]
        wanted[self.inner].transpose(self.back)[self.cells] = cells
        return found.tobytes() == wanted.tobytes()


class Subject:
    """The stencil of a loop, on this rank's block."""

    def __init__(self, queues, reference, comm, pins):
        self.queue, self.reference, self.loop = queues[0], reference, reference.loop
        queue, loop = self.queue, self.loop
        self.host_share = 1 if len(queues) > 1 else 0.9 if "device_bytes" in pins else 0.1
        self.layouts = {}
        self.widths = {name: self.draw_width(name) for name in loop.arrays}
        self.block = clmove.mpi.split(comm, loop.shape) if comm else (slice(None),) * loop.axes
        self.order = list(range(loop.axes))
        if not {"tile", "item"} & set(pins) and loop.chance(0.2):
            self.order.reverse()
        self.memories = {name: self.hold(name) for name in loop.named("field", "output", "input")}
        self.results = {name: self.place(np.zeros((), loop.real)) for name in loop.reductions}
        self.traces = [self.place(trace) for trace in reference.traces]
        self.stencil = clmove.Stencil(
            queues,
            [loop.body_of(stage) for stage in loop.stages],
            self.fields("field"),
            self.fields("input"),
            reference.params | {"g": clmove.to_device(queue, np.array(reference.params["g"]))},
            loop.radius,
            comm=comm,
            temporaries=self.fields("temporary"),
            outputs=self.fields("output"),
            reductions={name: (op, self.results[name]) for name, op in loop.reductions.items()},
            functions=self.functions(),
            sources=[dataclasses.replace(p, series=self.place(p.series)) for p in loop.sources],
            receivers=[
                dataclasses.replace(points, series=trace)
                for points, trace in zip(loop.receivers, self.traces, strict=True)
            ],
            **pins,
        )

    def place(self, array):
        return array.copy() if self.loop.chance(0.2) else clmove.to_device(self.queue, array)

    def functions(self):
        real = "float" if self.loop.real == "f4" else "double"
        return f"typedef {real} real;{FUNCTIONS}" if self.loop.calls else None

    def own(self, name):
        values = self.reference.values[name]
        lengths = zip(self.block, values.shape, strict=False)
        return values[tuple(own if length > 1 else slice(None) for own, length in lengths)]

    def hold(self, name):
        """Other memory for an array with ghosts has the same layout."""
        if name not in self.layouts or not any(self.widths[name]):
            layout = self.loop.rng.choice(["rows", "interleaved", "odd"], p=[0.8, 0.1, 0.1])
            self.layouts[name] = layout, self.loop.chance(self.host_share)
        return Memory(
            self.queue, self.own(name), self.order, *self.layouts[name], self.widths[name]
        )

    def draw_width(self, name):
        loop = self.loop
        is_given = loop.arrays[name].kind != "temporary"
        if not is_given or not loop.chance(loop.ghost_share):
            return [0] * loop.axes
        levels = loop.pick([1, 1, 2, 4, 4])
        return [levels * radius for radius in loop.radius]

    def given(self, name, memory):
        return memory.array if self.loop.arrays[name].components else memory.array[..., 0]

    def fields(self, kind):
        fields = {}
        for name in self.loop.named(kind):
            array = self.loop.arrays[name]
            given = np.dtype((array.dtype, (array.components,) if array.components else ()))
            if kind != "temporary":
                given = self.given(name, self.memories[name])
            fields[name] = clmove.Field(
                given, **array.settings, width=self.widths[name], ndim=self.loop.axes
            )
        return fields

    def run(self, steps, goes_elsewhere):
        """Returns the names of all that differs from the reference."""
        reference, loop = self.reference, self.loop
        moved = {name: self.hold(name) for name in loop.named("field")[:goes_elsewhere]}
        left = {name: self.own(name).copy() for name in moved}
        self.stencil.run(steps, {name: self.given(name, memory) for name, memory in moved.items()})
        for _ in range(steps):
            reference.make_step()
        wrong = [f"{n} itself" for n, cells in left.items() if not self.memories[n].holds(cells)]
        wrong += [n for n, m in (self.memories | moved).items() if not m.holds(self.own(n))]
        for name, result in self.results.items():
            wrong += [name] if clmove.get(self.queue, result) != reference.results[name] else []
        for number, (trace, wanted) in enumerate(zip(self.traces, reference.traces, strict=True)):
            is_right = clmove.get(self.queue, trace).tobytes() == wanted.tobytes()
            wrong += [] if is_right else [f"receivers {number}"]
        return wrong


def draw_case(seed, is_small):
    """A shape and pins. The seeds take the ways to make a step in turn."""
    rng = np.random.default_rng([seed, 1])
    schedule, shape_of_device = [
        ("streamed", "gpu"),
        ("streamed", "cpu"),
        ("plain", "gpu"),
        ("resident", "gpu"),
        ("auto", "auto"),
        ("streamed", "gpu"),
        ("resident", "cpu"),
        ("gathered", "gpu"),
        ("plain", "cpu"),
        ("streamed", "cpu"),
        ("local", "gpu"),
    ][seed % 11]
    if seed >= LONG_STEPS:
        schedule, shape_of_device = "auto", ["gpu", "cpu"][seed % 2]
    axes = int(
        rng.choice(
            {"resident": [1, 2, 2], "streamed": [2, 3], "gathered": [2, 3]}.get(schedule, [1, 2, 3])
        )
    )
    longest = [[90], [12, 40], [8, 9, 20]] if is_small else [[900], [70, 150], [38, 22, 44]]
    shape = [int(rng.integers(max(n // 4, 6), n + 1)) for n in longest[axes - 1]]
    shape[-1] += -shape[-1] % int(rng.choice([1, 4]))
    if axes > 1 and rng.random() < 0.08:
        shape[-1] = int(rng.integers(2, 5))
    pins = {"schedule": schedule, "device_shape": shape_of_device}
    if schedule in ("streamed", "resident", "gathered"):
        pins |= {"in_place": True} if rng.random() < 0.12 else {"depth": int(rng.integers(1, 4))}
    if schedule in ("streamed", "resident") and shape[-1] > 31 and rng.random() < 0.6:
        # Small tiles, so that a grid has several along each axis.
        first = 5 if schedule == "streamed" else 24
        pins["tile"] = [[64], [first, 48], [first, 20, 32]][axes - 1]
    return tuple(shape), pins


def build(queues, reference, comm, pins):
    """A tile may be too small for what has been drawn, and so may the memory."""
    while True:
        try:
            return Subject(queues, reference, comm, pins)
        except ValueError as error:
            if "no schedule has this tile" in str(error) and "tile" in pins:
                pins = {name: pin for name, pin in pins.items() if name != "tile"}
            elif re.search("may take \\d+ bytes|too few planes", str(error)):
                pins = pins | {"device_bytes": pins["device_bytes"] * 9 // 8}
            else:
                raise


def run_trial(seed, queue, is_small=False, comm_of=None, in_slabs=False):
    """`queue` may be a list, and `comm_of` makes a communicator from the shape and the periods.

    Returns the explanation.
    """
    queues = queue if isinstance(queue, list) else [queue]
    shape, pins = draw_case(seed, is_small)
    if in_slabs:
        shape = (5 * shape[0] + seed % 5 * len(queues), *shape[1:])
    has_double = all(each.device.double_fp_config for each in queues)
    loop = Loop(seed, shape, comm_of is not None or in_slabs or len(queues) > 1, has_double)
    if in_slabs:
        cells = sum(math.prod(a.shape) * (a.components or 1) for a in loop.arrays.values())
        pins["device_bytes"] = int(
            cells * loop.real.itemsize * loop.pick([0.5, 1, 1.5]) / len(queues)
        )
    if len(queues) > 1 and loop.chance(0.5):
        pins["shares"] = (0.1 + loop.rng.random(len(queues))).tolist()
    reference = Reference(loop)
    loop.stages = [reference.with_cells(stage) for stage in loop.stages]
    subject = build(queues, reference, comm_of and comm_of(shape, loop.periods), pins)
    with subject.stencil as stencil:
        for number, steps in enumerate(loop.steps):
            wrong = subject.run(steps, goes_elsewhere=2 * (number == 2))
            bodies = "\n".join(repr(loop.body_of(stage)) for stage in loop.stages)
            assert not wrong, (
                f"seed {seed}, {shape}, run {number}: {wrong}\n{bodies}\n{stencil.explain()}"
            )
        return stencil.explain()


if __name__ == "__main__":
    devices = [d for p in cl.get_platforms() for d in p.get_devices() if sys.argv[1] in d.name]
    contexts = [cl.Context(devices[:1]) for _ in range(1 + 2 * ("team" in sys.argv))]
    own_queues = [cl.CommandQueue(context) for context in contexts]
    for own_seed in range(int(sys.argv[2]), int(sys.argv[3])):
        text = run_trial(own_seed, own_queues, "small" in sys.argv, in_slabs="slabs" in sys.argv)
        print(own_seed, text.split("\n")[0], flush=True)
