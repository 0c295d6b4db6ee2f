/* Reads beyond the radius or beyond a table, once the stencil is built. The host refuses those that
 * it can foresee, before anything is written. The kernel marks the others. */
#include "layout/view.h"
#include "stencil/kernels/source.h"
#include "stencil/run/state.h"

#include <inttypes.h>
#include <string.h>

/* ---- What the kernel finds ---- */

/* By the numbers of body.cl. */
typedef struct culprits {
  uint32_t arrays, params;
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

cl_int clmvi_marks_reserve(clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  /* A shorter table may make the kernel check later, and its context has to know that by now. */
  if (!problem->checks && clmvi_table_count(problem) == 0)
    return CL_SUCCESS;
  if (stencil->options.measure && problem->checks)
    CLMVI_TRY(clmvi_buffer_create(&stencil->context->device, CL_MEM_READ_WRITE, sizeof(uint32_t),
                                  NULL, &stencil->trial_marks));
  culprits known = {.arrays = (uint32_t)problem->array_count,
                    .params = (uint32_t)problem->param_count};
  for (int i = 0; i < problem->array_count; i++)
    memcpy(known.names[i], problem->arrays[i].name, CLMVI_NAME_BYTES);
  for (int i = 0; i < problem->param_count; i++)
    memcpy(known.names[problem->array_count + i], problem->params[i].name, CLMVI_NAME_BYTES);
  return clmvi_bad_indices_create(stencil->context->ledger, 1, tell, &known, sizeof known,
                                  &stencil->marks);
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
      !find_indices(&stencil->problem, counters))
    return CL_SUCCESS;
  counters[CLMVI_STEP] = clmvi_between(stencil->step, stencil->step + steps - 1);
  for (const clmvi_demand *next = demands->items; next < demands->items + demands->count; next++)
    CLMVI_TRY(check_entries(&stencil->problem.params[next->param], &stencil->tables[next->param],
                            clmvi_range_over(next->entries, counters)));
  return CL_SUCCESS;
}

/* ---- Shorter tables ---- */

static cl_int build_again(clmv_stencil stencil, clmvi_kernel *kernel) {
  CLMVI_TRY(clmvi_stencil_read_body(stencil));
  kernel->sweep.wide = kernel->sweep.wide && stencil->problem.lanewise;
  CLMVI_TRY(clmvi_kernel_build(stencil, kernel));
  if (!clmvi_kernel_fits(kernel))
    return clmvi_fail(CLMV_ERROR_REBIND, "the kernel that checks a shorter table is too large for "
                                         "the driver: build a stencil with that table");
  return CL_SUCCESS;
}

/* The new kernel assumes less than the old one, so it serves the present tables too. */
static cl_int assume_less(clmv_stencil stencil, const clmvi_operand *tables) {
  clmvi_problem *problem = &stencil->problem;
  const clmvi_problem former = *problem;
  clmvi_reading spare_reading = stencil->reading;
  clmvi_kernel spare_kernel = {.sweep = stencil->kernel.sweep};
  stencil->reading = (clmvi_reading){0};
  for (int i = 0; i < problem->param_count; i++)
    problem->params[i].entries =
        clmvi_min(problem->params[i].entries, clmvi_view_count(&tables[i].view));

  const cl_int status = build_again(stencil, &spare_kernel);
  if (status == CL_SUCCESS) {
    clmvi_kernel_release(&stencil->kernel);
    clmvi_reading_release(&spare_reading);
    stencil->kernel = spare_kernel;
  } else {
    clmvi_kernel_release(&spare_kernel);
    clmvi_reading_release(&stencil->reading);
    stencil->reading = spare_reading;
    *problem = former;
  }
  return status;
}

cl_int clmvi_tables_admit(clmv_stencil stencil, const clmvi_operand *tables) {
  const clmvi_problem *problem = &stencil->problem;
  const clmvi_demands *demands = &stencil->reading.demands;
  for (size_t i = 0; i < demands->count; i++) {
    const clmvi_demand *next = &demands->items[i];
    if (!clmvi_has_slopes(next->entries))
      CLMVI_TRY(check_entries(&problem->params[next->param], &tables[next->param], next->entries));
  }
  for (int i = 0; i < problem->param_count; i++)
    if (clmvi_view_count(&tables[i].view) < problem->params[i].assumed)
      return assume_less(stencil, tables);
  return CL_SUCCESS;
}
