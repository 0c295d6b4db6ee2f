"""Checks on texts, names and settings by axis."""

from collections.abc import Iterable, Mapping
from typing import Any

from clmove._errors import integer
from clmove._events import finish_transfers
from clmove._fields import is_sequence


def encoded(value: object, what: str) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a str, not {type(value).__name__}")
    if "\0" in value:
        raise ValueError(f"{what} has a null character")
    # A file that was read with errors="surrogateescape" keeps its bytes.
    return value.encode(errors="surrogateescape")


def by_name(given: Mapping[str, Any] | None, what: str) -> dict[str, Any]:
    if given is None:
        return {}
    # Asking for a dict first spares the slow test of an abstract class.
    if not isinstance(given, (dict, Mapping)):
        raise TypeError(f"{what} must be a dict of names, not {type(given).__name__}")
    return {**given}


def integers(values: Iterable[object], name: str, bits: int = 32) -> tuple[int, ...]:
    finish_transfers(values)
    return tuple(integer(value, name, bits) for value in values)


def by_axis(setting: Any, axes: int, what: str) -> tuple[int, ...]:
    finish_transfers(setting)
    entries = list(setting) if is_sequence(setting) else [setting] * axes
    if len(entries) != axes:
        raise ValueError(f"{what} needs one entry for each of the {axes} axes, not {len(entries)}")
    return integers(entries, what)
