"""Splitting a grid among the ranks of an mpi4py communicator, and moving it between such splits."""

from clmove._grids import gather, scatter, split
from clmove._redistribution import Redistribution

__all__ = ["Redistribution", "gather", "scatter", "split"]
