/* The arrays and the tables are compared among themselves, and then with each series and each
 * result of a reduction. The ghosts of a lent array count as written. */
#include "stencil/drive/apart.h"

#include "stencil/points/points.h"

#include <stdio.h>

typedef struct use {
  const clmvi_operand *operand;
  bool is_written;
  char name[CLMVI_NAME_BYTES + 32];
} use;

static int count_extras(clmv_stencil stencil, const clmvi_memories *all) {
  const clmvi_problem *problem = &stencil->problem;
  const int sets = all->points ? (int)all->points->sets.count : 0;
  return sets + clmvi_count_up_to(problem, CLMVI_TERMS) - clmvi_count_up_to(problem, CLMVI_OUTPUT);
}

/* The series come first. */
static use extra_of(clmv_stencil stencil, const clmvi_memories *all, int number) {
  const int sets = all->points ? (int)all->points->sets.count : 0;
  use found = {.is_written = true};
  if (number < sets) {
    const clmvi_point_set *set = &all->points->sets.items[number];
    found = (use){.operand = &set->series, .is_written = !set->are_sources};
    (void)snprintf(found.name, sizeof found.name, "the series of " CLMVI_SET_FORMAT,
                   CLMVI_SET_NAME(set));
    return found;
  }
  const int terms = clmvi_count_up_to(&stencil->problem, CLMVI_OUTPUT) + number - sets;
  found.operand = all->results ? &all->results[terms] : &stencil->storage[terms].result;
  (void)snprintf(found.name, sizeof found.name, "the result of %s",
                 stencil->problem.arrays[terms].name);
  return found;
}

static cl_int check_pair(const use *extra, const clmvi_operand *other, bool is_written,
                         const char *name) {
  if ((extra->is_written || is_written) && clmvi_operands_meet(extra->operand, other))
    return clmvi_fail(CLMV_ERROR_SELF_OVERLAP,
                      "%s and %s share memory, and a run writes one of them", extra->name, name);
  return CL_SUCCESS;
}

static cl_int check_extra(clmv_stencil stencil, const clmvi_memories *all, int number) {
  const clmvi_problem *problem = &stencil->problem;
  const use extra = extra_of(stencil, all, number);
  for (int i = 0; i < problem->array_count; i++)
    CLMVI_TRY(check_pair(&extra, &all->arrays[i], false, problem->arrays[i].name));
  for (int i = 0; i < problem->field_count; i++)
    CLMVI_TRY(check_pair(&extra, &all->written[i], true, problem->arrays[i].name));
  for (int i = 0; i < problem->param_count; i++)
    CLMVI_TRY(check_pair(&extra, &all->tables[i], false, problem->params[i].name));
  for (int i = 0; i < number; i++) {
    const use other = extra_of(stencil, all, i);
    CLMVI_TRY(check_pair(&extra, other.operand, other.is_written, other.name));
  }
  return CL_SUCCESS;
}

/* ---- Ghosts ---- */

static clmvi_operand with_ghosts(clmv_stencil stencil, int array, clmvi_operand operand) {
  for (int axis = 0; axis < operand.view.rank; axis++) {
    const int64_t *width = stencil->storage[array].width[axis];
    operand.view.offset -= width[0] * operand.view.strides[axis];
    operand.view.shape[axis] += width[0] + width[1];
  }
  return operand;
}

/* For the source or the destination of an array. */
static cl_int check_ghosts(clmv_stencil stencil, const clmvi_memories *all, int array,
                           const clmvi_operand *own) {
  const clmvi_problem *problem = &stencil->problem;
  const clmvi_operand padded = with_ghosts(stencil, array, *own);
  use ghosts = {.operand = &padded, .is_written = true};
  (void)snprintf(ghosts.name, sizeof ghosts.name, "the ghosts of %s", problem->arrays[array].name);
  for (int i = 0; i < problem->array_count + problem->field_count; i++) {
    const int other = i % problem->array_count;
    const clmvi_operand *cells = i == other ? &all->arrays[other] : &all->written[other];
    const clmvi_operand whole = with_ghosts(stencil, other, *cells);
    if (other != array || !clmvi_operands_equal(own, cells))
      CLMVI_TRY(check_pair(&ghosts, &whole, false, problem->arrays[other].name));
  }
  for (int i = 0; i < problem->param_count; i++)
    CLMVI_TRY(check_pair(&ghosts, &all->tables[i], false, problem->params[i].name));
  for (int i = 0; i < count_extras(stencil, all); i++) {
    const use extra = extra_of(stencil, all, i);
    CLMVI_TRY(check_pair(&ghosts, extra.operand, false, extra.name));
  }
  return CL_SUCCESS;
}

uint64_t clmvi_crowded_arrays(clmv_stencil stencil) {
  clmvi_operand *arrays = stencil->running.src;
  clmvi_operands_own(stencil, arrays);
  const clmvi_memories all = {arrays, arrays, stencil->tables, NULL, stencil->points};
  uint64_t crowded = 0;
  for (int i = 0; i < stencil->problem.array_count; i++)
    crowded |= (uint64_t)(check_ghosts(stencil, &all, i, &arrays[i]) != CL_SUCCESS) << i;
  return crowded;
}

/* ---- The whole ---- */

cl_int clmvi_memories_check_apart(clmv_stencil stencil, const clmvi_memories *all) {
  CLMVI_TRY(clmvi_operands_check_apart(&stencil->problem, all->written, all->arrays, all->tables));
  for (int i = 0; i < count_extras(stencil, all); i++)
    CLMVI_TRY(check_extra(stencil, all, i));
  for (int i = 0; i < stencil->problem.array_count; i++) {
    if (!stencil->storage[i].is_lent)
      continue;
    CLMVI_TRY(check_ghosts(stencil, all, i, &all->arrays[i]));
    if (i < stencil->problem.field_count && all->written != all->arrays)
      CLMVI_TRY(check_ghosts(stencil, all, i, &all->written[i]));
  }
  return CL_SUCCESS;
}
