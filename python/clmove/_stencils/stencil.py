"""Stencils: many time steps in each pass through memory."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

import numpy as np
import pyopencl as cl
from numpy.typing import ArrayLike
from pyopencl.array import Array

from clmove import _native
from clmove._arguments import by_axis, by_name, encoded
from clmove._comm import handle_of, on_all_ranks
from clmove._contexts import context_of
from clmove._errors import BAD_ARGUMENTS, about, error_about, integer, number_of, size_option
from clmove._events import Operands, WaitList, listed
from clmove._fields import Defaults, Field, PerSide, typed_view
from clmove._handles import Owner, Releasable
from clmove._intake import GivenArray, as_kept_array
from clmove._native import DEVICE_SHAPES, SCHEDULES, View, type_of
from clmove._stencils.devices import Devices, Queues, read_devices
from clmove._stencils.long_runs import Calls, Pacer, Progress, RunPart, Until
from clmove._stencils.members import Arrays, Members, Reductions, Temporaries, add_reduction
from clmove._stencils.params import (
    first_value,
    is_host_scalar,
    later_value,
    real_type,
    refuse_written,
)
from clmove._stencils.points import PointSets, lower_points
from clmove._stencils.stages import Stages, Weights, lower_stages

if TYPE_CHECKING:
    from mpi4py import MPI

Schedule: TypeAlias = Literal["auto", "plain", "streamed", "resident", "local", "gathered"]


class Choice(TypedDict):
    """The arguments that pin a stencil's schedule."""

    schedule: Any
    depth: int
    tile: tuple[int, ...]
    item: tuple[int, ...]


class Stencil(Owner[_native.Stencil], Releasable):
    """Advances `fields` by many time steps, given the update of one cell as OpenCL C.

    `body` assigns `NAME_next` for every field. It reads fields and `inputs` as `NAME(offsets)`,
    with constants, or as `NAME_at(offsets)` in loops. It sees `params` as constants or pointers,
    and `CLMV_STEP` and `CLMV_INDEX(axis)`. `radius` is by default the farthest offset on each axis,
    and at least 1. A read beyond it or outside a table is an error. `boundary`, `value` and `sign`
    are as in a `Field`, and an array that is given as one has its own. Inputs broadcast.

    A list of bodies, or of `Stage`, makes a step of several stages. Each sees the results of
    those before. They can call `functions`. `temporaries`, given by their dtypes, are made and read
    within a step. So are `outputs`, which a run's last step stores. `reductions` maps a name to an
    operation and an array without axes, which gets that of the last step's `NAME_next`. `sources`
    and `receivers` are `Points`.

    With a list of queues, a grid on the host is split over their devices, by their speeds or by
    `shares`. One that needs more than the device has, or than `device_bytes`, goes in slabs.
    With a Cartesian `comm` of mpi4py, the arrays are this rank's block, and all calls that build,
    rebind or run are collective. A `Field` with a `width` then has ghosts, and is not copied.

    `contract` allows fused multiply-adds, and `measure` times some schedules. The remaining
    arguments pin the schedule: see `choice`.
    """

    def __init__(
        self,
        queue: Queues,
        body: Stages,
        fields: Arrays | None = None,
        inputs: Arrays | None = None,
        params: Mapping[str, Any] | None = None,
        radius: int | Sequence[int] | None = None,
        boundary: PerSide = "edge",
        value: PerSide = 0,
        comm: "MPI.Intracomm | None" = None,
        *,
        temporaries: Temporaries | None = None,
        outputs: Arrays | None = None,
        reductions: Reductions | None = None,
        functions: str | None = None,
        sources: PointSets | None = None,
        receivers: PointSets | None = None,
        sign: PerSide = 1,
        contract: bool = False,
        measure: bool = False,
        schedule: Schedule = "auto",
        depth: int | None = None,
        tile: Sequence[int] | None = None,
        item: Sequence[int] | None = None,
        device_shape: Literal["auto", "gpu", "cpu"] = "auto",
        portable: bool = False,
        in_place: bool = False,
        device_bytes: int | None = None,
        shares: Sequence[float] | None = None,
    ) -> None:
        self._params: dict[str, Any] = {}  # NumPy scalars, and arrays on the device
        self._host_scalars: dict[str, Any] = {}  # the arrays behind some of those scalars
        defaults = Defaults(0, boundary, value, sign, False, None)
        with contextlib.nullcontext() if comm is None else on_all_ranks(comm):
            devices = read_devices(queue, shares, comm is not None)
            self._queue = devices.queues[0]
            kinds = {"field": fields, "output": outputs, "input": inputs, "temporary": temporaries}
            members = self._members = Members(self._queue, kinds, defaults)
            self._fields = members.named("field")
            self._arrays = members.arrays()  # and then the results of reductions
            if depth is not None and integer(depth, "depth") < 1:
                raise ValueError(f"depth must be at least 1, not {depth}")
            options = (
                bool(contract),
                bool(measure),
                number_of(schedule, SCHEDULES, "schedule"),
                int(depth or 0),
                by_axis(0 if tile is None else tile, members.axes, "tile"),
                by_axis(0 if item is None else item, members.axes, "item"),
                number_of(device_shape, DEVICE_SHAPES, "device_shape"),
                bool(portable),
                bool(in_place),
                size_option(device_bytes, "device_bytes"),
            )
            handle = self._create(body, radius, options)
            super().__init__("stencil", handle, over_mpi=comm is not None)
            if not isinstance(body, Weights):
                for stage in lower_stages(body, members.axes):
                    handle.add_stage(*stage)
                members.add_to(handle)
            members.forget_arrays()
            if functions is not None:
                handle.set_functions(encoded(functions, "functions"))
            self._add_params(self._by_name(params, "params"))
            for name, given in by_name(reductions, "reductions").items():
                self._arrays[name] = add_reduction(self._queue, handle, name, given)
            self._sources = lower_points(self._queue, sources, members, "sources")
            self._receivers = lower_points(self._queue, receivers, members, "receivers")
            handle.add_points(self._sources.sets, self._receivers.sets)
            self._note_arrays()
            if measure:
                self._operands.wait_on_host(None)
        self._build(devices, comm, bool(measure))

    @classmethod
    def from_weights(
        cls,
        queue: Queues,
        u: GivenArray | Field,
        weights: ArrayLike | Sequence[ArrayLike],
        boundary: PerSide = "edge",
        value: PerSide = 0,
        comm: "MPI.Intracomm | None" = None,
        **options: Any,
    ) -> "Stencil":
        """Each step correlates the one field, "u", with `weights`, as scipy.ndimage does.

        They are a table, or a list of weights for each axis, which then has a stage of its own.
        """
        if "radius" in options:
            # The other ranks wait for this one in the constructor.
            with contextlib.nullcontext() if comm is None else on_all_ranks(comm):
                raise TypeError("from_weights takes no radius: that follows from the weights")
        body: Any = Weights(weights)
        return cls(queue, body, {"u": u}, None, None, 0, boundary, value, comm, **options)

    def _create(
        self,
        body: Stages | Weights,
        radius: int | Sequence[int] | None,
        options: "_native._StencilOptions",
    ) -> _native.Stencil:
        context, members = context_of(self._queue).handle, self._members
        if not isinstance(body, Weights):
            radii = None if radius is None else by_axis(radius, members.axes, "radius")
            return _native.Stencil(context, members.axes, radii, options)
        if len(members.by_name) > 1 or members.by_name["u"].components:
            raise ValueError("weights are for one array, with one number in each cell")
        field = (context, members.view(members.by_name["u"]), members.options[0])
        weights = body.lower(members.axes)
        if isinstance(weights, list):
            factors = tuple(View(factor, "weights") for factor in weights)
            return _native.Stencil.from_factors(*field, factors, options)
        return _native.Stencil.from_weights(*field, View(weights, "weights"), options)

    def _by_name(self, given: Mapping[str, Any] | None, what: str) -> dict[str, Any]:
        """With `as_kept_array` of each value."""
        named = by_name(given, what)
        return {
            name: as_kept_array(self._queue, named[name], f'{what}["{name}"]') for name in named
        }

    def _add_params(self, params: dict[str, Any]) -> None:
        cells = [np.empty(1, m.field.array.dtype) for m in self._members.by_name.values()]
        real = real_type(self._queue.device, [*cells, *params.values()])
        for name, given in params.items():
            text = encoded(name, "the name of a param")
            with about(f'param "{name}"'):
                value = self._params[name] = first_value(self._queue, given, real)
            if isinstance(value, Array):
                self._handle.add_table(text, typed_view(value, "the array", False))
            else:
                self._handle.add_param(text, type_of(value.dtype), value.tobytes())
        self._note_host_scalars(params)

    def _note_host_scalars(self, params: dict[str, Any]) -> None:
        for name, given in params.items():
            if is_host_scalar(given):
                self._host_scalars[name] = given
            else:
                self._host_scalars.pop(name, None)

    def _read_host_scalars(self, out: dict[str, Any]) -> None:
        inputs = self._members.named("input")
        written = [array for name, array in (self._arrays | out).items() if name not in inputs]
        refuse_written(self._host_scalars, [*written, *self._receivers.series])
        self.set_params(self._host_scalars)

    def _build(self, devices: Devices, comm: "MPI.Intracomm | None", measured: bool) -> None:
        if comm is None:
            contexts = tuple(context_of(queue).handle for queue in devices.queues)
            self._handle.build(contexts, devices.shares)
        else:
            from clmove import _native_mpi

            _native_mpi.build_stencil(self._handle, handle_of(comm))
        self._pacer = Pacer(self._handle, comm is not None and comm.size > 1, measured)

    def release(self) -> None:
        """Frees the stencil now, and not when it is collected. With a `comm`, on all ranks."""
        self._release()

    def _info(self) -> "_native._StencilInfo":
        with self._lock:
            return self._handle.info()

    def _used_arrays(self) -> list[object]:
        series = self._sources.series + self._receivers.series
        return [*self._arrays.values(), *self._params.values(), *series]

    def _note_arrays(self) -> None:
        """Call it when one of those has changed."""
        self._operands = Operands(self._queue, self._used_arrays())

    def _rebind(
        self, call: Callable[[tuple[bytes, ...], tuple[View, ...]], None], arrays: dict[str, Any]
    ) -> None:
        views = []
        for name, array in arrays.items():
            with about(f'cannot rebind "{name}"'):
                if member := self._members.by_name.get(name):
                    views.append(member.view_of(array, self._members.axes))
                else:
                    views.append(typed_view(array, "the array", name in self._arrays))
        call(tuple([name.encode() for name in arrays]), tuple(views))

    def rebind(self, arrays: Mapping[str, GivenArray]) -> None:
        """Makes later runs use other arrays for these names, all at once."""
        with self._lock, self._pacer.turn() as turn:
            given = self._by_name(arrays, "arrays")
            tables = {n: given[n] for n in given if isinstance(self._params.get(n), Array)}
            if unknown := given.keys() - self._arrays.keys() - tables.keys():
                raise ValueError(
                    "the stencil has no field, input, output, reduction or array param "
                    f"{unknown.pop()!r}"
                )
            tables = self._later_values(tables)
            self._rebind(turn.taken_by(self._handle.rebind), given | tables)
            self._arrays.update({name: given[name] for name in given.keys() - tables.keys()})
            self._params.update(tables)
            self._note_arrays()

    def rebind_points(
        self, sources: PointSets | None = None, receivers: PointSets | None = None
    ) -> None:
        """Replaces all sources, all receivers, or both, in arrays that had some at the build."""
        with self._lock, self._pacer.turn() as turn:
            added, recorded = self._sources, self._receivers
            if sources is not None:
                added = lower_points(self._queue, sources, self._members, "sources")
            if receivers is not None:
                recorded = lower_points(self._queue, receivers, self._members, "receivers")
            turn.taken_by(self._handle.rebind_points)(added.sets, recorded.sets)
            self._sources, self._receivers = added, recorded
            self._note_arrays()

    def _later_values(self, params: dict[str, Any]) -> dict[str, Any]:
        values = {}
        for name, value in params.items():
            if name not in self._params:
                raise ValueError(f"the stencil has no param {name!r}")
            try:
                values[name] = later_value(self._queue, value, self._params[name])
            except BAD_ARGUMENTS as error:
                raise error_about(f'param "{name}"', error) from None
        return values

    def set_params(self, params: Mapping[str, Any]) -> None:
        """Changes params for later runs. Their types stay."""
        with self._lock:
            given = self._by_name(params, "params")
            values = self._later_values(given)
            if tables := {n: value for n, value in values.items() if isinstance(value, Array)}:
                self._rebind(self._handle.set_tables, tables)
                self._params.update(tables)
                self._note_arrays()
            for name, value in values.items():
                if name not in tables:
                    self._handle.set_param(name.encode(), type_of(value.dtype), value.tobytes())
                    self._params[name] = value
            self._note_host_scalars(given)

    def _destinations(self, out: dict[str, Any]) -> tuple[View | None, ...] | None:
        """A view for each field that `out` names, or None if that is empty."""
        views: list[View | None] = [None] * len(self._fields)
        for name, array in out.items():
            if name not in self._fields:
                raise ValueError(f"out has {name!r}, which is not a field; rebind moves an output")
            views[self._fields.index(name)] = typed_view(array, f'out["{name}"]')
        return tuple(views) if out else None

    def run(
        self,
        steps: int = 1,
        out: Mapping[str, GivenArray] | None = None,
        params: Mapping[str, Any] | None = None,
        *,
        progress: Progress | None = None,
        every: int | None = None,
        until: Until | None = None,
        queue: cl.CommandQueue | None = None,
        wait_for: WaitList = None,
    ) -> cl.Event:
        """Makes `steps` steps. A field that `out` names ends there, and itself stays as it is.

        `params` changes those params, for this run and later ones. `queue` is by default the
        stencil's own; runs execute in call order on any queues of the device.

        A run of up to about 0.2 s does not block. A longer one waits for all but its last part, and
        Ctrl-C stops it at a whole step, which `step` then tells. `progress(done, steps)` is called
        after each part, when the arrays hold that step, and stops the run if it raises.

        With `every`, it is called after each so many steps instead, and then so is `until()`. The
        run ends when that is true, on any rank.
        """
        with self._lock:
            dst = None if out is None else _native.plain_destinations(self._fields, out)
            has_params = params is not None or self._host_scalars
            is_plain = not has_params and (out is None or dst is not None)
            has_calls = progress is not None or every is not None or until is not None
            if has_calls or not (is_plain and self._pacer.is_short(steps)):
                calls = Calls(progress, until, every)
                return self._run_in_parts(steps, out, params, calls, queue, wait_for)
            order = self._operands.order(wait_for, queue, out.values() if out else ())
            return self._operands.finish(self._handle.run(order, (0, steps, steps, False), dst))

    def _run_in_parts(
        self,
        steps: int,
        out: Mapping[str, GivenArray] | None,
        params: Mapping[str, Any] | None,
        calls: Calls,
        queue: cl.CommandQueue | None,
        wait_for: WaitList,
    ) -> cl.Event:
        """Any run. Hold the lock."""
        with self._pacer.turn():
            count = integer(steps, "steps", 60)
            if count < 0:
                raise ValueError(f"steps must not be negative, and is {count}")
            calls = calls.checked()
            waits = listed(self._queue if queue is None else queue, wait_for)
            results = self._by_name(out, "out")
            dst = self._destinations(results)
            changes = by_name(params, "params")
            before = {n: self._host_scalars.get(n, self._params.get(n)) for n in changes}
            if changes:
                self.set_params(changes)

        def enqueue(part: RunPart) -> cl.Event:
            try:
                with self._pacer.turn() as turn:
                    # `progress` may have changed those, or rebound the arrays.
                    if self._host_scalars:
                        self._read_host_scalars(results)
                    operands = self._operands
                    if results:
                        operands = Operands(self._queue, [*self._used_arrays(), *results.values()])
                    order = operands.order(waits, queue)
                    return operands.finish(turn.taken_by(self._handle.run)(order, part, dst))
            except BaseException:
                is_first = part[0] == 0
                if is_first:
                    self.set_params(before)
                raise

        return self._pacer.run(count, enqueue, calls)

    @property
    def step(self) -> int:
        """`CLMV_STEP` of the next step: the steps of all runs so far, unless it was set."""
        return self._info()["step"]

    @step.setter
    def step(self, step: int) -> None:
        with self._lock:
            self._handle.set_step(integer(step, "step", 64))

    @property
    def choice(self) -> Choice:
        """The schedule, depth, tile and item, which pin a like stencil as `**choice`."""
        info = self._info()
        return Choice(
            schedule=SCHEDULES[info["schedule"]],
            depth=info["depth"],
            tile=info["tile"][: self._members.axes],
            item=info["item"][: self._members.axes],
        )

    @property
    def temporary_bytes(self) -> int:
        """The device memory that holds the stencil's copies of the arrays."""
        return self._info()["temporary_bytes"]

    @property
    def crossing_steps(self) -> int:
        """The most steps for each trip of the slabs through the device; 0 if the grid fits."""
        return self._info()["crossing_steps"]

    @property
    def is_torn(self) -> bool:
        """Whether a failed run has left no whole step. Setting `step` or a later run clears it."""
        return self._info()["is_torn"]

    def explain(self) -> str:
        """The schedule, which stages are fused, how each reads the arrays, and the memory."""
        with self._lock:
            return self._handle.explain()
