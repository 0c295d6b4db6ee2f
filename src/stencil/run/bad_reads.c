/* Foresees bad reads, and puts those that the kernel finds into words. */
#include "stencil/run/bad_reads.h"
#include "layout/view.h"
#include "stencil/run/state.h"
#include "stencil/step/phases.h"

#include <inttypes.h>
#include <string.h>

/* ---- What the kernel finds ---- */

/* The names of what a kernel may report, by the numbers of parameters.h. */
typedef struct culprits {
  char names[CLMVI_CULPRIT_PRIVATE][CLMVI_NAME_BYTES];
} culprits;

static void tell(const void *notes, size_t slot, uint32_t culprit, clmv_bad_index *found) {
  (void)slot;
  (void)found;
  const culprits *known = notes;
  if (culprit < CLMVI_CULPRIT_PARAM)
    clmvi_say("a stencil's body called %s_at with an offset beyond the radius, so its fields hold "
              "no result",
              known->names[culprit]);
  else if (culprit < CLMVI_CULPRIT_PRIVATE)
    clmvi_say("a stencil's body read outside the table %s, so its fields hold no result",
              known->names[culprit]);
  else if (culprit == CLMVI_CULPRIT_PRIVATE)
    clmvi_say("a stencil's body went outside one of its own arrays, so its fields hold no result");
  else
    clmvi_say("a stencil's body read a component that %s lacks, so its fields hold no result",
              known->names[culprit - CLMVI_CULPRIT_COMPONENT]);
}

cl_int clmvi_bad_reads_reserve(clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  /* A shorter table may make the kernel check later, and its context has to know that by now. */
  if (!problem->checks && clmvi_table_count(problem) == 0)
    return CL_SUCCESS;
  culprits known = {0};
  for (int i = 0; i < problem->array_count; i++)
    memcpy(known.names[i], problem->arrays[i].name, CLMVI_NAME_BYTES);
  for (int i = 0; i < problem->param_count; i++)
    memcpy(known.names[CLMVI_CULPRIT_PARAM + i], problem->params[i].name, CLMVI_NAME_BYTES);
  return clmvi_bad_indices_create(stencil->context->ledger, 1, tell, &known, sizeof known,
                                  &stencil->bad_reads);
}

/* ---- What the host foresees ---- */

static cl_int check_entries(const clmvi_param *param, const clmvi_operand *table,
                            clmvi_range wanted) {
  const int64_t entries = clmvi_view_count(&table->view);
  if (wanted.low >= 0 && wanted.high < entries)
    return CL_SUCCESS;
  return clmvi_fail(CLMV_ERROR_INDEX,
                    "the body would read entry %" PRId64 " of the table %s, which has %" PRId64,
                    wanted.low < 0 ? wanted.low : wanted.high, param->name, entries);
}

/* The values of CLMV_INDEX at this rank's cells that a stage updates. Returns false if it has none.
 */
static bool find_indices(const clmvi_problem *problem, const clmvi_stage *stage,
                         clmvi_range *indices) {
  const clmvi_region updated = clmvi_stage_updated(stage, problem->radius, problem->whole);
  for (int axis = 0; axis < problem->axes; axis++) {
    const int64_t origin = problem->origin[axis];
    int64_t low = updated.low[axis];
    int64_t high = updated.high[axis];
    if (problem->has_neighbours) {
      low = clmvi_max(low, origin + problem->owned.low[axis]);
      high = clmvi_min(high, origin + problem->owned.high[axis]);
    }
    if (low >= high)
      return false;
    indices[axis] = clmvi_between(low, high - 1);
  }
  return true;
}

static cl_int check_stage(clmv_stencil stencil, const clmvi_stage *stage, int64_t steps) {
  const clmvi_demands *demands = &stage->reading.demands;
  clmvi_range counters[CLMVI_COUNTERS] = {0};
  if (demands->count == 0 || !find_indices(clmvi_as_written(&stencil->problem), stage, counters))
    return CL_SUCCESS;
  counters[CLMVI_STEP] = clmvi_between(stencil->step, stencil->step + steps - 1);
  for (size_t i = 0; i < demands->count; i++) {
    const int param = demands->items[i].param;
    const clmvi_range entries = clmvi_range_over(demands->items[i].entries, counters);
    CLMVI_TRY(check_entries(&stencil->problem.params[param], &stencil->tables[param], entries));
  }
  return CL_SUCCESS;
}

cl_int clmvi_tables_check_run(clmv_stencil stencil, int64_t steps) {
  for (int i = 0; i < stencil->recipe->count && steps > 0 && !stencil->empty; i++)
    CLMVI_TRY(check_stage(stencil, &stencil->recipe->stages[i], steps));
  return CL_SUCCESS;
}

cl_int clmvi_tables_check_lengths(clmv_stencil stencil, const clmvi_operand *tables) {
  for (int stage = 0; stage < stencil->recipe->count; stage++) {
    const clmvi_demands *demands = &stencil->recipe->stages[stage].reading.demands;
    for (size_t i = 0; i < demands->count; i++) {
      const int param = demands->items[i].param;
      const clmvi_range entries = demands->items[i].entries;
      if (!clmvi_has_slopes(entries))
        CLMVI_TRY(check_entries(&stencil->problem.params[param], &tables[param], entries));
    }
  }
  return CL_SUCCESS;
}
