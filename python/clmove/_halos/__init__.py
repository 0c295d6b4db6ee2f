"""Halos: a block of a grid, alone, over MPI, or in a group."""
