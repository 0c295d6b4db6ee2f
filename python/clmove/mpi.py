"""Splitting a grid among the ranks of an mpi4py communicator, and scattering and gathering it."""

from clmove._grids import gather, scatter, split

__all__ = ["gather", "scatter", "split"]
