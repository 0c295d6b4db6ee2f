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
MAX_GRID_AXES = 4
MAX_STENCIL_AXES = 3


class Error(RuntimeError):
    """A failure of the device, of MPI or of a kernel's build. `status` is the C library's."""

    __module__ = "clmove"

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
        ("unique", c_uint32),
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
        ("mailbox_bytes", c_size_t),
        ("predecessor", c_void_p),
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
        ("host_staging_bytes", c_size_t),
        ("device_staging_bytes", c_size_t),
        ("has_double", c_uint32),
        ("checks_indices", c_uint32),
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
        ("host_staging_bytes", c_size_t),
        ("device_staging_bytes", c_size_t),
    )


class HaloOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("faces_only", c_uint32),
        ("route", c_int),
        ("device_shape", c_int),
    )


class FieldOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("grid_axes", c_int),
        ("width", c_int64 * 2 * MAX_GRID_AXES),
        ("rule", c_int * 2 * MAX_GRID_AXES),
        ("value", c_char_p * 2 * MAX_GRID_AXES),
        ("sign", c_int * 2 * MAX_GRID_AXES),
        ("shared", c_uint32 * MAX_GRID_AXES),
    )


class HaloSelection(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("field_count", c_size_t),
        ("fields", POINTER(c_size_t)),
        ("depth", c_int64),
    )


class HaloInfo(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("pack_launches", c_size_t),
        ("unpack_launches", c_size_t),
        ("messages", c_size_t),
        ("send_buffer", c_void_p),
        ("receive_buffer", c_void_p),
        ("send_bytes", c_size_t),
        ("receive_bytes", c_size_t),
        ("device_bytes", c_size_t),
        ("pinned_bytes", c_size_t),
        ("mailboxes", c_size_t),
    )


class HaloMessage(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("rank", c_int),
        ("send_offset", c_size_t),
        ("send_bytes", c_size_t),
        ("receive_offset", c_size_t),
        ("receive_bytes", c_size_t),
    )


class StencilOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("contract", c_uint32),
        ("measure", c_uint32),
        ("schedule", c_int),
        ("depth", c_int),
        ("tile", c_int64 * MAX_STENCIL_AXES),
        ("item", c_int64 * MAX_STENCIL_AXES),
        ("device_shape", c_int),
        ("portable", c_uint32),
    )


class StencilInfo(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("schedule", c_int),
        ("depth", c_int),
        ("tile", c_int64 * MAX_STENCIL_AXES),
        ("item", c_int64 * MAX_STENCIL_AXES),
        ("step", c_int64),
        ("step_seconds", ctypes.c_double),
        ("temporary_bytes", c_size_t),
    )


class Parts(ctypes.Structure):
    """`clmvi_parts` of src/stencil/run/consent.h."""

    _fields_ = (("steps", c_int64), ("ahead", c_int64), ("most", c_int64))


_OUT = POINTER(c_void_p)
_VIEW = POINTER(View)
_END = (c_void_p, c_void_p, _VIEW)
_MEMBERS = (POINTER(c_char_p), POINTER(c_size_t), POINTER(c_size_t))
_EVENTS = (c_uint32, POINTER(c_void_p), _OUT)

_CHOICE = POINTER(HaloSelection)
_BOX = (POINTER(c_int64), POINTER(c_int64))

_NAMED_ARRAY = (c_void_p, c_char_p, _VIEW, POINTER(FieldOptions))
_NEW_STENCIL = (POINTER(StencilOptions), _OUT)

_TEXT_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "clmv_version": (),
    "clmv_last_error": (),
    "clmv_kernel_header": (),
    "clmv_type_name": (c_int,),
    "clmv_operation_name": (c_int,),
    "clmv_route_name": (c_int,),
    "clmv_transfer_name": (c_int,),
    "clmv_rule_name": (c_int,),
    "clmv_schedule_name": (c_int,),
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
    "clmv_plan_add_fill": (c_void_p, _VIEW, c_char_p),
    "clmv_plan_add_move": (c_void_p, _VIEW, _VIEW, POINTER(MoveOptions)),
    "clmv_plan_check_indices": (c_void_p, POINTER(BadIndex)),
    "clmv_plan_build": (c_void_p,),
    "clmv_enqueue_plan": (c_void_p, c_void_p, *_EVENTS),
    "clmv_plan_rebind": (c_void_p, c_size_t, POINTER(_VIEW), POINTER(_VIEW)),
    "clmv_plan_get_info": (c_void_p, POINTER(PlanInfo)),
    "clmv_plan_explain": (c_void_p, POINTER(c_char_p)),
    "clmv_plan_release": (c_void_p,),
    "clmv_halo_create": (c_void_p, POINTER(HaloOptions), _OUT),
    "clmv_halo_add_field": (c_void_p, _VIEW, POINTER(FieldOptions)),
    "clmv_halo_set_grid": (c_void_p, c_int, POINTER(c_int), POINTER(c_uint32), c_int),
    "clmv_halo_set_neighbour": (c_void_p, c_int, POINTER(c_int), c_int),
    "clmv_halo_build": (c_void_p,),
    "clmv_halo_get_interior": (c_void_p, c_size_t, *_BOX),
    "clmv_halo_get_rim": (c_void_p, c_size_t, c_int, c_int, *_BOX),
    "clmv_halo_rebind": (c_void_p, c_size_t, POINTER(_VIEW)),
    "clmv_halo_get_info": (c_void_p, _CHOICE, c_int, POINTER(HaloInfo)),
    "clmv_halo_get_message": (c_void_p, _CHOICE, c_int, c_size_t, POINTER(HaloMessage)),
    "clmv_halo_explain": (c_void_p, POINTER(c_char_p)),
    "clmv_halo_release": (c_void_p,),
    "clmv_halo_group_create": (c_size_t, POINTER(c_void_p), _OUT),
    "clmv_halo_group_release": (c_void_p,),
    **{
        f"clmv_enqueue_halo{kind}_{call}": (c_void_p, c_void_p, *choice, *_EVENTS)
        for kind in ("", "_group")
        for call, choice in {
            "update": [_CHOICE],
            "begin": [_CHOICE],
            "end": [],
            "accumulate": [_CHOICE],
        }.items()
    },
    "clmv_enqueue_halo_pack": (c_void_p, c_void_p, _CHOICE, c_int, *_EVENTS),
    "clmv_enqueue_halo_unpack": (c_void_p, c_void_p, _CHOICE, c_int, *_EVENTS),
    "clmv_stencil_create": (c_void_p, c_char_p, c_int, POINTER(c_int), *_NEW_STENCIL),
    "clmv_stencil_create_from_weights": (
        c_void_p,
        _VIEW,
        POINTER(FieldOptions),
        POINTER(c_int64),
        c_void_p,
        *_NEW_STENCIL,
    ),
    "clmv_stencil_add_field": _NAMED_ARRAY,
    "clmv_stencil_add_input": _NAMED_ARRAY,
    "clmv_stencil_add_param": (c_void_p, c_char_p, c_int, c_char_p),
    "clmv_stencil_add_array_param": (c_void_p, c_char_p, _VIEW),
    "clmv_stencil_build": (c_void_p,),
    "clmv_enqueue_stencil_into": (
        c_void_p,
        c_void_p,
        c_int64,
        c_size_t,
        POINTER(_VIEW),
        POINTER(_VIEW),
        *_EVENTS,
    ),
    "clmv_stencil_set_param": (c_void_p, c_char_p, c_int, c_char_p),
    "clmv_stencil_set_step": (c_void_p, c_int64),
    "clmv_stencil_rebind": (c_void_p, c_size_t, POINTER(c_char_p), POINTER(_VIEW)),
    "clmv_stencil_get_info": (c_void_p, POINTER(StencilInfo)),
    "clmv_stencil_explain": (c_void_p, POINTER(c_char_p)),
    "clmv_stencil_release": (c_void_p,),
    "clmv_impl_halo_refuse": (c_void_p, c_char_p, c_int32, c_char_p),
    "clmv_impl_stencil_pause": (c_void_p, c_int32, c_char_p),
    "clmv_impl_stencil_set_parts": (c_void_p, POINTER(Parts)),
    "clmv_impl_stencil_set_tables": (c_void_p, c_size_t, POINTER(c_char_p), POINTER(_VIEW)),
    "clmv_check_layout": (c_void_p, c_char_p, c_char_p, c_char_p, c_size_t, c_size_t, *_MEMBERS),
}

# clmove's own codes start here and count down. All but that of MPI blame an argument.
_FIRST_OWN_STATUS = -9000
_MPI_STATUS = -9011
_EXCEPTIONS: dict[int, type[Exception]] = {-9009: IndexError, -9010: TypeError}

BAD_ARGUMENTS = (TypeError, ValueError, IndexError)


# These carry other exceptions of Python to the other ranks. No call of C has a positive status.
_RAISED_STATUS = 1
_INTERRUPTED_STATUS = 2


def status_of(error: BaseException) -> tuple[int, bytes]:
    """A status and a sentence that become a like exception on another rank."""
    statuses: dict[type[BaseException], int] = {kind: code for code, kind in _EXCEPTIONS.items()}
    statuses |= {ValueError: _FIRST_OWN_STATUS, KeyboardInterrupt: _INTERRUPTED_STATUS}
    status = next((code for kind, code in statuses.items() if isinstance(error, kind)), 0)
    if isinstance(error, Error):
        status = error.status
    sentence = str(error) if status and str(error) else repr(error)
    return status or _RAISED_STATUS, sentence.encode(errors="replace")


def _raise_on_failure(status: Any, *_call: Any) -> Any:
    if status == 0:
        return status
    message = library.clmv_last_error().decode(errors="replace")
    if status == _INTERRUPTED_STATUS:
        raise KeyboardInterrupt(message)
    if status <= _FIRST_OWN_STATUS and status != _MPI_STATUS:
        raise _EXCEPTIONS.get(status, ValueError)(message)
    raise Error(message, status)


def load(name: str, advice: str, functions: dict[str, tuple[Any, ...]]) -> ctypes.CDLL:
    """One of the package's C libraries, with the arguments of its functions."""
    suffix = "dylib" if sys.platform == "darwin" else "so"
    try:
        loaded = ctypes.CDLL(str(Path(__file__).with_name(f"lib{name}.{suffix}")))
    except OSError as error:
        raise ImportError(
            f"cannot load lib{name} ({error}); install the package with pip, "
            f"on a system that has {advice}"
        ) from error
    for symbol, arguments in functions.items():
        function = getattr(loaded, symbol)
        function.argtypes = arguments
        function.restype = c_char_p if symbol in _TEXT_FUNCTIONS else c_int32
        if symbol not in _TEXT_FUNCTIONS:
            function.errcheck = _raise_on_failure
    return loaded


library = load("clmove", "an OpenCL loader", _TEXT_FUNCTIONS | _STATUS_FUNCTIONS)


def _names(name_of: Callable[[int], bytes]) -> list[str]:
    return [name.decode() for name in itertools.takewhile(bool, map(name_of, itertools.count()))]


# The names of the values of the library's enums.
TYPES = _names(library.clmv_type_name)
OPERATIONS = _names(library.clmv_operation_name)
ROUTES = _names(library.clmv_route_name)
TRANSFERS = _names(library.clmv_transfer_name)
RULES = _names(library.clmv_rule_name)
SCHEDULES = _names(library.clmv_schedule_name)
DEVICE_SHAPES = ["auto", "gpu", "cpu"]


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


def integer(value: object, name: str, bits: int = 32) -> int:
    """A checked value for a signed C integer, which ctypes would wrap around without a word."""
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if abs(int(value)) >= 2 ** (bits - 1):
        raise ValueError(f"{name} must fit {bits} bits, and {value} does not")
    return int(value)


def version() -> str:
    return str(library.clmv_version().decode())
