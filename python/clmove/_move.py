"""A move of arrays, and the moves of the C library that it comes to."""

import ctypes
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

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


@dataclass(frozen=True)
class Part:
    """One move of the C library. Index lists are by the name of their argument."""

    dst: View
    src: View
    operation: int
    lists: dict[str, View]

    def options(self) -> MoveOptions:
        options = MoveOptions(ctypes.sizeof(MoveOptions), self.operation, negative_indices=True)
        for name, view in self.lists.items():
            setattr(options, name, ctypes.pointer(view))
        return options


def _index_array(indices: Indices, name: str) -> AnyArray:
    if isinstance(indices, Array | np.ndarray):
        check_array(indices, name)
        array = indices
    elif isinstance(indices, Sequence) and not isinstance(indices, str | bytes):
        array = np.asarray(indices) if len(indices) > 0 else np.empty(0, np.int64)
    else:
        raise TypeError(f"{name} must be an array or a list, not {type(indices).__name__}")
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold integers of up to 64 bits, not {array.dtype}")
    if array.ndim != 1:
        raise ValueError(f"{name} must have one axis, not {array.ndim}")
    if isinstance(array, np.ndarray):
        # A copy, which says later what the plan was made with.
        finish_transfers(array)
        return array.astype(np.uint64 if array.dtype.name == "uint64" else np.int64)
    if array.dtype.itemsize < 4 or not array.dtype.isnative:
        raise TypeError(
            f"{name} is on the device, so it needs 32- or 64-bit integers "
            f"of native byte order, not {array.dtype}"
        )
    return array


def _list_view(array: AnyArray, name: str, length: int) -> View:
    view = source_view(array, name, (length,))
    set_type(view, array.dtype)
    return view


class Lowered:
    """The parts of a move, and the arrays that they need, which it keeps alive."""

    def __init__(self, context: cl.Context, move: Move) -> None:
        dst, src = move.dst, move.src
        target = destination_view(dst)
        check_array(src, "src")
        operation = number_of(move.op, OPERATIONS, "op")
        self.lists = {
            name: _index_array(indices, name)
            for name, indices in (
                ("dst_indices", move.dst_indices),
                ("src_indices", move.src_indices),
            )
            if indices is not None
        }
        self.arrays: list[AnyArray] = [dst, src, *self.lists.values()]
        source, lists = self._select(dst, src)
        self.parts = [Part(target, source, operation, lists)]
        check_casting(dst.dtype, src.dtype, move.op, move.casting)
        if dst.dtype != src.dtype or move.op != "copy":
            self._set_types(context, dst.dtype, src.dtype)

    def meaning(self) -> object:
        """What a plan takes as fixed, apart from the layouts."""
        numbers = [
            (part.operation, part.dst.type, part.dst.swapped, part.src.type, part.src.swapped)
            for part in self.parts
        ]
        lists = {
            name: array.tobytes() if isinstance(array, np.ndarray) else array.dtype.name
            for name, array in self.lists.items()
        }
        return numbers, lists

    def _select(self, dst: AnyArray, src: AnyArray) -> tuple[View, dict[str, View]]:
        """The view of `src` and those of the lists, broadcast to the selected rows of `dst`."""
        shape = tuple(dst.shape)
        if self.lists and not shape:
            raise IndexError("dst has no axis, and a move with indices needs one")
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
        return source_view(src, "src", shape), lists

    def _set_types(self, context: cl.Context, dst: np.dtype[Any], src: np.dtype[Any]) -> None:
        """A complex number is a pair, of which a real one has only the first."""
        whole = self.parts[0]
        set_type(whole.dst, dst)
        set_type(whole.src, src)
        if src.kind == "c" and dst.kind != "c":
            whole.src.element_size //= 2
        if dst.kind == "c" and src.kind != "c":
            whole.dst.element_size //= 2
            self._add_imaginary_part(context)

    def _add_imaginary_part(self, context: cl.Context) -> None:
        real = self.parts[0]
        flags = cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR
        self._zero = cl.Buffer(context, flags, hostbuf=bytes(8))
        zero = View.from_buffer_copy(real.src)
        zero.buffer, zero.host, zero.offset = self._zero.int_ptr, None, 0
        zero.strides = type(zero.strides)()
        imaginary = View.from_buffer_copy(real.dst)
        imaginary.offset += imaginary.element_size
        # The negative of a real number has no negative zero beside it.
        operation = 0 if OPERATIONS[real.operation] == "negate" else real.operation
        self.parts.append(Part(imaginary, zero, operation, real.lists))
