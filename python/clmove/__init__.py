"""Strided copies, halo exchange and stencils for PyOpenCL, at the speed of the hardware.

Arrays are `pyopencl.array.Array` or `numpy.ndarray`, with any strides and offset. SVM counts as
the first, and objects with the buffer protocol or `__array_interface__` as the second. Calls wait
on and update `Array.events`. A call that touches a host array returns when it is done with it.
"""

from clmove import mpi
from clmove._arrays import ascontiguousarray, concatenate, get, member, stack, to_device
from clmove._contexts import Settings, configure, release
from clmove._errors import Error
from clmove._fields import Field
from clmove._halos.group import HaloGroup
from clmove._halos.halo import ACCUMULATE_STAGES, Halo, Message
from clmove._kernels import check_layout, kernel_header
from clmove._move import Fill, Move
from clmove._native import version as _version
from clmove._one_shot import check_indices, copy, fill, gather, scatter
from clmove._pinned import pinned_empty
from clmove._plan import Plan
from clmove._reductions import dot, reduce
from clmove._stencils.points import Points
from clmove._stencils.stages import Stage
from clmove._stencils.stencil import Stencil

__version__ = _version()

__all__ = [
    "ACCUMULATE_STAGES",
    "Error",
    "Field",
    "Fill",
    "Halo",
    "HaloGroup",
    "Message",
    "Move",
    "Plan",
    "Points",
    "Settings",
    "Stage",
    "Stencil",
    "ascontiguousarray",
    "check_indices",
    "check_layout",
    "concatenate",
    "configure",
    "copy",
    "dot",
    "fill",
    "gather",
    "get",
    "kernel_header",
    "member",
    "mpi",
    "pinned_empty",
    "reduce",
    "release",
    "scatter",
    "stack",
    "to_device",
]
