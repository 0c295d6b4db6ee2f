"""A long run as slices of whole steps, between which it can report and stop."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

import pyopencl as cl

from clmove._library import Error

if TYPE_CHECKING:
    from mpi4py import MPI

Progress: TypeAlias = Callable[[int, int], object]

# A slice takes about this long. Shorter ones stop sooner, and leave the device idle more often.
_SLICE_SECONDS = 0.2
_FEW_STEPS = 100


@contextlib.contextmanager
def _held_interrupts() -> Iterator[Callable[[], None]]:
    """Holds Ctrl-C back. Gives a function that lets it through."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield lambda: None
        return
    caught: list[Any] = []

    def deliver() -> None:
        if caught:
            arguments = caught[0]
            caught.clear()
            handler(*arguments)

    signal.signal(signal.SIGINT, lambda *arguments: caught.append(arguments))
    try:
        yield deliver
    finally:
        signal.signal(signal.SIGINT, handler)
    deliver()


def _wait(event: cl.Event) -> None:
    try:
        event.wait()
    except cl.Error as error:
        raise Error(f"the run has failed: {error}", error.code) from error


class Slicer:
    """With a `comm`, all ranks cut their runs alike, and stop together.

    If the estimate is `doubtful`, the first run of more than a few steps begins with a short slice.
    """

    def __init__(
        self, depth: int, step_seconds: float, comm: "MPI.Intracomm | None", doubtful: bool
    ) -> None:
        # An even number of passes needs no copy back.
        self._unit = 2 * depth
        self._comm = comm
        self._doubtful = doubtful
        units = max(round(_SLICE_SECONDS / step_seconds / self._unit), 1)
        self._units = units if comm is None else comm.allreduce(units, min)
        # The copies in and out of some arrays do not shrink with a slice.
        self._least = 1 if doubtful else max(self._units // 8, 1)

    def _agree(self, seconds: float, failure: BaseException | None) -> None:
        stop = None if failure is None else isinstance(failure, KeyboardInterrupt)
        if self._comm is not None:
            seconds, stopped, interrupted = self._comm.allreduce(
                (seconds, stop is not None, bool(stop)), lambda a, b: tuple(map(max, a, b))
            )
            if stopped and failure is None:
                failure = KeyboardInterrupt() if interrupted else Error("another rank has stopped")
        if failure is not None:
            raise failure
        if not _SLICE_SECONDS / 2 < seconds < _SLICE_SECONDS * 2:
            growth = _SLICE_SECONDS / max(seconds, _SLICE_SECONDS / 16)
            self._units = max(round(self._units * growth), self._least)

    def run(
        self, steps: int, enqueue: Callable[[int, int], cl.Event], progress: Progress | None
    ) -> cl.Event:
        """`enqueue` takes the steps so far, and those to make."""
        if self._comm is not None and len(asked := set(self._comm.allgather(steps))) > 1:
            raise ValueError(
                f"the ranks ask for {min(asked)} to {max(asked)} steps, and must agree"
            )
        if self._doubtful and steps > _FEW_STEPS:
            self._units, self._doubtful = 1, False
        done = 0
        if steps > self._units * self._unit:
            with _held_interrupts() as deliver:
                while steps - done > (count := self._units * self._unit):
                    start, seconds, failure = time.monotonic(), 0.0, None
                    try:
                        _wait(enqueue(done, count))
                        seconds = time.monotonic() - start
                        done += count
                        if progress is not None:
                            progress(done, steps)
                        deliver()
                    except BaseException as error:
                        failure = error
                    self._agree(seconds, failure)
                event = enqueue(done, steps - done)
        else:
            event = enqueue(0, steps)
        if progress is not None:
            _wait(event)
            progress(steps, steps)
        return event
