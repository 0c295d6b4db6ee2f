"""The functions of `clmove.mpi`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyopencl as cl

from clmove._comm import check_opaque_types, handle_of, load_mpi, on_all_ranks
from clmove._contexts import context_of
from clmove._errors import integer
from clmove._events import Operands, WaitList
from clmove._fields import PerSide, shared_axes, typed_view
from clmove._halos.block import Region
from clmove._intake import GivenArray, as_array
from clmove._native import View
from clmove._views import AnyArray

if TYPE_CHECKING:
    from mpi4py import MPI


def split(comm: "MPI.Cartcomm", shape: Sequence[int], shared: PerSide = False) -> Region:
    """This rank's block of a grid, as slices. Blocks differ in length by one at most.

    `shape` has a length for each axis of the Cartesian `comm`, and `shared` is as in a `Field`.
    Along an axis with more ranks than cells, the last blocks are empty.
    """
    handle = handle_of(comm)
    axes = getattr(comm, "ndim", None)
    if axes != len(shape):
        raise ValueError(f"comm must be Cartesian, with the {len(shape)} axes of shape")
    lengths = tuple(integer(length, "a length", 64) for length in shape)
    staggered = tuple(shared_axes(shared, axes))
    load_mpi()
    from clmove import _native_mpi

    start, count = _native_mpi.split(handle, lengths, staggered)
    return tuple(slice(first, first + n) for first, n in zip(start, count, strict=True))


def _view_of(array: AnyArray | None, written: bool) -> View:
    name = "dst" if written else "src"
    if array is None:
        raise TypeError(f"{name} must be an array on this rank, not None")
    return typed_view(array, name, written)


def starts_of(block: Region, shape: Sequence[int], name: str = "block") -> tuple[int, ...]:
    """Where an array begins on each of its axes."""
    if not isinstance(block, tuple) or not all(isinstance(part, slice) for part in block):
        raise TypeError(f"{name} must be a tuple of slices, such as split returns")
    starts = [integer(part.start or 0, "the start of a slice", 64) for part in block]
    if len(block) > len(shape) or any(
        part.step not in (None, 1) or part.stop != start + length
        for part, start, length in zip(block, starts, shape, strict=False)
    ):
        raise ValueError(
            f"{name} is {block}, and this rank's array has the shape {tuple(shape)}; "
            "the array must have the block's lengths in that order, and no slice may have a step"
        )
    return (*starts, *[0] * (len(shape) - len(block)))


def _deal(
    queue: cl.CommandQueue,
    given_own: GivenArray,
    given_grid: GivenArray | None,
    block: Region,
    comm: "MPI.Intracomm",
    root: int,
    wait_for: WaitList,
    gathers: bool,
) -> None:
    with on_all_ranks(comm):
        context = context_of(queue)
        is_root = integer(root, "root") == comm.rank
        own = as_array(queue, given_own, "src" if gathers else "dst")
        grid = as_array(queue, given_grid, "dst" if gathers else "src")
        own_view = _view_of(own, not gathers)
        grid_view = _view_of(grid, gathers) if is_root else None
        starts = starts_of(block, own.shape)
        Operands(queue, [own, grid]).wait_on_host(wait_for)
    arrays = [own, grid] if is_root and grid is not None else [own]
    check_opaque_types(comm, [array.dtype for array in arrays], one_type=True)
    from clmove import _native_mpi

    call = _native_mpi.gather if gathers else _native_mpi.scatter
    dst, src = (grid_view, own_view) if gathers else (own_view, grid_view)
    call(context.handle, queue.int_ptr, dst, src, starts, int(root), handle_of(comm))


def scatter(
    queue: cl.CommandQueue,
    dst: GivenArray,
    src: GivenArray | None,
    block: Region,
    comm: "MPI.Intracomm",
    root: int = 0,
    *,
    wait_for: WaitList = None,
) -> None:
    """Does `dst[...] = src[block]` on every rank, with the root's `src`. It blocks."""
    _deal(queue, dst, src, block, comm, root, wait_for, gathers=False)


def gather(
    queue: cl.CommandQueue,
    dst: GivenArray | None,
    src: GivenArray,
    block: Region,
    comm: "MPI.Intracomm",
    root: int = 0,
    *,
    wait_for: WaitList = None,
) -> None:
    """Does `dst[block] = src` for each rank in turn, in the root's `dst`. It blocks."""
    _deal(queue, src, dst, block, comm, root, wait_for, gathers=True)
