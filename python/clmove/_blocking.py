"""What `blocking=False` accepts: the moves that the C library enqueues without waiting."""

from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray
from pyopencl.array import Array

from clmove._contexts import Context
from clmove._intake import as_array
from clmove._move import Fill, Move, with_arrays
from clmove._native import View, check_array
from clmove._pinned import allocation_of
from clmove._views import AnyArray, broadcast, in_two_contexts

# The flags of a buffer that forbid the driver's upload, and its download.
_NO_UPLOADS = cl.mem_flags.HOST_NO_ACCESS | cl.mem_flags.HOST_READ_ONLY
_NO_DOWNLOADS = cl.mem_flags.HOST_NO_ACCESS | cl.mem_flags.HOST_WRITE_ONLY


def _is_dense(dst: AnyArray, src: AnyArray) -> bool:
    """Whether both sides are one contiguous range, in the same order."""
    src_strides = broadcast(View(src, "src"), dst.shape).strides
    axes = [axis for axis in zip(dst.strides, src_strides, dst.shape, strict=True) if axis[2] > 1]
    size = dst.dtype.itemsize
    for dst_stride, src_stride, length in sorted(axes, key=lambda axis: abs(axis[0])):
        if abs(dst_stride) != size or src_stride != dst_stride:
            return False
        size *= length
    return True


def _why_transfer_blocks(
    context: Context | None, move: Any, host: NDArray[Any], device: Array, transfer: str
) -> str | None:
    name = "dst" if host is move.dst else "src"
    allocation = allocation_of(host)
    if allocation is None:
        return f"{name} is not from pinned_empty"
    if allocation.owner is not context:
        return f"{name} was pinned for another context or device, or before release"
    has_lists = move.dst_indices is not None or move.src_indices is not None
    if has_lists or move.op != "copy" or host.dtype != device.dtype:
        return "the move converts, computes or selects"
    if not _is_dense(move.dst, move.src):
        return "dst and src are not each one contiguous range, in the same order"
    flags = getattr(device.base_data, "flags", 0)
    if flags & (_NO_DOWNLOADS if host is move.dst else _NO_UPLOADS):
        return "the buffer's flags close it to the host"
    if transfer in ("pipeline", "mapped"):
        return f"the transfer {transfer!r} is forced"
    return None


def _why_it_blocks(context: Context | None, move: Any, transfer: str) -> str | None:
    dst = move.dst
    check_array(dst, "dst")
    if dst.size == 0:
        return None
    if isinstance(move, Fill):
        return None if isinstance(dst, Array) else "the host itself fills a NumPy array"
    src = move.src
    check_array(src, "src")
    if isinstance(dst, np.ndarray):
        if isinstance(src, np.ndarray):
            return "the host itself copies between NumPy arrays"
        return _why_transfer_blocks(context, move, dst, src, transfer)
    if isinstance(src, np.ndarray):
        return _why_transfer_blocks(context, move, src, dst, transfer)
    if in_two_contexts(dst, src):
        return "dst and src are in different contexts"
    return None


def check_not_blocking(
    queue: cl.CommandQueue, context: Context | None, move: Move | Fill, transfer: str = "auto"
) -> None:
    """A call that blocked although it was told not to could deadlock its caller."""
    if isinstance(move, Move):
        move = with_arrays(queue, move)
    else:
        move = Fill(as_array(queue, move.dst, "dst"), move.value)
    if reason := _why_it_blocks(context, move, transfer):
        raise ValueError(f"blocking=False cannot be honoured: {reason}")
