"""Ordering by `wait_for` and `Array.events`."""

import contextlib
import ctypes
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from clmove._library import Error, library
from clmove._pinned import Transfers, allocation_of, any_transfers

WaitList: TypeAlias = Iterable[cl.Event] | None

# An array's list of events is tidied when it grows beyond this.
_MAX_EVENTS = 8


def _finish(transfers: Transfers, events: Sequence[cl.Event]) -> None:
    """Waits for some of the transfers, and forgets them. So a failure is raised once."""
    for event in events:
        try:
            event.wait()
        except cl.Error as error:
            _forget(transfers, event)
            raise Error(f"a transfer of pinned memory has failed: {error}", error.code) from error
        _forget(transfers, event)


def _forget(events: list[cl.Event], event: cl.Event) -> None:
    with contextlib.suppress(ValueError):  # another thread may have been faster
        events.remove(event)


def finish_transfers(value: object) -> None:
    """Call this before the host reads a value. It may be pinned, or a list with pinned parts."""
    if isinstance(value, list | tuple):
        for part in value if any_transfers() else ():
            if not isinstance(part, int | float):
                finish_transfers(part)
    elif isinstance(value, memoryview):
        finish_transfers(np.asarray(value))
    elif allocation := allocation_of(value):
        _finish(allocation.events, allocation.events[:])


def _flush_others(queue: cl.CommandQueue | None, events: list[cl.Event]) -> None:
    """A command of another queue may never start, unless that queue is flushed."""
    for event in events[:]:
        if event.command_execution_status == cl.command_execution_status.QUEUED:
            other = event.command_queue
            if other is not None and (queue is None or other != queue):
                other.flush()


def event_lists(queue: cl.CommandQueue, arrays: Iterable[object]) -> list[list[cl.Event]]:
    """The distinct `events` of device and pinned arrays. Slices share the list of their parent."""
    lists = []
    for array in arrays:
        if isinstance(array, Array):
            lists.append(array.events)
        elif allocation := allocation_of(array):
            if allocation.context == queue.context:
                lists.append(allocation.events)
            else:
                # To another context it is ordinary memory, which has to be ready.
                finish_transfers(array)
    distinct = list({id(events): events for events in lists}.values())
    for events in distinct:
        _flush_others(queue, events)
    return distinct


def _record(events: list[cl.Event], event: cl.Event, covered: Sequence[cl.Event]) -> None:
    # Array.add_event would block on old events. The new one already waits for those.
    if len(events) >= _MAX_EVENTS:
        handles = {old.int_ptr for old in covered}
        for old in events[:]:
            # PyOpenCL's transfers keep their host array alive through a NannyEvent, and dropping
            # one waits for it.
            if old.int_ptr in handles and (
                not isinstance(old, cl.NannyEvent)
                or old.command_execution_status == cl.command_execution_status.COMPLETE
            ):
                _forget(events, old)
    events.append(event)


def prerequisites(lists: Sequence[list[cl.Event]], wait_for: WaitList) -> list[cl.Event]:
    """The distinct events that a call must wait for."""
    if isinstance(wait_for, cl.Event):
        raise TypeError("wait_for must be a list of events, not one event")
    events = [] if wait_for is None else list(wait_for)
    for event in events:
        if not isinstance(event, cl.Event):
            raise TypeError(f"wait_for must hold pyopencl.Event, not {type(event).__name__}")
    _flush_others(None, events)
    for earlier in lists:
        events += earlier
    return list({event.int_ptr: event for event in events}.values())


def wait_arguments(events: Sequence[cl.Event]) -> tuple[int, object]:
    """`wait_count` and `wait_list`, which are valid while `events` lives."""
    handles = [event.int_ptr for event in events]
    return len(handles), (ctypes.c_void_p * len(handles))(*handles) if handles else None


def _adopt(handle: int, lists: Sequence[list[cl.Event]], covered: Sequence[cl.Event]) -> cl.Event:
    done = cl.Event.from_int_ptr(handle, retain=False)
    for earlier in lists:
        _record(earlier, done, covered)
    return done


def _finish_with_host(lists: Sequence[list[cl.Event]], done: cl.Event) -> None:
    """The C library is done with other host memory when it returns, but not always with pinned."""
    for events in lists:
        if isinstance(events, Transfers):
            _finish(events, [done])


def enqueue_many(
    function: Callable[..., object],
    arguments: Sequence[object],
    parts: Sequence[Sequence[list[cl.Event]]],
    wait_for: WaitList,
) -> list[cl.Event]:
    """Like `enqueue`, for a function that gives one event for each of several parts."""
    events = prerequisites([earlier for lists in parts for earlier in lists], wait_for)
    handles = (ctypes.c_void_p * len(parts))()
    function(*arguments, *wait_arguments(events), handles)
    done = [_adopt(handle, lists, events) for handle, lists in zip(handles, parts, strict=True)]
    for lists, event in zip(parts, done, strict=True):
        _finish_with_host(lists, event)
    return done


def enqueue(
    function: Callable[..., object],
    arguments: Sequence[object],
    lists: Sequence[list[cl.Event]],
    wait_for: WaitList,
    blocking: bool = True,
) -> cl.Event:
    """Calls a `clmv_enqueue_*` function after all the given events, and adds its own to `lists`.

    Sources get the event too, so that whoever overwrites one next waits until it has been read.
    If it is `blocking`, it returns when it is done with the host arrays.
    """
    events = prerequisites(lists, wait_for)
    handle = ctypes.c_void_p()
    function(*arguments, *wait_arguments(events), ctypes.byref(handle))
    done = _adopt(handle.value or 0, lists, events)
    if blocking:
        _finish_with_host(lists, done)
    return done


def enqueue_moves(
    function: Callable[..., object],
    arguments: Sequence[object],
    lists: Sequence[list[cl.Event]],
    wait_for: WaitList,
    blocking: bool = True,
) -> cl.Event:
    """`enqueue` for copies and plans, whose pinned transfers the C library does not wait for.

    Having waited, it raises the bad indices before them. A collective call must not do that alone.
    """
    done = enqueue(function, arguments, lists, wait_for, blocking)
    for events in lists if blocking else ():
        if isinstance(events, Transfers):
            library.clmv_context_check_indices(events.owner.handle, None, None)
    return done


def wait_on_host(queue: cl.CommandQueue, wait_for: WaitList) -> list[cl.Event]:
    """Blocks until a command with this wait list could start. Returns the list."""
    events = prerequisites([], wait_for)
    try:
        for event in events:
            event.wait()
        if not queue.properties & cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE:
            queue.finish()
    except cl.Error as error:
        raise Error(f"an earlier command has failed: {error}", error.code) from error
    return events
