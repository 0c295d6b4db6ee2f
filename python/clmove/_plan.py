"""Plans: lists of moves that are analysed once and run often."""

import re
import weakref
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, TypeAlias

import pyopencl as cl

from clmove import _native
from clmove._blocking import check_not_blocking
from clmove._contexts import context_of
from clmove._errors import BAD_ARGUMENTS, about, error_about, number_of, size_option
from clmove._events import Operands, WaitList
from clmove._handles import Owner, Releasable
from clmove._intake import GivenArray, as_array, as_kept_array
from clmove._move import Fill, FillPart, Lowered, Move, Part
from clmove._native import DEVICE_SHAPES, ROUTES, TRANSFERS, View
from clmove._numbers import element_bytes
from clmove._views import destination_view

Pair: TypeAlias = tuple[GivenArray, GivenArray]
Moves: TypeAlias = Iterable[Move | Fill | Pair]


class _Binding:
    """Some moves, whose arrays it keeps alive."""

    def __init__(self, queue: cl.CommandQueue, moves: Moves) -> None:
        self.moves = list(moves)
        self.never_blocks = False  # known from the first run with blocking=False on
        self.lowered: list[Lowered] = []
        self.arrays: list[object] = []
        self.fixed: list[dict[str, object]] = []
        self.parts: list[tuple[int, Part | FillPart]] = []
        # The views that runs use, each with its move and name. A plan copies its host lists.
        self.views: list[tuple[int, str, View]] = []
        for index, move in enumerate(self.moves):
            if not isinstance(move, (Move, Fill)) and (
                not isinstance(move, tuple | list) or len(move) != 2
            ):
                raise TypeError(f"move {index} must be a (dst, src) pair, a Move or a Fill")
            try:
                if isinstance(move, Fill):
                    self._add_fill(queue, index, move)
                else:
                    self._add(queue, index, move)
            except BAD_ARGUMENTS as error:
                raise error_about(f"move {index}", error) from None
        self.operands = Operands(queue, self.arrays)

    def _add_fill(self, queue: cl.CommandQueue, index: int, fill: Fill) -> None:
        dst = as_array(queue, fill.dst, "dst")
        part = FillPart(destination_view(dst), element_bytes(fill.value, dst.dtype))
        self.arrays.append(dst)
        self.fixed.append({"dtype or fill value": part.value})
        self.parts.append((index, part))
        self.views.append((index, "dst", part.dst))

    def _add(self, queue: cl.CommandQueue, index: int, move: Move | Pair) -> None:
        if not isinstance(move, Move) and (views := _native.plain_views(*move)):
            parts = [Part(*views)]
            self.arrays += move
            self.fixed.append({})
        else:
            whole = move if isinstance(move, Move) else Move(*move)
            lowered = Lowered(queue, replace(whole, src=as_kept_array(queue, whole.src, "src")))
            parts = lowered.parts
            self.lowered.append(lowered)
            self.arrays += lowered.arrays
            self.fixed.append(lowered.fixed())
        for part in parts:
            self.parts.append((index, part))
            self.views += (index, "dst", part.dst), (index, "src", part.src)
            for name, view in ("dst_indices", part.dst_indices), ("src_indices", part.src_indices):
                if view is not None and not view.is_on_host:
                    self.views.append((index, name, view))

    def bare_views(self) -> tuple[View, ...]:
        return tuple([view for _, _, view in self.views])

    def renumbered(self, error: IndexError) -> IndexError:
        """The C library counts parts where the caller counts moves."""
        return IndexError(
            re.sub(r"^move (\d+)", lambda part: f"move {self.parts[int(part[1])][0]}", str(error))
        )

    def name_of(self, view: re.Match[str]) -> str:
        index, name, _ = self.views[int(view[1])]
        return f"{name} of move {index}"


class Plan(Owner[_native.Plan], Releasable):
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
        options = (
            number_of(route, ROUTES, "route"),
            number_of(device_shape, DEVICE_SHAPES, "device_shape"),
            number_of(transfer, TRANSFERS, "transfer"),
            size_option(staging_bytes, "staging_bytes"),
        )
        self._queue = queue
        self._context = weakref.ref(context)
        self._transfer = transfer
        self._binding = _Binding(queue, moves)
        super().__init__("plan", _native.Plan(context.handle, *options))
        for index, part in self._binding.parts:
            try:
                if isinstance(part, FillPart):
                    self._handle.add_fill(*part)
                else:
                    self._handle.add_move(part)
            except BAD_ARGUMENTS as error:
                raise error_about(f"move {index}", error) from None
        self._handle.build()

    def release(self) -> None:
        """Frees the plan now, and not when it is collected. Runs may be in flight."""
        self._release()

    def _check_not_blocking(self) -> None:
        for index, given in enumerate(self._binding.moves):
            move = given if isinstance(given, Move | Fill) else Move(*given)
            with about(f"move {index}"):
                check_not_blocking(self._queue, self._context(), move, self._transfer)
        self._binding.never_blocks = True

    def run(
        self,
        *,
        queue: cl.CommandQueue | None = None,
        blocking: bool = True,
        wait_for: WaitList = None,
    ) -> cl.Event:
        """Enqueues the moves, by default on the plan's own queue. Runs execute in call order.

        `blocking` is as in `copy`, and holds for every move.
        """
        with self._lock:
            if not blocking and not self._binding.never_blocks:
                self._check_not_blocking()
            operands = self._binding.operands
            try:
                done = self._handle.run(operands.order(wait_for, queue))
                return operands.finish_moves(done) if blocking else done
            except IndexError as error:
                raise self._binding.renumbered(error) from None

    def rebind(self, moves: Moves) -> None:
        """Makes later runs use other arrays, of the same layouts and sharing memory alike.

        Device arrays may have other offsets, and the plan is then made again.
        """
        new = _Binding(self._queue, moves)
        with self._lock:
            old = self._binding
            if len(new.fixed) != len(old.fixed):
                raise ValueError(f"the plan has {len(old.fixed)} moves, not {len(new.fixed)}")
            for index, (before, after) in enumerate(zip(old.fixed, new.fixed, strict=True)):
                if before != after:
                    name = next(key for key in after | before if before.get(key) != after.get(key))
                    raise ValueError(f"cannot rebind move {index}: its {name} would change")
            try:
                self._handle.rebind(new.bare_views(), old.bare_views())
            except ValueError as error:
                raise ValueError(re.sub(r"to\[(\d+)\]", new.name_of, str(error))) from None
            self._binding = new

    def check_indices(self) -> None:
        """Waits for the runs so far. Raises `IndexError` now if one of them has met a bad index in
        a device array, and no call has raised that yet.
        """
        with self._lock:
            try:
                self._handle.check_indices()
            except IndexError as error:
                raise self._binding.renumbered(error) from None

    def explain(self) -> str:
        """The commands of a run: their canonical shapes, routes and temporary memory."""
        with self._lock:
            return self._handle.explain()

    def _info(self) -> "_native._PlanInfo":
        with self._lock:
            return self._handle.info()

    @property
    def launches(self) -> int:
        """The kernels and device-to-device copies in a run."""
        return self._info()["launches"]

    @property
    def transfers(self) -> int:
        """The driver's read and write commands in a run."""
        return self._info()["transfers"]

    @property
    def temporary_bytes(self) -> int:
        """The device memory that the plan holds for overlapping moves."""
        return self._info()["temporary_bytes"]
