"""libclmove_mpi and mpi4py, which are loaded only when a communicator is used."""

import contextlib
import ctypes
import functools
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from ctypes import POINTER, c_int, c_int64, c_uint32, c_void_p
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from clmove._library import BAD_ARGUMENTS, Error, View, load, status_of

if TYPE_CHECKING:
    from mpi4py import MPI


@functools.cache
def mpi_library() -> ctypes.CDLL:
    from mpi4py import MPI

    # MPI_Comm is a pointer in Open MPI, and an int in MPICH.
    comm = c_uint32 if MPI._sizeof(MPI.Comm) == ctypes.sizeof(c_uint32) else c_void_p
    numbers = POINTER(c_int64)
    blocks = (c_void_p, c_void_p, POINTER(View), POINTER(View), c_int, numbers, c_int, comm)
    functions = {
        "clmv_mpi_halo_build": (c_void_p, comm),
        "clmv_mpi_stencil_build": (c_void_p, comm),
        "clmv_mpi_split": (comm, numbers, POINTER(c_uint32), numbers, numbers),
        "clmv_mpi_scatter": blocks,
        "clmv_mpi_gather": blocks,
    }
    return load("clmove_mpi", "MPI and its headers", functions)


# The releases that were due on a thread that may not call MPI.
_orphans: list[Callable[[], object]] = []


def on_this_thread(release: Callable[[c_void_p], object]) -> Callable[[c_void_p], None]:
    """Makes a release that, on another thread, is left to the next call of this function."""
    creator = threading.get_ident()
    while _orphans:
        _orphans.pop()()

    def guarded(handle: c_void_p) -> None:
        if threading.get_ident() == creator:
            release(handle)
        else:
            _orphans.append(functools.partial(release, handle))

    return guarded


def handle_of(comm: "MPI.Intracomm") -> int:
    module = sys.modules.get("mpi4py.MPI")
    if module is None or not isinstance(comm, module.Intracomm):
        raise TypeError(f"comm must be an intracommunicator of mpi4py, not {type(comm).__name__}")
    if not comm:
        raise ValueError("comm is MPI.COMM_NULL")
    return int(comm.handle)


@contextlib.contextmanager
def on_all_ranks(comm: "MPI.Intracomm") -> Iterator[None]:
    """Makes an exception on one rank an exception on all, so that none is left waiting.

    This is for a call that has no halo or stencil yet, and perhaps no libclmove_mpi.
    """
    handle_of(comm)
    failure = None
    try:
        mpi_library()
        yield
    except BaseException as error:
        failure = error
    first = comm.allreduce(comm.size if failure is None else comm.rank, min)
    if first < comm.size:
        kinds = (*BAD_ARGUMENTS, ImportError, KeyboardInterrupt)
        kind = next((k for k in kinds if isinstance(failure, k)), Error)
        kind, message = comm.bcast((kind, str(failure) or repr(failure)), first)
        raise kind(f"rank {first}: {message}") from failure


def _layout(dtype: np.dtype[Any]) -> object:
    """What gives an element's bytes their meaning. The names of members do not."""
    if dtype.subdtype:
        return _layout(dtype.base), dtype.shape
    if dtype.fields:
        return tuple((_layout(member[0]), member[1]) for member in dtype.fields.values())
    return dtype.str


def check_opaque_types(comm: "MPI.Intracomm", dtypes: Iterable[np.dtype[Any]]) -> None:
    """Collective. Of structs, texts and times, the C library can compare only the sizes."""
    own = {(i, _layout(dtype)) for i, dtype in enumerate(dtypes) if dtype.kind not in "biufc"}
    places = [place for place, _ in comm.allreduce(own, set.union)]
    if len(set(places)) < len(places):
        raise TypeError("the ranks differ in the dtype of an array, and must agree")


# Takes a status and a sentence to the other ranks, and raises what all of them raise.
Refuse: TypeAlias = Callable[[int, bytes], object]


class Turn:
    """A `with` block around one collective call of the C library, and all that prepares it.

    The other ranks wait in that call. So an exception that keeps this rank from it goes to `refuse`
    in its place. Without other ranks, `refuse` is None.
    """

    def __init__(self, refuse: Refuse | None) -> None:
        self._refuse = refuse

    def taken_by(self, function: Callable[..., object]) -> Callable[..., object]:
        """The collective function, to be called within the block."""
        if self._refuse is None:
            return function

        def call(*arguments: object) -> object:
            self._refuse = None
            return function(*arguments)

        return call

    def __enter__(self) -> "Turn":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if error is None or self._refuse is None:
            return
        try:
            self._refuse(*status_of(error))
        except BaseException as shared:
            # Only a refusal is reworded. Any other exception may be one that the caller catches.
            if type(error) in BAD_ARGUMENTS:
                raise shared from error
