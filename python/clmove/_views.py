"""Arrays as the C library's views."""

from collections.abc import Iterator
from typing import Any, TypeAlias, cast

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray
from pyopencl.array import Array

from clmove._native import View

AnyArray: TypeAlias = Array | NDArray[Any]


def home_of(array: object) -> cl.Context | None:
    """The context of a device array, which has none of its own if it was made from a buffer."""
    if not isinstance(array, Array):
        return None
    if array.context is None and isinstance(array.base_data, cl.MemoryObjectHolder):
        return cast(cl.Context, array.base_data.get_info(cl.mem_info.CONTEXT))
    return array.context


def in_two_contexts(dst: object, src: object) -> bool:
    first, second = home_of(dst), home_of(src)
    return first is not None and second is not None and first != second


def owners_of(view: object) -> Iterator[object]:
    """What a NumPy array or a memoryview is a view of, and what that is a view of, and so on."""
    while isinstance(view, np.ndarray | memoryview):
        view = view.base if isinstance(view, np.ndarray) else view.obj
        yield view


def _has_room_for_a_field(dtype: np.dtype[Any]) -> bool:
    """Whether a gap is too wide for C's padding, even if each field is aligned like a vector."""
    fields = sorted((field[1], field[0].itemsize) for field in (dtype.fields or {}).values())
    end, largest = 0, 1
    for offset, size in fields:
        alignment = 1 << max(size - 1, 0).bit_length()
        if offset - end >= alignment:
            return True
        end, largest = max(end, offset + size), max(largest, alignment)
    return dtype.itemsize - end >= largest


def _structs_in(dtype: np.dtype[Any]) -> Iterator[np.dtype[Any]]:
    """The dtype itself, and the nested ones."""
    if names := dtype.base.names:
        yield dtype.base
        for name in names:
            yield from _structs_in(dtype.base[name])


def omits_fields(array: NDArray[Any]) -> bool:
    """Whether this is `a[["x", "z"]]`, where what looks like padding is the other fields of `a`."""
    dtype = array.dtype
    if dtype.names is None:
        return False
    if sum(dtype[name].itemsize for name in dtype.names) == dtype.itemsize:
        return False
    chain = [owner.dtype for owner in (array, *owners_of(array)) if hasattr(owner, "dtype")]
    for whole in (struct for given in chain for struct in _structs_in(given)):
        if whole.itemsize == dtype.itemsize and set(whole.names or ()) > set(dtype.names):
            return True
    # If `a` is itself a view of an array of another dtype, NumPy has forgotten it.
    is_original = any(struct == dtype for struct in _structs_in(chain[-1]))
    return not is_original and _has_room_for_a_field(dtype)


def destination_view(dst: AnyArray, name: str = "dst") -> View:
    view = View(dst, name)
    if isinstance(dst, np.ndarray):
        if not dst.flags.writeable:
            raise ValueError(f"{name} is read-only")
        if omits_fields(dst):
            raise ValueError(
                f"{name} is a view of some fields, and elements move whole; use member"
            )
    return view


def broadcast(view: View, shape: tuple[int, ...], target: str = "dst") -> View:
    """Repeats the view of a source to the `shape` of `target`, and returns it."""
    if not view.broadcast(shape):
        raise ValueError(f"cannot broadcast src of shape {view.shape} to {target} of shape {shape}")
    return view


def source_view(array: AnyArray, name: str) -> View:
    """Its axes of length 1 have no stride, like those of a source that is broadcast."""
    return broadcast(View(array, name), array.shape)
