"""The stages of a step, and weights that stand for them."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clmove._arguments import encoded
from clmove._errors import about, integer
from clmove._events import finish_transfers
from clmove._fields import is_sequence

_TO_END = 2**63 - 1


@dataclasses.dataclass(frozen=True)
class Stage:
    """A body that assigns only within `region`: slices of the whole grid, as from `numpy.s_`."""

    body: str
    region: Any = None


Stages: TypeAlias = str | Stage | Sequence[str | Stage]


class Lowered(NamedTuple):
    """A stage as the C library takes it."""

    body: bytes
    low: tuple[int, ...]
    high: tuple[int, ...]


def _bounds(entry: object) -> tuple[int, int]:
    if isinstance(entry, list | bool):
        raise TypeError(f"a region is a box of slices and integers, and cannot have {entry!r}")
    if not isinstance(entry, slice):
        index = integer(entry, "an index of the region", 63)
        return index, index + 1 or _TO_END
    if entry.step not in (None, 1):
        raise ValueError(
            f"a region is a box, and cannot have the step {entry.step}; test CLMV_INDEX in the body"
        )
    return (
        0 if entry.start is None else integer(entry.start, "a start of the region", 63),
        _TO_END if entry.stop is None else integer(entry.stop, "a stop of the region", 63),
    )


def _lower(stage: Stage, axes: int) -> Lowered:
    given = () if stage.region is None else stage.region
    entries = list(given) if isinstance(given, tuple) else [given]
    gap = next((i for i, entry in enumerate(entries) if entry is Ellipsis), len(entries))
    before, after = entries[:gap], entries[gap + 1 :]
    if len(before + after) > axes:
        raise ValueError(f"the region has {len(before + after)} axes, and the grid {axes}")
    whole = [slice(None)] * (axes - len(before + after))
    low, high = zip(*map(_bounds, before + whole + after), strict=True)
    return Lowered(encoded(stage.body, "body"), low, high)


def lower_stages(given: Stages, axes: int) -> list[Lowered]:
    if not isinstance(given, list | tuple):
        return [_lower(given if isinstance(given, Stage) else Stage(given), axes)]  # type: ignore[arg-type]
    lowered = []
    for number, stage in enumerate(given):
        with about(f"stage {number}"):
            lowered += lower_stages(stage if isinstance(stage, Stage) else Stage(stage), axes)
    return lowered


def _doubles(weights: Any) -> NDArray[np.float64]:
    given = np.asarray(weights)
    if given.dtype == object and given.ndim == 0:
        raise TypeError(f"weights must be real numbers on the host, not {type(weights).__name__}")
    if given.dtype.kind not in "biuf":
        raise TypeError(f"weights must be real numbers, not {given.dtype}")
    doubles = np.array(given, np.float64, order="C")
    if given.dtype.kind in "iu" and np.any(np.abs(doubles) >= 2**53):
        raise ValueError("integer weights must be below 2^53")
    return doubles


class Weights:
    """Stands for a body: a table, or a list of weights for each axis."""

    def __init__(self, weights: Any) -> None:
        self._given = weights

    def _are_factors(self, axes: int) -> bool:
        rows = self._given
        if not isinstance(rows, list | tuple) or len(rows) != axes:
            return False
        if not all(is_sequence(row) and not any(map(is_sequence, row)) for row in rows):
            return False
        are_arrays = any(isinstance(row, np.ndarray) for row in rows)
        if axes == 2 and len(rows[0]) == len(rows[1]) and not are_arrays:
            raise ValueError(
                "two lists of one length could be the rows of a table, or the weights of each "
                "axis: give one NumPy array for a table, or a list of two for the axes"
            )
        return True

    def lower(self, axes: int) -> NDArray[np.float64] | list[NDArray[np.float64]]:
        finish_transfers(self._given)
        if self._are_factors(axes):
            return [_doubles(row) for row in self._given]
        table = _doubles(self._given)
        if table.ndim != axes:
            raise ValueError(
                f"the weights have {table.ndim} axes, and the array {axes}; "
                f"a list for each axis has {axes} entries, with [1] for one that is not filtered"
            )
        return table
