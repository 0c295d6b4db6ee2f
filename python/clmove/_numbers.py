"""NumPy's dtypes as the C library's number types."""

from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray
from pyopencl.array import Array

from clmove._events import finish_transfers
from clmove._library import TYPES, View

Casting: TypeAlias = Literal["no", "equiv", "safe", "same_kind", "unsafe"]

CASTINGS = get_args(Casting)
_REALS = {2: "half", 4: "float", 8: "double"}


def _type_name(dtype: np.dtype[Any]) -> str | None:
    if dtype.kind in "biu":
        return dtype.name
    if dtype.kind in "fc":
        return _REALS.get(dtype.itemsize // (2 if dtype.kind == "c" else 1))
    return None


def set_type(view: View, dtype: np.dtype[Any]) -> None:
    view.type = TYPES.index(_type_name(dtype) or "opaque")
    view.swapped = view.type and not dtype.isnative


def check_casting(dst: np.dtype[Any], src: np.dtype[Any], op: str, casting: Casting) -> None:
    if casting not in CASTINGS:
        raise ValueError(f"casting must be one of {', '.join(CASTINGS)}, not {casting!r}")
    if dst == src and op == "copy":
        return
    for name, dtype in (("dst", dst), ("src", src)):
        if _type_name(dtype) is None:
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


def element_bytes(value: Any, dtype: np.dtype[Any]) -> bytes:
    if value is None or isinstance(value, Array):
        raise TypeError(f"value must be a scalar on the host, not {type(value).__name__}")
    if isinstance(value, np.ndarray | list) and np.size(value) != 1:
        raise ValueError(f"value must be one element, not {np.size(value)}; use copy for arrays")
    finish_transfers(value)
    element = np.zeros(1, dtype)
    try:
        element[...] = value
    except OverflowError as error:
        raise ValueError(f"value {value!r} does not fit the dtype {dtype}") from error
    _clear_padding(element)
    return element.tobytes()
