"""Makes the tables of the performance pages from the results of the benchmarks."""
