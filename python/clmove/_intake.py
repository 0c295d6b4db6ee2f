"""What callers may give as an array, and the two kinds that the rest of the package knows."""

from typing import Any, Protocol, TypeAlias

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray
from pyopencl.array import Array

from clmove import _svm
from clmove._contexts import check_queue


class _HasBuffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


class _HasInterface(Protocol):
    @property
    def __array_interface__(self) -> Any: ...


class _IsSvm(Protocol):
    @property
    def svm_ptr(self) -> int: ...


HostArray: TypeAlias = NDArray[Any] | _HasBuffer | _HasInterface
GivenArray: TypeAlias = Array | _IsSvm | HostArray

# NumPy's scalars and their classes offer both protocols, and are no arrays. The others are common.
_AS_THEY_ARE = (np.ndarray, type(None), Array, np.generic, type, int, float, list, tuple, str)


def _is_snapshot(array: NDArray[Any], given: Any) -> bool:
    """Whether `given`, which has described `array`, hands out a new copy each time."""
    return array.size > 0 and np.asarray(given).ctypes.data != array.ctypes.data


def _from_interface(given: Any, name: str) -> NDArray[Any]:
    interface = given.__array_interface__
    if isinstance(interface, dict) and interface.get("mask") is not None:
        raise TypeError(f"{name} is a masked array; move its data and its mask separately")
    fields = interface.get("descr", ()) if isinstance(interface, dict) else ()
    if len(fields) > 1 and not all(field[0] for field in fields):
        raise TypeError(
            f"{name} describes structs with gaps, which may hold other fields; "
            "give the NumPy array behind it"
        )
    array = np.asarray(given)
    # It would never see what is written there.
    if array.flags.writeable and _is_snapshot(array, given):
        array = array.view()
        array.flags.writeable = False
    return array


def as_host_array(given: Any, name: str) -> Any:
    """A NumPy array over the very memory of `given`, or else `given` itself."""
    # A bare SVM allocation has no shape, and the host may not be free to touch it.
    if isinstance(given, (_AS_THEY_ARE, _svm.SVM_POINTER)):
        return given
    try:
        exported = memoryview(given)
    except TypeError:
        return _from_interface(given, name) if hasattr(given, "__array_interface__") else given
    except (BufferError, ValueError) as error:
        raise ValueError(f"{name} does not export its memory: {error}") from None
    try:
        return np.asarray(exported)
    except (BufferError, NotImplementedError, RuntimeError, ValueError) as error:
        raise TypeError(f"{name} has a buffer that NumPy cannot describe: {error}") from None


def as_array(queue: cl.CommandQueue, given: Any, name: str) -> Any:
    """A NumPy array, or a device array in a buffer, over the very memory of `given`.

    What is no array comes back as it is, for the caller to take or to refuse.
    """
    if isinstance(given, Array):
        if not isinstance(given.base_data, _svm.SVM_POINTER):
            return given
        check_queue(queue)
        return _svm.from_array(queue, given, name)
    if _svm.is_tag(given):
        check_queue(queue)
        return _svm.from_tag(queue, given, name)
    return as_host_array(given, name)


def as_kept_array(queue: cl.CommandQueue, given: Any, name: str) -> Any:
    """`as_array` for an object that reads it again in each run."""
    array = as_array(queue, given, name)
    is_described = array is not given and hasattr(given, "__array_interface__")
    if is_described and isinstance(array, np.ndarray) and _is_snapshot(array, given):
        raise ValueError(
            f"{name} describes a new copy of its data each time, so it is read-only and no run "
            "would see it change; give numpy.asarray of it"
        )
    return array
