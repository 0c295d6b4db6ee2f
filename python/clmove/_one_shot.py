"""One-shot moves and fills."""

import contextlib
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray
from pyopencl.array import Array

from clmove._blocking import check_not_blocking
from clmove._contexts import context_of
from clmove._events import Operands, WaitList
from clmove._intake import GivenArray, as_array
from clmove._lists import Indices
from clmove._move import Fill, Lowered, Move, Operation, with_arrays
from clmove._native import Order, check_array, plain_views
from clmove._numbers import CASTINGS, Casting, element_bytes, element_of
from clmove._plan import Plan
from clmove._views import AnyArray, destination_view, home_of, in_two_contexts


def _queue_for(array: Array, given: cl.CommandQueue) -> cl.CommandQueue:
    home = home_of(array)
    if home is None or home == given.context:
        return given
    return array.queue or cl.CommandQueue(home)


def _copy_across(
    queue: cl.CommandQueue, dst: Array, src: Array, move: Move, wait_for: WaitList
) -> cl.Event:
    if move.op != "copy":
        raise ValueError(f"cannot {move.op} between two contexts; copy src to that of dst first")
    if queue.context not in (home_of(dst), home_of(src)):
        raise ValueError("queue belongs to the context of neither dst nor src")
    dst_queue, src_queue = _queue_for(dst, queue), _queue_for(src, queue)
    lowered = Lowered(src_queue, move)
    order = Order(dst_queue, [dst, src], wait_for)
    dst_context, src_context = context_of(dst_queue), context_of(src_queue)
    for part in lowered.parts:
        dst_context.handle.copy_across(order, part.dst, src_context.handle, src_queue, part.src)
    return cl.enqueue_marker(queue)


def _enqueue_move(
    queue: cl.CommandQueue, move: Move, wait_for: WaitList, blocking: bool = True
) -> cl.Event:
    context = context_of(queue)
    move = with_arrays(queue, move)
    if isinstance(move.dst_indices, np.ndarray) or isinstance(move.src_indices, np.ndarray):
        wait_for = Operands(queue, ()).wait_on_host(wait_for)
    lowered = Lowered(queue, move)
    if len(lowered.parts) > 1:
        # An error between two calls would leave it half done.
        return Plan(queue, [move]).run(wait_for=wait_for)
    operands = Operands(queue, lowered.arrays)
    done = context.handle.move(operands.order(wait_for), lowered.parts[0])
    return operands.finish_moves(done) if blocking else done


def copy(
    queue: cl.CommandQueue,
    dst: GivenArray,
    src: GivenArray,
    *,
    op: Operation = "copy",
    casting: Casting = "same_kind",
    blocking: bool = True,
    wait_for: WaitList = None,
) -> cl.Event:
    """Does `dst[...] = src`, with broadcasting, in any direction. The arrays may overlap.

    Numbers of another dtype are converted on the device, if `casting` allows it as in
    `numpy.copyto`. `op` is as in a `Move`. Between device arrays of two contexts it blocks. `queue`
    then serves one of them, and the other array's own queue the other.

    It returns when it is done with a NumPy array. With `blocking=False` it returns at once, which
    needs a plain, dense copy between the device and a pinned array, or device arrays.
    """
    context = context_of(queue)
    if not blocking:
        check_not_blocking(queue, context, Move(dst, src, op=op, casting=casting))
    is_plain = op == "copy" and casting in CASTINGS
    if is_plain and (done := context.handle.try_copy(queue, dst, src, wait_for)) is not None:
        return done
    dst, src = as_array(queue, dst, "dst"), as_array(queue, src, "src")
    views = plain_views(dst, src) if is_plain else None
    if views is None:
        move = Move(dst, src, op=op, casting=casting)
        if isinstance(dst, Array) and isinstance(src, Array) and in_two_contexts(dst, src):
            return _copy_across(queue, dst, src, move, wait_for)
        return _enqueue_move(queue, move, wait_for, blocking)
    operands = Operands(queue, (dst, src))
    done = context.handle.move(operands.order(wait_for), views)
    return operands.finish_moves(done) if blocking else done


def _required(indices: Indices | None) -> Indices:
    if indices is None:
        raise TypeError("indices must be an array or a list, not None")
    return indices


def _number_beside(dst: AnyArray, number: Any, op: Operation, casting: Casting) -> NDArray[Any]:
    """A number as an array, of the dtype that gives NumPy's result."""
    check_array(dst, "dst")
    dtype = number.dtype if isinstance(number, np.generic) else np.result_type(dst.dtype, number)
    # `numpy.add.at` does not round a Python number first. If that changes nothing, nor does this.
    if op in ("add", "subtract") and dtype.kind in "fc" and not isinstance(number, np.generic):
        with np.errstate(all="ignore"), contextlib.suppress(OverflowError):
            if dtype.type(number).item() != number and not np.isnan(complex(number)):
                dtype = np.result_type(dtype, np.float64)
    if op == "copy" and casting == "same_kind" and np.can_cast(dtype, dst.dtype, casting):
        element_of(number, dst.dtype)
    return element_of(number, dtype)


def gather(
    queue: cl.CommandQueue,
    dst: GivenArray,
    src: GivenArray,
    indices: Indices,
    *,
    op: Operation = "copy",
    casting: Casting = "same_kind",
    wait_for: WaitList = None,
) -> cl.Event:
    """Does `dst[...] = src[indices]`, or the operation `op` as in a `Move`."""
    return _enqueue_move(
        queue, Move(dst, src, op=op, src_indices=_required(indices), casting=casting), wait_for
    )


def scatter(
    queue: cl.CommandQueue,
    dst: GivenArray,
    indices: Indices,
    src: GivenArray | complex | np.number[Any] | np.bool_,
    *,
    op: Operation = "copy",
    casting: Casting = "same_kind",
    unique: bool = False,
    wait_for: WaitList = None,
) -> cl.Event:
    """Does `dst[indices] = src`, or the operation `op` as in a `Move`.

    `src` may be a number. Of repeated indices the last one wins, and sums are made in their order,
    as by `numpy.add.at`. `unique` promises that there are none, which is faster for a device array.
    """
    if isinstance(src, int | float | complex | np.number | np.bool_):
        src = _number_beside(as_array(queue, dst, "dst"), src, op, casting)
    move = Move(dst, src, op=op, dst_indices=_required(indices), casting=casting, unique=unique)
    return _enqueue_move(queue, move, wait_for)


def check_indices(queue: cl.CommandQueue) -> None:
    """Finishes the queue. Raises `IndexError` now if work on its device has met a bad index in a
    device array, and no call has raised that yet.
    """
    context = context_of(queue)
    context.handle.check_indices(queue)


def fill(
    queue: cl.CommandQueue,
    dst: GivenArray,
    value: Any,
    *,
    blocking: bool = True,
    wait_for: WaitList = None,
) -> cl.Event:
    """Sets every element of `dst` to `value`, which its dtype has to hold, apart from rounding.

    Only a fill of a NumPy array blocks, and `blocking=False` refuses that.
    """
    context = context_of(queue)
    if not blocking:
        check_not_blocking(queue, context, Fill(dst, value))
    array = as_array(queue, dst, "dst")
    view = destination_view(array)
    element = element_bytes(value, array.dtype)
    operands = Operands(queue, (array,))
    done = context.handle.fill(operands.order(wait_for), view, element)
    return operands.finish_moves(done)
