"""Arrays as the C library's views."""

import ctypes
from collections.abc import Sequence
from typing import Any, TypeAlias, cast

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray
from pyopencl.array import Array

from clmove._library import MAX_AXES, View

AnyArray: TypeAlias = Array | NDArray[Any]


def check_array(array: object, name: str) -> None:
    if isinstance(array, np.generic | int | float | complex):
        hint = "; fill, Fill and scatter take scalars" if name == "src" else ""
        raise TypeError(f"{name} must be an array, not a scalar{hint}")
    if not isinstance(array, Array | np.ndarray):
        raise TypeError(
            f"{name} must be a pyopencl.array.Array or a numpy.ndarray, not {type(array).__name__}"
        )
    if isinstance(array, np.ma.MaskedArray):
        raise TypeError(f"{name} is a masked array; move its data and its mask separately")
    if array.dtype.itemsize == 0:
        raise TypeError(f"{name} has the dtype {array.dtype}, whose elements have no bytes")
    if array.dtype.hasobject:
        raise TypeError(f"{name} has the dtype {array.dtype}, which holds Python objects")
    if len(array.shape) > MAX_AXES:
        raise ValueError(f"{name} has {len(array.shape)} axes; the limit is {MAX_AXES}")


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


def make_view(array: AnyArray, name: str, shape: Sequence[int], strides: Sequence[int]) -> View:
    offset = array.offset if isinstance(array, Array) else 0
    # ctypes would wrap these around without a word.
    if any(not -(2**63) <= number < 2**63 for number in (offset, *shape, *strides)):
        raise ValueError(f"the shape, strides or offset of {name} overflow 64 bits")
    view = View(
        struct_size=ctypes.sizeof(View),
        offset=offset,
        element_size=array.dtype.itemsize,
        rank=len(shape),
        shape=tuple(shape),
        strides=tuple(strides),
    )
    if isinstance(array, np.ndarray):
        view.host = array.ctypes.data
    elif isinstance(array.base_data, cl.MemoryObjectHolder):
        view.buffer = array.base_data.int_ptr
    elif array.base_data is not None:
        raise TypeError(f"{name} must be in a buffer, not in {type(array.base_data).__name__}")
    return view


def _omits_fields(array: NDArray[Any]) -> bool:
    """Whether this is `a[["x", "z"]]`, where what looks like padding is the other fields of `a`."""
    dtype = array.dtype
    if dtype.names is None or not isinstance(array.base, np.ndarray):
        return False
    if sum(dtype[name].itemsize for name in dtype.names) == dtype.itemsize:
        return False
    candidates = [array.base.dtype]
    while candidates:
        whole = candidates.pop().base
        names = whole.names or ()
        if whole.itemsize == dtype.itemsize and set(names) > set(dtype.names):
            return True
        candidates += [whole[name] for name in names]
    return False


def destination_view(dst: AnyArray, name: str = "dst") -> View:
    check_array(dst, name)
    if isinstance(dst, np.ndarray) and not dst.flags.writeable:
        raise ValueError(f"{name} is read-only")
    if isinstance(dst, np.ndarray) and _omits_fields(dst):
        raise ValueError(f"{name} is a view of some fields, and elements move whole; use member")
    return make_view(dst, name, dst.shape, dst.strides)


def _broadcast_strides(src: AnyArray, shape: tuple[int, ...], target: str) -> list[int]:
    """Follows NumPy's assignment, which also drops leading axes of length 1."""
    axes = list(zip(src.shape, src.strides, strict=True))
    while len(axes) > len(shape) and axes[0][0] == 1:
        del axes[0]
    axes = [(1, 0)] * (len(shape) - len(axes)) + axes
    if len(axes) > len(shape) or any(
        length not in (1, wanted) for (length, _), wanted in zip(axes, shape, strict=True)
    ):
        raise ValueError(f"cannot broadcast src of shape {src.shape} to {target} of shape {shape}")
    return [0 if length == 1 else stride for length, stride in axes]


def source_view(array: AnyArray, name: str, shape: tuple[int, ...], target: str = "dst") -> View:
    """The view of a checked array, broadcast to the `shape` of `target`."""
    return make_view(array, name, shape, _broadcast_strides(array, shape, target))
