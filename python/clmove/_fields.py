"""The arrays of a halo or a stencil, and their settings."""

import ctypes
import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from clmove._events import finish_transfers
from clmove._library import MAX_GRID_AXES, RULES, FieldOptions, View, integer, number_of
from clmove._numbers import element_bytes, set_type
from clmove._views import AnyArray, check_array, destination_view, source_view

# One value, or one entry for each grid axis, which is a value or a (low, high) pair.
PerSide: TypeAlias = Any


@dataclasses.dataclass(frozen=True, eq=False)
class Field:
    """An array with settings of its own. Those left out are the halo's or the stencil's.

    The first `ndim` axes are the grid, and the rest are components. Each other setting is one
    value, or has an entry for each grid axis, which is a value or a (low, high) pair. `boundary` is
    "constant", "edge", "symmetric", "reflect", "wrap" or "keep", and `value` the constant. A `sign`
    of -1 negates what a mirror shows. Along a `shared` axis, neighbours both hold the point between
    them. A stencil's arrays have no ghosts, and take only `boundary`, `value` and `sign`.
    """

    array: AnyArray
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


Fields: TypeAlias = AnyArray | Field | Sequence[AnyArray | Field | None]


def as_fields(given: Fields) -> list[Field]:
    items: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    return [item if isinstance(item, Field) else Field(item) for item in items]


def changed_setting(old: Field, new: Field) -> str | None:
    """The name of a setting that `new` has, and `old` has otherwise."""
    for name in Defaults._fields:
        if getattr(new, name) is not None and repr(getattr(new, name)) != repr(getattr(old, name)):
            return name
    return None


def typed_view(array: AnyArray, name: str, written: bool = True) -> View:
    check_array(array, name)
    view = destination_view(array, name) if written else source_view(array, name, array.shape)
    set_type(view, array.dtype)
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


def field_options(field: Field, defaults: Defaults) -> FieldOptions:
    """For a field whose array has been checked."""
    settings = {
        name: default if getattr(field, name) is None else getattr(field, name)
        for name, default in defaults._asdict().items()
    }
    rank = len(field.array.shape)
    axes = rank if settings["ndim"] is None else integer(settings["ndim"], "ndim")
    if not 1 <= axes <= min(rank, MAX_GRID_AXES):
        raise ValueError(
            f"{axes} of its {rank} axes are grid axes, and a field has 1 to {MAX_GRID_AXES}: "
            "set ndim"
        )
    options = FieldOptions(ctypes.sizeof(FieldOptions), axes)
    options.shared[:axes] = shared_axes(settings["shared"], axes)
    sides = [
        per_side(settings[name], axes, name) for name in ("width", "boundary", "value", "sign")
    ]
    for axis, side in np.ndindex(axes, 2):
        width, rule, value, sign = (pairs[axis][side] for pairs in sides)
        if sign not in (1, -1):
            raise ValueError(f"a sign is 1 or -1, not {sign!r}")
        options.width[axis][side] = integer(width, "width", 64)
        options.rule[axis][side] = number_of(rule, RULES, "boundary")
        options.sign[axis][side] = int(sign)
        if rule == "constant":
            options.value[axis][side] = element_bytes(value, field.array.dtype)
    return options
