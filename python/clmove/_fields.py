"""The arrays of a halo or a stencil, and their settings."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyopencl as cl

from clmove._events import finish_transfers
from clmove._intake import GivenArray, as_kept_array
from clmove._native import View
from clmove._views import AnyArray, destination_view, source_view

# One value, or one entry for each grid axis, which is a value or a (low, high) pair.
PerSide: TypeAlias = Any


@dataclasses.dataclass(frozen=True, eq=False)
class Field:
    """An array with settings of its own. Those left out are the halo's or the stencil's.

    The first `ndim` axes are the grid, and the rest are components. Each other setting is one
    value, or has an entry for each grid axis, which is a value or a (low, high) pair. `boundary` is
    "constant", "edge", "symmetric", "reflect", "wrap" or "keep", and `value` the constant. A `sign`
    of -1 negates what a mirror shows. Along a `shared` axis, neighbours both hold the point between
    them, which a stencil's arrays cannot. They need no ghosts, and have none unless they have a
    `width`. For a temporary, `array` is a dtype.

    A `value` or a `sign` that acts on no side is an error, as is one that the dtype cannot hold.
    """

    array: Any  # a GivenArray, or the dtype of a temporary
    _: dataclasses.KW_ONLY
    width: PerSide = None
    boundary: PerSide = None
    value: PerSide = None
    sign: PerSide = None
    shared: PerSide = None
    ndim: int | None = None


class Defaults(NamedTuple):
    """A halo's settings, for the fields that leave them out."""

    width: PerSide
    boundary: PerSide
    value: PerSide
    sign: PerSide
    shared: PerSide
    ndim: int | None


Fields: TypeAlias = GivenArray | Field | Sequence[GivenArray | Field | None]


def as_fields(given: Fields) -> list[Field]:
    items: Sequence[Any] = given if isinstance(given, (list, tuple)) else [given]
    return [item if isinstance(item, Field) else Field(item) for item in items]


def with_array(queue: cl.CommandQueue, field: Field, name: str) -> Field:
    """The same field, with `as_kept_array` of its array."""
    array = as_kept_array(queue, field.array, name)
    return field if array is field.array else dataclasses.replace(field, array=array)


def changed_setting(old: Field, new: Field) -> str | None:
    """The name of a setting that `new` has, and `old` has otherwise."""
    for name in Defaults._fields:
        if getattr(new, name) is not None and repr(getattr(new, name)) != repr(getattr(old, name)):
            return name
    return None


def typed_view(array: AnyArray, name: str, written: bool = True) -> View:
    view = destination_view(array, name) if written else source_view(array, name)
    view.set_type(array.dtype)
    return view


def is_sequence(setting: object) -> bool:
    return isinstance(setting, list | tuple) or (
        isinstance(setting, np.ndarray) and setting.ndim > 0
    )


def per_side(setting: PerSide, axes: int, name: str) -> list[tuple[Any, Any]]:
    finish_transfers(setting)
    entries = list(setting) if is_sequence(setting) else [setting] * axes
    if len(entries) != axes:
        raise ValueError(
            f"{name} needs one entry for each of the {axes} grid axes, not {len(entries)}; "
            "the sides of an axis are a (low, high) pair within that list"
        )
    pairs = [tuple(entry) if is_sequence(entry) else (entry, entry) for entry in entries]
    if any(len(pair) != 2 or any(map(is_sequence, pair)) for pair in pairs):
        raise ValueError(f"each entry of {name} must be a value or a (low, high) pair")
    return pairs


def shared_axes(setting: PerSide, axes: int) -> list[bool]:
    pairs = per_side(setting, axes, "shared")
    if any(low not in (False, True) or low != high for low, high in pairs):
        raise ValueError(f"shared must be True or False on both sides of an axis, not {setting!r}")
    return [bool(low) for low, _ in pairs]
