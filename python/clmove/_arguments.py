"""Checks on texts, names, weights and settings by axis."""

import contextlib
import ctypes
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from clmove._events import finish_transfers
from clmove._fields import is_sequence
from clmove._library import BAD_ARGUMENTS, View, integer


class Weights:
    """Stands for a body."""

    def __init__(self, weights: ArrayLike) -> None:
        finish_transfers(weights)
        given = np.asarray(weights)
        if given.dtype.kind not in "biuf":
            raise TypeError(f"weights must be real numbers, not {given.dtype}")
        self.table = np.array(given, np.float64, order="C")
        if given.dtype.kind in "iu" and np.any(np.abs(self.table) >= 2**53):
            raise ValueError("integer weights must be below 2^53")


def error_about(subject: str, error: Exception) -> Exception:
    """It takes the base class, since others, such as UnicodeError's, have more arguments."""
    kind = next(kind for kind in BAD_ARGUMENTS if isinstance(error, kind))
    return kind(f"{subject}: {error}")


@contextlib.contextmanager
def about(subject: str) -> Iterator[None]:
    try:
        yield
    except BAD_ARGUMENTS as error:
        raise error_about(subject, error) from None


def encoded(value: object, what: str) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a str, not {type(value).__name__}")
    if "\0" in value:
        raise ValueError(f"{what} has a null character")
    # A file that was read with errors="surrogateescape" keeps its bytes.
    return value.encode(errors="surrogateescape")


def by_name(given: Mapping[str, Any] | None, what: str) -> dict[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise TypeError(f"{what} must be a dict of names, not {type(given).__name__}")
    return dict(given or {})


def by_axis(setting: Any, axes: int, what: str) -> list[int]:
    finish_transfers(setting)
    entries = list(setting) if is_sequence(setting) else [setting] * axes
    if len(entries) != axes:
        raise ValueError(f"{what} needs one entry for each of the {axes} axes, not {len(entries)}")
    return [integer(entry, what) for entry in entries]


def view_pointers(views: Sequence[View | None]) -> Any:
    pointers: list[Any] = [None if view is None else ctypes.pointer(view) for view in views]
    return (ctypes.POINTER(View) * len(views))(*pointers)
