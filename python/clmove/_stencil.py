"""Stencils: many time steps in each pass through memory."""

import contextlib
import ctypes
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

import numpy as np
import pyopencl as cl
from numpy.typing import ArrayLike
from pyopencl.array import Array

from clmove._arguments import Weights, about, by_axis, by_name, encoded, view_pointers
from clmove._block import int_array
from clmove._comm import handle_of, mpi_library, on_all_ranks, on_this_thread
from clmove._contexts import context_of
from clmove._events import WaitList, enqueue, event_lists, prerequisites, wait_on_host
from clmove._fields import Defaults, Field, PerSide, typed_view
from clmove._handles import Owner, Releasable, queue_or
from clmove._library import (
    DEVICE_SHAPES,
    MAX_STENCIL_AXES,
    SCHEDULES,
    FieldOptions,
    StencilInfo,
    StencilOptions,
    View,
    integer,
    library,
    number_of,
)
from clmove._long_runs import Progress, Slicer
from clmove._params import first_value, later_value, real_type, type_of
from clmove._settings import STENCIL_DEFAULTS, options_of, overridden, refuse_overridden
from clmove._views import AnyArray

if TYPE_CHECKING:
    from mpi4py import MPI

Arrays: TypeAlias = Mapping[str, AnyArray | Field]
Schedule: TypeAlias = Literal["auto", "plain", "streamed", "resident", "local"]

_LOOP = re.compile(r"\b(do|for|goto|while)\b")


class Choice(TypedDict):
    """The arguments that pin a stencil's schedule."""

    schedule: Any
    depth: int
    tile: tuple[int, ...]
    item: tuple[int, ...]


class Stencil(Owner, Releasable):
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
    ) -> None:
        self._queue = queue
        self._arrays: dict[str, AnyArray] = {}
        self._params: dict[str, Any] = {}  # NumPy scalars, and arrays on the device
        release = library.clmv_stencil_release
        super().__init__("stencil", release if comm is None else on_this_thread(release))
        defaults = Defaults(0, boundary, value, sign, False, None)
        with contextlib.nullcontext() if comm is None else on_all_ranks(comm):
            self._fields = list(by_name(fields, "fields"))
            if not self._fields:
                raise ValueError("a stencil needs a field")
            arrays = self._describe(fields, by_name(inputs, "inputs"), defaults)
            self._axes = arrays[0][1].rank
            if depth is not None and integer(depth, "depth") < 1:
                raise ValueError(f"depth must be at least 1, not {depth}")
            options = StencilOptions(
                ctypes.sizeof(StencilOptions),
                bool(contract),
                bool(measure),
                number_of(schedule, SCHEDULES, "schedule"),
                depth or 0,
                tuple(by_axis(0 if tile is None else tile, self._axes, "tile")),
                tuple(by_axis(0 if item is None else item, self._axes, "item")),
                number_of(device_shape, DEVICE_SHAPES, "device_shape"),
                bool(portable),
            )
            self._create(body, radius, options, arrays)
            given = by_name(params, "params")
            real = real_type(queue.device, [*self._arrays.values(), *given.values()])
            for named in given.items():
                self._add_param(*named, real)
            if measure:
                wait_on_host(queue, prerequisites(self._event_lists(queue), None))
        self._build(comm, not measure and isinstance(body, str) and bool(_LOOP.search(body)))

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
        """Each step correlates the one field, "u", with `weights`, whose lengths are odd."""
        try:
            body: Any = Weights(weights)
            if "radius" in options:
                raise TypeError("from_weights takes no radius: that follows from the weights")
        except Exception:
            # The other ranks wait for this one in the constructor.
            with contextlib.nullcontext() if comm is None else on_all_ranks(comm):
                raise
        return cls(queue, body, {"u": u}, None, None, 0, boundary, value, comm, **options)

    def _describe(
        self, fields: Arrays, inputs: Arrays, defaults: Defaults
    ) -> list[tuple[bytes, View, FieldOptions]]:
        names, views, labelled = [], [], {}
        for kind, arrays in (("field", fields), ("input", inputs)):
            for name, given in arrays.items():
                label = f'{kind} "{name}"'
                field = labelled[label] = given if isinstance(given, Field) else Field(given)
                with about(label):
                    view = typed_view(field.array, "the array", kind == "field")
                    if not 1 <= view.rank <= MAX_STENCIL_AXES:
                        raise ValueError(
                            f"it has {view.rank} axes; a stencil has 1 to {MAX_STENCIL_AXES}"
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
        options: StencilOptions,
        arrays: list[tuple[bytes, View, FieldOptions]],
    ) -> None:
        context, made = context_of(self._queue), ctypes.byref(self._pointer)
        if isinstance(body, Weights):
            table = body.table
            if table.ndim != self._axes:
                raise ValueError(f"the weights have {table.ndim} axes, and the array {self._axes}")
            shape = (ctypes.c_int64 * table.ndim)(*table.shape)
            library.clmv_stencil_create_from_weights(
                context.handle, *arrays[0][1:], shape, table.ctypes.data, options, made
            )
            return
        radii = None
        if radius is not None:
            radii = int_array(by_axis(radius, self._axes, "radius"), "radius")
        library.clmv_stencil_create(
            context.handle, encoded(body, "body"), self._axes, radii, options, made
        )
        for index, array in enumerate(arrays):
            if index < len(self._fields):
                library.clmv_stencil_add_field(self._pointer, *array)
            else:
                library.clmv_stencil_add_input(self._pointer, *array)

    def _add_param(self, name: str, value: Any, real: np.dtype[Any]) -> None:
        text = encoded(name, "the name of a param")
        with about(f'param "{name}"'):
            value = self._params[name] = first_value(self._queue, value, real)
        if isinstance(value, Array):
            view = typed_view(value, "the array", False)
            library.clmv_stencil_add_array_param(self._pointer, text, view)
        else:
            library.clmv_stencil_add_param(self._pointer, text, type_of(value), value.tobytes())

    def _build(self, comm: "MPI.Intracomm | None", doubtful: bool) -> None:
        if comm is None:
            library.clmv_stencil_build(self._pointer)
        else:
            mpi_library().clmv_mpi_stencil_build(self._pointer, handle_of(comm))
        info = self._info()
        has_company = comm is not None and comm.size > 1
        self._slicer = Slicer(self._pointer, info.depth, info.step_seconds, has_company, doubtful)

    def release(self) -> None:
        """Frees the stencil now, and not when it is collected. With a `comm`, on all ranks."""
        self._release_by(library.clmv_stencil_release)

    def _info(self) -> StencilInfo:
        info = StencilInfo(ctypes.sizeof(StencilInfo))
        with self._lock:
            library.clmv_stencil_get_info(self._handle, info)
        return info

    def _rebind(self, call: Callable[..., object], arrays: dict[str, Any]) -> None:
        views = []
        for name, array in arrays.items():
            with about(f'cannot rebind "{name}"'):
                views.append(typed_view(array, "the array", name in self._fields))
        names = (ctypes.c_char_p * len(arrays))(*(name.encode() for name in arrays))
        call(self._handle, len(arrays), names, view_pointers(views))

    def rebind(self, arrays: Mapping[str, AnyArray]) -> None:
        """Makes later runs use other arrays for these fields, inputs or params, all at once."""
        with self._lock, self._slicer.turn() as turn:
            given = by_name(arrays, "arrays")
            tables = {n: given[n] for n in given if isinstance(self._params.get(n), Array)}
            if unknown := given.keys() - self._arrays.keys() - tables.keys():
                raise ValueError(
                    f"the stencil has no field, input or array param {unknown.pop()!r}"
                )
            tables = self._later_values(tables)
            self._rebind(turn.taken_by(library.clmv_stencil_rebind), given | tables)
            self._arrays.update({name: given[name] for name in given.keys() - tables.keys()})
            self._params.update(tables)

    def _later_values(self, params: dict[str, Any]) -> dict[str, Any]:
        values = {}
        for name, value in params.items():
            if name not in self._params:
                raise ValueError(f"the stencil has no param {name!r}")
            with about(f'param "{name}"'):
                values[name] = later_value(self._queue, value, self._params[name])
        return values

    def set_params(self, params: Mapping[str, Any]) -> None:
        """Changes params for later runs. Their types stay."""
        with self._lock:
            values = self._later_values(by_name(params, "params"))
            if tables := {n: value for n, value in values.items() if isinstance(value, Array)}:
                self._rebind(library.clmv_impl_stencil_set_tables, tables)
            for name in values.keys() - tables.keys():
                value = values[name]
                library.clmv_stencil_set_param(
                    self._handle, name.encode(), type_of(value), value.tobytes()
                )
            self._params.update(values)

    def _event_lists(self, queue: cl.CommandQueue, *more: AnyArray) -> list[list[cl.Event]]:
        return event_lists(queue, [*self._arrays.values(), *self._params.values(), *more])

    def _destinations(self, out: dict[str, Any]) -> Any:
        for name in out:
            if name not in self._fields:
                raise ValueError(f"out has {name!r}, which is not a field")
        return view_pointers(
            [typed_view(out[f], f'out["{f}"]') if f in out else None for f in self._fields]
        )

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
            with self._slicer.turn():
                count = integer(steps, "steps", 60)
                if count < 0:
                    raise ValueError(f"steps must not be negative, and is {count}")
                if progress is not None and not callable(progress):
                    raise TypeError(f"progress must be callable, not {type(progress).__name__}")
                chosen = queue_or(self._queue, queue)
                waits = prerequisites([], wait_for)
                results = by_name(out, "out")
                dst = self._destinations(results) if results else None
                changes = by_name(params, "params")
                before = {name: self._params.get(name) for name in changes}
                self.set_params(changes)

            def enqueue_steps(done: int, more: int) -> cl.Event:
                try:
                    with self._slicer.turn() as turn:
                        lists = self._event_lists(chosen, *results.values())
                        ends = len(self._fields), dst, dst if done else None
                        arguments = self._handle, chosen.int_ptr, more, *ends
                        call = turn.taken_by(library.clmv_enqueue_stencil_into)
                        return enqueue(call, arguments, lists, waits)
                except BaseException:
                    if not done:
                        self.set_params(before)
                    raise

            return self._slicer.run(count, enqueue_steps, progress)

    @property
    def step(self) -> int:
        """`CLMV_STEP` of the next step: the steps of all runs so far, unless it was set."""
        return int(self._info().step)

    @step.setter
    def step(self, step: int) -> None:
        with self._lock:
            library.clmv_stencil_set_step(self._handle, integer(step, "step", 64))

    @property
    def choice(self) -> Choice:
        """The schedule, depth, tile and item, which pin a like stencil as `**choice`."""
        info = self._info()
        return Choice(
            schedule=SCHEDULES[info.schedule],
            depth=info.depth,
            tile=tuple(info.tile[: self._axes]),
            item=tuple(info.item[: self._axes]),
        )

    @property
    def temporary_bytes(self) -> int:
        """The device memory that holds the stencil's copies of the arrays."""
        return int(self._info().temporary_bytes)

    def explain(self) -> str:
        """The schedule, how the body reads each array, and the memory."""
        text = ctypes.c_char_p()
        with self._lock:
            library.clmv_stencil_explain(self._handle, ctypes.byref(text))
            return (text.value or b"").decode()
