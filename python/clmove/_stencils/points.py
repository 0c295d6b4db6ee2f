"""Sources and receivers."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
import pyopencl as cl
from numpy.typing import ArrayLike, NDArray
from pyopencl.array import Array

from clmove._arguments import encoded, integers
from clmove._errors import about
from clmove._events import finish_transfers
from clmove._fields import is_sequence, typed_view
from clmove._intake import GivenArray, as_kept_array
from clmove._native import View
from clmove._stencils.members import Members, components_of
from clmove._views import AnyArray


@dataclasses.dataclass(frozen=True, eq=False)
class Points:
    """Places in the whole grid where a `series` of (steps, points) enters `name`, or is recorded.

    `where` is (points, axes): integers are cells, and floats are positions between them, which are
    interpolated multilinearly. `weights` is then a factor for each point. Or `where` is
    (points, k, axes) integers, with `weights` of (points, k). One point's series may be (steps,).

    If the array has components, the series has them too, or `component` is the index of one.
    """

    name: str
    where: ArrayLike
    series: GivenArray
    weights: ArrayLike | None = None
    _: dataclasses.KW_ONLY
    component: int | tuple[int, ...] | None = None


PointSets: TypeAlias = Points | Sequence[Points]


class PointSet(NamedTuple):
    """Points of one component, as the C library takes them. The lists are dense on the host."""

    name: bytes
    component: int
    positions: View | None
    cells: View | None
    weights: View | None
    series: View
    lists: tuple[object, ...]  # which the views need alive


def _on_host(given: Any, what: str, kinds: str) -> NDArray[Any]:
    finish_transfers(given)
    array = given.get() if isinstance(given, Array) else np.asarray(given)
    if array.dtype.kind not in kinds:
        raise TypeError(f"{what} must hold real numbers, not {array.dtype}")
    return array


def _read_where(points: Points, axes: int) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """Positions of (points, axes) or cells of (points, k, axes), and any weights."""
    where = _on_host(points.where, "where", "iuf")
    if where.ndim == 1 and (axes == 1 or where.size == 0):
        where = where.reshape(-1, axes)
    if where.ndim not in (2, 3) or where.shape[-1] != axes or 0 in where.shape[1:]:
        raise ValueError(
            f"where has the shape {where.shape}, and needs (points, {axes}) or (points, k, {axes})"
        )
    are_positions = where.dtype.kind == "f"
    if where.ndim == 3 and are_positions:
        raise TypeError("lists of k go with cells, and where holds no integers")
    if where.ndim == 3 and points.weights is None:
        raise ValueError(f"where has the shape {where.shape}, and then needs weights")
    weights = None
    if points.weights is not None:
        weights = np.array(_on_host(points.weights, "weights", "biuf"), np.float64, order="C")
        if weights.shape != where.shape[:-1]:
            raise ValueError(f"weights has the shape {weights.shape}, and needs {where.shape[:-1]}")
    if are_positions:
        return np.array(where, np.float64, order="C"), weights
    cells = where if where.ndim == 3 else where[:, None]
    return np.array(cells, np.int64, order="C"), weights


def _series_view(series: AnyArray, count: int, written: bool) -> View:
    """One point's series may lack the axis of the points."""
    whole = typed_view(series, "series", written)
    if count != 1 or len(whole.shape) != 1:
        return whole
    column = View(series, "series", ((*whole.shape, 1), (*whole.strides, whole.element_size)))
    column.set_type(series.dtype)
    return column


def _series_by_component(points: Points, whole: View, wanted: tuple[int, ...]) -> dict[int, View]:
    series = cast(AnyArray, points.series)
    found = components_of(whole.shape[2:], series.dtype)
    if points.component is not None:
        given: Any = points.component
        if not wanted:
            raise ValueError(f"component is {given}, and {points.name} has none")
        index = integers(given if is_sequence(given) else [given], "component")
        if len(index) != len(wanted) or not all(
            0 <= i < n for i, n in zip(index, wanted, strict=True)
        ):
            raise ValueError(f"{points.name} has components of {wanted}, and none at {given}")
        return {int(np.ravel_multi_index(index, wanted)): whole}
    if not wanted and series.dtype.kind == "c":
        raise TypeError(f"the series is complex, and {points.name} is not")
    if not wanted:
        return {0: whole}
    if found != wanted:
        raise ValueError(
            f"{points.name} has components of {wanted}, and the series of {found}: "
            "give it the same, or name one component"
        )
    size = whole.element_size // (2 if series.dtype.kind == "c" else 1)
    strides = (*whole.strides[2:], size)
    views = {}
    for place, index in enumerate(np.ndindex(wanted)):
        view = views[place] = View(series, "series", (whole.shape[:2], whole.strides[:2]))
        view.set_type(series.dtype)
        view.element_size = size
        view.offset = whole.offset + sum(i * s for i, s in zip(index, strides, strict=False))
    return views


def _with_arrays(queue: cl.CommandQueue, points: object) -> Points:
    if not isinstance(points, Points):
        raise TypeError(f"it must be Points, not {type(points).__name__}")
    names = ("where", "series", "weights")
    return dataclasses.replace(
        points, **{n: as_kept_array(queue, getattr(points, n), n) for n in names}
    )


def _lower(points: Points, members: Members, written: bool) -> list[PointSet]:
    name = encoded(points.name, "the name")
    where, weights = _read_where(points, members.axes)
    view = View(where, "where")
    lists = (
        *((view, None) if where.ndim == 2 else (None, view)),
        None if weights is None else View(weights, "weights"),
    )
    # The C library refuses a name that it does not know.
    member = members.by_name.get(points.name)
    whole = _series_view(cast(AnyArray, points.series), len(where), written)
    by_component = _series_by_component(points, whole, member.components if member else ())
    return [
        PointSet(name, component, lists[0], lists[1], lists[2], series, (where, weights))
        for component, series in by_component.items()
    ]


class Lowered(NamedTuple):
    """All sources, or all receivers."""

    sets: tuple[PointSet, ...]
    series: tuple[object, ...]


def lower_points(
    queue: cl.CommandQueue, given: PointSets | None, members: Members, kind: str
) -> Lowered:
    """`kind` is "sources" or "receivers"."""
    listed: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    sets: list[PointSet] = []
    series = []
    for number, item in enumerate(() if given is None else listed):
        with about(f"{kind} {number}"):
            points = _with_arrays(queue, item)
            sets += _lower(points, members, kind == "receivers")
        series.append(points.series)
    return Lowered(tuple(sets), tuple(series))
