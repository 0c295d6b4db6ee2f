"""Moving a grid from one set of blocks to another, over MPI."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pyopencl as cl

from clmove import _native
from clmove._comm import Turn, check_opaque_types, handle_of, on_all_ranks
from clmove._contexts import context_of
from clmove._events import Operands, WaitList
from clmove._fields import typed_view
from clmove._grids import starts_of
from clmove._halos.block import Region
from clmove._handles import Owner, Releasable
from clmove._intake import GivenArray, as_kept_array
from clmove._views import AnyArray

if TYPE_CHECKING:
    from mpi4py import MPI


def _view_of(array: AnyArray | None, name: str) -> _native.View | None:
    return None if array is None else typed_view(array, name, name == "dst")


def _starts(array: AnyArray | None, block: Region | None, name: str) -> tuple[int, ...]:
    if array is None:
        if block is not None:
            raise TypeError(f"{name} is None, and then so must {name}_block be")
        return ()
    given: Any = block if isinstance(block, tuple) else (block,)
    if given and given[-1] is Ellipsis:
        given = given[:-1]
    if len(given) <= array.ndim:
        # Nobody gives the grid's shape, so `:` takes its length from the array.
        given = tuple(
            slice(0, length) if isinstance(part, slice) and part == slice(None) else part
            for part, length in zip(given, array.shape, strict=False)
        )
    return starts_of(given, array.shape, f"{name}_block")


class Redistribution(Owner[_native.Redistribution], Releasable):
    """Does `dst[...] = grid[dst_block]` on every rank, where `grid[src_block]` is its `src`.

    Blocks are tuples of slices of the whole grid, and may be empty. A rank without one gives None
    for the array and its block. The arrays have the grid's order of axes, in any memory and with
    any strides. If several ranks hold a cell, it comes from the highest.

    All calls but `explain` are collective.
    """

    def __init__(
        self,
        queue: cl.CommandQueue,
        dst: GivenArray | None,
        dst_block: Region | None,
        src: GivenArray | None,
        src_block: Region | None,
        comm: "MPI.Intracomm",
    ) -> None:
        with on_all_ranks(comm):
            context = context_of(queue)
            target, source = as_kept_array(queue, dst, "dst"), as_kept_array(queue, src, "src")
            after = _view_of(target, "dst"), _starts(target, dst_block, "dst")
            before = _view_of(source, "src"), _starts(source, src_block, "src")
            self._queue = queue
            self._hold(target, source)
        dtypes: list[np.dtype[Any]] = [array.dtype for array in self._arrays if array is not None]
        check_opaque_types(comm, dtypes, one_type=True)
        from clmove import _native_mpi

        handle = _native.Redistribution()
        _native_mpi.build_redistribution(handle, context.handle, *after, *before, handle_of(comm))
        super().__init__("redistribution", handle, over_mpi=True)

    def _hold(self, dst: AnyArray | None, src: AnyArray | None) -> None:
        self._arrays = dst, src
        self._operands = Operands(self._queue, self._arrays)

    def release(self) -> None:
        """Frees it now, and not when it is collected. Call it on all ranks."""
        self._release()

    def _enqueue(
        self,
        call: Callable[[_native.Order], cl.Event],
        queue: cl.CommandQueue | None,
        wait_for: WaitList,
    ) -> cl.Event:
        with self._lock, Turn(self._handle.refuse) as turn:
            order = self._operands.order(wait_for, queue)
            return turn.taken_by(call)(order)

    def run(self, *, queue: cl.CommandQueue | None = None, wait_for: WaitList = None) -> cl.Event:
        """Fills `dst`. It returns when all ranks are done."""
        return self._enqueue(self._handle.run, queue, wait_for)

    def begin(self, *, queue: cl.CommandQueue | None = None, wait_for: WaitList = None) -> cl.Event:
        """The first half of a run. Until `end`, nothing may write `src` or use `dst`."""
        return self._enqueue(self._handle.begin, queue, wait_for)

    def end(self, *, queue: cl.CommandQueue | None = None, wait_for: WaitList = None) -> cl.Event:
        """The second half. What has been enqueued since `begin` runs meanwhile."""
        return self._enqueue(self._handle.end, queue, wait_for)

    def rebind(self, dst: GivenArray | None = None, src: GivenArray | None = None) -> None:
        """Gives later runs other arrays of the same shapes and dtype. None leaves one as it is."""
        with self._lock, Turn(self._handle.refuse) as turn:
            target, source = (
                as_kept_array(self._queue, dst, "dst"),
                as_kept_array(self._queue, src, "src"),
            )
            views = _view_of(target, "dst"), _view_of(source, "src")
            for new, old, name in zip((target, source), self._arrays, ("dst", "src"), strict=True):
                if new is not None and old is not None and new.dtype != old.dtype:
                    raise TypeError(f"{name} has the dtype {new.dtype}, and had {old.dtype}")
            turn.taken_by(self._handle.rebind)(views)
            old_dst, old_src = self._arrays
            self._hold(old_dst if target is None else target, old_src if source is None else source)

    def explain(self) -> str:
        """What this rank keeps, sends and receives, and through which memory."""
        with self._lock:
            return self._handle.explain()
