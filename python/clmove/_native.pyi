"""The compiled binding, from python/binding. Its classes are the C library's objects, and a method
is the call of its name in clmove.h, unless it says more here.

Every call of the library releases the GIL, and raises a failure as an exception. None takes a lock
against `release`, or keeps an array alive.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeAlias, TypedDict, final, type_check_only

import numpy as np
import pyopencl as cl

# The names of the values of the library's enums, each at the place of its value.
OPERATIONS: tuple[str, ...]
REDUCTIONS: tuple[str, ...]
ROUTES: tuple[str, ...]
TRANSFERS: tuple[str, ...]
RULES: tuple[str, ...]
SCHEDULES: tuple[str, ...]
DEVICE_SHAPES: tuple[str, ...]

MAX_AXES: int
MAX_GRID_AXES: int
MAX_STENCIL_AXES: int
TYPE_OPAQUE: int
NO_GHOSTS: int
STAGE_UPDATE: int
STAGE_ACCUMULATE: int
STAGE_LAST: int
ERROR_MPI: int

# (dst, src), or with operation, dst_indices, src_indices and unique.
_Part: TypeAlias = tuple[View, View] | tuple[View, View, int, View | None, View | None, bool]
# A side is width, rule, value and sign. An axis is its low side, its high side, and `shared`.
_Side: TypeAlias = tuple[int, int, bytes | None, int]
_Axes: TypeAlias = tuple[tuple[_Side, _Side, bool], ...]
# The numbers of some fields, or None for all, and a depth.
_Selection: TypeAlias = tuple[tuple[int, ...] | None, int]
# The start and the count along each of MAX_GRID_AXES axes.
_Region: TypeAlias = tuple[tuple[int, ...], tuple[int, ...]]
# The members of clmv_stencil_options, from `contract` on.
_StencilOptions: TypeAlias = tuple[
    bool, bool, int, int, tuple[int, ...], tuple[int, ...], int, bool, bool, int
]

def version() -> str: ...
def kernel_header() -> str: ...
def wrap_svm(context: int, allocation: int, size: int, /) -> int:
    """A new `cl_mem`, which the caller owns."""

def addresses_of(queue: cl.CommandQueue, /) -> tuple[int, int]:
    """The `int_ptr` of a queue's context, and that of its device."""

def check_array(array: object, name: str, /) -> None:
    """Refuses what is no array, or none that can be moved. Errors call it `name`."""

def type_of(dtype: np.dtype[Any], /) -> int:
    """The `clmv_type` of each number in an element, of which a complex one has two."""

def plain_destinations(fields: tuple[str, ...], out: object, /) -> tuple[View | None, ...] | None:
    """A typed view for each field that a plain `out` names, or None. See python/binding/plain.h."""

def plain_views(dst: object, src: object, /) -> tuple[View, View] | None:
    """The views of a copy that needs no lowering, or None. See python/binding/plain.h."""

@final
class View:
    """A `clmv_view` of an array, which it checks. `layout` is another shape and other strides."""

    offset: int
    element_size: int
    type: int
    swapped: int
    def __new__(
        cls, array: object, name: str, layout: tuple[Sequence[int], Sequence[int]] = ..., /
    ) -> View: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def strides(self) -> tuple[int, ...]: ...
    @property
    def is_on_host(self) -> bool: ...
    def broadcast(self, shape: Sequence[int], /) -> bool:
        """Repeats the view as an assignment in NumPy would. Returns whether that can be done."""

    def set_type(self, dtype: np.dtype[Any], /) -> None: ...
    def as_bytes(self) -> bytes: ...

@type_check_only
class _HasEvents(Protocol):
    events: list[cl.Event]

@final
class Order:
    """A call on `queue`, after `wait_for` and the `events` of `arrays`, which then get its own.

    It flushes the queues of those events, but for the arrays' on `queue` itself.
    """

    def __new__(
        cls,
        queue: cl.CommandQueue,
        arrays: list[_HasEvents],
        wait_for: Iterable[cl.Event] | None,
        /,
    ) -> Order: ...
    def events(self) -> list[cl.Event]:
        """The distinct events that the call waits for."""

@type_check_only
class _ContextInfo(TypedDict):
    threads: int
    staging_bytes: int
    checks_indices: bool

@final
class Context:
    def __new__(
        cls,
        opencl: int,
        device: int,
        threads: int,
        staging_bytes: int,
        mailbox_bytes: int,
        predecessor: Context | None,
        /,
    ) -> Context: ...
    def __bool__(self) -> bool: ...
    def release(self) -> None: ...
    def info(self) -> _ContextInfo: ...
    def host_alloc(self, size: int, /) -> int: ...
    def host_free(self, address: int, /) -> None: ...
    def try_copy(
        self,
        queue: cl.CommandQueue,
        dst: object,
        src: object,
        wait_for: Iterable[cl.Event] | None,
        /,
    ) -> cl.Event | None:
        """`plain_views`, `Order` and `move` in one call, unless an array may be pinned."""

    def move(self, order: Order, part: _Part, /) -> cl.Event: ...
    def fill(self, order: Order, dst: View, value: bytes, /) -> cl.Event: ...
    def reduce(
        self, order: Order, dst: View, first: View, second: View | None, reduction: int, /
    ) -> cl.Event:
        """With a second view, their dot product."""

    def copy_across(
        self,
        order: Order,
        dst: View,
        src_context: Context,
        src_queue: cl.CommandQueue,
        src: View,
        /,
    ) -> None: ...
    def check_indices(self, queue: cl.CommandQueue | None, /) -> None: ...
    def check_layout(
        self,
        source: bytes,
        options: bytes,
        name: bytes,
        size: int,
        names: tuple[bytes, ...],
        offsets: tuple[int, ...],
        sizes: tuple[int, ...],
        /,
    ) -> None: ...

@type_check_only
class _PlanInfo(TypedDict):
    launches: int
    transfers: int
    temporary_bytes: int

@final
class Plan:
    def __new__(
        cls, context: Context, route: int, device_shape: int, transfer: int, staging_bytes: int, /
    ) -> Plan: ...
    def __bool__(self) -> bool: ...
    def release(self) -> None: ...
    def add_move(self, part: _Part, /) -> None: ...
    def add_fill(self, dst: View, value: bytes, /) -> None: ...
    def build(self) -> None: ...
    def run(self, order: Order, /) -> cl.Event: ...
    def rebind(self, new: tuple[View, ...], old: tuple[View, ...], /) -> None: ...
    def check_indices(self) -> None: ...
    def info(self) -> _PlanInfo: ...
    def explain(self) -> str: ...

@type_check_only
class _HaloInfo(TypedDict):
    launches: int
    messages: int
    send_buffer: int
    receive_buffer: int

@final
class Halo:
    def __new__(cls, context: Context, faces_only: bool, device_shape: int, /) -> Halo: ...
    def __bool__(self) -> bool: ...
    def release(self) -> None: ...
    def add_field(self, view: View, axes: _Axes, /) -> None: ...
    def set_grid(
        self, blocks: tuple[int, ...], periodic: tuple[bool, ...], rank: int, /
    ) -> None: ...
    def set_neighbour(self, direction: tuple[int, ...], rank: int, /) -> None: ...
    def build(self) -> None: ...
    def rebind(self, views: tuple[View, ...], /) -> None: ...
    def update(self, order: Order, selection: _Selection, /) -> cl.Event: ...
    def begin(self, order: Order, selection: _Selection, /) -> cl.Event: ...
    def accumulate(self, order: Order, selection: _Selection, /) -> cl.Event: ...
    def pack(self, order: Order, selection: _Selection, stage: int, /) -> cl.Event: ...
    def unpack(self, order: Order, selection: _Selection, stage: int, /) -> cl.Event: ...
    def end(self, order: Order, /) -> cl.Event: ...
    def refuse(self, call: str, error: BaseException, /) -> None:
        """In place of the collective method `call`. It raises what all ranks raise."""

    def interior(self, field: int, /) -> _Region: ...
    def rim(self, field: int, axis: int, side: int, /) -> _Region: ...
    def info(self, selection: _Selection, stage: int, /) -> _HaloInfo: ...
    def message(
        self, selection: _Selection, stage: int, index: int, /
    ) -> tuple[int, tuple[int, int], tuple[int, int]]:
        """The rank, and the offset and size of what is sent and of what is received."""

    def explain(self) -> str: ...

@final
class Group:
    def __new__(cls, halos: tuple[Halo, ...], /) -> Group: ...
    def __bool__(self) -> bool: ...
    def release(self) -> None: ...
    def update(self, orders: tuple[Order, ...], selection: _Selection, /) -> list[cl.Event]: ...
    def begin(self, orders: tuple[Order, ...], selection: _Selection, /) -> list[cl.Event]: ...
    def accumulate(self, orders: tuple[Order, ...], selection: _Selection, /) -> list[cl.Event]: ...
    def end(self, orders: tuple[Order, ...], /) -> list[cl.Event]: ...

@type_check_only
class _StencilInfo(TypedDict):
    schedule: int
    depth: int
    tile: tuple[int, ...]
    item: tuple[int, ...]
    step: int
    step_seconds: float
    temporary_bytes: int
    crossing_steps: int
    transfer_seconds: float
    is_torn: bool

# The name and the component; dense positions, or dense cells with any weights; and the series.
_Points: TypeAlias = tuple[bytes, int, View | None, View | None, View | None, View, object]

@final
class Stencil:
    def __new__(
        cls,
        context: Context,
        axes: int,
        radius: tuple[int, ...] | None,
        options: _StencilOptions,
        /,
    ) -> Stencil: ...
    @classmethod
    def from_weights(
        cls, context: Context, field: View, axes: _Axes, weights: View, options: _StencilOptions, /
    ) -> Stencil:
        """`weights` are dense doubles on the host, with the field's number of axes."""

    @classmethod
    def from_factors(
        cls,
        context: Context,
        field: View,
        axes: _Axes,
        factors: tuple[View, ...],
        options: _StencilOptions,
        /,
    ) -> Stencil:
        """Likewise with one list for each axis."""

    def __bool__(self) -> bool: ...
    def release(self) -> None: ...
    def add_stage(self, body: bytes, low: tuple[int, ...], high: tuple[int, ...], /) -> None: ...
    def set_functions(self, functions: bytes, /) -> None: ...
    def add_field(self, name: bytes, view: View, axes: _Axes, /) -> None: ...
    def add_output(self, name: bytes, view: View, axes: _Axes, /) -> None: ...
    def add_temporary(self, name: bytes, type: int, components: int, axes: _Axes, /) -> None: ...
    def add_reduction(self, name: bytes, reduction: int, result: View, /) -> None: ...
    def add_points(
        self, sources: tuple[_Points, ...], receivers: tuple[_Points, ...], /
    ) -> None: ...
    def rebind_points(
        self, sources: tuple[_Points, ...], receivers: tuple[_Points, ...], /
    ) -> None: ...
    def add_input(self, name: bytes, view: View, axes: _Axes, /) -> None: ...
    def add_param(self, name: bytes, type: int, value: bytes, /) -> None: ...
    def add_table(self, name: bytes, view: View, /) -> None: ...
    def build(self, contexts: tuple[Context, ...], shares: tuple[float, ...] | None, /) -> None: ...
    def set_param(self, name: bytes, type: int, value: bytes, /) -> None: ...
    def set_tables(self, names: tuple[bytes, ...], views: tuple[View, ...], /) -> None:
        """`rebind` on this rank alone."""

    def rebind(self, names: tuple[bytes, ...], views: tuple[View, ...], /) -> None: ...
    def set_step(self, step: int, /) -> None: ...
    def use_parts(self) -> None:
        """Call it once the stencil is built, before the next four."""

    def run(
        self,
        order: Order,
        part: tuple[int, int, int, bool],
        out: tuple[View | None, ...] | None,
        /,
    ) -> cl.Event:
        """`part` has the steps so far, its own, those of the whole run, and whether this rank asks
        for a pause after it. Parts after the first start from `out`.
        """

    def must_pause(self) -> bool:
        """Whether any rank has asked for that in the latest part."""

    def largest(self, number: int, /) -> int:
        """Collective. It raises what has stopped another rank since the latest part."""

    def refuse(self, error: BaseException, /) -> None:
        """In place of any collective call. It raises what all ranks raise."""

    def info(self) -> _StencilInfo: ...
    def has_loops(self) -> bool: ...
    def explain(self) -> str: ...

@final
class Redistribution:
    """A new one is empty, until `_native_mpi.build_redistribution` fills it."""

    def __new__(cls) -> Redistribution: ...
    def __bool__(self) -> bool: ...
    def release(self) -> None: ...
    def run(self, order: Order, /) -> cl.Event: ...
    def begin(self, order: Order, /) -> cl.Event: ...
    def end(self, order: Order, /) -> cl.Event: ...
    def rebind(self, views: tuple[View | None, View | None], /) -> None: ...
    def refuse(self, error: BaseException, /) -> None:
        """In place of any collective call. It raises what all ranks raise."""

    def explain(self) -> str: ...
