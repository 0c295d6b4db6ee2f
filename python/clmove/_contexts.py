"""One `clmv_context` for each PyOpenCL context and device."""

import functools
import os
import sys
import threading
import weakref
from dataclasses import dataclass, field

import pyopencl as cl

from clmove import _native
from clmove._errors import Error, size_option
from clmove._lifetime import Watch, release_with

# Contexts that are alive, but whose queues have all gone, keep their kernels and threads up to this
# many. PyOpenCL's own caches can hold a context for ever.
_MAX_IDLE = 8


@dataclass(frozen=True)
class Settings:
    """What `configure` sets. `mailbox_bytes` is None until then, as its default varies by pair."""

    threads: int
    staging_bytes: int
    mailbox_bytes: int | None = None


# Zeros ask the C library for its defaults.
_DEFAULTS = Settings(threads=0, staging_bytes=0)


class Context:
    """Owns a `clmv_context`. A call that is under way keeps it alive across `release`.

    It raises the bad indices of a `predecessor` too.
    """

    def __init__(
        self, address: int, device: int, wanted: Settings, predecessor: "Context | None" = None
    ) -> None:
        self.handle: _native.Context = _native.Context(
            address,
            device,
            wanted.threads,
            wanted.staging_bytes,
            wanted.mailbox_bytes or 0,
            predecessor.handle if predecessor else None,
        )
        release_with(self, self.handle.release)
        self.allocations: weakref.WeakSet[object] = weakref.WeakSet()
        self._zero: cl.Buffer | None = None
        self._mailbox_bytes = wanted.mailbox_bytes

    def zero(self, context: cl.Context) -> cl.Buffer:
        """A buffer that holds a zero of any number type."""
        if self._zero is None:
            flags = cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR
            self._zero = cl.Buffer(context, flags, hostbuf=bytes(8))
        return self._zero

    def settings(self) -> Settings:
        info = self.handle.info()
        return Settings(info["threads"], info["staging_bytes"], self._mailbox_bytes)


@dataclass
class _Entry:
    """What is kept for one `cl_context`, by device."""

    watch: Watch
    contexts: dict[int, Context] = field(default_factory=dict)
    settings: dict[int, Settings] = field(default_factory=dict)


# The garbage collector may drop an entry at any moment, also on a thread that holds the lock.
_lock = threading.RLock()
_entries: dict[int, _Entry] = {}  # by address, the most recently used last


class _Latest:
    """The latest answer of `context_of`, and a token that only the queue of that call carries.

    Whatever changes `_entries` or their contexts resets it, so that it is neither stale nor the
    last to hold a context. It is one pair, which a thread reads at once without the lock.
    """

    ATTRIBUTE = "_clmove_token"
    answer: tuple[object, Context] | None = None


class Process:
    """What this process has done, which tells whether it can use OpenCL."""

    has_used_opencl = False
    is_forked = False  # from one that had


def _note_fork() -> None:
    Process.is_forked = Process.has_used_opencl
    _Latest.answer = None


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_note_fork)


def check_process() -> None:
    """A forked child has none of the driver's threads or ours, so its calls would hang."""
    if Process.is_forked:
        raise Error(
            "this process was forked after clmove was used, and OpenCL does not survive that; "
            'start it with multiprocessing\'s method "spawn"'
        )


def check_queue(queue: object) -> None:
    if not isinstance(queue, cl.CommandQueue):
        raise TypeError(f"queue must be a pyopencl.CommandQueue, not {type(queue).__name__}")


def _drop(address: int) -> None:
    with _lock:
        # Another thread may have brought a new queue since the search.
        if address in _entries and not _entries[address].watch.has_queue:
            _Latest.answer = None
            del _entries[address]


def _entry_of(queue: cl.CommandQueue, address: int) -> _Entry:
    """Hold the lock."""
    _Latest.answer = None
    entry = _entries.pop(address, None) or _Entry(Watch(queue, functools.partial(_drop, address)))
    entry.watch.see(queue)
    _entries[address] = entry
    return entry


def _start_afresh(address: int, entry: _Entry) -> None:
    """Drops the contexts. An empty one takes over from any that may yet raise a bad index."""
    contexts, entry.contexts = entry.contexts, {}
    for device, old in contexts.items():
        if old.handle.info()["checks_indices"]:
            wanted = entry.settings.get(device, _DEFAULTS)
            entry.contexts[device] = Context(address, device, wanted, old)


def _trim_idle() -> None:
    idle = [item for item in _entries.copy().items() if not item[1].watch.has_queue]
    for address, entry in idle[:-_MAX_IDLE]:
        _start_afresh(address, entry)


def context_of(queue: cl.CommandQueue) -> Context:
    latest = _Latest.answer
    if latest is not None and getattr(queue, _Latest.ATTRIBUTE, None) is latest[0]:
        return latest[1]
    check_process()
    address, device = _native.addresses_of(queue)
    Process.has_used_opencl = True
    with _lock:
        entry = _entry_of(queue, address)
        if device not in entry.contexts:
            _trim_idle()
            entry.contexts[device] = Context(address, device, entry.settings.get(device, _DEFAULTS))
        context, token = entry.contexts[device], object()
        setattr(queue, _Latest.ATTRIBUTE, token)
        _Latest.answer = token, context
        return context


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
    address, device = _native.addresses_of(queue)
    with _lock:
        entry = _entry_of(queue, address)
        new = entry.contexts[device] = Context(address, device, wanted, old)
        entry.settings[device] = wanted
    return new.settings()


def release(context: cl.Context) -> None:
    """Drops the kernels, staging memory and threads that clmove keeps for a context.

    That also happens by itself, when the last of its handles, queues and arrays has gone.
    Existing plans and pinned arrays keep them until they go, and a later call starts afresh.
    """
    if not isinstance(context, cl.Context):
        raise TypeError(f"context must be a pyopencl.Context, not {type(context).__name__}")
    with _lock:
        _Latest.answer = None
        if entry := _entries.pop(context.int_ptr, None):
            entry.settings.clear()
            _start_afresh(context.int_ptr, entry)
            if entry.contexts:
                _entries[context.int_ptr] = entry
