"""The devices of a stencil."""

import numbers
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import pyopencl as cl

from clmove._contexts import check_queue
from clmove._fields import is_sequence

Queues: TypeAlias = cl.CommandQueue | Sequence[cl.CommandQueue]


class Devices(NamedTuple):
    queues: tuple[cl.CommandQueue, ...]
    shares: tuple[float, ...] | None


def read_devices(given: Queues, shares: Sequence[float] | None, has_comm: bool) -> Devices:
    queues: tuple[Any, ...] = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not queues:
        raise ValueError("the list of queues is empty")
    for queue in queues:
        check_queue(queue)
    if has_comm and len(queues) > 1:
        raise ValueError("with a comm, each rank has one queue: start a rank for each device")
    if shares is None:
        return Devices(queues, None)
    if len(queues) == 1:
        raise ValueError("shares would have no effect with one queue")
    if not is_sequence(shares) or not all(isinstance(share, numbers.Real) for share in shares):
        raise TypeError("shares must be a list of numbers")
    if len(shares) != len(queues):
        raise ValueError(f"there are {len(queues)} queues, and {len(shares)} shares")
    return Devices(queues, tuple(map(float, shares)))
