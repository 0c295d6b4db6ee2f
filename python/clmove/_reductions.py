"""Sums, extremes and dot products, in one process or over MPI."""

from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

import numpy as np
import pyopencl as cl

from clmove._comm import handle_of, on_all_ranks
from clmove._contexts import context_of
from clmove._errors import number_of
from clmove._events import Operands, WaitList
from clmove._fields import typed_view
from clmove._intake import GivenArray, as_array
from clmove._native import REDUCTIONS, TYPE_OPAQUE, View, check_array, type_of
from clmove._views import AnyArray, broadcast

if TYPE_CHECKING:
    from mpi4py import MPI

Reduction: TypeAlias = Literal["sum", "min", "max", "max_abs"]


class _Call(NamedTuple):
    """The arguments of the C library. A dot product has a second view, and ignores `reduction`."""

    dst: View
    first: View
    second: View | None
    reduction: int


def _check_dtypes(dst: AnyArray, sources: dict[str, AnyArray], op: str) -> None:
    for name, array in {"dst": dst, **sources}.items():
        check_array(array, name)
        if type_of(array.dtype) == TYPE_OPAQUE:
            raise TypeError(f"cannot reduce: the dtype {array.dtype} of {name} is no number type")
        if array.dtype.kind == "c" and op != "sum":
            raise TypeError(f"{name} is complex, and {op} takes real numbers; only sum takes both")
    common = np.result_type(*(array.dtype for array in sources.values()))
    if op == "max_abs" and common.kind == "i":
        common = np.dtype(f"u{common.itemsize}")
    if not np.can_cast(common, dst.dtype, "same_kind") or (dst.dtype.kind == "c") != (
        common.kind == "c"
    ):
        raise TypeError(f"the {op} of {common} does not fit a dst of {dst.dtype}")


def _lower(dst: AnyArray, sources: dict[str, AnyArray], op: str) -> _Call:
    is_dot = len(sources) == 2
    reduction = 0 if is_dot else number_of(op, REDUCTIONS, "op")
    _check_dtypes(dst, sources, op)
    shapes = [array.shape for array in sources.values()]
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        raise ValueError(f"cannot broadcast a of shape {shapes[0]} with b of {shapes[1]}") from None
    views = [
        broadcast(typed_view(array, name, written=False), shape) for name, array in sources.items()
    ]
    return _Call(typed_view(dst, "dst"), views[0], views[1] if is_dot else None, reduction)


def _prepare(
    queue: cl.CommandQueue, dst: GivenArray, given: dict[str, GivenArray], op: str
) -> tuple[_Call, list[AnyArray]]:
    """The call, and its arrays, which have to outlive it."""
    result = as_array(queue, dst, "dst")
    sources = {name: as_array(queue, array, name) for name, array in given.items()}
    return _lower(result, sources, op), [result, *sources.values()]


def _enqueue(
    queue: cl.CommandQueue,
    dst: GivenArray,
    sources: dict[str, GivenArray],
    op: str,
    comm: "MPI.Intracomm | None",
    wait_for: WaitList,
) -> cl.Event:
    if comm is None:
        context = context_of(queue)
        call, arrays = _prepare(queue, dst, sources, op)
        operands = Operands(queue, arrays)
        return operands.finish(context.handle.reduce(operands.order(wait_for), *call))
    with on_all_ranks(comm):
        context = context_of(queue)
        call, arrays = _prepare(queue, dst, sources, op)
        Operands(queue, arrays).wait_on_host(wait_for)
    from clmove import _native_mpi

    _native_mpi.reduce(context.handle, queue.int_ptr, *call, handle_of(comm))
    return cl.enqueue_marker(queue)


def reduce(
    queue: cl.CommandQueue,
    dst: GivenArray,
    src: GivenArray,
    op: Reduction = "sum",
    comm: "MPI.Intracomm | None" = None,
    *,
    wait_for: WaitList = None,
) -> cl.Event:
    """Reduces the axes of `src` that `dst` lacks or has with length 1: the reverse of a broadcast.

    A sum of reals is exact until it is rounded to the dtype of `dst`. With `comm` the call is
    collective, and every rank gets the result for the `src` of all.
    """
    return _enqueue(queue, dst, {"src": src}, op, comm, wait_for)


def dot(
    queue: cl.CommandQueue,
    dst: GivenArray,
    a: GivenArray,
    b: GivenArray,
    comm: "MPI.Intracomm | None" = None,
    *,
    wait_for: WaitList = None,
) -> cl.Event:
    """`reduce` for the sum of `a * b`, which broadcast against each other."""
    return _enqueue(queue, dst, {"a": a, "b": b}, "dot", comm, wait_for)
