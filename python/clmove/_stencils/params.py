"""The params of a stencil: scalars on the host or the device, and arrays that its body indexes."""

import numbers
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from clmove._arrays import to_device
from clmove._events import finish_transfers
from clmove._numbers import element_of


def _is_table(value: object) -> bool:
    return isinstance(value, Array) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _table(queue: cl.CommandQueue, value: Any) -> Array:
    if isinstance(value, Array):
        return value
    table = to_device(queue, value.astype(value.dtype.newbyteorder("="), copy=False))
    queue.flush()  # a run on another queue may wait for it
    return table


def _dtype_of(value: object, real: np.dtype[Any]) -> np.dtype[Any]:
    if isinstance(value, np.generic | np.ndarray) and value.dtype.kind in "biuf":
        return value.dtype.newbyteorder("=")
    if isinstance(value, bool):
        return np.dtype(bool)
    if isinstance(value, numbers.Integral):
        if int(value) >= 2**63:
            return np.dtype(np.uint64)
        return np.dtype(np.int32 if -(2**31) <= int(value) < 2**31 else np.int64)
    if isinstance(value, numbers.Real):
        return real
    raise TypeError(f"it must be a real number or an array, not {type(value).__name__}")


def _scalar(value: Any, dtype: np.dtype[Any]) -> Any:
    is_real = type(value) is float or _dtype_of(value, np.dtype(float)).kind == "f"
    if is_real and dtype.kind != "f":
        raise TypeError(
            f"it has the type {dtype}, which cannot hold {value!r}; create it as a float"
        )
    return element_of(value, dtype)[()]


def real_type(device: cl.Device, arrays: Iterable[Any]) -> np.dtype[Any]:
    """That of a Python float: a double beside any array of 64 bits, if the device has doubles."""
    dtypes = [array.dtype for array in arrays if _is_table(array)]
    wide = any(dtype.itemsize == (16 if dtype.kind == "c" else 8) for dtype in dtypes)
    return np.dtype("f8" if wide and device.double_fp_config else "f4")


def first_value(queue: cl.CommandQueue, value: Any, real: np.dtype[Any]) -> Any:
    """An array on the device or a NumPy scalar. A Python float has the type `real`."""
    finish_transfers(value)
    return _table(queue, value) if _is_table(value) else _scalar(value, _dtype_of(value, real))


def later_value(queue: cl.CommandQueue, value: Any, old: Any) -> Any:
    """The same, of the kind and the type of the old value."""
    is_table = _is_table(old)
    if _is_table(value) != is_table:
        raise TypeError(f"it is {'an array' if is_table else 'a scalar'}, and must stay one")
    finish_transfers(value)
    return _table(queue, value) if is_table else _scalar(value, old.dtype)


def is_host_scalar(value: object) -> bool:
    """Whether it is a NumPy array without axes, which each run reads again."""
    return isinstance(value, np.ndarray) and value.ndim == 0


def refuse_written(scalars: Mapping[str, Any], written: Iterable[object]) -> None:
    """A run would otherwise depend on how it is cut into parts."""
    for array in written:
        for name, scalar in scalars.items():
            if isinstance(array, np.ndarray) and np.shares_memory(scalar, array):
                raise ValueError(f'param "{name}" shares memory with an array that the run writes')
