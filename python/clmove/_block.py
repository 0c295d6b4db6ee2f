"""One block of a grid: what a halo is apart from its transport."""

import ctypes
import functools
import numbers
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from clmove._arguments import about, view_pointers
from clmove._comm import Turn
from clmove._contexts import context_of
from clmove._events import event_lists, finish_transfers
from clmove._fields import (
    Defaults,
    Field,
    Fields,
    as_fields,
    changed_setting,
    typed_view,
)
from clmove._handles import Owner
from clmove._library import (
    DEVICE_SHAPES,
    HaloInfo,
    HaloOptions,
    HaloSelection,
    integer,
    library,
    number_of,
)
from clmove._settings import options_of
from clmove._views import AnyArray

Box: TypeAlias = tuple[slice, ...]
Neighbours: TypeAlias = Mapping[tuple[int, ...], int | None]
Choice: TypeAlias = int | Field | AnyArray | Iterable[int | Field | AnyArray] | None

_NO_GHOSTS = -1


def int_array(values: Iterable[object], name: str) -> ctypes.Array[ctypes.c_int]:
    finish_transfers(values)
    checked = [integer(value, name) for value in values]
    return (ctypes.c_int * len(checked))(*checked)


def selection_of(chosen: Sequence[int], depth: int | None) -> HaloSelection:
    layers = 0 if depth is None else integer(depth, "depth", 64)
    if layers < 0:
        raise ValueError(f"depth must not be negative, and is {depth}")
    fields = (ctypes.c_size_t * (len(chosen) + 1))(*chosen)
    return HaloSelection(
        ctypes.sizeof(HaloSelection), len(chosen), fields, _NO_GHOSTS if depth == 0 else layers
    )


class Block(Owner):
    """The fields of one block. `owned`, `interior` and `rim` have one entry for each field if the
    fields were given as a list.
    """

    def __init__(
        self,
        queue: cl.CommandQueue,
        fields: Fields,
        defaults: Defaults,
        corners: bool,
        neighbours: Neighbours | None,
        device_shape: str,
        release: Callable[..., object] = library.clmv_halo_release,
    ) -> None:
        shape = number_of(device_shape, DEVICE_SHAPES, "device_shape")
        options = HaloOptions(ctypes.sizeof(HaloOptions), not corners, 0, shape)
        context = context_of(queue)
        self._queue = queue
        self._over_mpi = False
        self._listed = isinstance(fields, list | tuple)
        self._fields = as_fields(fields)
        self._arrays = [field.array for field in self._fields]
        labelled = {f"field {index}": field for index, field in enumerate(self._fields)}
        views = []
        for label, field in labelled.items():
            with about(label):
                views.append(typed_view(field.array, "the array"))
        self._options = options_of(labelled, defaults, has_ghosts=True)
        super().__init__("halo", release)
        library.clmv_halo_create(context.handle, options, ctypes.byref(self._pointer))
        for view, settings in zip(views, self._options, strict=True):
            library.clmv_halo_add_field(self._handle, view, settings)
        if neighbours is not None:
            self._name(neighbours)

    def _name(self, neighbours: Neighbours) -> None:
        if not isinstance(neighbours, Mapping) or not all(isinstance(d, tuple) for d in neighbours):
            raise TypeError("neighbours must map directions, such as (0, -1), to ranks")
        axes = self._options[0].grid_axes if self._options else 1
        for direction, rank in (neighbours or {(1,) * axes: None}).items():
            library.clmv_halo_set_neighbour(
                self._handle,
                len(direction),
                int_array(direction, "a direction"),
                -1 if rank is None else integer(rank, "a rank"),
            )

    def _turn(self, call: str) -> Turn:
        """For the method `call`, which is collective if the halo has a communicator."""
        if not self._over_mpi:
            return Turn(None)
        return Turn(functools.partial(library.clmv_impl_halo_refuse, self._handle, call.encode()))

    def _number_of(self, item: Any) -> int:
        count = len(self._arrays)
        if isinstance(item, numbers.Integral) and not isinstance(item, bool):
            if not -count <= int(item) < count:
                raise IndexError(f"field {item} is selected, and the halo has {count}")
            return int(item) % count
        for index in range(count):
            if item is self._fields[index] or item is self._arrays[index]:
                return index
        if isinstance(item, Array | np.ndarray):
            wanted = bytes(typed_view(item, "a selected array"))
            for index, array in enumerate(self._arrays):
                if bytes(typed_view(array, "the array")) == wanted:
                    return index
        raise ValueError("fields must hold the halo's own Fields or arrays, or their numbers")

    def _choose(self, fields: Choice) -> list[int]:
        if fields is None:
            return list(range(len(self._arrays)))
        if isinstance(fields, Iterable) and not isinstance(fields, Array | np.ndarray):
            return [self._number_of(item) for item in fields]
        return [self._number_of(fields)]

    def _event_lists(self, queue: cl.CommandQueue, chosen: Iterable[int]) -> list[list[cl.Event]]:
        return event_lists(queue, [self._arrays[index] for index in chosen])

    def _info(self, selection: HaloSelection | None = None, stage: int = 0) -> HaloInfo:
        info = HaloInfo(ctypes.sizeof(HaloInfo))
        with self._lock:
            library.clmv_halo_get_info(self._handle, selection, stage, info)
        return info

    def prepare(
        self, fields: Choice = None, depth: int | None = None, *, accumulate: bool = False
    ) -> None:
        """Builds now what the first call with these arguments would."""
        self._info(selection_of(self._choose(fields), depth), int(bool(accumulate)))

    def rebind(self, arrays: Fields) -> None:
        """Makes later calls use other arrays with the same layouts: one for each field, or None
        where the field stays. With a communicator it is collective.
        """
        with self._lock, self._turn("rebind") as turn:
            given = as_fields(arrays)
            if len(given) != len(self._arrays):
                raise ValueError(f"the halo has {len(self._arrays)} fields, not {len(given)}")
            new = [
                a if f.array is None else f.array for a, f in zip(self._arrays, given, strict=True)
            ]
            views = [typed_view(a, f"field {i}") for i, a in enumerate(new)]
            for index, field in enumerate(given):
                if new[index].dtype != self._arrays[index].dtype:
                    raise ValueError(f"cannot rebind field {index}: its dtype would change")
                if name := changed_setting(self._fields[index], field):
                    raise ValueError(f"cannot rebind field {index}: its {name} would change")
            try:
                rebind = turn.taken_by(library.clmv_halo_rebind)
                rebind(self._handle, len(views), view_pointers(views))
            except ValueError as error:
                raise ValueError(re.sub(r"to\[(\d+)\]", r"field \1", str(error))) from None
            self._arrays = new

    def _box(self, query: Callable[..., object], field: int, *which: int) -> Box:
        start, count = ((ctypes.c_int64 * self._options[field].grid_axes)() for _ in range(2))
        with self._lock:
            query(self._handle, field, *which, start, count)
        return tuple(slice(first, first + n) for first, n in zip(start, count, strict=True))

    def _for_each(self, find: Callable[[int], Any]) -> Any:
        return [find(field) for field in range(len(self._arrays))] if self._listed else find(0)

    def _owned(self, field: int) -> Box:
        options = self._options[field]
        sides = zip(options.width[: options.grid_axes], self._arrays[field].shape, strict=False)
        return tuple(slice(low, length - high) for (low, high), length in sides)

    def _rim(self, field: int) -> list[Box]:
        boxes = [
            self._box(library.clmv_halo_get_rim, field, axis, side)
            for axis in range(self._options[field].grid_axes)
            for side in (0, 1)
        ]
        return [box for box in boxes if all(part.stop > part.start for part in box)]

    @property
    def owned(self) -> Any:
        """The cells that are not ghosts, as a tuple of slices of the array."""
        return self._for_each(self._owned)

    @property
    def interior(self) -> Any:
        """The owned cells that are at least the halo's width from every ghost."""
        return self._for_each(lambda field: self._box(library.clmv_halo_get_interior, field))

    @property
    def rim(self) -> Any:
        """The other owned cells, as a list of boxes that do not overlap."""
        return self._for_each(self._rim)

    @property
    def launches(self) -> int:
        """The kernels and device-to-device copies that pack and unpack an update of all fields."""
        info = self._info()
        return int(info.pack_launches + info.unpack_launches)

    def explain(self) -> str:
        """The launches and messages of an update of all fields."""
        text = ctypes.c_char_p()
        with self._lock:
            library.clmv_halo_explain(self._handle, ctypes.byref(text))
            return (text.value or b"").decode()
