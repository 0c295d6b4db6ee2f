/* Which terms a pass reduces itself, and does not store; see kernels/tallies.cl. */
#ifndef CLMVI_STENCIL_PROGRAM_TALLIES_H
#define CLMVI_STENCIL_PROGRAM_TALLIES_H

#include "runtime/facts/facts.h"
#include "stencil/program/problem.h"

/* Sets what the problem has to know of the device, for a grid of some shape. */
void clmvi_tallies_suit(clmvi_problem *problem, const clmvi_facts *facts, const int64_t *shape);

/* By a kernel of this problem. */
bool clmvi_is_tallied(const clmvi_problem *problem, int array);

bool clmvi_takes_long_atomics(const clmvi_array *terms);

/* Of one tally. */
int64_t clmvi_tally_words(const clmvi_array *terms);

/* Of all tallies of an array. */
int64_t clmvi_tally_bytes(const clmvi_problem *problem, int array);

#endif
