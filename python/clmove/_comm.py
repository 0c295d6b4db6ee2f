"""What calls over MPI share. libclmove_mpi and mpi4py are loaded only for a communicator."""

import contextlib
import importlib
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypeVar

import numpy as np

from clmove._errors import BAD_ARGUMENTS, Error
from clmove._native import ERROR_MPI

if TYPE_CHECKING:
    from mpi4py import MPI

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def load_mpi() -> None:
    """After this, `from clmove import _native_mpi` cannot fail, and takes mpi4py's handles."""
    try:
        importlib.import_module("clmove._native_mpi")
    except ImportError as error:
        raise ImportError(
            f"cannot load libclmove_mpi ({error}); install the package with pip, "
            "on a system that has MPI and its headers"
        ) from error
    _check_library()


def _check_library() -> None:
    """The handles of one MPI mean nothing to another."""
    from mpi4py import MPI

    from clmove import _native_mpi

    if not MPI.Is_initialized() or _native_mpi.is_our_world(MPI.COMM_WORLD.handle):
        return
    theirs = " ".join(re.split("[,\n\0]", MPI.Get_library_version())[0].split())
    raise Error(
        f'mpi4py runs on "{theirs}", and clmove was built for {_native_mpi.library_name()} and '
        "has not got that same library; install both again with one MPI",
        ERROR_MPI,
    )


# The releases that were due on a thread that may not call MPI.
_orphans: list[Callable[[], object]] = []


def on_this_thread(release: Callable[[], object]) -> Callable[[], None]:
    """Makes a release that, on another thread, is left to the next `on_all_ranks`."""
    creator = threading.get_ident()

    def guarded() -> None:
        if threading.get_ident() == creator:
            release()
        else:
            _orphans.append(release)

    return guarded


def handle_of(comm: "MPI.Intracomm") -> int:
    module = sys.modules.get("mpi4py.MPI")
    if module is not None and isinstance(comm, module.Comm) and not comm:
        raise ValueError("comm is MPI.COMM_NULL")
    if module is None or not isinstance(comm, module.Intracomm):
        raise TypeError(f"comm must be an intracommunicator of mpi4py, not {type(comm).__name__}")
    return int(comm.handle)


@contextlib.contextmanager
def on_all_ranks(comm: "MPI.Intracomm") -> Iterator[None]:
    """Makes an exception on one rank an exception on all, so that none is left waiting.

    This is for a call that has no halo or stencil yet, and perhaps no libclmove_mpi.
    """
    handle_of(comm)
    failure = None
    try:
        load_mpi()
        while _orphans:
            _orphans.pop()()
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


def check_opaque_types(
    comm: "MPI.Intracomm", dtypes: Iterable[np.dtype[Any]], one_type: bool = False
) -> None:
    """Collective. Of structs, texts and times, the C library can compare only the sizes.

    Each is compared with those in the same place of the other ranks, or with `one_type` with all.
    """
    own = {
        (0 if one_type else place, _layout(dtype))
        for place, dtype in enumerate(dtypes)
        if dtype.kind not in "biufc"
    }
    places = [place for place, _ in comm.allreduce(own, set.union)]
    if len(set(places)) < len(places):
        raise TypeError("the ranks differ in the dtype of an array, and must agree")


# Takes an exception to the other ranks, and raises what all of them raise.
Refuse: TypeAlias = Callable[[BaseException], object]


class Turn:
    """A `with` block around one collective call of the C library, and all that prepares it.

    The other ranks wait in that call. So an exception that keeps this rank from it goes to `refuse`
    in its place. Without other ranks, `refuse` is None.
    """

    def __init__(self, refuse: Refuse | None) -> None:
        self._refuse = refuse

    def taken_by(self, function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
        """The collective function, to be called within the block."""
        if self._refuse is None:
            return function

        def call(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
            self._refuse = None
            return function(*arguments, **keywords)

        return call

    def __enter__(self) -> "Turn":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if error is None or self._refuse is None:
            return
        try:
            self._refuse(error)
        except BaseException as shared:
            # Only a refusal is reworded. Any other exception may be one that the caller catches.
            if type(error) in BAD_ARGUMENTS:
                raise shared from error


# It has no state, so all calls without other ranks share it.
ALONE = Turn(None)
