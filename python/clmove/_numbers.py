"""NumPy's dtypes as the C library's number types, and the values that they can hold."""

import math
import numbers
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray
from pyopencl.array import Array

from clmove._events import finish_transfers
from clmove._native import TYPE_OPAQUE, type_of

Casting: TypeAlias = Literal["no", "equiv", "safe", "same_kind", "unsafe"]

CASTINGS = get_args(Casting)


def check_casting(dst: np.dtype[Any], src: np.dtype[Any], op: str, casting: Casting) -> None:
    if casting not in CASTINGS:
        raise ValueError(f"casting must be one of {', '.join(CASTINGS)}, not {casting!r}")
    if dst == src and op == "copy":
        return
    for name, dtype in (("dst", dst), ("src", src)):
        if type_of(dtype) == TYPE_OPAQUE:
            cause = (
                f"cannot {op}"
                if dst == src
                else f"the dtypes differ: {dst} in dst and {src} in src"
            )
            raise TypeError(
                f"{cause}, and the dtype of {name} is not one of the number types "
                "(bool, integers, float16 to float64, complex64 and complex128); "
                "view a vector type as an array of those"
            )
    if not np.can_cast(src, dst, casting):
        raise TypeError(f"cannot cast src from {src} to {dst} under the rule {casting!r}")
    if op in ("add", "subtract"):
        common = np.result_type(dst, src)
        if not np.can_cast(common, dst.newbyteorder("="), casting):
            raise TypeError(
                f"cannot {op}: the result is {common}, "
                f"which the rule {casting!r} does not cast to {dst}"
            )
    if src.kind == "c" and dst.kind == "b":
        raise TypeError(f"cannot convert {src} to bool")


def _clear_padding(element: NDArray[Any]) -> None:
    """NumPy leaves arbitrary bytes beside the ten of an x87 long double."""
    dtype = element.dtype
    for name in dtype.names or ():
        _clear_padding(element[name])
    if dtype.char in "gG" and np.finfo(np.longdouble).nmant == 63:
        numbers = element.view(np.uint8).reshape(-1, np.dtype(np.longdouble).itemsize)
        (numbers if dtype.isnative else numbers[:, ::-1])[:, 10:] = 0


def _rounds_to(number: Any, stored: Any) -> bool:
    """Rounding may change digits, but makes no finite number infinite."""
    return abs(stored) != math.inf or bool(number == float(stored))


def _store_number(element: NDArray[Any], value: Any) -> bool:
    kind = element.dtype.kind
    number = value.item() if isinstance(value, np.generic) else value
    if not isinstance(number, numbers.Number):
        raise TypeError(f"value must be a number for the dtype {element.dtype}, not {value!r}")
    is_complex = isinstance(number, complex | np.complexfloating)
    if is_complex and kind != "c":
        raise TypeError(f"value {value!r} is complex, and the dtype {element.dtype} is not")
    given: Any = number
    # A NumPy scalar of the same type keeps its bits, as those of a signalling NaN.
    element[...] = value
    stored = element.item()
    if kind in "biu":
        return bool(stored == given)
    return _rounds_to(given.real, stored.real) and _rounds_to(given.imag, stored.imag)


def _store_struct(element: NDArray[Any], value: Any) -> None:
    """As in NumPy, members go by position, and one number goes to all."""
    names = element.dtype.names or ()
    if isinstance(value, np.void) and value.dtype.names:
        value = tuple(value[name] for name in value.dtype.names)
    parts = value if isinstance(value, tuple) else (value,) * len(names)
    if len(parts) != len(names):
        raise ValueError(f"value has {len(parts)} members, and the dtype has {len(names)}")
    for name, part in zip(names, parts, strict=True):
        member = element[name]
        for index in np.ndindex(member.shape):
            _store(member[(*index, ...)], _part_at(part, index, member))


def _part_at(value: Any, index: tuple[int, ...], member: NDArray[Any]) -> Any:
    """What NumPy's broadcasting gives one element of a struct's member, as it was given."""
    if not index:
        return value
    if member.dtype.names and isinstance(value, list):
        return _part_at(value[index[0] if len(value) != 1 else 0], index[1:], member)
    if member.dtype.names and isinstance(value, tuple):
        return value
    given = value if isinstance(value, np.ndarray | np.generic) else np.array(value, object)
    return np.broadcast_to(given, member.shape)[index]


def _store_other(element: NDArray[Any], value: Any) -> bool:
    """Texts, raw bytes and times, which NumPy cuts to the dtype's length or unit."""
    element[...] = value
    kind = element.dtype.kind
    if kind in "mM" and isinstance(value, numbers.Integral) and not isinstance(value, np.generic):
        return True
    if kind == "V":
        return len(bytes(value).rstrip(b"\0")) <= element.itemsize
    whole = np.array(value, kind + "8" if kind in "mM" else kind)
    return bool(np.array_equal(element, whole, equal_nan=kind in "mM"))


def _store(element: NDArray[Any], value: Any) -> None:
    """Sets an array without axes, unless that would cut or wrap the value."""
    if isinstance(value, np.ndarray):
        value = value.reshape(())[()]
    if element.dtype.names is not None:
        _store_struct(element, value)
        return
    store = _store_number if element.dtype.kind in "biufc" else _store_other
    try:
        with np.errstate(all="ignore"):
            fits = store(element, value)
    except OverflowError:
        fits = False
    except ValueError:
        if element.dtype.kind not in "iu":
            raise
        fits = False  # a NaN
    if not fits:
        raise ValueError(f"value {value!r} does not fit the dtype {element.dtype}")


def _safe_ranges() -> dict[tuple[type, np.dtype[Any]], tuple[float, float]]:
    """The Python numbers that a dtype holds without a doubt, by their class and that dtype."""
    ranges: dict[tuple[type, np.dtype[Any]], tuple[float, float]] = {}
    for dtype in map(np.dtype, np.typecodes["AllInteger"]):
        ranges[int, dtype] = np.iinfo(dtype).min, np.iinfo(dtype).max
    for dtype in map(np.dtype, ("f4", "f8")):
        largest = float(np.finfo(dtype).max)
        ranges[int, dtype] = ranges[float, dtype] = -largest, largest
    return ranges


_SAFE_RANGES = _safe_ranges()


def element_of(value: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    """An array without axes that holds `value`. A real number may be rounded, and nothing else."""
    safe = _SAFE_RANGES.get((type(value), dtype))
    if safe is not None and safe[0] <= value <= safe[1]:
        return np.array(value, dtype)
    if value is None or isinstance(value, Array):
        raise TypeError(f"value must be a scalar on the host, not {type(value).__name__}")
    finish_transfers(value)
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, np.ndarray | list) and np.size(value) != 1:
        raise ValueError(f"value must be one element, not {np.size(value)}; use copy for arrays")
    element = np.zeros(1, dtype)
    _store(element.reshape(()), value)
    _clear_padding(element)
    return element.reshape(())


def element_bytes(value: Any, dtype: np.dtype[Any]) -> bytes:
    return element_of(value, dtype).tobytes()
