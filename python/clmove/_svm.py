"""Arrays in shared virtual memory, as arrays in a buffer whose storage that memory is."""

import contextlib
import threading
from typing import Any

import pyopencl as cl
from pyopencl.array import Array

from clmove import _native
from clmove._contexts import Process
from clmove._views import owners_of

# PyOpenCL lacks these if it was built for OpenCL 1.2, and then nothing is an instance of them.
SVM_POINTER: Any = getattr(cl, "SVMPointer", ())
_TAG: Any = getattr(cl, "SVM", ())

_ATTRIBUTE = "_clmove_wrapping"
_lock = threading.Lock()


class Wrapping:
    """The one buffer of an allocation. It is an attribute of that, and so goes just before it."""

    def __init__(self, context: cl.Context, allocation: Any) -> None:
        self.events: list[cl.Event] = []  # of the calls that may still be using the memory
        handle = _native.wrap_svm(context.int_ptr, allocation.svm_ptr, allocation.size)
        self.buffer = cl.Buffer.from_int_ptr(handle, False)
        self.context = context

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


def _allocation_of(pointer: Any, name: str) -> Any:
    """OpenCL promises a buffer only over a whole allocation, and a tag may be on a part of one."""
    if isinstance(pointer, _TAG):
        pointer = next((o for o in owners_of(pointer.mem) if isinstance(o, SVM_POINTER)), None)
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
    return isinstance(given, _TAG)


def from_tag(queue: cl.CommandQueue, tag: Any, name: str) -> Array:
    """For `pyopencl.SVM(a)`, where `a` is a NumPy array."""
    if not hasattr(tag.mem, "dtype"):
        raise TypeError(f"{name} must tag a NumPy array as SVM, not {type(tag.mem).__name__}")
    if tag.mem.size == 0:
        return Array(queue, tag.mem.shape, tag.mem.dtype)
    return _over(queue, tag, name, tag.mem, 0)
