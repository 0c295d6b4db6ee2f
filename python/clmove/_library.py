"""The C library through ctypes: its structs, its functions, and its errors as exceptions."""

import ctypes
import itertools
import numbers
import os
import sys
import weakref
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int, c_int32, c_int64, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any

MAX_AXES = 16


class Error(RuntimeError):
    """A failure of the device, its driver or a kernel's build. `status` is OpenCL's code."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class View(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("buffer", c_void_p),
        ("host", c_void_p),
        ("host_size", c_size_t),
        ("offset", c_int64),
        ("element_size", c_size_t),
        ("rank", c_int),
        ("shape", c_int64 * MAX_AXES),
        ("strides", c_int64 * MAX_AXES),
        ("type", c_int),
        ("swapped", c_uint32),
    )


class MoveOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("operation", c_int),
        ("dst_indices", POINTER(View)),
        ("src_indices", POINTER(View)),
        ("negative_indices", c_uint32),
    )


class BadIndex(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("move", c_size_t),
        ("in_dst", c_uint32),
        ("position", c_size_t),
    )


class ContextOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("route", c_int),
        ("device_shape", c_int),
        ("max_group_size", c_size_t),
        ("streaming_bytes", c_size_t),
        ("transfer", c_int),
        ("threads", c_size_t),
        ("staging_bytes", c_size_t),
    )


class ContextInfo(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("device_shape", c_int),
        ("compute_units", c_size_t),
        ("group_size", c_size_t),
        ("local_bytes", c_size_t),
        ("streaming_bytes", c_size_t),
        ("programs_built", c_size_t),
        ("shares_host_memory", c_uint32),
        ("threads", c_size_t),
        ("staging_bytes", c_size_t),
    )


class PlanOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("route", c_int),
        ("device_shape", c_int),
        ("transfer", c_int),
        ("staging_bytes", c_size_t),
    )


class PlanInfo(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("moves", c_size_t),
        ("launches", c_size_t),
        ("host_steps", c_size_t),
        ("temporary_bytes", c_size_t),
        ("host_temporary_bytes", c_size_t),
        ("routes", ctypes.c_uint64),
        ("transfer_kinds", ctypes.c_uint64),
        ("transfers", c_size_t),
    )


_OUT = POINTER(c_void_p)
_VIEW = POINTER(View)
_END = (c_void_p, c_void_p, _VIEW)
_MEMBERS = (POINTER(c_char_p), POINTER(c_size_t), POINTER(c_size_t))
_EVENTS = (c_uint32, POINTER(c_void_p), _OUT)

_TEXT_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "clmv_version": (),
    "clmv_last_error": (),
    "clmv_kernel_header": (),
    "clmv_type_name": (c_int,),
    "clmv_operation_name": (c_int,),
    "clmv_route_name": (c_int,),
    "clmv_transfer_name": (c_int,),
}

_STATUS_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "clmv_context_create": (c_void_p, c_void_p, POINTER(ContextOptions), _OUT),
    "clmv_context_release": (c_void_p,),
    "clmv_context_get_info": (c_void_p, POINTER(ContextInfo)),
    "clmv_host_alloc": (c_void_p, c_size_t, _OUT),
    "clmv_host_free": (c_void_p, c_void_p),
    "clmv_copy_across": (*_END, *_END, c_uint32, POINTER(c_void_p)),
    "clmv_enqueue_move": (c_void_p, c_void_p, _VIEW, _VIEW, POINTER(MoveOptions), *_EVENTS),
    "clmv_context_check_indices": (c_void_p, c_void_p, c_void_p),
    "clmv_enqueue_fill": (c_void_p, c_void_p, _VIEW, c_char_p, *_EVENTS),
    "clmv_plan_create": (c_void_p, POINTER(PlanOptions), _OUT),
    "clmv_plan_add_move": (c_void_p, _VIEW, _VIEW, POINTER(MoveOptions)),
    "clmv_plan_check_indices": (c_void_p, POINTER(BadIndex)),
    "clmv_plan_build": (c_void_p,),
    "clmv_enqueue_plan": (c_void_p, c_void_p, *_EVENTS),
    "clmv_plan_rebind": (c_void_p, c_size_t, POINTER(_VIEW), POINTER(_VIEW)),
    "clmv_plan_get_info": (c_void_p, POINTER(PlanInfo)),
    "clmv_plan_explain": (c_void_p, POINTER(c_char_p)),
    "clmv_plan_release": (c_void_p,),
    "clmv_check_layout": (c_void_p, c_char_p, c_char_p, c_char_p, c_size_t, c_size_t, *_MEMBERS),
}

# clmove's own codes, all of which blame an argument, start here and count down.
_FIRST_OWN_STATUS = -9000
_EXCEPTIONS: dict[int, type[Exception]] = {-9009: IndexError, -9010: TypeError}


def _raise_on_failure(status: Any, *_call: Any) -> Any:
    if status == 0:
        return status
    message = library.clmv_last_error().decode(errors="replace")
    if status <= _FIRST_OWN_STATUS:
        raise _EXCEPTIONS.get(status, ValueError)(message)
    raise Error(message, status)


def _load() -> ctypes.CDLL:
    suffix = "dylib" if sys.platform == "darwin" else "so"
    path = Path(__file__).with_name(f"libclmove.{suffix}")
    try:
        loaded = ctypes.CDLL(str(path))
    except OSError as error:
        raise ImportError(
            f"cannot load clmove's C library ({error}); install the package with pip, "
            "on a system that has an OpenCL loader"
        ) from error
    for name, arguments in (_TEXT_FUNCTIONS | _STATUS_FUNCTIONS).items():
        function = getattr(loaded, name)
        function.argtypes = arguments
        function.restype = c_char_p if name in _TEXT_FUNCTIONS else c_int32
        if name in _STATUS_FUNCTIONS:
            function.errcheck = _raise_on_failure
    return loaded


library = _load()


def _names(name_of: Callable[[int], bytes]) -> list[str]:
    return [name.decode() for name in itertools.takewhile(bool, map(name_of, itertools.count()))]


# The names of the values of the library's enums.
TYPES = _names(library.clmv_type_name)
OPERATIONS = _names(library.clmv_operation_name)
ROUTES = _names(library.clmv_route_name)
TRANSFERS = _names(library.clmv_transfer_name)


def number_of(name: str, choices: list[str], what: str) -> int:
    if name not in choices:
        raise ValueError(f"{what} must be one of {', '.join(choices)}, not {name!r}")
    return choices.index(name)


def release_with(owner: object, release: Callable[..., object], *arguments: object) -> None:
    """Calls `release` when `owner` goes, unless that is at exit or in a forked child.

    The driver may be gone by then, and a child has none of its threads.
    """
    process = os.getpid()
    weakref.finalize(owner, lambda: os.getpid() == process and release(*arguments)).atexit = False


def size_option(value: int | None, name: str) -> int:
    """The value for a `size_t` field whose default is 0."""
    if value is None:
        return 0
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer or None, not {value!r}")
    if not 0 < value <= sys.maxsize:
        raise ValueError(f"{name} must be positive and fit 63 bits, not {value}")
    return int(value)


def version() -> str:
    return str(library.clmv_version().decode())
