"""For kernel authors: the kernel header, and the check of a struct's layout."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike
from pyopencl import cltypes

from clmove import _native
from clmove._arguments import encoded
from clmove._contexts import context_of


def kernel_header() -> str:
    """The text of `clmove/kernel.h`, to put before a kernel's source."""
    return _native.kernel_header()


def _build_options(options: str | Sequence[str]) -> str:
    """With the folder of PyOpenCL's own headers, which its builds always search."""
    folder = str(Path(cl.__file__).with_name("cl"))
    given = [options] if isinstance(options, str) else list(options)
    return " ".join([*given, "-I", f'"{folder}"' if " " in folder else folder])


def _members(dtype: np.dtype[Any], prefix: str, start: int) -> Iterator[tuple[str, int, int]]:
    """The path, offset and size of each field. A nested one follows its own, which say more."""
    # The fields of PyOpenCL's vector types are not members in OpenCL C.
    if dtype.names is None or dtype.fields is None or dtype in cltypes.vec_type_to_scalar_and_count:
        return
    for name in dtype.names:
        field, offset = dtype.fields[name][:2]
        if not field.base.isnative:
            raise ValueError(f"the field {prefix}{name} is not in the host's byte order")
        yield from _members(field.base, f"{prefix}{name}{'[0]' * field.ndim}.", start + offset)
        yield prefix + name, start + offset, field.itemsize


def check_layout(
    queue: cl.CommandQueue,
    source: str,
    name: str,
    dtype: DTypeLike,
    *,
    options: str | Sequence[str] = "",
) -> None:
    """Checks that the struct `name` in `source` is laid out on the device as `dtype` is.

    Raises `ValueError`, naming the first field that differs in offset or size. If the source does
    not build with `options`, or lacks the struct or a field, `clmove.Error` has the compiler's log.
    """
    context = context_of(queue)
    dtype = np.dtype(dtype)
    if dtype.hasobject:
        raise TypeError(f"the dtype {dtype} holds Python objects")
    members = list(_members(dtype, "", 0))
    context.handle.check_layout(
        encoded(source, "source"),
        encoded(_build_options(options), "options"),
        encoded(name, "name"),
        dtype.itemsize,
        tuple(encoded(path, "a field's name") for path, _, _ in members),
        tuple(offset for _, offset, _ in members),
        tuple(size for _, _, size in members),
    )
