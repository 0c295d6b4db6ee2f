"""The settings of a halo's or a stencil's fields, side by side, as the C library takes them.

That library refuses a value or a sign that has no effect on its field. One that is given for all
fields may be meant for some only, so each field gets it where it acts. If that is nowhere, it is
passed on as it was given, and refused.
"""

import dataclasses
import numbers
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from clmove._errors import about, integer, number_of
from clmove._fields import Defaults, Field, per_side, shared_axes
from clmove._native import MAX_GRID_AXES, RULES
from clmove._numbers import element_bytes

HALO_DEFAULTS = Defaults(1, "wrap", 0, 1, False, None)
STENCIL_DEFAULTS = Defaults(0, "edge", 0, 1, False, None)

_MIRRORS = ("symmetric", "reflect")


class Side(NamedTuple):
    width: int
    rule: int
    value: bytes | None = None  # None for zero bytes
    sign: int = 1


class Axis(NamedTuple):
    low: Side
    high: Side
    shared: bool


# The settings of one field, for each of its grid axes.
FieldOptions: TypeAlias = tuple[Axis, ...]


@dataclasses.dataclass
class _Entry:
    """The value or the sign of one side of one field."""

    setting: str
    axis: int
    side: int
    given: Any
    acts: bool

    @property
    def key(self) -> tuple[str, str]:
        return self.setting, repr(self.given)

    @property
    def is_unset(self) -> bool:
        default = getattr(HALO_DEFAULTS, self.setting)
        is_number = isinstance(self.given, numbers.Number)
        return self.given is None or (is_number and bool(self.given == default))


def _grid_axes(field: Field, ndim: int | None) -> int:
    rank = len(field.array.shape)
    axes = rank if ndim is None else integer(ndim, "ndim")
    if not 1 <= axes <= min(rank, MAX_GRID_AXES):
        raise ValueError(
            f"{axes} of its {rank} axes are grid axes, and a field has 1 to {MAX_GRID_AXES}: "
            "set ndim"
        )
    return axes


class _Draft(NamedTuple):
    """A field's sides by axis, as yet without their values and signs, and those."""

    sides: list[list[Side]]
    shared: list[bool]
    entries: list[_Entry]

    def write(self, entry: _Entry, dtype: np.dtype[Any]) -> None:
        pair = self.sides[entry.axis]
        if entry.setting == "sign":
            pair[entry.side] = pair[entry.side]._replace(sign=entry.given)
        else:
            pair[entry.side] = pair[entry.side]._replace(value=element_bytes(entry.given, dtype))

    def options(self) -> FieldOptions:
        axes = zip(self.sides, self.shared, strict=True)
        return tuple(Axis(low, high, shared) for (low, high), shared in axes)


def _read(field: Field, defaults: Defaults, has_ghosts: bool) -> _Draft:
    settings = {
        name: default if getattr(field, name) is None else getattr(field, name)
        for name, default in defaults._asdict().items()
    }
    axes = _grid_axes(field, settings["ndim"])
    draft = _Draft([[] for _ in range(axes)], shared_axes(settings["shared"], axes), [])
    widths, rules, values, signs = (
        per_side(settings[name], axes, name) for name in ("width", "boundary", "value", "sign")
    )
    for axis, side in np.ndindex(axes, 2):
        rule, sign = rules[axis][side], signs[axis][side]
        if sign not in (1, -1):
            raise ValueError(f"a sign is 1 or -1, not {sign!r}")
        width = integer(widths[axis][side], "width", 64)
        draft.sides[axis].append(Side(width, number_of(rule, RULES, "boundary")))
        # A mirror may fold its ghosts beyond the opposite side.
        is_folded_to = widths[axis][1 - side] != 0 and rules[axis][1 - side] in _MIRRORS
        crossed = not has_ghosts or width != 0 or is_folded_to
        value = values[axis][side]
        draft.entries.append(_Entry("value", axis, side, value, crossed and rule == "constant"))
        draft.entries.append(_Entry("sign", axis, side, int(sign), crossed and rule in _MIRRORS))
    return draft


def options_of(
    fields: Mapping[str, Field], defaults: Defaults, has_ghosts: bool
) -> list[FieldOptions]:
    """For fields whose arrays have been checked, by what errors call them."""
    read = {}
    for label, field in fields.items():
        with about(label):
            read[label] = _read(field, defaults, has_ghosts)

    def is_inherited(label: str, entry: _Entry) -> bool:
        return getattr(fields[label], entry.setting) is None

    used = {
        entry.key
        for label, draft in read.items()
        for entry in draft.entries
        if entry.acts and is_inherited(label, entry)
    }
    for label, draft in read.items():
        for entry in draft.entries:
            is_harmless = entry.is_unset or (is_inherited(label, entry) and entry.key in used)
            if entry.acts or not is_harmless:
                with about(label):
                    draft.write(entry, fields[label].array.dtype)
    return [draft.options() for draft in read.values()]


def overridden(fields: Iterable[Field], given: Defaults, usual: Defaults) -> set[str]:
    """The settings that were given for all fields, though each has another of its own."""
    names = {
        name for name in given._fields if repr(getattr(given, name)) != repr(getattr(usual, name))
    }
    for field in fields:
        names -= {
            name
            for name in names
            if getattr(field, name) is None
            or repr(getattr(field, name)) == repr(getattr(given, name))
        }
    return names


def refuse_overridden(names: set[str]) -> None:
    if names:
        raise ValueError(f"{min(names)} would have no effect: every field has its own")
