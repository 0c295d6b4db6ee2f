/* What can change between the runs of a built stencil. */
#include "copy/one_shot.h"
#include "stencil/program/names.h"
#include "stencil/run/copies.h"
#include "stencil/run/layout.h"
#include "stencil/run/state.h"
#include "stencil/tables.h"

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
  pthread_mutex_lock(&stencil->lock);
  stencil->values[param] = clmvi_bits_of(value, type);
  pthread_mutex_unlock(&stencil->lock);
  return CL_SUCCESS;
}

cl_int clmv_stencil_set_step(clmv_stencil stencil, int64_t step) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  if (step < 0 || step > CLMVI_MAX_BYTES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "step is %" PRId64 ", which is not 0 to 2^60", step);
  pthread_mutex_lock(&stencil->lock);
  stencil->step = step;
  pthread_mutex_unlock(&stencil->lock);
  return CL_SUCCESS;
}

/* The memory after a rebinding. */
typedef struct binding {
  clmvi_operand arrays[CLMV_MAX_STENCIL_ARRAYS];
  clmvi_operand tables[CLMV_MAX_STENCIL_PARAMS];
} binding;

static cl_int reserve_stand_in(clmv_stencil stencil, int array, int copy, const clmv_view *given) {
  CLMVI_TRY(clmvi_copy_reserve(stencil, array, copy));
  const clmv_view *cells = &stencil->storage[array].copies[copy];
  CLMVI_TRY(clmvi_copy_prepare(stencil->context, cells, given));
  if (array < stencil->problem.field_count)
    CLMVI_TRY(clmvi_copy_prepare(stencil->context, given, cells));
  return CL_SUCCESS;
}

static cl_int rebind_one(clmv_stencil stencil, binding *next, const char *name,
                         const clmv_view *view) {
  const clmvi_problem *problem = &stencil->problem;
  const int array = clmvi_array_named(problem, name);
  const int param = clmvi_param_named(problem, name);
  if (param >= 0 && problem->params[param].is_array) {
    CLMVI_TRY(clmvi_table_read(stencil, &next->tables[param], view));
    return clmvi_operand_match(&next->tables[param], &stencil->tables[param], false);
  }
  if (array < 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "no field, input or array param has that name");
  const clmvi_storage *storage = &stencil->storage[array];
  const bool is_field = array < problem->field_count;
  CLMVI_TRY(clmvi_operand_read(stencil, &next->arrays[array], view, is_field));
  CLMVI_TRY(clmvi_operand_match(&next->arrays[array], &storage->own, true));
  const int stand_in = is_field ? 1 : 0;
  if (stencil->empty || storage->copies[stand_in].buffer ||
      clmvi_is_direct(stencil, array, &next->arrays[array]))
    return CL_SUCCESS;
  /* That pixels must follow each other, and that cells must be near their buffer's start, is the
   * stencil's choice. So it pays for those that do not. */
  if (problem->written || clmvi_is_too_far(problem, &next->arrays[array]))
    return reserve_stand_in(stencil, array, stand_in, &next->arrays[array].view);
  return clmvi_fail(CLMV_ERROR_REBIND,
                    "the kernel needs it in a buffer, contiguous along axis %d, and with rows "
                    "that are aligned to %" PRId64 " bytes",
                    clmvi_fastest(problem),
                    problem->vector_cells * clmvi_array_size(&problem->arrays[array]));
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

static cl_int read_binding(clmv_stencil stencil, binding *next, size_t count,
                           const char *const *names, const clmv_view *const *views) {
  const clmvi_problem *problem = &stencil->problem;
  CLMVI_TRY(clmvi_allocated(next, sizeof *next));
  if (count > 0) {
    CLMVI_TRY(clmvi_require(names, "names"));
    CLMVI_TRY(clmvi_require(views, "views"));
  }
  clmvi_operands_own(stencil, next->arrays);
  memcpy(next->tables, stencil->tables, (size_t)problem->param_count * sizeof *next->tables);
  for (size_t i = 0; i < count; i++) {
    CLMVI_TRY(clmvi_require(names[i], "a name"));
    const cl_int status = rebind_one(stencil, next, names[i], views[i]);
    if (status != CL_SUCCESS)
      clmvi_say_first("cannot rebind \"%.*s\": ", CLMVI_NAME_BYTES, names[i]);
    CLMVI_TRY(status);
  }
  CLMVI_TRY(clmvi_operands_check_apart(problem, next->arrays, next->arrays, next->tables));
  return clmvi_tables_admit(stencil, next->tables);
}

static void bind(clmv_stencil stencil, const binding *next) {
  const clmvi_problem *problem = &stencil->problem;
  /* Buffers may change places, so all are retained before any is released. */
  for (int i = 0; i < problem->array_count; i++)
    retain(&next->arrays[i]);
  for (int i = 0; i < problem->param_count; i++)
    retain(&next->tables[i]);
  for (int i = 0; i < problem->array_count; i++)
    replace(&stencil->storage[i].own, &next->arrays[i]);
  for (int i = 0; i < problem->param_count; i++)
    replace(&stencil->tables[i], &next->tables[i]);
}

static cl_int rebind(clmv_stencil stencil, size_t count, const char *const *names,
                     const clmv_view *const *views, bool collective) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  binding *next = malloc(sizeof *next);
  pthread_mutex_lock(&stencil->lock);
  const cl_int own = read_binding(stencil, next, count, names, views);
  cl_int status = own;
  if (collective)
    status = clmvi_stencil_consent_to_rebind(stencil, own);
  if (own == CL_SUCCESS && status == CL_SUCCESS)
    bind(stencil, next);
  pthread_mutex_unlock(&stencil->lock);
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
