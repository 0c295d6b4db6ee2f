"""Stencils, their params, and their long runs."""
