"""One-shot copies and fills."""

from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from clmove._contexts import context_of
from clmove._events import WaitList, enqueue, event_lists, prerequisites, wait_arguments
from clmove._library import library
from clmove._views import AnyArray, destination_view, move_views


def _queue_for(array: Array, given: cl.CommandQueue) -> cl.CommandQueue:
    if array.context is None or array.context == given.context:
        return given
    return array.queue or cl.CommandQueue(array.context)


def _copy_across(queue: cl.CommandQueue, dst: Array, src: Array, wait_for: WaitList) -> cl.Event:
    if queue.context not in (dst.context, src.context):
        raise ValueError("queue belongs to the context of neither dst nor src")
    to, source = move_views(dst, src)
    events = prerequisites([dst.events, src.events], wait_for)
    dst_queue, src_queue = _queue_for(dst, queue), _queue_for(src, queue)
    dst_context, src_context = context_of(dst_queue), context_of(src_queue)
    library.clmv_copy_across(
        *(dst_context.handle, dst_queue.int_ptr, to),
        *(src_context.handle, src_queue.int_ptr, source),
        *wait_arguments(events),
    )
    return cl.enqueue_marker(queue)


def copy(
    queue: cl.CommandQueue, dst: AnyArray, src: AnyArray, *, wait_for: WaitList = None
) -> cl.Event:
    """Does `dst[...] = src`, with broadcasting, in any direction. The arrays may overlap.

    Between device arrays of two contexts it blocks. `queue` then serves one of them, and the other
    array's own queue the other.
    """
    context = context_of(queue)
    if isinstance(dst, Array) and isinstance(src, Array) and dst.context != src.context:
        return _copy_across(queue, dst, src, wait_for)
    arguments = (context.handle, queue.int_ptr, *move_views(dst, src))
    return enqueue(library.clmv_enqueue_copy, arguments, event_lists(queue, (dst, src)), wait_for)


def _element_bytes(value: Any, dtype: np.dtype[Any]) -> bytes:
    if value is None or isinstance(value, Array):
        raise TypeError(f"value must be a scalar on the host, not {type(value).__name__}")
    if isinstance(value, np.ndarray | list) and np.size(value) != 1:
        raise ValueError(f"value must be one element, not {np.size(value)}; use copy for arrays")
    element = np.zeros(1, dtype)
    try:
        element[...] = value
    except OverflowError as error:
        raise ValueError(f"value {value!r} does not fit the dtype {dtype}") from error
    return element.tobytes()


def fill(
    queue: cl.CommandQueue, dst: AnyArray, value: Any, *, wait_for: WaitList = None
) -> cl.Event:
    """Sets every element of `dst` to `value`, which NumPy converts to its dtype."""
    context = context_of(queue)
    view = destination_view(dst)
    arguments = (context.handle, queue.int_ptr, view, _element_bytes(value, dst.dtype))
    return enqueue(library.clmv_enqueue_fill, arguments, event_lists(queue, (dst,)), wait_for)
