"""Stencils: many time steps in each pass through memory."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

import numpy as np
import pyopencl as cl
from numpy.typing import ArrayLike
from pyopencl.array import Array

from clmove import _native
from clmove._arguments import Weights, by_axis, by_name, encoded
from clmove._comm import handle_of, on_all_ranks
from clmove._contexts import context_of
from clmove._errors import BAD_ARGUMENTS, about, error_about, integer, number_of
from clmove._events import Operands, WaitList, listed
from clmove._fields import Defaults, Field, PerSide, typed_view
from clmove._handles import Owner, Releasable
from clmove._native import DEVICE_SHAPES, MAX_STENCIL_AXES, SCHEDULES, View, type_of
from clmove._settings import (
    STENCIL_DEFAULTS,
    FieldOptions,
    options_of,
    overridden,
    refuse_overridden,
)
from clmove._stencils.long_runs import Pacer, Progress, RunPart
from clmove._stencils.params import first_value, later_value, real_type
from clmove._views import AnyArray

if TYPE_CHECKING:
    from mpi4py import MPI

Arrays: TypeAlias = Mapping[str, AnyArray | Field]
Schedule: TypeAlias = Literal["auto", "plain", "streamed", "resident", "local", "gathered"]

# The name, the view and the boundaries of a field or an input.
_Described: TypeAlias = tuple[bytes, View, FieldOptions]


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
    are as in a `Field`, and an array that is given as one has its own.

    With a Cartesian `comm` of mpi4py, the arrays are this rank's block, and all calls that build,
    rebind or run are collective. `contract` allows fused multiply-adds, and `measure` times some
    schedules. The remaining arguments pin the schedule: see `choice`.
    """

    def __init__(
        self,
        queue: cl.CommandQueue,
        body: str,
        fields: Arrays,
        inputs: Arrays | None = None,
        params: Mapping[str, Any] | None = None,
        radius: int | Sequence[int] | None = None,
        boundary: PerSide = "edge",
        value: PerSide = 0,
        comm: "MPI.Intracomm | None" = None,
        *,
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
    ) -> None:
        self._queue = queue
        self._arrays: dict[str, AnyArray] = {}
        self._params: dict[str, Any] = {}  # NumPy scalars, and arrays on the device
        defaults = Defaults(0, boundary, value, sign, False, None)
        with contextlib.nullcontext() if comm is None else on_all_ranks(comm):
            self._fields = tuple(by_name(fields, "fields"))
            if not self._fields:
                raise ValueError("a stencil needs a field")
            arrays = self._describe(fields, by_name(inputs, "inputs"), defaults)
            self._axes = len(arrays[0][1].shape)
            if depth is not None and integer(depth, "depth") < 1:
                raise ValueError(f"depth must be at least 1, not {depth}")
            options = (
                bool(contract),
                bool(measure),
                number_of(schedule, SCHEDULES, "schedule"),
                int(depth or 0),
                by_axis(0 if tile is None else tile, self._axes, "tile"),
                by_axis(0 if item is None else item, self._axes, "item"),
                number_of(device_shape, DEVICE_SHAPES, "device_shape"),
                bool(portable),
                bool(in_place),
            )
            handle = self._create(body, radius, options, arrays[0])
            super().__init__("stencil", handle, over_mpi=comm is not None)
            if not isinstance(body, Weights):
                self._add_arrays(arrays)
            given = by_name(params, "params")
            real = real_type(queue.device, [*self._arrays.values(), *given.values()])
            for named in given.items():
                self._add_param(*named, real)
            self._note_arrays()
            if measure:
                self._operands.wait_on_host(None)
        self._build(comm, bool(measure))

    @classmethod
    def from_weights(
        cls,
        queue: cl.CommandQueue,
        u: AnyArray | Field,
        weights: ArrayLike,
        boundary: PerSide = "edge",
        value: PerSide = 0,
        comm: "MPI.Intracomm | None" = None,
        **options: Any,
    ) -> "Stencil":
        """Each step correlates the one field, "u", with `weights`, as scipy.ndimage does."""
        try:
            body: Any = Weights(weights)
            if "radius" in options:
                raise TypeError("from_weights takes no radius: that follows from the weights")
        except Exception:
            # The other ranks wait for this one in the constructor.
            with contextlib.nullcontext() if comm is None else on_all_ranks(comm):
                raise
        return cls(queue, body, {"u": u}, None, None, 0, boundary, value, comm, **options)

    def _describe(self, fields: Arrays, inputs: Arrays, defaults: Defaults) -> list[_Described]:
        names, views, labelled = [], [], {}
        for kind, arrays in (("field", fields), ("input", inputs)):
            for name, given in arrays.items():
                label = f'{kind} "{name}"'
                field = labelled[label] = given if isinstance(given, Field) else Field(given)
                with about(label):
                    view = typed_view(field.array, "the array", kind == "field")
                    axes = len(view.shape)
                    if not 1 <= axes <= MAX_STENCIL_AXES:
                        raise ValueError(
                            f"it has {axes} axes; a stencil has 1 to {MAX_STENCIL_AXES}"
                        )
                    names.append(encoded(name, "the name"))
                views.append(view)
                self._arrays[name] = field.array
        refuse_overridden(overridden(labelled.values(), defaults, STENCIL_DEFAULTS))
        options = options_of(labelled, defaults, has_ghosts=False)
        return list(zip(names, views, options, strict=True))

    def _create(
        self,
        body: str | Weights,
        radius: int | Sequence[int] | None,
        options: "_native._StencilOptions",
        first: _Described,
    ) -> _native.Stencil:
        context = context_of(self._queue)
        if isinstance(body, Weights):
            table = body.table
            if table.ndim != self._axes:
                raise ValueError(f"the weights have {table.ndim} axes, and the array {self._axes}")
            _, field, boundary = first
            weights = View(table, "weights")
            return _native.Stencil.from_weights(context.handle, field, boundary, weights, options)
        radii = None if radius is None else by_axis(radius, self._axes, "radius")
        return _native.Stencil(context.handle, encoded(body, "body"), self._axes, radii, options)

    def _add_arrays(self, arrays: list[_Described]) -> None:
        for field in arrays[: len(self._fields)]:
            self._handle.add_field(*field)
        for array in arrays[len(self._fields) :]:
            self._handle.add_input(*array)

    def _add_param(self, name: str, value: Any, real: np.dtype[Any]) -> None:
        text = encoded(name, "the name of a param")
        with about(f'param "{name}"'):
            value = self._params[name] = first_value(self._queue, value, real)
        if isinstance(value, Array):
            self._handle.add_table(text, typed_view(value, "the array", False))
        else:
            self._handle.add_param(text, type_of(value.dtype), value.tobytes())

    def _build(self, comm: "MPI.Intracomm | None", measured: bool) -> None:
        if comm is None:
            self._handle.build()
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
        return [*self._arrays.values(), *self._params.values()]

    def _note_arrays(self) -> None:
        """Call it when a field, an input or a table has changed."""
        self._operands = Operands(self._queue, self._used_arrays())

    def _rebind(
        self, call: Callable[[tuple[bytes, ...], tuple[View, ...]], None], arrays: dict[str, Any]
    ) -> None:
        views = []
        for name, array in arrays.items():
            with about(f'cannot rebind "{name}"'):
                views.append(typed_view(array, "the array", name in self._fields))
        call(tuple([name.encode() for name in arrays]), tuple(views))

    def rebind(self, arrays: Mapping[str, AnyArray]) -> None:
        """Makes later runs use other arrays for these fields, inputs or params, all at once."""
        with self._lock, self._pacer.turn() as turn:
            given = by_name(arrays, "arrays")
            tables = {n: given[n] for n in given if isinstance(self._params.get(n), Array)}
            if unknown := given.keys() - self._arrays.keys() - tables.keys():
                raise ValueError(
                    f"the stencil has no field, input or array param {unknown.pop()!r}"
                )
            tables = self._later_values(tables)
            self._rebind(turn.taken_by(self._handle.rebind), given | tables)
            self._arrays.update({name: given[name] for name in given.keys() - tables.keys()})
            self._params.update(tables)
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
            values = self._later_values(by_name(params, "params"))
            if tables := {n: value for n, value in values.items() if isinstance(value, Array)}:
                self._rebind(self._handle.set_tables, tables)
                self._params.update(tables)
                self._note_arrays()
            for name, value in values.items():
                if name not in tables:
                    self._handle.set_param(name.encode(), type_of(value.dtype), value.tobytes())
                    self._params[name] = value

    def _destinations(self, out: dict[str, Any]) -> tuple[View | None, ...] | None:
        """A view for each field that `out` names, or None if that is empty."""
        views: list[View | None] = [None] * len(self._fields)
        for name, array in out.items():
            if name not in self._fields:
                raise ValueError(f"out has {name!r}, which is not a field")
            views[self._fields.index(name)] = typed_view(array, f'out["{name}"]')
        return tuple(views) if out else None

    def run(
        self,
        steps: int = 1,
        out: Mapping[str, AnyArray] | None = None,
        params: Mapping[str, Any] | None = None,
        *,
        progress: Progress | None = None,
        queue: cl.CommandQueue | None = None,
        wait_for: WaitList = None,
    ) -> cl.Event:
        """Makes `steps` steps. A field that `out` names ends there, and itself stays as it is.

        `params` changes those params, for this run and later ones. `queue` is by default the
        stencil's own; runs execute in call order on any queues of the device.

        A run of up to about 0.2 s does not block. A longer one waits for all but its last part, and
        Ctrl-C stops it at a whole step, which `step` then tells. `progress(done, steps)` is called
        after each part, when the arrays hold that step, and stops the run if it raises.
        """
        with self._lock:
            dst = None if out is None else _native.plain_destinations(self._fields, out)
            is_plain = params is None and progress is None and (out is None or dst is not None)
            if not (is_plain and self._pacer.is_short(steps)):
                return self._run_in_parts(steps, out, params, progress, queue, wait_for)
            order = self._operands.order(wait_for, queue, out.values() if out else ())
            return self._operands.finish(self._handle.run(order, (0, steps, steps, False), dst))

    def _run_in_parts(
        self,
        steps: int,
        out: Mapping[str, AnyArray] | None,
        params: Mapping[str, Any] | None,
        progress: Progress | None,
        queue: cl.CommandQueue | None,
        wait_for: WaitList,
    ) -> cl.Event:
        """Any run. Hold the lock."""
        with self._pacer.turn():
            count = integer(steps, "steps", 60)
            if count < 0:
                raise ValueError(f"steps must not be negative, and is {count}")
            if progress is not None and not callable(progress):
                raise TypeError(f"progress must be callable, not {type(progress).__name__}")
            waits = listed(self._queue if queue is None else queue, wait_for)
            results = by_name(out, "out")
            dst = self._destinations(results)
            changes = by_name(params, "params")
            before = {name: self._params.get(name) for name in changes}
            if changes:
                self.set_params(changes)

        def enqueue(part: RunPart) -> cl.Event:
            try:
                with self._pacer.turn() as turn:
                    # `progress` may have rebound the arrays.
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

        return self._pacer.run(count, enqueue, progress)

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
            tile=info["tile"][: self._axes],
            item=info["item"][: self._axes],
        )

    @property
    def temporary_bytes(self) -> int:
        """The device memory that holds the stencil's copies of the arrays."""
        return self._info()["temporary_bytes"]

    def explain(self) -> str:
        """The schedule, how the body reads each array, and the memory."""
        with self._lock:
            return self._handle.explain()
