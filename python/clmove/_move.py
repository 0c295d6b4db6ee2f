"""A move of arrays, and the moves of the C library that it comes to."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal, NamedTuple, TypeAlias, cast

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from clmove._contexts import context_of
from clmove._errors import number_of
from clmove._intake import GivenArray, as_array
from clmove._lists import Indices, fingerprint, index_array, select
from clmove._native import OPERATIONS, View, check_array
from clmove._numbers import Casting, check_casting
from clmove._views import AnyArray, broadcast, destination_view

Operation: TypeAlias = Literal["copy", "negate", "add", "subtract"]


@dataclass(frozen=True, eq=False)
class Move:
    """`dst[dst_indices] = src[src_indices]`, as part of a plan. A `(dst, src)` pair is a plain one.

    With `op` it stores `-src` ("negate"), or does what `numpy.add.at` or `numpy.subtract.at` does.
    Indices of any shape select rows along the first axis. If `dst_indices` repeats a row, the last
    copy stays, and sums are made in its order; `unique` promises that it does not, which is faster
    for a device array. `casting` is as in `numpy.copyto`.
    """

    dst: GivenArray
    src: GivenArray
    _: KW_ONLY
    op: Operation = "copy"
    src_indices: Indices | None = None
    dst_indices: Indices | None = None
    casting: Casting = "same_kind"
    unique: bool = False


@dataclass(frozen=True, eq=False)
class Fill:
    """Sets every element of `dst` to `value`, as part of a plan, which copies the value."""

    dst: GivenArray
    value: Any


def _as_list(queue: cl.CommandQueue, indices: Any, name: str) -> Any:
    # To NumPy, bytes are a text and no list.
    return indices if isinstance(indices, bytes) else as_array(queue, indices, name)


def with_arrays(queue: cl.CommandQueue, move: Move) -> Move:
    """The same move, with `as_array` of each of its arrays and lists."""
    dst, src = as_array(queue, move.dst, "dst"), as_array(queue, move.src, "src")
    to = _as_list(queue, move.dst_indices, "dst_indices")
    rows = _as_list(queue, move.src_indices, "src_indices")
    if dst is move.dst and src is move.src and to is move.dst_indices and rows is move.src_indices:
        return move
    return replace(move, dst=dst, src=src, dst_indices=to, src_indices=rows)


class FillPart(NamedTuple):
    """One fill of the C library."""

    dst: View
    value: bytes


class Part(NamedTuple):
    """One move of the C library."""

    dst: View
    src: View
    operation: int = OPERATIONS.index("copy")
    dst_indices: View | None = None
    src_indices: View | None = None
    unique: bool = False


def _share_memory(a: AnyArray, b: AnyArray) -> bool:
    if isinstance(a, Array) and isinstance(b, Array):
        return a.base_data is not None and a.base_data == b.base_data
    return isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and np.may_share_memory(a, b)


class Lowered:
    """The parts of a move, and the arrays that they need, which it keeps alive."""

    def __init__(self, queue: cl.CommandQueue, move: Move) -> None:
        move = with_arrays(queue, move)
        dst, src = cast(AnyArray, move.dst), cast(AnyArray, move.src)
        target = destination_view(dst)
        check_array(src, "src")
        operation = number_of(move.op, OPERATIONS, "op")
        if not isinstance(move.unique, bool | np.bool_):
            raise TypeError(f"unique must be True or False, not {move.unique!r}")
        if move.unique and move.dst_indices is None:
            raise ValueError("unique has no effect without dst_indices")
        self.lists: dict[str, AnyArray] = {}
        if move.dst_indices is not None:
            self.lists["dst_indices"] = index_array(move.dst_indices, "dst_indices", dst)
        if move.src_indices is not None:
            self.lists["src_indices"] = index_array(move.src_indices, "src_indices", src)
        self.arrays: list[AnyArray] = [dst, src, *self.lists.values()]
        source, lists = select(dst, src, self.lists)
        dst_list, src_list = lists.get("dst_indices"), lists.get("src_indices")
        self.parts = [Part(target, source, operation, dst_list, src_list, bool(move.unique))]
        check_casting(dst.dtype, src.dtype, move.op, move.casting)
        if dst.dtype != src.dtype or move.op != "copy":
            self._set_types(queue, dst.dtype, src.dtype)

    def fixed(self) -> dict[str, object]:
        """What a plan takes as fixed, apart from the layouts. It is empty for a plain copy."""
        found = {name: fingerprint(array) for name, array in self.lists.items()}
        first = self.parts[0]
        if first.operation:
            found["op"] = first.operation
        if first.unique:
            found["unique"] = True
        if first.dst.type:
            views = [view for part in self.parts for view in (part.dst, part.src)]
            found["conversion"] = [(view.type, view.swapped) for view in views]
        return found

    def _set_types(self, queue: cl.CommandQueue, dst: np.dtype[Any], src: np.dtype[Any]) -> None:
        """A complex number is a pair, of which a real one has only the first."""
        whole = self.parts[0]
        whole.dst.set_type(dst)
        whole.src.set_type(src)
        if src.kind == "c" and dst.kind != "c":
            whole.src.element_size //= 2
        if dst.kind == "c" and src.kind != "c":
            whole.dst.element_size //= 2
            self._add_imaginary_part(queue)

    def _add_imaginary_part(self, queue: cl.CommandQueue) -> None:
        real = self.parts[0]
        if any(_share_memory(indices, self.arrays[0]) for indices in self.lists.values()):
            raise ValueError(
                "real numbers become complex in two steps, so indices cannot share memory with dst"
            )
        dst, src = self.arrays[:2]
        self._zero = context_of(queue).zero(queue.context)
        zero = View(Array(queue, (), src.dtype, data=self._zero), "src")
        broadcast(zero, real.src.shape).set_type(src.dtype)
        imaginary = destination_view(dst)
        imaginary.set_type(dst.dtype)
        imaginary.element_size //= 2
        imaginary.offset += imaginary.element_size
        # The negative of a real number has no negative zero beside it.
        is_negated = OPERATIONS[real.operation] == "negate"
        operation = OPERATIONS.index("copy") if is_negated else real.operation
        self.parts.append(real._replace(dst=imaginary, src=zero, operation=operation))
