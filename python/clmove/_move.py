"""A move of arrays, and the moves of the C library that it comes to."""

import ctypes
import hashlib
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from clmove._contexts import context_of
from clmove._events import finish_transfers
from clmove._library import OPERATIONS, MoveOptions, View, number_of
from clmove._numbers import Casting, check_casting, set_type
from clmove._views import AnyArray, check_array, destination_view, source_view

Operation: TypeAlias = Literal["copy", "negate", "add", "subtract"]
Indices: TypeAlias = AnyArray | Sequence[int]


@dataclass(frozen=True, eq=False)
class Move:
    """`dst[dst_indices] = src[src_indices]`, as part of a plan. A `(dst, src)` pair is a plain one.

    With `op` it stores `-src` ("negate"), or does what `numpy.add.at` or `numpy.subtract.at` does.
    Indices select rows along the first axis. `casting` is as in `numpy.copyto`.
    """

    dst: AnyArray
    src: AnyArray
    _: KW_ONLY
    op: Operation = "copy"
    src_indices: Indices | None = None
    dst_indices: Indices | None = None
    casting: Casting = "same_kind"


@dataclass(frozen=True, eq=False)
class Fill:
    """Sets every element of `dst` to `value`, as part of a plan, which copies the value."""

    dst: AnyArray
    value: Any


class FillPart(NamedTuple):
    """One fill of the C library."""

    dst: View
    value: bytes


class Part(NamedTuple):
    """One move of the C library. Index lists are by the name of their argument."""

    dst: View
    src: View
    operation: int
    lists: dict[str, View]

    def options(self) -> MoveOptions | None:
        if not self.operation and not self.lists:
            return None
        options = MoveOptions(ctypes.sizeof(MoveOptions), self.operation, negative_indices=True)
        for name, view in self.lists.items():
            setattr(options, name, ctypes.pointer(view))
        return options


def plain_views(dst: AnyArray, src: AnyArray) -> tuple[View, View] | None:
    """The views of a copy, or None if it converts. This takes much less time than `Lowered`."""
    target = destination_view(dst)
    check_array(src, "src")
    return (target, source_view(src, "src", dst.shape)) if dst.dtype == src.dtype else None


def _index_array(indices: Indices, name: str) -> AnyArray:
    finish_transfers(indices)
    if isinstance(indices, Array | np.ndarray):
        check_array(indices, name)
        array = indices
    elif isinstance(indices, Sequence) and not isinstance(indices, str | bytes):
        array = np.asarray(indices) if len(indices) > 0 else np.empty(0, np.int64)
    else:
        raise TypeError(f"{name} must be an array or a list, not {type(indices).__name__}")
    if array.dtype.kind not in "iu":
        hint = "; numpy.flatnonzero makes indices of a mask" if array.dtype.kind == "b" else ""
        raise TypeError(f"{name} must hold integers of up to 64 bits, not {array.dtype}{hint}")
    if array.ndim != 1:
        raise ValueError(f"{name} must have one axis, not {array.ndim}")
    if array.dtype.itemsize >= 4 and array.dtype.isnative:
        return array
    if isinstance(array, Array):
        raise TypeError(
            f"{name} is on the device, so it needs 32- or 64-bit integers "
            f"of native byte order, not {array.dtype}"
        )
    return array.astype(f"{array.dtype.kind}8")


def _fingerprint(indices: AnyArray) -> object:
    if isinstance(indices, Array):
        return indices.dtype.name
    return hashlib.sha256(np.ascontiguousarray(indices, np.int64).data).digest()


def _share_memory(a: AnyArray, b: AnyArray) -> bool:
    if isinstance(a, Array) and isinstance(b, Array):
        return a.base_data is not None and a.base_data == b.base_data
    return isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and np.may_share_memory(a, b)


def _list_view(array: AnyArray, name: str, length: int) -> View:
    view = source_view(array, name, (length,))
    set_type(view, array.dtype)
    return view


class Lowered:
    """The parts of a move, and the arrays that they need, which it keeps alive."""

    def __init__(self, queue: cl.CommandQueue, move: Move) -> None:
        dst, src = move.dst, move.src
        target = destination_view(dst)
        check_array(src, "src")
        operation = number_of(move.op, OPERATIONS, "op")
        self.lists: dict[str, AnyArray] = {}
        for name, indices in ("dst_indices", move.dst_indices), ("src_indices", move.src_indices):
            if indices is not None:
                self.lists[name] = _index_array(indices, name)
        self.arrays: list[AnyArray] = [dst, src, *self.lists.values()]
        source, lists = self._select(dst, src)
        self.parts = [Part(target, source, operation, lists)]
        check_casting(dst.dtype, src.dtype, move.op, move.casting)
        if dst.dtype != src.dtype or move.op != "copy":
            self._set_types(queue, dst.dtype, src.dtype)

    def fixed(self) -> dict[str, object]:
        """What a plan takes as fixed, apart from the layouts. It is empty for a plain copy."""
        found = {name: _fingerprint(array) for name, array in self.lists.items()}
        first = self.parts[0]
        if first.operation:
            found["op"] = first.operation
        if first.dst.type:
            views = [view for part in self.parts for view in (part.dst, part.src)]
            found["conversion"] = [(view.type, view.swapped) for view in views]
        return found

    def _select(self, dst: AnyArray, src: AnyArray) -> tuple[View, dict[str, View]]:
        """The view of `src` and those of the lists, broadcast to the selected rows of `dst`."""
        shape = tuple(dst.shape)
        if not self.lists:
            return source_view(src, "src", shape), {}
        if not shape:
            raise ValueError("dst has no axis, and a move with indices needs one")
        if "dst_indices" in self.lists:
            shape = (self.lists["dst_indices"].shape[0], *shape[1:])
        if "src_indices" in self.lists:
            count = self.lists["src_indices"].shape[0]
            if src.ndim != len(shape):
                raise ValueError(
                    f"src has {src.ndim} axes and dst {len(shape)}; src_indices needs as many"
                )
            if count not in (1, shape[0]):
                raise ValueError(f"src_indices selects {count} rows, and dst takes {shape[0]}")
        lists = {name: _list_view(array, name, shape[0]) for name, array in self.lists.items()}
        if "src_indices" in self.lists:
            shape = (src.shape[0], *shape[1:])
        target = "the listed rows of dst," if "dst_indices" in self.lists else "dst"
        return source_view(src, "src", shape, target), lists

    def _set_types(self, queue: cl.CommandQueue, dst: np.dtype[Any], src: np.dtype[Any]) -> None:
        """A complex number is a pair, of which a real one has only the first."""
        whole = self.parts[0]
        set_type(whole.dst, dst)
        set_type(whole.src, src)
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
        self._zero = context_of(queue).zero(queue.context)
        zero = View.from_buffer_copy(real.src)
        zero.buffer, zero.host, zero.offset = self._zero.int_ptr, None, 0
        zero.strides = type(zero.strides)()
        imaginary = View.from_buffer_copy(real.dst)
        imaginary.offset += imaginary.element_size
        # The negative of a real number has no negative zero beside it.
        operation = 0 if OPERATIONS[real.operation] == "negate" else real.operation
        self.parts.append(Part(imaginary, zero, operation, real.lists))
