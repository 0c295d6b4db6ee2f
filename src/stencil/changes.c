/* What can change between the runs of a built stencil. */
#include "stencil/build.h"
#include "stencil/drive/apart.h"
#include "stencil/drive/consent.h"
#include "stencil/drive/team.h"
#include "stencil/points/points.h"
#include "stencil/program/names.h"
#include "stencil/run/arrays.h"
#include "stencil/run/copies.h"
#include "stencil/run/layout.h"
#include "stencil/run/loans.h"
#include "stencil/run/state.h"
#include "stencil/setup/tables.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

cl_int clmv_stencil_set_param(clmv_stencil stencil, const char *name, clmv_type type,
                              const void *value) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  CLMVI_TRY(clmvi_require(name, "name"));
  CLMVI_TRY(clmvi_require(value, "value"));
  const int param = clmvi_param_named(&stencil->problem, name);
  if (param < 0 || stencil->problem.params[param].is_array)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the stencil has no scalar param \"%.*s\"",
                      CLMVI_NAME_BYTES, name);
  if (type != stencil->problem.params[param].type)
    return clmvi_fail(CLMV_ERROR_TYPE, "the param %s has the type %s", name,
                      clmv_type_name(stencil->problem.params[param].type));
  clmvi_mutex_lock(&stencil->lock);
  stencil->values[param] = clmvi_bits_of(value, type);
  clmvi_mutex_unlock(&stencil->lock);
  return CL_SUCCESS;
}

cl_int clmv_stencil_set_step(clmv_stencil stencil, int64_t step) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  if (step < 0 || step > CLMVI_MAX_BYTES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "step is %" PRId64 ", which is not 0 to 2^60", step);
  clmvi_mutex_lock(&stencil->lock);
  stencil->step = step;
  stencil->is_torn = false;
  clmvi_mutex_unlock(&stencil->lock);
  return CL_SUCCESS;
}

/* The memory after a rebinding. */
typedef struct binding {
  clmvi_operand arrays[CLMV_MAX_STENCIL_ARRAYS];
  clmvi_operand results[CLMV_MAX_STENCIL_ARRAYS];
  clmvi_operand tables[CLMV_MAX_STENCIL_PARAMS];
} binding;

/* Sees to it that a kernel can use an array's new memory, or a copy of it. */
static cl_int admit(clmv_stencil stencil, int array, const clmvi_operand *given) {
  const clmvi_problem *problem = &stencil->problem;
  const int copy = clmvi_stand_in(problem, array);
  const clmv_view *stand_in = &stencil->storage[array].copies[copy];
  if (stencil->empty || stencil->team || stencil->belt || stand_in->buffer ||
      clmvi_is_direct(stencil, array, given))
    return CL_SUCCESS;
  /* That pixels must follow each other, and that cells must be near their buffer's start, is the
   * stencil's choice. So it pays for those that do not. */
  if (!problem->written && !clmvi_is_too_far(problem, given))
    return clmvi_fail(CLMV_ERROR_REBIND,
                      "the kernel needs it in a buffer, contiguous along axis %d, and with rows "
                      "that are aligned to %" PRId64 " bytes",
                      clmvi_fastest(problem),
                      problem->vector_cells * clmvi_array_size(&problem->arrays[array]));
  CLMVI_TRY(clmvi_copy_reserve(stencil, array, copy));
  return clmvi_stencil_prepare_copies(stencil, array, stand_in, given);
}

static cl_int rebind_table(clmv_stencil stencil, clmvi_operand *table, const clmvi_param *param,
                           const clmv_view *view) {
  CLMVI_TRY(clmvi_table_read(stencil, table, view));
  if (param->is_scalar && table->view.rank > 0)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "it has %d axes, and the param none", table->view.rank);
  return clmvi_type_match(table->view.type, param->type);
}

static cl_int rebind_one(clmv_stencil stencil, binding *next, const char *name,
                         const clmv_view *view) {
  const clmvi_problem *problem = &stencil->problem;
  const int first = clmvi_array_named(problem, name);
  const int param = clmvi_param_named(problem, name);
  if (param >= 0 && problem->params[param].is_array)
    return rebind_table(stencil, &next->tables[param], &problem->params[param], view);
  if (first < 0 || problem->arrays[first].role == CLMVI_TEMPORARY)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "no field, input, output, reduction or array param has that name");
  const clmvi_array *array = &problem->arrays[first];
  if (array->role == CLMVI_TERMS) {
    CLMVI_TRY(clmvi_result_read(stencil, &next->results[first], view));
    return clmvi_type_match(next->results[first].view.type, array->type);
  }
  CLMVI_TRY(clmvi_array_read(stencil, next->arrays, first, view, array->role != CLMVI_INPUT));
  for (int i = first; i < first + array->components.count; i++)
    CLMVI_TRY(admit(stencil, i, &next->arrays[i]));
  return CL_SUCCESS;
}

static void retain(const clmvi_operand *operand) {
  if (operand->buffer.handle)
    clRetainMemObject(operand->buffer.handle);
}

static void replace(clmvi_operand *kept, const clmvi_operand *retained) {
  if (kept->buffer.handle)
    clReleaseMemObject(kept->buffer.handle);
  *kept = *retained;
}

static cl_int admit_tables_in_team(clmv_stencil leader, const clmvi_operand *tables) {
  for (int rank = 0; rank < leader->team->count; rank++)
    CLMVI_TRY(clmvi_tables_admit(leader->team->mates[rank].block, tables));
  return clmvi_team_reserve_tables(leader, tables);
}

static cl_int read_binding(clmv_stencil stencil, binding *next, size_t count,
                           const char *const *names, const clmv_view *const *views) {
  const clmvi_problem *problem = &stencil->problem;
  CLMVI_TRY(clmvi_allocated(next, sizeof *next));
  if (count > 0) {
    CLMVI_TRY(clmvi_require(names, "names"));
    CLMVI_TRY(clmvi_require(views, "views"));
  }
  clmvi_operands_own(stencil, next->arrays);
  for (int i = 0; i < problem->array_count; i++)
    next->results[i] = stencil->storage[i].result;
  memcpy(next->tables, stencil->tables, (size_t)problem->param_count * sizeof *next->tables);
  for (size_t i = 0; i < count; i++) {
    CLMVI_TRY(clmvi_require(names[i], "a name"));
    const cl_int status = rebind_one(stencil, next, names[i], views[i]);
    if (status != CL_SUCCESS)
      clmvi_say_first("cannot rebind \"%.*s\": ", CLMVI_NAME_BYTES, names[i]);
    CLMVI_TRY(status);
  }
  CLMVI_TRY(clmvi_memories_check_apart(
      stencil,
      &(clmvi_memories){next->arrays, next->arrays, next->tables, next->results, stencil->points}));
  CLMVI_TRY(clmvi_tables_admit(stencil, next->tables));
  return stencil->team ? admit_tables_in_team(stencil, next->tables) : CL_SUCCESS;
}

static void bind(clmv_stencil stencil, const binding *next) {
  const clmvi_problem *problem = &stencil->problem;
  /* Buffers may change places, so all are retained before any is released. */
  for (int i = 0; i < problem->array_count; i++) {
    retain(&next->arrays[i]);
    retain(&next->results[i]);
  }
  for (int i = 0; i < problem->param_count; i++)
    retain(&next->tables[i]);
  for (int i = 0; i < problem->array_count; i++) {
    replace(&stencil->storage[i].own, &next->arrays[i]);
    replace(&stencil->storage[i].result, &next->results[i]);
  }
  for (int i = 0; i < problem->param_count; i++)
    replace(&stencil->tables[i], &next->tables[i]);
  clmvi_loans_return(stencil);
}

static cl_int rebind(clmv_stencil stencil, size_t count, const char *const *names,
                     const clmv_view *const *views, bool collective) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  binding *next = malloc(sizeof *next);
  clmvi_mutex_lock(&stencil->lock);
  const cl_int own = read_binding(stencil, next, count, names, views);
  cl_int status = own;
  if (collective)
    status = clmvi_stencil_consent_to_rebind(stencil, own);
  if (own == CL_SUCCESS && status == CL_SUCCESS)
    bind(stencil, next);
  clmvi_mutex_unlock(&stencil->lock);
  free(next);
  return status;
}

cl_int clmv_stencil_rebind(clmv_stencil stencil, size_t count, const char *const *names,
                           const clmv_view *const *views) {
  return rebind(stencil, count, names, views, true);
}

cl_int clmv_impl_stencil_set_tables(clmv_stencil stencil, size_t count, const char *const *names,
                                    const clmv_view *const *views) {
  return rebind(stencil, count, names, views, false);
}

/* ---- Points ---- */

static cl_int add_sets(clmvi_points *points, clmv_stencil stencil, size_t count,
                       const clmv_points *const *sets, bool are_sources) {
  if (count > 0)
    CLMVI_TRY(clmvi_require(sets, are_sources ? "sources" : "receivers"));
  for (size_t i = 0; i < count; i++)
    CLMVI_TRY(clmvi_points_add(points, stencil, sets[i], are_sources));
  return CL_SUCCESS;
}

/* On all blocks, or on none. */
static cl_int rebind_in_team(const clmvi_team *team, const clmvi_points *points) {
  clmvi_points *copies[CLMV_MAX_STENCIL_DEVICES] = {NULL};
  cl_int status = CL_SUCCESS;
  for (int rank = 0; rank < team->count && status == CL_SUCCESS; rank++) {
    status = clmvi_points_copy(points, &copies[rank]);
    if (status == CL_SUCCESS)
      status = clmvi_stencil_build_points(team->mates[rank].block, copies[rank]);
  }
  for (int rank = 0; rank < team->count; rank++) {
    clmv_stencil block = team->mates[rank].block;
    clmvi_points_release(status == CL_SUCCESS ? block->points : copies[rank]);
    if (status == CL_SUCCESS)
      block->points = copies[rank];
  }
  return status;
}

static cl_int build_points(clmvi_points *points, clmv_stencil stencil) {
  const clmvi_problem *problem = clmvi_as_written(&stencil->problem);
  if (!stencil->points)
    return clmvi_fail(CLMV_ERROR_REBIND, "the stencil was built without sources and receivers");
  clmvi_operand *arrays = stencil->running.src;
  clmvi_operands_own(stencil, arrays);
  CLMVI_TRY(clmvi_memories_check_apart(
      stencil, &(clmvi_memories){arrays, arrays, stencil->tables, NULL, points}));
  CLMVI_TRY(
      clmvi_points_place(points, problem->axes, stencil->empty ? stencil->shape : problem->whole));
  if (stencil->team)
    return rebind_in_team(stencil->team, points);
  return clmvi_stencil_build_points(stencil, points);
}

cl_int clmv_stencil_rebind_points(clmv_stencil stencil, size_t source_count,
                                  const clmv_points *const *sources, size_t receiver_count,
                                  const clmv_points *const *receivers) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  clmvi_mutex_lock(&stencil->lock);
  clmvi_points *points = NULL;
  cl_int status = clmvi_points_create(&points);
  if (status == CL_SUCCESS)
    status = add_sets(points, stencil, source_count, sources, true);
  if (status == CL_SUCCESS)
    status = add_sets(points, stencil, receiver_count, receivers, false);
  if (status == CL_SUCCESS)
    status = build_points(points, stencil);
  const uint64_t hash = status == CL_SUCCESS && stencil->transport ? clmvi_points_hash(points) : 0;
  status = clmvi_stencil_consent_to_points(stencil, hash, status);
  clmvi_points *dropped = points;
  if (status == CL_SUCCESS) {
    dropped = stencil->points;
    stencil->points = points;
  }
  clmvi_mutex_unlock(&stencil->lock);
  clmvi_points_release(dropped);
  return status;
}
