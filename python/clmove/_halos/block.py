"""One block of a grid: what a halo is apart from its transport."""

import functools
import numbers
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from clmove import _native
from clmove._arguments import integers
from clmove._comm import ALONE, Turn
from clmove._contexts import context_of
from clmove._errors import about, integer, number_of
from clmove._events import Operands
from clmove._fields import (
    Defaults,
    Field,
    Fields,
    as_fields,
    changed_setting,
    typed_view,
    with_array,
)
from clmove._handles import Owner
from clmove._intake import GivenArray, as_array
from clmove._native import DEVICE_SHAPES, NO_GHOSTS, STAGE_ACCUMULATE, STAGE_UPDATE
from clmove._settings import options_of
from clmove._views import AnyArray

Region: TypeAlias = tuple[slice, ...]
Neighbours: TypeAlias = Mapping[tuple[int, ...], int | None]
Choice: TypeAlias = int | Field | GivenArray | Iterable[int | Field | GivenArray] | None
# The numbers of some fields, or None for all, and a depth as the C library takes it.
Selection: TypeAlias = tuple[tuple[int, ...] | None, int]


def selection_of(chosen: tuple[int, ...], depth: int | None) -> Selection:
    if depth is None:
        return chosen, 0
    layers = integer(depth, "depth", 64)
    if layers < 0:
        raise ValueError(f"depth must not be negative, and is {depth}")
    return chosen, layers or NO_GHOSTS


class Block(Owner[_native.Halo]):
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
        over_mpi: bool = False,
    ) -> None:
        shape = number_of(device_shape, DEVICE_SHAPES, "device_shape")
        context = context_of(queue)
        self._queue = queue
        self._over_mpi = over_mpi
        self._listed = isinstance(fields, list | tuple)
        self._given = as_fields(fields)
        self._fields = self._with_arrays(self._given)
        self._all = tuple(range(len(self._fields)))
        self._buffers: list[Array] = []  # of the messages, if the caller carries them
        self._bind([field.array for field in self._fields])
        labelled = {f"field {index}": field for index, field in enumerate(self._fields)}
        views = []
        for label, field in labelled.items():
            with about(label):
                views.append(typed_view(field.array, "the array"))
        self._options = options_of(labelled, defaults, has_ghosts=True)
        super().__init__("halo", _native.Halo(context.handle, not corners, shape), over_mpi)
        for view, settings in zip(views, self._options, strict=True):
            self._handle.add_field(view, settings)
        if neighbours is not None:
            self._name(neighbours)

    def _with_arrays(self, fields: list[Field]) -> list[Field]:
        return [with_array(self._queue, field, f"field {i}") for i, field in enumerate(fields)]

    def _bind(self, arrays: list[AnyArray]) -> None:
        self._arrays = arrays
        self._operands = Operands(self._queue, [*arrays, *self._buffers])

    def _name(self, neighbours: Neighbours) -> None:
        if not isinstance(neighbours, Mapping) or not all(isinstance(d, tuple) for d in neighbours):
            raise TypeError("neighbours must map directions, such as (0, -1), to ranks")
        axes = len(self._options[0]) if self._options else 1
        for direction, rank in (neighbours or {(1,) * axes: None}).items():
            self._handle.set_neighbour(
                integers(direction, "a direction"), -1 if rank is None else integer(rank, "a rank")
            )

    def _turn(self, call: str) -> Turn:
        """For the method `call`, which is collective if the halo has a communicator."""
        if not self._over_mpi:
            return ALONE
        return Turn(functools.partial(self._handle.refuse, call))

    def _number_of(self, item: Any) -> int:
        count = len(self._arrays)
        if isinstance(item, numbers.Integral) and not isinstance(item, bool):
            if not -count <= int(item) < count:
                raise IndexError(f"field {item} is selected, and the halo has {count}")
            return int(item) % count
        for index in range(count):
            if item is self._given[index] or item is self._arrays[index]:
                return index
        item = as_array(self._queue, item, "a selected array")
        if isinstance(item, Array | np.ndarray):
            wanted = typed_view(item, "a selected array").as_bytes()
            for index, array in enumerate(self._arrays):
                if typed_view(array, "the array").as_bytes() == wanted:
                    return index
        raise ValueError("fields must hold the halo's own Fields or arrays, or their numbers")

    def _choose(self, fields: Choice) -> tuple[int, ...]:
        if fields is None:
            return self._all
        fields = as_array(self._queue, fields, "a selected array")
        if isinstance(fields, Iterable) and not isinstance(fields, Array | np.ndarray):
            return tuple([self._number_of(item) for item in fields])
        return (self._number_of(fields),)

    def _operands_of(self, chosen: tuple[int, ...]) -> Operands:
        if chosen == self._all:
            return self._operands
        return Operands(self._queue, [self._arrays[index] for index in chosen] + self._buffers)

    def _info(
        self, selection: Selection = (None, 0), stage: int = STAGE_UPDATE
    ) -> "_native._HaloInfo":
        with self._lock:
            return self._handle.info(selection, stage)

    def prepare(
        self, fields: Choice = None, depth: int | None = None, *, accumulate: bool = False
    ) -> None:
        """Builds now what the first call with these arguments would."""
        stage = STAGE_ACCUMULATE if accumulate else STAGE_UPDATE
        self._info(selection_of(self._choose(fields), depth), stage)

    def rebind(self, arrays: Fields) -> None:
        """Makes later calls use other arrays with the same layouts, at any offsets: one for each
        field, or None where the field stays. With a communicator it is collective.
        """
        with self._lock, self._turn("rebind") as turn:
            given = self._with_arrays(as_fields(arrays))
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
                turn.taken_by(self._handle.rebind)(tuple(views))
            except ValueError as error:
                raise ValueError(re.sub(r"to\[(\d+)\]", r"field \1", str(error))) from None
            self._bind(new)

    def _region(self, query: Callable[..., "_native._Region"], field: int, *which: int) -> Region:
        with self._lock:
            start, count = query(self._handle, field, *which)
        axes = range(len(self._options[field]))
        return tuple(slice(start[axis], start[axis] + count[axis]) for axis in axes)

    def _for_each(self, find: Callable[[int], Any]) -> Any:
        return [find(field) for field in range(len(self._arrays))] if self._listed else find(0)

    def _owned(self, field: int) -> Region:
        axes = zip(self._options[field], self._arrays[field].shape, strict=False)
        return tuple(slice(axis.low.width, length - axis.high.width) for axis, length in axes)

    def _rim(self, field: int) -> list[Region]:
        regions = [
            self._region(_native.Halo.rim, field, axis, side)
            for axis in range(len(self._options[field]))
            for side in (0, 1)
        ]
        return [region for region in regions if all(part.stop > part.start for part in region)]

    @property
    def owned(self) -> Any:
        """The cells that are not ghosts, as a tuple of slices of the array."""
        return self._for_each(self._owned)

    @property
    def interior(self) -> Any:
        """The owned cells that are at least the halo's width from every ghost."""
        return self._for_each(lambda field: self._region(_native.Halo.interior, field))

    @property
    def rim(self) -> Any:
        """The other owned cells, as a list of regions that do not overlap."""
        return self._for_each(self._rim)

    @property
    def launches(self) -> int:
        """The kernels and device-to-device copies that pack and unpack an update of all fields."""
        return self._info()["launches"]

    def explain(self) -> str:
        """The launches and messages of an update of all fields."""
        with self._lock:
            return self._handle.explain()
