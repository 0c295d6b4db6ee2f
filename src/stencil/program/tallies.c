/* A tally is a total of reduce/. */
#include "stencil/program/tallies.h"

#include "reduce/request.h"

/* A GPU's work-items wait for all others that have the same tally, some 14 ns for each. More
 * tallies take longer to clear and to merge. A CPU enters only one total for a tile. */
enum { LEAST_TALLIES = 16, MOST_TALLIES = 8192, CELLS_FOR_A_TALLY = 1024 };

void clmvi_tallies_suit(clmvi_problem *problem, const clmvi_facts *facts, const int64_t *shape) {
  double cells = 1;
  for (int axis = 0; axis < problem->axes; axis++)
    cells *= (double)shape[axis];
  problem->tallies = LEAST_TALLIES;
  while (!clmvi_is_cpu(facts) && problem->tallies < MOST_TALLIES &&
         problem->tallies * CELLS_FOR_A_TALLY < cells)
    problem->tallies *= 2;
  problem->has_long_atomics = facts->has_long_atomics;
}

bool clmvi_takes_long_atomics(const clmvi_array *terms) {
  return terms->reduction == CLMV_REDUCTION_SUM || clmvi_array_size(terms) == 8;
}

/* A kernel does not know which channels are kept. */
static bool keeps_channels(const clmvi_problem *problem, int array) {
  const int axis = clmvi_channel_axis(problem);
  const clmvi_problem *written = problem->written;
  return written && written->radius[axis] > 0 &&
         (written->arrays[array].rule[axis][0] == CLMV_RULE_KEEP ||
          written->arrays[array].rule[axis][1] == CLMV_RULE_KEEP);
}

/* A belt has few terms to store, and makes some beyond an open end that must not count. */
bool clmvi_is_tallied(const clmvi_problem *problem, int array) {
  const clmvi_array *terms = &problem->arrays[array];
  return terms->role == CLMVI_TERMS && !problem->is_belt && !keeps_channels(problem, array) &&
         (problem->has_long_atomics || !clmvi_takes_long_atomics(terms));
}

int64_t clmvi_tally_words(const clmvi_array *terms) {
  return clmvi_total_words(terms->reduction == CLMV_REDUCTION_SUM, terms->type);
}

int64_t clmvi_tally_bytes(const clmvi_problem *problem, int array) {
  return problem->tallies * clmvi_tally_words(&problem->arrays[array]) * (int64_t)sizeof(int64_t);
}
