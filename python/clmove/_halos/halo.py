"""Halos on one device, over MPI, or with the caller's own transport."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from clmove import _native
from clmove._comm import check_opaque_types, handle_of, on_all_ranks
from clmove._errors import integer
from clmove._events import WaitList
from clmove._fields import Defaults, Fields, PerSide
from clmove._halos.block import Block, Choice, Neighbours, Selection, selection_of
from clmove._handles import Releasable
from clmove._settings import HALO_DEFAULTS, overridden, refuse_overridden

if TYPE_CHECKING:
    from mpi4py import MPI

# An update is stage 0, and an accumulation these in turn.
ACCUMULATE_STAGES = range(_native.STAGE_ACCUMULATE, _native.STAGE_LAST + 1)


@dataclass(frozen=True, eq=False)
class Message:
    """The bytes that go to a rank, and the place for those that come from it."""

    rank: int
    send: Array
    receive: Array


class Halo(Block, Releasable):
    """Fills the ghost cells of some arrays, from neighbours and by boundary rules.

    `fields` is an array or a `Field`, or a list of them; the settings are as in a `Field`. Without
    `corners`, ghosts that are outside on two axes are not written.

    `comm` is a Cartesian communicator of mpi4py, and makes the creation collective. `neighbours`
    maps directions such as (0, -1) to ranks instead: those of any `comm`, or without one, whatever
    numbers the caller gives to the ends of its `messages`.

    Calls use the halo's queue unless they are given another of its device, and execute in order.
    """

    def __init__(
        self,
        queue: cl.CommandQueue,
        fields: Fields,
        width: PerSide = 1,
        boundary: PerSide = "wrap",
        value: PerSide = 0,
        ndim: int | None = None,
        corners: bool = True,
        comm: "MPI.Intracomm | None" = None,
        *,
        sign: PerSide = 1,
        shared: PerSide = False,
        neighbours: Neighbours | None = None,
        device_shape: Literal["auto", "gpu", "cpu"] = "auto",
    ) -> None:
        defaults = Defaults(width, boundary, value, sign, shared, ndim)
        over_mpi = comm is not None
        with nullcontext() if comm is None else on_all_ranks(comm):
            super().__init__(queue, fields, defaults, corners, neighbours, device_shape, over_mpi)
        unused = overridden(self._fields, defaults, HALO_DEFAULTS)
        # What this rank's fields override may be meant for another's.
        refuse_overridden(unused if comm is None else comm.allreduce(unused, set.intersection))
        self._begun: tuple[int, ...] = ()
        if comm is not None:
            from clmove import _native_mpi

            check_opaque_types(comm, (field.array.dtype for field in self._fields))
            _native_mpi.build_halo(self._handle, handle_of(comm))
            return
        self._handle.build()
        info = self._info()
        for handle in filter(None, (info["send_buffer"], info["receive_buffer"])):
            buffer: Any = cl.Buffer.from_int_ptr(handle)
            self._buffers.append(Array(queue, buffer.size, np.uint8, data=buffer))
        self._bind(self._arrays)

    def release(self) -> None:
        """Frees the halo now, and not when it is collected. With a `comm`, do so on all ranks."""
        self._release()

    def _exchange(
        self,
        call: Callable[[_native.Halo, _native.Order, Selection], cl.Event],
        fields: Choice,
        depth: int | None,
        queue: cl.CommandQueue | None,
        wait_for: WaitList,
    ) -> cl.Event:
        # The usual call of a solver's loop, which needs neither a choice nor a turn.
        if fields is None and depth is None and not self._over_mpi:
            with self._lock:
                order = self._operands.order(wait_for, queue)
                done = self._operands.finish(call(self._handle, order, (self._all, 0)))
                self._begun = self._all
                return done
        with self._lock, self._turn(call.__name__) as turn:
            chosen = self._choose(fields)
            selection = selection_of(chosen, depth)
            operands = self._operands_of(chosen)
            order = operands.order(wait_for, queue)
            done = operands.finish(turn.taken_by(call)(self._handle, order, selection))
            self._begun = chosen
            return done

    def _run_stage(
        self,
        call: Callable[[_native.Halo, _native.Order, Selection, int], cl.Event],
        fields: Choice,
        depth: int | None,
        queue: cl.CommandQueue | None,
        wait_for: WaitList,
        stage: int,
    ) -> cl.Event:
        chosen = self._choose(fields)
        selection, stage = selection_of(chosen, depth), self._stage(stage)
        with self._lock:
            operands = self._operands_of(chosen)
            order = operands.order(wait_for, queue)
            return operands.finish(call(self._handle, order, selection, stage))

    def update(
        self,
        fields: Choice = None,
        depth: int | None = None,
        *,
        queue: cl.CommandQueue | None = None,
        wait_for: WaitList = None,
    ) -> cl.Event:
        """Fills the ghosts of all fields, or of those given by their array, `Field` or number.

        `depth` limits the layers. With neighbours it returns when their messages have arrived.
        """
        return self._exchange(_native.Halo.update, fields, depth, queue, wait_for)

    def begin(
        self,
        fields: Choice = None,
        depth: int | None = None,
        *,
        queue: cl.CommandQueue | None = None,
        wait_for: WaitList = None,
    ) -> cl.Event:
        """Starts an update from what the cells hold now. The ghosts are complete after `end`."""
        return self._exchange(_native.Halo.begin, fields, depth, queue, wait_for)

    def end(self, *, queue: cl.CommandQueue | None = None, wait_for: WaitList = None) -> cl.Event:
        """Sends the messages, waits for the neighbours', and enqueues their unpacking."""
        with self._lock, self._turn("end") as turn:
            operands = self._operands_of(self._begun)
            order = operands.order(wait_for, queue)
            return operands.finish(turn.taken_by(self._handle.end)(order))

    def accumulate(
        self,
        fields: Choice = None,
        depth: int | None = None,
        *,
        queue: cl.CommandQueue | None = None,
        wait_for: WaitList = None,
    ) -> cl.Event:
        """Adds each ghost to the cell that it would be filled from, and sums shared points."""
        return self._exchange(_native.Halo.accumulate, fields, depth, queue, wait_for)

    def _stage(self, stage: int) -> int:
        if self._over_mpi:
            raise ValueError("the halo has a communicator, which carries its messages")
        return integer(stage, "stage")

    def pack(
        self,
        fields: Choice = None,
        depth: int | None = None,
        *,
        stage: int = 0,
        queue: cl.CommandQueue | None = None,
        wait_for: WaitList = None,
    ) -> cl.Event:
        """Fills the `send` of all `messages`, and does all that needs no neighbour."""
        return self._run_stage(_native.Halo.pack, fields, depth, queue, wait_for, stage)

    def unpack(
        self,
        fields: Choice = None,
        depth: int | None = None,
        *,
        stage: int = 0,
        queue: cl.CommandQueue | None = None,
        wait_for: WaitList = None,
    ) -> cl.Event:
        """Brings the `receive` of all `messages` to the fields."""
        return self._run_stage(_native.Halo.unpack, fields, depth, queue, wait_for, stage)

    def messages(
        self, fields: Choice = None, depth: int | None = None, *, stage: int = 0
    ) -> list[Message]:
        """What to carry between `pack` and `unpack`, by rising rank. The arrays may be empty."""
        selection = selection_of(self._choose(fields), depth)
        stage = self._stage(stage)
        with self._lock:
            count = self._info(selection, stage)["messages"]
            found = [self._handle.message(selection, stage, index) for index in range(count)]
        messages = []
        for rank, (send_start, send_size), (receive_start, receive_size) in found:
            send = self._buffers[0][send_start : send_start + send_size]
            receive = self._buffers[1][receive_start : receive_start + receive_size]
            messages.append(Message(rank, send, receive))
        return messages
