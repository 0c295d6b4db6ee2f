/* The public calls that run a stencil: they check the steps and the operands. */
#include "stencil/drive/apart.h"
#include "stencil/drive/team.h"
#include "stencil/points/points.h"
#include "stencil/run/arrays.h"
#include "stencil/run/bad_reads.h"

#include <inttypes.h>
#include <string.h>

static cl_int read_operand(clmv_stencil stencil, clmvi_operand *operands, const clmv_view *view,
                           int field, bool written) {
  if (!view)
    return CL_SUCCESS;
  const cl_int status = clmvi_array_read(stencil, operands, field, view, written);
  if (status != CL_SUCCESS)
    clmvi_say_first("the %s of %s: ", written ? "destination" : "source",
                    stencil->problem.arrays[field].name);
  return status;
}

/* The lists have an entry for each field, whatever its components. */
static cl_int read_ends(clmv_stencil stencil, size_t count, const clmv_view *const *dst,
                        const clmv_view *const *src) {
  clmvi_run_operands *self = &stencil->running;
  const clmvi_problem *problem = &stencil->problem;
  const int end = clmvi_count_up_to(problem, CLMVI_FIELD);
  size_t fields = 0;
  for (int i = 0; i < end; i++)
    fields += problem->arrays[i].components.place == 0;
  if (count != fields)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "count is %zu, and the stencil has %zu fields", count,
                      fields);
  for (int i = 0, entry = 0; i < end; i += problem->arrays[i].components.count, entry++) {
    CLMVI_TRY(read_operand(stencil, self->dst, dst ? dst[entry] : NULL, i, true));
    CLMVI_TRY(read_operand(stencil, self->src, src ? src[entry] : NULL, i, false));
  }
  return clmvi_memories_check_apart(
      stencil, &(clmvi_memories){self->dst, self->src, self->tables, NULL, stencil->points});
}

static cl_int read_operands(clmv_stencil stencil, size_t count, const clmv_view *const *dst,
                            const clmv_view *const *src) {
  const clmvi_problem *problem = &stencil->problem;
  clmvi_run_operands *self = &stencil->running;
  clmvi_operands_own(stencil, self->src);
  memcpy(self->dst, self->src, (size_t)problem->field_count * sizeof *self->dst);
  memcpy(self->tables, stencil->tables, (size_t)problem->param_count * sizeof *self->tables);
  if (dst || src)
    CLMVI_TRY(read_ends(stencil, count, dst, src));
  clmvi_operands_resolve(problem, self->dst, self->src, self->tables);
  return CL_SUCCESS;
}

static cl_int check_steps(clmv_stencil stencil, int64_t steps) {
  if (steps < 0 || steps > CLMVI_MAX_BYTES - stencil->step)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "steps is %" PRId64 "; it cannot be negative, nor take the count beyond 2^60",
                      steps);
  const clmvi_parts *parts = stencil->parts;
  const int64_t all = parts ? clmvi_max(steps, parts->left) : steps;
  if (stencil->points)
    CLMVI_TRY(clmvi_points_check_run(stencil->points, stencil->step, all));
  return clmvi_tables_check_run(stencil, parts && parts->pauses ? steps : all);
}

cl_int clmv_enqueue_stencil_into(clmv_stencil stencil, cl_command_queue queue, int64_t steps,
                                 size_t count, const clmv_view *const *dst,
                                 const clmv_view *const *src, cl_uint wait_count,
                                 const cl_event *wait_list, cl_event *event) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  const clmvi_run_call call = {queue, steps, wait_count, wait_list, event};
  clmvi_mutex_lock(&stencil->lock);
  cl_int status = check_steps(stencil, steps);
  if (status == CL_SUCCESS)
    status = read_operands(stencil, count, dst, src);
  status =
      stencil->team ? clmvi_team_run(stencil, &call, status) : clmvi_run(stencil, &call, status);
  clmvi_mutex_unlock(&stencil->lock);
  return status;
}

cl_int clmv_enqueue_stencil(clmv_stencil stencil, cl_command_queue queue, int64_t steps,
                            cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
  return clmv_enqueue_stencil_into(stencil, queue, steps, 0, NULL, NULL, wait_count, wait_list,
                                   event);
}
