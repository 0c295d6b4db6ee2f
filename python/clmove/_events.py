"""Ordering by `wait_for` and `Array.events`, and the host's waits for pinned memory.

`_native.Order` keeps the lists of events. This module knows which arrays have one.
"""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from clmove._errors import Error
from clmove._native import Order
from clmove._pinned import Allocation, allocation_of, any_transfers
from clmove._svm import SvmArray, Untagged, any_wrappings, untagged

WaitList: TypeAlias = Iterable[cl.Event] | None


def _finish(allocation: Allocation | Untagged, event: cl.Event) -> None:
    """Waits for one of its transfers, and forgets that. So a failure is raised once."""
    try:
        event.wait()
    except cl.Error as error:
        _forget(allocation, event)
        raise Error(
            f"a transfer of pinned memory or SVM has failed: {error}", error.code
        ) from error
    _forget(allocation, event)


def _forget(allocation: Allocation | Untagged, event: cl.Event) -> None:
    try:  # noqa: SIM105 (contextlib.suppress is slow)
        allocation.events.remove(event)
    except ValueError:
        pass  # another thread has been faster


def _finish_all(allocation: Allocation | Untagged) -> None:
    for event in allocation.events[:]:
        _finish(allocation, event)


def finish_transfers(value: object) -> None:
    """Call this before the host reads a value. It, or parts of a list, may be pinned or SVM."""
    if isinstance(value, (list, tuple)):
        for part in value if any_transfers() or any_wrappings() else ():
            if not isinstance(part, (int, float)):
                finish_transfers(part)
    elif isinstance(value, memoryview):
        finish_transfers(np.asarray(value))
    elif allocation := allocation_of(value) or untagged(value):
        _finish_all(allocation)


def listed(queue: cl.CommandQueue, wait_for: WaitList) -> list[cl.Event] | None:
    """Checks a `wait_for` that several calls will take. It may be an iterator."""
    return None if wait_for is None else Order(queue, [], wait_for).events()


class Operands:
    """The arrays of a call, as far as they order it. Other objects among them are ignored.

    It serves any number of calls, since it reads `events` each time. They go to `queue`, or to
    another of its context.
    """

    __slots__ = ("_foreign", "_ordered", "_pinned", "_queue")

    def __init__(self, queue: cl.CommandQueue, arrays: Iterable[object]) -> None:
        self._queue = queue
        self._ordered: list[Any] = []  # device arrays, and the allocations that are pinned or SVM
        self._pinned: list[Allocation] = []
        # Pinned for another context, or SVM without a tag: ordinary memory, which has to be ready.
        self._foreign: list[Allocation | Untagged] = []
        for array in arrays:
            if isinstance(array, Array):
                self._ordered.append(array)
                if type(array) is SvmArray:
                    self._ordered.append(array.wrapping)
            elif svm := untagged(array):
                self._foreign.append(svm)
            elif (allocation := allocation_of(array)) is None or allocation in self._pinned:
                continue
            elif allocation.context == queue.context:
                self._ordered.append(allocation)
                self._pinned.append(allocation)
            else:
                self._foreign.append(allocation)

    def order(
        self, wait_for: WaitList, queue: cl.CommandQueue | None = None, more: Iterable[Any] = ()
    ) -> Order:
        """For one call of the C library, which comes after `wait_for` and the arrays' events.

        `more` are further arrays of that call, on the device.
        """
        for allocation in self._foreign:
            _finish_all(allocation)
        arrays = [*self._ordered, *more] if more else self._ordered
        return Order(self._queue if queue is None else queue, arrays, wait_for)

    def finish(self, done: cl.Event) -> cl.Event:
        """Takes that call's event, and returns it when the call is done with the host's arrays.

        The C library is done with other host memory when it returns, but not always with pinned.
        """
        for allocation in self._pinned:
            _finish(allocation, done)
        return done

    def finish_moves(self, done: cl.Event) -> cl.Event:
        """`finish` for copies and plans. If it has waited, it raises the bad indices before them.

        A collective call must not do that alone.
        """
        for allocation in self._pinned:
            _finish(allocation, done)
        for allocation in self._pinned:
            allocation.owner.handle.check_indices(None)
        return done

    def wait_on_host(self, wait_for: WaitList) -> list[cl.Event]:
        """Blocks until a call with this wait list could start. Returns what it has waited for."""
        queue, events = self._queue, self.order(wait_for).events()
        try:
            for event in events:
                event.wait()
            if not queue.properties & cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE:
                queue.finish()
        except cl.Error as error:
            raise Error(f"an earlier command has failed: {error}", error.code) from error
        return events
