/* The command `clmove bench`. */
#ifndef CLMOVE_BENCH_BENCH_H
#define CLMOVE_BENCH_BENCH_H

#include "support/options.h"

/* Runs the suites that the options select, prints their rows, and returns the exit status. */
int command_bench(const options *given);

#endif
