"""Releases what Python has dropped, and finds out when that is an OpenCL context.

PyOpenCL makes many objects for one context, and the caller's own never reaches us. The driver's
reference count includes our programs and buffers, or not, by driver. So every object that is known
to stand for the context carries a tag, and when the last tag goes, the garbage collector is asked
for objects that have none yet.
"""

import contextlib
import gc
import os
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import pyopencl as cl

_ATTRIBUTE = "_clmove_tag"


def release_with(owner: object, release: Callable[..., object], *arguments: object) -> None:
    """Calls `release` when `owner` goes, unless that is at exit or in a forked child.

    The driver may be gone by then, and a child has none of its threads.
    """
    process = os.getpid()
    weakref.finalize(owner, lambda: os.getpid() == process and release(*arguments)).atexit = False


class _Tag:
    """Shared by the objects of one context. That of its queues holds that of the others."""

    def __init__(self, parent: "_Tag | None" = None) -> None:
        self.parent = parent


def _instances(kind: Any) -> Iterator[Any]:
    """An instance refers to its class."""
    yield from (found for found in gc.get_referrers(kind) if isinstance(found, kind))
    for subclass in kind.__subclasses__():
        yield from _instances(subclass)


def _objects_of(address: int, kind: type) -> list[Any]:
    """The contexts or queues of a `cl_context`. An array holds such a context."""
    found = []
    for candidate in _instances(kind):
        # It may be half made, or of a context that its driver has disowned.
        with contextlib.suppress(TypeError, Warning, cl.Error):
            context = candidate.context if kind is cl.CommandQueue else candidate
            if context.int_ptr == address:
                found.append(candidate)
    return found


class Watch:
    """Calls `dropped` when no context, queue or array of a `cl_context` is left.

    It holds a reference of its own, so no other `cl_context` gets the address while it lives.
    """

    def __init__(self, queue: cl.CommandQueue, dropped: Callable[[], None]) -> None:
        self._own = cl.Context.from_int_ptr(queue.context.int_ptr)
        self._dropped = dropped
        self._tag: Callable[[], _Tag | None] = lambda: None
        self._queue_tag: Callable[[], _Tag | None] = lambda: None
        self.see(queue)

    @property
    def has_queue(self) -> bool:
        """Whether a queue that `see` was given is still there."""
        return self._queue_tag() is not None

    def see(self, queue: cl.CommandQueue) -> None:
        tag = self._queue_tag()
        if tag is None:
            tag = _Tag(self._live_tag())
            self._queue_tag = weakref.ref(tag)
        setattr(queue, _ATTRIBUTE, tag)

    def _live_tag(self) -> _Tag:
        tag = self._tag()
        if tag is None:
            tag = _Tag()
            self._tag = weakref.ref(tag)
            release_with(tag, Watch._search, weakref.ref(self))
        return tag

    @staticmethod
    def _search(reference: "weakref.ref[Watch]") -> None:
        self = reference()
        if self is None or self._tag() is not None:
            return
        address = self._own.int_ptr
        contexts = [found for found in _objects_of(address, cl.Context) if found is not self._own]
        holders = contexts or _objects_of(address, cl.CommandQueue)
        for holder in holders:
            setattr(holder, _ATTRIBUTE, self._live_tag())
        if not holders:
            self._dropped()
