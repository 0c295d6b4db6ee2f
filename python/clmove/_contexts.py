"""One `clmv_context` for each PyOpenCL context and device."""

import ctypes
import threading
import weakref

import pyopencl as cl

from clmove._library import library


class Context:
    """Owns a `clmv_context`. A call that is under way keeps it alive across `release`."""

    def __init__(self, context: int, device: int) -> None:
        self.handle = ctypes.c_void_p()
        library.clmv_context_create(context, device, None, ctypes.byref(self.handle))
        # The driver may be gone by the time that the interpreter exits.
        weakref.finalize(self, library.clmv_context_release, self.handle).atexit = False


_lock = threading.Lock()
_contexts: dict[tuple[int, int], Context] = {}


def check_queue(queue: object) -> None:
    if not isinstance(queue, cl.CommandQueue):
        raise TypeError(f"queue must be a pyopencl.CommandQueue, not {type(queue).__name__}")


def context_of(queue: cl.CommandQueue) -> Context:
    check_queue(queue)
    key = (queue.context.int_ptr, queue.device.int_ptr)
    with _lock:
        if key not in _contexts:
            _contexts[key] = Context(*key)
        return _contexts[key]


def release(context: cl.Context) -> None:
    """Drops the kernels that clmove keeps for a context, and with them its hold on the context.

    Existing plans keep working, and a later call starts afresh.
    """
    if not isinstance(context, cl.Context):
        raise TypeError(f"context must be a pyopencl.Context, not {type(context).__name__}")
    with _lock:
        for key in [key for key in _contexts if key[0] == context.int_ptr]:
            del _contexts[key]
