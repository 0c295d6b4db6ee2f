"""Plans: lists of moves that are analysed once and run often."""

import ctypes
import itertools
import re
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NoReturn, TypeAlias

import pyopencl as cl

from clmove._contexts import check_queue, context_of
from clmove._events import WaitList, enqueue, event_lists
from clmove._library import PlanInfo, PlanOptions, View, library, release_with, size_option
from clmove._views import AnyArray, move_views


@dataclass(frozen=True, eq=False)
class Move:
    """`dst[...] = src`, as part of a plan. A plain `(dst, src)` pair means the same."""

    dst: AnyArray
    src: AnyArray


Moves: TypeAlias = Iterable[Move | tuple[AnyArray, AnyArray]]


def _names(name_of: Callable[[int], bytes]) -> list[str]:
    return [name.decode() for name in itertools.takewhile(bool, map(name_of, itertools.count()))]


_DEVICE_SHAPES = ["auto", "gpu", "cpu"]
_ROUTES = _names(library.clmv_route_name)
_TRANSFERS = _names(library.clmv_transfer_name)


def _number_of(name: str, choices: list[str], what: str) -> int:
    if name not in choices:
        raise ValueError(f"{what} must be one of {', '.join(choices)}, not {name!r}")
    return choices.index(name)


def _name_of_view(index: re.Match[str]) -> str:
    move, side = divmod(int(index[1]), 2)
    return f"{('dst', 'src')[side]} of move {move}"


class _Binding:
    """The arrays of some moves, which it keeps alive, and their views: dst, src, dst, src, ..."""

    def __init__(self, moves: Moves) -> None:
        self.arrays: list[AnyArray] = []
        self.views: list[View] = []
        for index, move in enumerate(moves):
            pair = (move.dst, move.src) if isinstance(move, Move) else move
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise TypeError(f"move {index} must be a (dst, src) pair or a clmove.Move")
            try:
                self.views += move_views(*pair)
            except (TypeError, ValueError) as error:
                raise type(error)(f"move {index}: {error}") from None
            self.arrays += pair

    def pointers(self) -> object:
        return (ctypes.POINTER(View) * len(self.views))(*map(ctypes.pointer, self.views))


class Plan:
    """Has the result of `for dst, src in moves: dst[...] = src`, in as few launches as can be.

    Creating it builds its kernels and reserves its temporary and staging memory. `route`,
    `device_shape` and `transfer` force the way that moves take, for tests and measurements.
    `staging_bytes` lowers the bound on staging memory for this plan.
    """

    def __init__(
        self,
        queue: cl.CommandQueue,
        moves: Moves,
        *,
        route: str = "auto",
        device_shape: Literal["auto", "gpu", "cpu"] = "auto",
        transfer: str = "auto",
        staging_bytes: int | None = None,
    ) -> None:
        context = context_of(queue)
        options = PlanOptions(
            ctypes.sizeof(PlanOptions),
            _number_of(route, _ROUTES, "route"),
            _number_of(device_shape, _DEVICE_SHAPES, "device_shape"),
            _number_of(transfer, _TRANSFERS, "transfer"),
            size_option(staging_bytes, "staging_bytes"),
        )
        self._queue = queue
        self._binding = _Binding(moves)
        self._lock = threading.Lock()
        self._handle = ctypes.c_void_p()
        library.clmv_plan_create(context.handle, options, ctypes.byref(self._handle))
        release_with(self, library.clmv_plan_release, self._handle)
        views = self._binding.views
        for index in range(len(views) // 2):
            try:
                library.clmv_plan_add_copy(self._handle, views[2 * index], views[2 * index + 1])
            except ValueError as error:
                raise ValueError(f"move {index}: {error}") from None
        library.clmv_plan_build(self._handle)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Plan cannot be copied or pickled")

    def run(self, queue: cl.CommandQueue | None = None, *, wait_for: WaitList = None) -> cl.Event:
        """Enqueues the moves, by default on the plan's own queue. Runs execute in call order."""
        queue = self._queue if queue is None else queue
        check_queue(queue)
        with self._lock:
            lists = event_lists(queue, self._binding.arrays)
            return enqueue(
                library.clmv_enqueue_plan, (self._handle, queue.int_ptr), lists, wait_for
            )

    def rebind(self, moves: Moves) -> None:
        """Makes later runs use other arrays, of the same layouts and sharing memory alike."""
        new = _Binding(moves)
        with self._lock:
            old = self._binding
            if len(new.views) != len(old.views):
                raise ValueError(
                    f"the plan has {len(old.views) // 2} moves, not {len(new.views) // 2}"
                )
            try:
                library.clmv_plan_rebind(
                    self._handle, len(new.views), new.pointers(), old.pointers()
                )
            except ValueError as error:
                raise ValueError(re.sub(r"to\[(\d+)\]", _name_of_view, str(error))) from None
            self._binding = new

    def explain(self) -> str:
        """The steps of a run: their canonical shapes, routes and temporary memory."""
        text = ctypes.c_char_p()
        library.clmv_plan_explain(self._handle, ctypes.byref(text))
        return (text.value or b"").decode()

    def _info(self) -> PlanInfo:
        info = PlanInfo(ctypes.sizeof(PlanInfo))
        library.clmv_plan_get_info(self._handle, info)
        return info

    @property
    def launches(self) -> int:
        """The kernels and device-to-device copies in a run."""
        return int(self._info().launches)

    @property
    def transfers(self) -> int:
        """The driver's read and write commands in a run."""
        return int(self._info().transfers)

    @property
    def temporary_bytes(self) -> int:
        """The device memory that the plan holds for overlapping moves."""
        return int(self._info().temporary_bytes)
