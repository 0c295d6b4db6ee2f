"""Functions that return an array: new C-ordered ones, and views of fields."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, overload

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray
from pyopencl.array import Array

from clmove._contexts import check_queue
from clmove._errors import Error
from clmove._events import WaitList
from clmove._intake import GivenArray, HostArray, as_array, as_host_array
from clmove._native import MAX_AXES, check_array
from clmove._one_shot import copy
from clmove._plan import Plan
from clmove._svm import TaggedMember, is_tag
from clmove._views import AnyArray


def _c_strides(shape: Sequence[int], itemsize: int) -> tuple[int, ...]:
    return tuple(itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _empty(queue: cl.CommandQueue, shape: Sequence[int], like: AnyArray) -> Array:
    check_queue(queue)
    allocator = (
        like.allocator if isinstance(like, Array) and like.context == queue.context else None
    )
    try:
        return Array(queue, tuple(shape), like.dtype, allocator=allocator)
    except cl.Error as error:
        raise Error(
            f"cannot allocate an array of shape {tuple(shape)}: {error}", error.code
        ) from error


def _view_of(
    a: Array, shape: Sequence[int], strides: Sequence[int], offset: int, dtype: np.dtype[Any]
) -> Array:
    """Shares the memory and the events of `a`."""
    return Array(
        a.queue or a.context,
        tuple(shape),
        dtype,
        allocator=a.allocator,
        data=a.base_data,
        offset=a.offset + offset,
        strides=tuple(strides),
        events=a.events,
    )


def _checked(queue: cl.CommandQueue, given: GivenArray, name: str) -> AnyArray:
    array: AnyArray = as_array(queue, given, name)
    check_array(array, name)
    return array


def get(queue: cl.CommandQueue, a: GivenArray, *, wait_for: WaitList = None) -> NDArray[Any]:
    """A new C-ordered NumPy array with the values of `a`."""
    source = _checked(queue, a, "a")
    result = np.empty(source.shape, source.dtype)
    copy(queue, result, source, wait_for=wait_for)
    return result


def to_device(queue: cl.CommandQueue, a: GivenArray, *, wait_for: WaitList = None) -> Array:
    """A new C-ordered device array with the values of `a`."""
    source = _checked(queue, a, "a")
    result = _empty(queue, source.shape, source)
    copy(queue, result, source, wait_for=wait_for)
    return result


def ascontiguousarray(queue: cl.CommandQueue, a: GivenArray, *, wait_for: WaitList = None) -> Array:
    """A C-ordered device array with the values of `a`. Unlike NumPy's, it is always a new one."""
    return to_device(queue, a, wait_for=wait_for)


def _check_parts(queue: cl.CommandQueue, arrays: Iterable[GivenArray]) -> list[AnyArray]:
    parts = [_checked(queue, part, f"arrays[{index}]") for index, part in enumerate(arrays)]
    if not parts:
        raise ValueError("need at least one array to join")
    for index, part in enumerate(parts):
        if part.dtype != parts[0].dtype:
            raise TypeError(
                f"the dtypes differ: {parts[0].dtype} in arrays[0] "
                f"and {part.dtype} in arrays[{index}]"
            )
    return parts


def _check_axis(axis: int, rank: int) -> int:
    if not isinstance(axis, int | np.integer):
        raise TypeError(f"axis must be an integer, not {axis!r}")
    if not -rank <= axis < rank:
        raise np.exceptions.AxisError(axis, rank)
    return axis % rank


def _without(values: Sequence[int], axis: int | None) -> list[int]:
    return [value for index, value in enumerate(values) if index != axis]


def _check_shapes(parts: list[AnyArray], free_axis: int | None) -> None:
    first = parts[0].shape
    for index, part in enumerate(parts):
        if len(part.shape) != len(first) or _without(part.shape, free_axis) != _without(
            first, free_axis
        ):
            raise ValueError(
                f"the shapes do not fit: {first} in arrays[0] and {part.shape} in arrays[{index}]"
            )


def _join(
    queue: cl.CommandQueue,
    result: Array,
    parts: list[AnyArray],
    offsets: Iterable[int],
    strides: Sequence[int],
    wait_for: WaitList,
) -> Array:
    moves = [
        (_view_of(result, part.shape, strides, offset, result.dtype), part)
        for part, offset in zip(parts, offsets, strict=True)
        if part.size > 0
    ]
    # An empty move gives `result` its event even if there are no others.
    Plan(queue, moves or [(result, result)]).run(wait_for=wait_for)
    return result


def concatenate(
    queue: cl.CommandQueue,
    arrays: Iterable[GivenArray],
    axis: int = 0,
    *,
    wait_for: WaitList = None,
) -> Array:
    """Joins arrays of one dtype along an existing axis, into a new C-ordered device array."""
    parts = _check_parts(queue, arrays)
    shape = list(parts[0].shape)
    axis = _check_axis(axis, len(shape))
    _check_shapes(parts, axis)
    starts = list(itertools.accumulate((part.shape[axis] for part in parts), initial=0))
    shape[axis] = starts.pop()
    result = _empty(queue, shape, parts[0])
    offsets = [start * result.strides[axis] for start in starts]
    return _join(queue, result, parts, offsets, result.strides, wait_for)


def stack(
    queue: cl.CommandQueue,
    arrays: Iterable[GivenArray],
    axis: int = 0,
    *,
    wait_for: WaitList = None,
) -> Array:
    """Joins arrays of one dtype and shape along a new axis, into a new C-ordered device array."""
    parts = _check_parts(queue, arrays)
    shape = list(parts[0].shape)
    axis = _check_axis(axis, len(shape) + 1)
    _check_shapes(parts, None)
    shape.insert(axis, len(parts))
    if len(shape) > MAX_AXES:
        raise ValueError(f"the result would have {len(shape)} axes; the limit is {MAX_AXES}")
    result = _empty(queue, shape, parts[0])
    offsets = [index * result.strides[axis] for index in range(len(parts))]
    return _join(queue, result, parts, offsets, _without(result.strides, axis), wait_for)


@overload
def member(a: Array, name: str) -> Array: ...
@overload
def member(a: HostArray, name: str) -> NDArray[Any]: ...
@overload
def member(a: GivenArray, name: str) -> GivenArray: ...
def member(a: Any, name: str) -> Any:
    """The view of one field of a structured array, like NumPy's `a[name]`.

    A field that is itself an array adds its axes at the end.
    """
    if is_tag(a):
        return TaggedMember(member(a.mem, name))
    return _member(as_host_array(a, "a"), name)


def _member(a: AnyArray, name: str) -> AnyArray:
    check_array(a, "a")
    fields = a.dtype.fields
    if fields is None:
        raise TypeError(f"a has the dtype {a.dtype}, which has no fields")
    if not isinstance(name, str) or name not in fields:
        raise ValueError(f"there is no field {name!r}; the fields are {', '.join(fields)}")
    if isinstance(a, np.ndarray):
        return a[name]
    dtype, offset = fields[name][:2]
    inner: tuple[int, ...] = ()
    while dtype.subdtype is not None:
        inner += dtype.shape
        dtype = dtype.subdtype[0]
    strides = (*a.strides, *_c_strides(inner, dtype.itemsize))
    return _view_of(a, (*a.shape, *inner), strides, offset, dtype)
