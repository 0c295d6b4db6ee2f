"""One `clmv_context` for each PyOpenCL context and device."""

import ctypes
import threading
import weakref

import pyopencl as cl

from clmove._library import ContextOptions, library, size_option


class Context:
    """Owns a `clmv_context`. A call that is under way keeps it alive across `release`."""

    def __init__(self, context: int, device: int, options: ContextOptions | None = None) -> None:
        self.handle = ctypes.c_void_p()
        library.clmv_context_create(context, device, options, ctypes.byref(self.handle))
        # The driver may be gone by the time that the interpreter exits.
        weakref.finalize(self, library.clmv_context_release, self.handle).atexit = False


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
    queue: cl.CommandQueue, *, threads: int | None = None, staging_bytes: int | None = None
) -> None:
    """Sets the host threads, and the bound on staging memory, for a queue's context and device.

    Call it before any other function on them, or after `release`.
    """
    key = _key_of(queue)
    options = ContextOptions(
        struct_size=ctypes.sizeof(ContextOptions),
        threads=size_option(threads, "threads"),
        staging_bytes=size_option(staging_bytes, "staging_bytes"),
    )
    with _lock:
        if key in _contexts:
            raise ValueError(
                "clmove is in use on this device already: call configure first, "
                "or after clmove.release(queue.context)"
            )
        _contexts[key] = Context(*key, options)


def release(context: cl.Context) -> None:
    """Drops the kernels, staging memory and threads that clmove keeps for a context.

    Existing plans and pinned arrays keep them until they go, and a later call starts afresh.
    """
    if not isinstance(context, cl.Context):
        raise TypeError(f"context must be a pyopencl.Context, not {type(context).__name__}")
    with _lock:
        for key in [key for key in _contexts if key[0] == context.int_ptr]:
            del _contexts[key]
