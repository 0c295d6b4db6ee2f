"""The views of a case, in the form that suits an array library best."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

WORDS = {16: "complex128", 8: "int64", 4: "int32", 2: "int16", 1: "uint8"}
NUMPY_NAMES = {"half": "float16", "float": "float32", "double": "float64"}


@dataclass(frozen=True)
class View:
    """The offset and the strides count elements. A list selects `listed` rows, unless that is 0."""

    host: bool
    dtype: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    listed: int

    @property
    def itemsize(self) -> int:
        return np.dtype(self.dtype).itemsize

    @property
    def end(self) -> int:
        """One past its last byte."""
        reach = sum(max(0, (n - 1) * s) for n, s in zip(self.shape, self.strides, strict=True))
        return (self.offset + reach + 1) * self.itemsize

    def forwards(self) -> tuple["View", list[int]]:
        """The same elements without negative strides, and the axes that are then reversed."""
        axes = [axis for axis, stride in enumerate(self.strides) if stride < 0]
        offset = self.offset + sum((self.shape[a] - 1) * self.strides[a] for a in axes)
        return replace(self, offset=offset, strides=tuple(map(abs, self.strides))), axes

    def bytes_at(self, indices: list[NDArray[np.int64]]) -> NDArray[np.int64]:
        """The positions in memory of some elements' bytes, given an array for each axis."""
        first = self.offset + sum(i * s for i, s in zip(indices, self.strides, strict=True))
        places = np.add.outer(np.asarray(first) * self.itemsize, np.arange(self.itemsize))
        return np.asarray(places, np.int64).ravel()


@dataclass(frozen=True)
class Move:
    dst: View
    src: View
    operation: str


def _in_words(side: dict[str, Any], dtype: str) -> View:
    size = np.dtype(dtype).itemsize
    axes = [*zip(side["shape"], side["strides"], strict=True), (side["element_size"] // size, size)]
    axes = [axis for axis in axes if axis[0] > 1] or axes[:1]
    shape, strides = tuple(n for n, _ in axes), tuple(s // size for _, s in axes)
    return View(side["host"], dtype, side["offset"] // size, shape, strides, side["listed"])


def read_move(given: dict[str, Any], widest: int) -> Move:
    """A plain copy gets the widest words, of up to `widest` bytes, that both sides allow."""
    sides = [dict(given["dst"]), dict(given["src"])]
    if given["operation"] != "copy" or sides[0]["type"] != sides[1]["type"]:
        dst, src = (_in_words(s, NUMPY_NAMES.get(s["type"], s["type"])) for s in sides)
        return Move(dst, src, given["operation"])
    if len(sides[0]["shape"]) > 1 and all(s["strides"][-1] == s["element_size"] for s in sides):
        for side in sides:
            side["element_size"] *= side["shape"][-1]
            side["shape"], side["strides"] = side["shape"][:-1], side["strides"][:-1]
    numbers = [n for s in sides for n in (s["element_size"], s["offset"], *s["strides"])]
    dst, src = (_in_words(s, WORDS[math.gcd(widest, *numbers)]) for s in sides)
    return Move(dst, src, "copy")
