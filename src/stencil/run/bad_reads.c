/* Foresees bad reads, and puts those that the kernel finds into words. */
#include "stencil/run/bad_reads.h"
#include "layout/view.h"
#include "stencil/run/state.h"

#include <inttypes.h>
#include <string.h>

/* ---- What the kernel finds ---- */

/* What a kernel may report, by the numbers of body.cl: the arrays, and then the params. */
typedef struct culprits {
  uint32_t arrays;
  uint32_t params;
  char names[CLMV_MAX_STENCIL_ARRAYS + CLMV_MAX_STENCIL_PARAMS][CLMVI_NAME_BYTES];
} culprits;

static void tell(const void *notes, size_t slot, uint32_t culprit, clmv_bad_index *found) {
  (void)slot;
  (void)found;
  const culprits *known = notes;
  if (culprit < known->arrays)
    clmvi_say("a stencil's body called %s_at with an offset beyond the radius, so its fields hold "
              "no result",
              known->names[culprit]);
  else if (culprit == known->arrays + known->params)
    clmvi_say("a stencil's body went outside one of its own arrays, so its fields hold no result");
  else
    clmvi_say("a stencil's body read outside the table %s, so its fields hold no result",
              known->names[culprit]);
}

cl_int clmvi_bad_reads_reserve(clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  /* A shorter table may make the kernel check later, and its context has to know that by now. */
  if (!problem->checks && clmvi_table_count(problem) == 0)
    return CL_SUCCESS;
  culprits known = {.arrays = (uint32_t)problem->array_count,
                    .params = (uint32_t)problem->param_count};
  for (int i = 0; i < problem->array_count; i++)
    memcpy(known.names[i], problem->arrays[i].name, CLMVI_NAME_BYTES);
  for (int i = 0; i < problem->param_count; i++)
    memcpy(known.names[problem->array_count + i], problem->params[i].name, CLMVI_NAME_BYTES);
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

/* The values of CLMV_INDEX at this rank's cells that are updated. Returns false if none is. */
static bool find_indices(const clmvi_problem *problem, clmvi_range *indices) {
  for (int axis = 0; axis < problem->axes; axis++) {
    const int64_t low = problem->owned.low[axis] + clmvi_max(clmvi_frozen(problem, axis, 0), 0);
    const int64_t high = problem->owned.high[axis] - clmvi_max(clmvi_frozen(problem, axis, 1), 0);
    if (low >= high)
      return false;
    indices[axis] = clmvi_between(problem->origin[axis] + low, problem->origin[axis] + high - 1);
  }
  return true;
}

cl_int clmvi_tables_check_run(clmv_stencil stencil, int64_t steps) {
  const clmvi_demands *demands = &stencil->reading.demands;
  clmvi_range counters[CLMVI_COUNTERS] = {0};
  if (demands->count == 0 || steps == 0 || stencil->empty ||
      !find_indices(clmvi_as_written(&stencil->problem), counters))
    return CL_SUCCESS;
  counters[CLMVI_STEP] = clmvi_between(stencil->step, stencil->step + steps - 1);
  for (size_t i = 0; i < demands->count; i++) {
    const int param = demands->items[i].param;
    const clmvi_range entries = clmvi_range_over(demands->items[i].entries, counters);
    CLMVI_TRY(check_entries(&stencil->problem.params[param], &stencil->tables[param], entries));
  }
  return CL_SUCCESS;
}

cl_int clmvi_tables_check_lengths(clmv_stencil stencil, const clmvi_operand *tables) {
  const clmvi_demands *demands = &stencil->reading.demands;
  for (size_t i = 0; i < demands->count; i++) {
    const int param = demands->items[i].param;
    const clmvi_range entries = demands->items[i].entries;
    if (!clmvi_has_slopes(entries))
      CLMVI_TRY(check_entries(&stencil->problem.params[param], &tables[param], entries));
  }
  return CL_SUCCESS;
}
