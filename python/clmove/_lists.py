"""Index lists as NumPy reads them, and the shapes that they give a move."""

import hashlib
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pyopencl.array import Array

from clmove._events import finish_transfers
from clmove._intake import GivenArray
from clmove._native import MAX_AXES, View, check_array
from clmove._views import AnyArray, broadcast, source_view

Indices: TypeAlias = GivenArray | Sequence[Any] | int | np.integer[Any]


def _from_python(indices: object, name: str) -> NDArray[Any]:
    is_list = isinstance(indices, Sequence) and not isinstance(indices, str | bytes)
    if not is_list and not isinstance(indices, int | np.integer):
        raise TypeError(f"{name} must be an array or a list, not {type(indices).__name__}")
    try:
        array = np.asarray(indices)
    except ValueError:
        raise ValueError(f"{name} is a list of lists whose lengths differ") from None
    if array.size == 0:
        return array.astype(np.int64)
    # NumPy finds no integer type for these.
    if array.dtype.kind in "Of" and all(type(i) is int for i in np.array(indices, object).flat):
        raise IndexError(f"{name} has an index beyond 64 bits, which is outside every axis")
    return array


def _rows_of_mask(mask: AnyArray, name: str, indexed: AnyArray) -> NDArray[np.intp]:
    if isinstance(mask, Array):
        raise TypeError(
            f"{name} is a mask on the device, so the number of its rows is not known; "
            "give the mask on the host, or integers"
        )
    if mask.ndim != 1:
        raise TypeError(
            f"{name} is a mask of {mask.ndim} axes, and a move indexes one; "
            "give a mask of one axis, or integers"
        )
    if len(mask) != indexed.shape[0]:
        raise IndexError(
            f"{name} is a mask of length {len(mask)}, for an axis of length {indexed.shape[0]}"
        )
    return np.flatnonzero(mask)


def index_array(indices: Indices, name: str, indexed: AnyArray) -> AnyArray:
    """The integers that select along the first axis of `indexed`."""
    finish_transfers(indices)
    # To NumPy, a tuple has an index for each axis, as that of np.nonzero does.
    if isinstance(indices, tuple) and len(indices) == 1 and not np.isscalar(indices[0]):
        indices = indices[0]
    elif isinstance(indices, tuple) and min(len(indices), len(indexed.shape)) > 1:
        raise TypeError(
            f"{name} is a tuple, which would index several axes, and a move indexes the first; "
            "give a list for that, or index a flat view with np.ravel_multi_index"
        )
    if isinstance(indices, Array | np.ndarray):
        check_array(indices, name)
        array = indices
    else:
        array = _from_python(indices, name)
    if array.dtype.kind not in "biu":
        raise TypeError(f"{name} must hold integers of up to 64 bits, not {array.dtype}")
    if not indexed.shape:
        raise ValueError(f"{name} is given for an array that has no axis")
    return _rows_of_mask(array, name, indexed) if array.dtype.kind == "b" else array


def fingerprint(indices: AnyArray) -> object:
    """What a plan takes as fixed about a list."""
    if isinstance(indices, Array):
        return indices.dtype.str
    return indices.shape, hashlib.sha256(indices.astype(np.int64).tobytes()).digest()


def _list_view(indices: AnyArray, name: str) -> View:
    view = source_view(indices, name)
    view.set_type(indices.dtype)
    return view


def _gathering_views(
    src: AnyArray, indices: AnyArray, selected: tuple[int, ...], axes: int
) -> tuple[View, View]:
    """The views of `src` and its list, with `src[indices]` broadcast to the shape `selected`.

    The first `axes` of that shape count positions, and the others are those of a row.
    """
    gathered = (*indices.shape, *src.shape[1:])
    if gathered == selected and axes == len(indices.shape):
        return source_view(src, "src"), _list_view(indices, "src_indices")
    # Each axis with its steps through the list, and through a row.
    steps = [(stride, 0) for stride in indices.strides]
    steps += [(0, stride) for stride in src.strides[1:]]
    extra = len(gathered) - len(selected)
    fitted = (1,) * -extra + gathered[max(extra, 0) :]
    steps = [(0, 0)] * -extra + steps[max(extra, 0) :]
    if any(length != 1 for length in gathered[: max(extra, 0)]) or any(
        length not in (1, wanted) for length, wanted in zip(fitted, selected, strict=True)
    ):
        raise ValueError(
            f"cannot broadcast what src_indices selects, of shape {gathered}, "
            f"to the shape {selected} in dst"
        )
    steps = [(0, 0) if length == 1 else step for length, step in zip(fitted, steps, strict=True)]
    if any(in_row for _, in_row in steps[:axes]) or any(in_list for in_list, _ in steps[axes:]):
        raise ValueError(
            f"the rows of dst have the shape {selected[axes:]} and those of src {src.shape[1:]}, "
            "so one list would run along the other's rows; gather first, and then scatter"
        )
    row_strides = [in_row for _, in_row in steps[axes:]]
    source = View(src, "src", ((src.shape[0], *selected[axes:]), (src.strides[0], *row_strides)))
    list_strides = [in_list for in_list, _ in steps[:axes]]
    listed = View(indices, "src_indices", (selected[:axes], list_strides))
    listed.set_type(indices.dtype)
    return source, listed


def select(
    dst: AnyArray, src: AnyArray, lists: dict[str, AnyArray]
) -> tuple[View, dict[str, View]]:
    """The view of `src` and those of the lists, broadcast to what the move selects of `dst`."""
    selected = tuple(dst.shape)
    if not lists:
        return broadcast(View(src, "src"), selected), {}
    views = {}
    if (rows := lists.get("dst_indices")) is not None:
        axes = len(rows.shape)
        selected = (*rows.shape, *selected[1:])
        if len(selected) > MAX_AXES:
            raise ValueError(f"dst_indices selects {len(selected)} axes; the limit is {MAX_AXES}")
        views["dst_indices"] = _list_view(rows, "dst_indices")
    else:
        axes = max(len(selected) - len(src.shape[1:]), 0)
    if "src_indices" not in lists:
        return broadcast(View(src, "src"), selected, "the listed rows of dst,"), views
    source, views["src_indices"] = _gathering_views(src, lists["src_indices"], selected, axes)
    return source, views
