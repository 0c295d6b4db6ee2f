"""The calls of clmove_mpi.h, from python/binding. `comm` is mpi4py's `handle`, and `queue` is
PyOpenCL's `int_ptr`.
"""

from clmove._native import Context, Halo, Redistribution, Stencil, View

def library_name() -> str:
    """Of the MPI that this module was built for."""

def is_our_world(world: int, /) -> bool:
    """Whether that MPI is running, and has this handle for MPI_COMM_WORLD."""

def build_halo(halo: Halo, comm: int, /) -> None: ...
def build_stencil(stencil: Stencil, comm: int, /) -> None: ...
def build_redistribution(
    empty: Redistribution,
    context: Context,
    dst: View | None,
    dst_start: tuple[int, ...],
    src: View | None,
    src_start: tuple[int, ...],
    comm: int,
    /,
) -> None: ...
def split(
    comm: int, shape: tuple[int, ...], shared: tuple[bool, ...], /
) -> tuple[tuple[int, ...], tuple[int, ...]]: ...
def scatter(
    context: Context,
    queue: int,
    dst: View | None,
    src: View | None,
    start: tuple[int, ...],
    root: int,
    comm: int,
    /,
) -> None: ...
def gather(
    context: Context,
    queue: int,
    dst: View | None,
    src: View | None,
    start: tuple[int, ...],
    root: int,
    comm: int,
    /,
) -> None: ...
def reduce(
    context: Context,
    queue: int,
    dst: View,
    first: View,
    second: View | None,
    reduction: int,
    comm: int,
    /,
) -> None:
    """With a second view, their dot product."""
