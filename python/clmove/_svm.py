"""Arrays in shared virtual memory, as arrays in a buffer whose storage that memory is."""

import contextlib
import threading
import weakref
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray
from pyopencl.array import Array

from clmove import _native
from clmove._contexts import Process
from clmove._views import omits_fields, owners_of

# PyOpenCL lacks these if it was built for OpenCL 1.2, and then nothing is an instance of them.
SVM_POINTER: Any = getattr(cl, "SVMPointer", ())
_TAG: Any = getattr(cl, "SVM", ())

_ATTRIBUTE = "_clmove_wrapping"
_lock = threading.Lock()
_wrappings: "weakref.WeakSet[Wrapping]" = weakref.WeakSet()


class Wrapping:
    """The one buffer of an allocation. It is an attribute of that, and so goes just before it."""

    def __init__(self, context: cl.Context, allocation: Any) -> None:
        self.events: list[cl.Event] = []  # of the calls that may still be using the memory
        handle = _native.wrap_svm(context.int_ptr, allocation.svm_ptr, allocation.size)
        self.buffer = cl.Buffer.from_int_ptr(handle, False)
        self.context = context
        _wrappings.add(self)

    def forget_failures(self) -> None:
        """The caller has had those events, and could not take them out of this list."""
        for event in self.events[:]:
            if event.command_execution_status < 0:
                with contextlib.suppress(ValueError):  # another thread has been faster
                    self.events.remove(event)

    def __del__(self) -> None:
        """A command keeps its buffers alive, but not the SVM behind them."""
        for event in () if Process.is_forked else self.events:
            with contextlib.suppress(cl.Error):
                event.wait()


class SvmArray(Array):
    """Keeps its allocation alive, which its buffer does not."""

    allocation: object
    wrapping: Wrapping


class TaggedMember:
    """Like `pyopencl.SVM(mem)`, which refuses the strides of one field of a structured array."""

    def __init__(self, mem: NDArray[Any]) -> None:
        self.mem = mem
        self.svm_ptr: int = mem.ctypes.data


class Untagged:
    """An allocation that the host is about to touch. Calls with a tag may still be using it."""

    def __init__(self, allocation: Any) -> None:
        self._allocation = allocation

    @property
    def events(self) -> list[cl.Event]:
        wrapping: Wrapping | None = getattr(self._allocation, _ATTRIBUTE, None)
        return wrapping.events if wrapping else []


def any_wrappings() -> bool:
    return bool(_wrappings)


def _owner_of(array: object) -> Any:
    return next((owner for owner in owners_of(array) if isinstance(owner, SVM_POINTER)), None)


def untagged(array: object) -> Untagged | None:
    """None unless this is a NumPy array in SVM."""
    if not isinstance(array, np.ndarray) or array.base is None:
        return None
    allocation = _owner_of(array)
    return None if allocation is None else Untagged(allocation)


def _allocation_of(pointer: Any, name: str) -> Any:
    """OpenCL promises a buffer only over a whole allocation, and a tag may be on a part of one."""
    if is_tag(pointer):
        pointer = _owner_of(pointer.mem)
    if pointer is None:
        raise TypeError(
            f"{name} is tagged as SVM, and is not from svm_empty or its like; give it without SVM()"
        )
    if not pointer.svm_ptr:
        raise ValueError(f"the SVM of {name} has been released")
    return pointer


def _wrapping_of(context: cl.Context, allocation: Any, name: str) -> Wrapping:
    with _lock:
        if not hasattr(allocation, _ATTRIBUTE):
            try:
                setattr(allocation, _ATTRIBUTE, Wrapping(context, allocation))
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
    wrapping: Wrapping = getattr(allocation, _ATTRIBUTE)
    if wrapping.context != context:
        raise ValueError(f"the SVM of {name} belongs to another context")
    wrapping.forget_failures()
    return wrapping


def _over(
    home: cl.CommandQueue | cl.Context, pointer: Any, name: str, like: Any, offset: int
) -> SvmArray:
    """With the layout of `like`, from `offset` bytes after `pointer` on."""
    allocation = _allocation_of(pointer, name)
    context = home.context if isinstance(home, cl.CommandQueue) else home
    wrapping = _wrapping_of(context, allocation, name)
    array = SvmArray(
        home,
        like.shape,
        like.dtype,
        allocator=getattr(like, "allocator", None),
        data=wrapping.buffer,
        offset=pointer.svm_ptr - allocation.svm_ptr + offset,
        strides=like.strides,
        events=getattr(like, "events", wrapping.events),
    )
    array.allocation, array.wrapping = allocation, wrapping
    return array


def from_array(queue: cl.CommandQueue, array: Array, name: str) -> SvmArray:
    """For one whose `base_data` is an `SVMPointer`. The two share their events."""
    return _over(array.queue or array.context or queue, array.base_data, name, array, array.offset)


def is_tag(given: object) -> bool:
    return isinstance(given, (_TAG, TaggedMember))


def from_tag(queue: cl.CommandQueue, tag: Any, name: str) -> Array:
    """For `pyopencl.SVM(a)`, where `a` is a NumPy array."""
    if not hasattr(tag.mem, "dtype"):
        raise TypeError(f"{name} must tag a NumPy array as SVM, not {type(tag.mem).__name__}")
    _native.check_array(tag.mem, name)
    if omits_fields(tag.mem):
        raise ValueError(f"{name} tags a view of some fields, and elements move whole; use member")
    if tag.mem.size == 0:
        return Array(queue, tag.mem.shape, tag.mem.dtype)
    return _over(queue, tag, name, tag.mem, 0)
