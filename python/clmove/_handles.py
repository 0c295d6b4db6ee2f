"""What plans, halos, groups and stencils share: a handle of the C library, and its release."""

import ctypes
import threading
from collections.abc import Callable
from typing import NoReturn, TypeVar

import pyopencl as cl

from clmove._contexts import check_process, check_queue
from clmove._library import release_with

_Self = TypeVar("_Self")


class Owner:
    """Releases its handle when it is collected. Hold `_lock` while the handle is in use."""

    def __init__(self, noun: str, release: Callable[[ctypes.c_void_p], object]) -> None:
        self._noun = noun
        self._lock = threading.RLock()
        self._pointer = ctypes.c_void_p()
        release_with(self, release, self._pointer)

    @property
    def _handle(self) -> ctypes.c_void_p:
        check_process()
        if not self._pointer:
            raise ValueError(f"the {self._noun} is released")
        return self._pointer

    def _release_by(self, release: Callable[[ctypes.c_void_p], object]) -> None:
        with self._lock:
            release(self._pointer)
            self._pointer.value = None

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {self._noun} cannot be copied or pickled")


class Releasable:
    """A `with` block ends in `release`."""

    def release(self) -> None:
        raise NotImplementedError

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


def queue_or(own: cl.CommandQueue, given: cl.CommandQueue | None) -> cl.CommandQueue:
    if given is None:
        return own
    check_queue(given)
    return given
