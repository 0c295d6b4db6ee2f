"""One-shot copies and fills."""

from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from clmove._contexts import context_of
from clmove._events import WaitList, enqueue, event_lists
from clmove._library import library
from clmove._views import AnyArray, destination_view, move_views


def copy(
    queue: cl.CommandQueue, dst: AnyArray, src: AnyArray, *, wait_for: WaitList = None
) -> cl.Event:
    """Does `dst[...] = src`, with broadcasting, in any direction. The arrays may overlap."""
    context = context_of(queue)
    arguments = (context.handle, queue.int_ptr, *move_views(dst, src))
    return enqueue(library.clmv_enqueue_copy, arguments, event_lists((dst, src)), wait_for)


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
    return enqueue(library.clmv_enqueue_fill, arguments, event_lists((dst,)), wait_for)
