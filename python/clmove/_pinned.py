"""NumPy arrays in pinned memory."""

import math
import operator
import sys
import threading
import weakref
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike, NDArray

from clmove._contexts import Context, context_of
from clmove._lifetime import release_with
from clmove._native import check_array

# An element of a structured array is a view of it.
_VIEWS = (np.ndarray, np.void)

_lock = threading.Lock()
_allocations: "weakref.WeakSet[Allocation]" = weakref.WeakSet()


def _free(context: Context, address: int) -> None:
    context.handle.host_free(address)


class Allocation:
    """Owns memory from `clmv_host_alloc`, for as long as any array in it lives."""

    def __init__(self, queue: cl.CommandQueue, size: int, dtype: np.dtype[Any]) -> None:
        self.dtype = dtype  # as it was asked for, which tells padding from fields that a view omits
        self.owner = context_of(queue)
        start = self.owner.handle.host_alloc(size)
        release_with(self, _free, self.owner, start)
        self.addresses = range(start, start + size)
        self.owner.allocations.add(self)
        self.context = queue.context
        self.events: list[cl.Event] = []  # of the calls that may still be using it
        self.__array_interface__ = {
            "version": 3,
            "shape": (size,),
            "typestr": "|u1",
            "data": (start, False),
        }
        with _lock:
            _allocations.add(self)


def allocation_of(array: object) -> Allocation | None:
    if not isinstance(array, _VIEWS):
        return None
    owner: Any = array.base
    while isinstance(owner, _VIEWS):
        owner = owner.base
    if owner is None or isinstance(owner, Allocation):
        return owner
    # It is a view through some other object, such as a memoryview.
    address = np.asarray(array).ctypes.data
    with _lock:
        return next((a for a in _allocations if address in a.addresses), None)


def any_transfers() -> bool:
    with _lock:
        return any(allocation.events for allocation in _allocations)


def pinned_empty(
    queue: cl.CommandQueue,
    shape: SupportsIndex | Iterable[SupportsIndex],
    dtype: DTypeLike = np.float64,
) -> NDArray[Any]:
    """A C-ordered NumPy array that the queue's device reads and writes directly.

    Calls are done with it when they return, as with any array, unless they get `blocking=False`.
    """
    lengths = [operator.index(n) for n in (shape if isinstance(shape, Iterable) else [shape])]
    if any(length < 0 for length in lengths):
        raise ValueError(f"the shape {tuple(lengths)} has a negative length")
    check_array(np.empty([0] * len(lengths), dtype), "the array")
    size = math.prod(lengths) * np.dtype(dtype).itemsize
    if size > sys.maxsize:
        raise ValueError(f"the size of the shape {tuple(lengths)} overflows 64 bits")
    return np.ndarray(lengths, dtype, buffer=np.asarray(Allocation(queue, size, np.dtype(dtype))))
