"""What plans, halos, groups and stencils share: a handle of the C library, and its release."""

import threading
from typing import Generic, NoReturn, TypeVar

from clmove import _native
from clmove._comm import on_this_thread
from clmove._contexts import Process, check_process
from clmove._lifetime import release_with

_Self = TypeVar("_Self")
_Handle = TypeVar(
    "_Handle",
    bound=_native.Plan | _native.Halo | _native.Group | _native.Stencil | _native.Redistribution,
)


class Owner(Generic[_Handle]):
    """Releases its handle when it is collected. Hold `_lock` while the handle is in use."""

    def __init__(self, noun: str, handle: _Handle, over_mpi: bool = False) -> None:
        self._noun = noun
        self._lock = threading.RLock()
        self._owned_handle = handle
        release_with(self, on_this_thread(handle.release) if over_mpi else handle.release)

    @property
    def _handle(self) -> _Handle:
        if Process.is_forked or not self._owned_handle:
            check_process()
            raise ValueError(f"the {self._noun} is released")
        return self._owned_handle

    def _release(self) -> None:
        with self._lock:
            self._owned_handle.release()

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
