"""A long run as parts of whole steps, between which it can report and stop."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import pyopencl as cl

from clmove import _native
from clmove._comm import ALONE, Turn
from clmove._errors import Error, integer

Progress: TypeAlias = Callable[[int, int], object]
Until: TypeAlias = Callable[[], object]
# The steps so far, those of a part, those of the whole run, and whether to pause after the part.
RunPart: TypeAlias = tuple[int, int, int, bool]
# It fails on all ranks or on none.
Enqueue: TypeAlias = Callable[[RunPart], cl.Event]

# A part takes about this long. Shorter ones stop sooner, and leave the device idle more often.
_PART_SECONDS = 0.2
# If it copies arrays in and out, it takes so many times as long as that; but beyond the longest
# part, only the second factor.
_TRANSFERS, _FEW_TRANSFERS = 40, 8
_LONGEST_SECONDS = 2.0
_FEW_STEPS = 100
# The ranks agree on the longest time of a part, in nanoseconds. This one ends the run.
_STOP = 2**62


class Calls(NamedTuple):
    """What a run calls between its parts."""

    progress: Progress | None
    until: Until | None
    every: int | None

    def checked(self) -> "Calls":
        for name, call in (("progress", self.progress), ("until", self.until)):
            if call is not None and not callable(call):
                raise TypeError(f"{name} must be callable, not {type(call).__name__}")
        if self.every is None:
            if self.until is not None:
                raise ValueError("until needs every: the steps after which it is called")
            return self
        if not self.are_any:
            raise ValueError("every would have no effect without progress or until")
        every = integer(self.every, "every", 60)
        if every < 1:
            raise ValueError(f"every must be at least 1, not {every}")
        return self._replace(every=every)

    @property
    def are_any(self) -> bool:
        return self.progress is not None or self.until is not None

    def end_of_part(self, done: int, steps: int) -> int:
        """The latest step at which the part after `done` may end."""
        if self.every is None:
            return steps
        return min(steps, (done // self.every + 1) * self.every)

    def make(self, done: int, steps: int) -> bool:
        """After a part. Returns whether the run is to end."""
        if self.every is not None and (done == 0 or done % self.every != 0):
            return False
        if self.progress is not None:
            self.progress(done, steps)
        return self.until is not None and bool(self.until())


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


class Pacer:
    """Cuts the runs of one stencil. If it has other ranks, all cut alike, and stop together.

    The estimate of a body with loops is doubtful, unless it is `measured`. Then the first run of
    more than a few steps begins with a short part.
    """

    def __init__(self, stencil: _native.Stencil, has_company: bool, measured: bool) -> None:
        info = stencil.info()
        self._stencil = stencil
        # A part is whole crossings, or an even number of passes, which needs no copy back.
        self._unit = info["crossing_steps"] or 2 * info["depth"]
        self._has_company = has_company
        stencil.use_parts()
        self._doubtful = bool(self._largest(stencil.has_loops() and not measured))
        copies = self._largest(round(info["transfer_seconds"] * 1e9)) / 1e9
        self._seconds = max(
            _PART_SECONDS, min(_TRANSFERS * copies, _LONGEST_SECONDS), _FEW_TRANSFERS * copies
        )
        units = max(round(self._seconds / info["step_seconds"] / self._unit), 1)
        self._units = -self._largest(-units)
        # The copies in and out of some arrays do not shrink with a part.
        self._least = 1 if self._doubtful else max(self._units // 8, 1)

    def turn(self) -> Turn:
        """For a collective call on the stencil."""
        return Turn(self._stencil.refuse) if self._has_company and self._stencil else ALONE

    def _largest(self, number: int) -> int:
        """Collective. It raises what has stopped another rank since the latest part."""
        return self._stencil.largest(number) if self._has_company else number

    @contextlib.contextmanager
    def _stopping_all(self) -> Iterator[None]:
        """An exception from the block stays as it is, and the other ranks raise a like one."""
        try:
            yield
        except BaseException as error:
            if self._has_company:
                with contextlib.suppress(BaseException):
                    self._stencil.refuse(error)
            raise

    def _next_units(self, steps: int) -> int:
        return 1 if self._doubtful and steps > _FEW_STEPS else self._units

    def _adapt(self, seconds: float) -> None:
        if not self._seconds / 2 < seconds < self._seconds * 2:
            growth = self._seconds / max(seconds, self._seconds / 16)
            self._units = max(round(self._units * growth), self._least)

    def _run_parts(
        self,
        steps: int,
        enqueue: Enqueue,
        calls: Calls,
        deliver: Callable[[], None],
    ) -> cl.Event:
        """`deliver` lets Ctrl-C through."""
        done = 0
        while True:
            whole_part = self._next_units(steps) * self._unit
            count = min(whole_part, calls.end_of_part(done, steps) - done)
            start = time.monotonic()
            event = enqueue((done, count, steps, calls.are_any))
            # The ranks have agreed on `steps` only now, and must keep the same state.
            self._units = self._next_units(steps)
            self._doubtful = self._doubtful and steps <= _FEW_STEPS
            if count == steps and not self._stencil.must_pause():
                return event
            done += count
            with self._stopping_all():
                if done < steps or calls.are_any:
                    _wait(event)
                seconds = time.monotonic() - start
                stops = calls.make(done, steps)
                deliver()
            nanoseconds = self._largest(_STOP if stops else round(seconds * 1e9))
            if done == steps or nanoseconds == _STOP:
                return event
            self._adapt(nanoseconds / 1e9 * whole_part / count)

    def is_short(self, steps: object) -> bool:
        """Whether these are valid steps for one part on one rank, which can do without `run`."""
        if self._has_company or type(steps) is not int:
            return False
        return 0 <= steps <= self._units * self._unit and not (
            self._doubtful and steps > _FEW_STEPS
        )

    def run(self, steps: int, enqueue: Enqueue, calls: Calls) -> cl.Event:
        """Makes a whole run. Ctrl-C waits if it could leave half a part, or other ranks behind."""
        if self._has_company or steps > self._next_units(steps) * self._unit:
            with _held_interrupts() as deliver:
                return self._run_parts(steps, enqueue, calls, deliver)
        return self._run_parts(steps, enqueue, calls, lambda: None)
