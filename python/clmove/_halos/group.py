"""The blocks of a grid on several devices or contexts of one process."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Literal

import pyopencl as cl

from clmove import _native
from clmove._arguments import integers
from clmove._errors import about
from clmove._events import WaitList, listed
from clmove._fields import Defaults, Fields, PerSide
from clmove._halos.block import Block, Neighbours, selection_of
from clmove._handles import Owner, Releasable
from clmove._native import RULES
from clmove._settings import HALO_DEFAULTS, overridden, refuse_overridden

Numbers = int | Sequence[int] | None


def _place(block: Block, dims: Sequence[int] | None, rank: int, count: int) -> None:
    """The grid is periodic where the first field wraps."""
    if not block._options:
        return
    first = block._options[0]
    blocks = integers([count] + [1] * (len(first) - 1) if dims is None else dims, "dims")
    if math.prod(blocks) != count:
        raise ValueError(f"dims {tuple(blocks)} do not multiply to the number of blocks, {count}")
    wraps = [RULES[axis.low.rule] == "wrap" for axis in first]
    # The C library refuses dims with more axes than the field.
    periodic = tuple(axis < len(wraps) and wraps[axis] for axis in range(len(blocks)))
    block._handle.set_grid(blocks, periodic, rank)


class HaloGroup(Owner[_native.Group], Releasable):
    """A halo whose blocks each have their own queue. The settings are those of a `Halo`.

    `fields` has what a `Halo` takes for each block. The blocks lie in C order on a grid of `dims`,
    by default along the first axis, or else `neighbours` has a map for each. Calls select fields by
    number and return an event for each block.
    """

    def __init__(
        self,
        queues: Sequence[cl.CommandQueue],
        fields: Sequence[Fields],
        width: PerSide = 1,
        boundary: PerSide = "wrap",
        value: PerSide = 0,
        ndim: int | None = None,
        corners: bool = True,
        *,
        dims: Sequence[int] | None = None,
        sign: PerSide = 1,
        shared: PerSide = False,
        neighbours: Sequence[Neighbours] | None = None,
        device_shape: Literal["auto", "gpu", "cpu"] = "auto",
    ) -> None:
        for name, given in (
            ("queues", queues),
            ("fields", fields),
            ("neighbours", queues if neighbours is None else neighbours),
        ):
            if not isinstance(given, list | tuple):
                raise TypeError(f"{name} must be a list with an entry for each block")
            if len(given) != len(queues):
                raise ValueError(f"there are {len(queues)} queues, and {name} has {len(given)}")
        if dims is not None and neighbours is not None:
            raise ValueError("give dims or neighbours, not both")
        defaults = Defaults(width, boundary, value, sign, shared, ndim)
        blocks = []
        for rank, queue in enumerate(queues):
            named = None if neighbours is None else neighbours[rank]
            with about(f"rank {rank}"):
                blocks.append(Block(queue, fields[rank], defaults, corners, named, device_shape))
                if neighbours is None:
                    _place(blocks[rank], dims, rank, len(queues))
        all_fields = (field for block in blocks for field in block._fields)
        refuse_overridden(overridden(all_fields, defaults, HALO_DEFAULTS))
        self._blocks = tuple(blocks)
        self._begun: tuple[int, ...] = ()
        super().__init__("group", _native.Group(tuple(block._handle for block in blocks)))
        # A call on the group uses every block.
        for block in blocks:
            block._lock = self._lock

    @property
    def blocks(self) -> tuple[Block, ...]:
        """Each has a `Halo`'s regions, `launches`, `explain`, `prepare` and `rebind`."""
        return self._blocks

    def release(self) -> None:
        """Frees the group and its blocks now, and not when they are collected."""
        self._release()
        for block in self.blocks:
            block._release()

    def _enqueue(
        self,
        call: Callable[..., list[cl.Event]],
        chosen: tuple[int, ...],
        wait_for: WaitList,
        *rest: object,
    ) -> list[cl.Event]:
        with self._lock:
            waits = listed(self._blocks[0]._queue, wait_for)
            operands = [block._operands_of(chosen) for block in self._blocks]
            orders = tuple([own.order(waits) for own in operands])
            events = call(self._handle, orders, *rest)
            return [own.finish(done) for own, done in zip(operands, events, strict=True)]

    def _call(
        self,
        call: Callable[..., list[cl.Event]],
        fields: Numbers,
        depth: int | None,
        wait_for: WaitList,
    ) -> list[cl.Event]:
        chosen = self.blocks[0]._choose(fields)
        return self._enqueue(call, chosen, wait_for, selection_of(chosen, depth))

    def update(
        self, fields: Numbers = None, depth: int | None = None, *, wait_for: WaitList = None
    ) -> list[cl.Event]:
        """As `Halo.update`. It does not block if all arrays are in one context."""
        return self._call(_native.Group.update, fields, depth, wait_for)

    def begin(
        self, fields: Numbers = None, depth: int | None = None, *, wait_for: WaitList = None
    ) -> list[cl.Event]:
        """As `Halo.begin`."""
        chosen = self.blocks[0]._choose(fields)
        done = self._call(_native.Group.begin, chosen, depth, wait_for)
        self._begun = chosen
        return done

    def end(self, *, wait_for: WaitList = None) -> list[cl.Event]:
        """As `Halo.end`."""
        return self._enqueue(_native.Group.end, self._begun, wait_for)

    def accumulate(
        self, fields: Numbers = None, depth: int | None = None, *, wait_for: WaitList = None
    ) -> list[cl.Event]:
        """As `Halo.accumulate`."""
        return self._call(_native.Group.accumulate, fields, depth, wait_for)

    def prepare(
        self, fields: Numbers = None, depth: int | None = None, *, accumulate: bool = False
    ) -> None:
        """As `Halo.prepare`."""
        for block in self.blocks:
            block.prepare(fields, depth, accumulate=accumulate)

    def rebind(self, arrays: Sequence[Fields]) -> None:
        """Rebinds every block, or if one refuses, none."""
        if len(arrays) != len(self.blocks):
            raise ValueError(f"the group has {len(self.blocks)} blocks, not {len(arrays)}")
        with ExitStack() as undo:
            for block, new in zip(self.blocks, arrays, strict=True):
                old = block._arrays
                block.rebind(new)
                undo.callback(block.rebind, old)
            undo.pop_all()
