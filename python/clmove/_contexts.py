"""One `clmv_context` for each PyOpenCL context and device."""

import ctypes
import threading
import weakref
from dataclasses import dataclass

import pyopencl as cl

from clmove._library import ContextInfo, ContextOptions, library, release_with, size_option


@dataclass(frozen=True)
class Settings:
    """What `configure` sets. `mailbox_bytes` is None until then, as its default varies by pair."""

    threads: int
    staging_bytes: int
    mailbox_bytes: int | None = None


class Context:
    """Owns a `clmv_context`. A call that is under way keeps it alive across `release`."""

    def __init__(self, context: int, device: int, options: ContextOptions | None = None) -> None:
        self.handle = ctypes.c_void_p()
        library.clmv_context_create(context, device, options, ctypes.byref(self.handle))
        release_with(self, library.clmv_context_release, self.handle)
        self.allocations: weakref.WeakSet[object] = weakref.WeakSet()
        self._zero: cl.Buffer | None = None
        self._mailbox_bytes = options.mailbox_bytes if options else 0

    def zero(self, context: cl.Context) -> cl.Buffer:
        """A buffer that holds a zero of any number type."""
        if self._zero is None:
            flags = cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR
            self._zero = cl.Buffer(context, flags, hostbuf=bytes(8))
        return self._zero

    def settings(self) -> Settings:
        info = ContextInfo(ctypes.sizeof(ContextInfo))
        library.clmv_context_get_info(self.handle, info)
        return Settings(info.threads, info.staging_bytes, self._mailbox_bytes or None)


_lock = threading.Lock()
_contexts: dict[tuple[int, int], Context] = {}


def check_queue(queue: object) -> None:
    if not isinstance(queue, cl.CommandQueue):
        raise TypeError(f"queue must be a pyopencl.CommandQueue, not {type(queue).__name__}")


def _key_of(queue: cl.CommandQueue) -> tuple[int, int]:
    check_queue(queue)
    return queue.context.int_ptr, queue.device.int_ptr


def context_of(queue: cl.CommandQueue) -> Context:
    key = _key_of(queue)
    with _lock:
        if key not in _contexts:
            _contexts[key] = Context(*key)
        return _contexts[key]


def configure(
    queue: cl.CommandQueue,
    *,
    threads: int | None = None,
    staging_bytes: int | None = None,
    mailbox_bytes: int | None = None,
) -> Settings:
    """Sets the host threads, or the bound on staging memory, for a queue's context and device.

    MPI ranks of one machine pass messages of `mailbox_bytes` or more through shared memory, and
    `sys.maxsize` leaves them all to MPI. A setting that is None stays as it is.

    Returns the settings in force. A change starts afresh, as after `release`, so it is refused
    while there are pinned arrays.
    """
    old = context_of(queue)
    before = old.settings()
    wanted = Settings(
        size_option(threads, "threads") or before.threads,
        size_option(staging_bytes, "staging_bytes") or before.staging_bytes,
        size_option(mailbox_bytes, "mailbox_bytes") or before.mailbox_bytes,
    )
    if wanted == before:
        return before
    if old.allocations:
        raise ValueError(
            "there are pinned arrays on this device: call configure before pinned_empty"
        )
    options = ContextOptions(
        struct_size=ctypes.sizeof(ContextOptions),
        threads=wanted.threads,
        staging_bytes=wanted.staging_bytes,
        mailbox_bytes=wanted.mailbox_bytes or 0,
        predecessor=old.handle,
    )
    key = _key_of(queue)
    with _lock:
        new = _contexts[key] = Context(*key, options)
    return new.settings()


def release(context: cl.Context) -> None:
    """Drops the kernels, staging memory and threads that clmove keeps for a context.

    Existing plans and pinned arrays keep them until they go, and a later call starts afresh.
    """
    if not isinstance(context, cl.Context):
        raise TypeError(f"context must be a pyopencl.Context, not {type(context).__name__}")
    with _lock:
        for key in [key for key in _contexts if key[0] == context.int_ptr]:
            del _contexts[key]
