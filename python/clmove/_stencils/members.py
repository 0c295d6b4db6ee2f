"""The arrays of a stencil, as the C library takes them."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike

from clmove import _native
from clmove._arguments import by_name, encoded
from clmove._errors import about, integer, number_of
from clmove._fields import Defaults, Field, typed_view, with_array
from clmove._intake import GivenArray, as_array
from clmove._native import MAX_STENCIL_AXES, REDUCTIONS, View, check_array, type_of
from clmove._reductions import Reduction
from clmove._settings import (
    STENCIL_DEFAULTS,
    Axis,
    FieldOptions,
    Side,
    options_of,
    overridden,
    refuse_overridden,
)
from clmove._views import AnyArray

Arrays: TypeAlias = Mapping[str, GivenArray | Field]
Temporaries: TypeAlias = Mapping[str, DTypeLike | Field]
Reductions: TypeAlias = Mapping[str, tuple[Reduction, GivenArray]]


def components_of(shape: tuple[int, ...], dtype: np.dtype[Any]) -> tuple[int, ...]:
    """The axes that follow those of the grid, with one for the two parts of a complex number."""
    return (*shape, 2) if dtype.kind == "c" else shape


class Member(NamedTuple):
    kind: str  # "field", "output", "input" or "temporary"
    name: str
    field: Field  # that of a temporary has an array of one cell
    grid_axes: int  # of the array, which for an input may be fewer than the stencil's

    @property
    def label(self) -> str:
        return f'{self.kind} "{self.name}"'

    @property
    def components(self) -> tuple[int, ...]:
        return components_of(self.field.array.shape[self.grid_axes :], self.field.array.dtype)

    def view_of(self, array: AnyArray, axes: int) -> View:
        """Of this member's array, or of one that takes its place."""
        view = typed_view(array, "the array", self.kind != "input")
        if self.kind == "input":
            view.broadcast((1,) * (axes - self.grid_axes) + view.shape)
        return view


def _read_member(queue: cl.CommandQueue, kind: str, name: str, given: Any) -> Member:
    encoded(name, "the name")
    field = given if isinstance(given, Field) else Field(given)
    if kind == "temporary":
        dtype: Any = field.array
        if dtype is None or (hasattr(dtype, "shape") and not isinstance(dtype, np.dtype | type)):
            raise TypeError("give its dtype, and no array")
        return Member(kind, name, dataclasses.replace(field, array=np.empty((), dtype)), 0)
    field = with_array(queue, field, "the array")
    check_array(field.array, "the array")
    rank = len(field.array.shape)
    axes = rank if field.ndim is None else integer(field.ndim, "ndim")
    if not 0 <= axes <= rank:
        raise ValueError(f"ndim is {axes}, and it has {rank} axes")
    return Member(kind, name, field, axes)


def _check_axes(member: Member, axes: int) -> None:
    own = member.grid_axes
    if member.kind == "temporary" or (member.kind == "input" and own < axes):
        return
    hint = "; Field(array, ndim=...) makes the later ones components" if own > 1 else ""
    if not 1 <= own <= MAX_STENCIL_AXES:
        raise ValueError(f"it has {own} axes; a stencil has 1 to {MAX_STENCIL_AXES}{hint}")
    if own != axes:
        raise ValueError(f"it has {own} axes, and the stencil {axes}{hint if own > axes else ''}")


def _repeat_values(options: FieldOptions, count: int) -> FieldOptions:
    """For an element of so many times the numbers."""

    def repeated(side: Side) -> Side:
        return side._replace(value=side.value and side.value * count)

    return tuple(Axis(repeated(axis.low), repeated(axis.high), axis.shared) for axis in options)


class Members:
    """Checks the arrays that the constructor has been given, by their kinds."""

    def __init__(
        self, queue: cl.CommandQueue, kinds: dict[str, Mapping[str, Any] | None], defaults: Defaults
    ) -> None:
        self._all: list[Member] = []
        for kind, given in kinds.items():
            plural = "temporaries" if kind == "temporary" else f"{kind}s"
            for name, array in by_name(given, plural).items():
                with about(f'{kind} "{name}"'):
                    self._all.append(_read_member(queue, kind, name, array))
        self.by_name = {member.name: member for member in self._all}
        self.axes = self._count_axes()
        for member in self._all:
            with about(member.label):
                _check_axes(member, self.axes)
        refuse_overridden(overridden((m.field for m in self._all), defaults, STENCIL_DEFAULTS))
        cells = {member.label: self._one_cell(member.field) for member in self._all}
        self.options = options_of(cells, defaults, has_ghosts=False)

    def _count_axes(self) -> int:
        for member in self._all:
            if member.kind in ("field", "output"):
                return member.grid_axes
        if counts := [member.grid_axes for member in self._all if member.kind == "input"]:
            return max(counts)
        raise ValueError("a stencil needs a field, an output or an input")

    def _one_cell(self, field: Field) -> Field:
        """Settings are for the axes of the grid, whatever those of the array."""
        cell = np.empty((1,) * self.axes, field.array.dtype)
        return dataclasses.replace(field, array=cell, ndim=self.axes)

    def named(self, kind: str) -> tuple[str, ...]:
        return tuple(member.name for member in self._all if member.kind == kind)

    def arrays(self) -> dict[str, AnyArray]:
        return {m.name: m.field.array for m in self._all if m.kind != "temporary"}

    def view(self, member: Member) -> View:
        with about(member.label):
            return member.view_of(member.field.array, self.axes)

    def add_to(self, handle: _native.Stencil) -> None:
        calls = {"field": handle.add_field, "output": handle.add_output, "input": handle.add_input}
        for member, options in zip(self._all, self.options, strict=True):
            if member.kind == "temporary":
                self._add_temporary(handle, member, options)
            else:
                calls[member.kind](member.name.encode(), self.view(member), options)

    @staticmethod
    def _add_temporary(handle: _native.Stencil, member: Member, options: FieldOptions) -> None:
        cell = member.field.array
        if len(member.components) > 1:
            raise ValueError(f"{member.label}: its components must have one axis")
        count = math.prod(member.components) if member.components else 0
        options = _repeat_values(options, math.prod(cell.shape))
        handle.add_temporary(member.name.encode(), type_of(cell.dtype), count, options)

    def forget_arrays(self) -> None:
        """Keeps only their axes and their types, so that one which is rebound can be freed."""
        for index, member in enumerate(self._all):
            array = member.field.array
            shape = (1,) * member.grid_axes + array.shape[member.grid_axes :]
            self._all[index] = member._replace(field=Field(np.empty(shape, array.dtype)))
        self.by_name = {member.name: member for member in self._all}


def add_reduction(
    queue: cl.CommandQueue, handle: _native.Stencil, name: str, given: Any
) -> AnyArray:
    """Returns its result."""
    with about(f'reduction "{name}"'):
        if not isinstance(given, tuple | list) or len(given) != 2:
            raise TypeError('it must be a pair, such as ("max", result)')
        operation, result = given[0], as_array(queue, given[1], "the result")
        arguments = (
            encoded(name, "the name"),
            number_of(operation, REDUCTIONS, "the operation"),
            typed_view(result, "the result"),
        )
    handle.add_reduction(*arguments)
    return result  # type: ignore[no-any-return]
