/* Keeps a stencil's sets of points, and checks them together. */
#include "stencil/points/points.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

cl_int clmvi_points_create(clmvi_points **points) {
  *points = calloc(1, sizeof **points);
  return clmvi_allocated(*points, sizeof **points);
}

void clmvi_points_release(clmvi_points *self) {
  if (!self)
    return;
  for (size_t i = 0; i < self->sets.count; i++)
    clmvi_point_set_release(&self->sets.items[i]);
  free(self->sets.items);
  for (int job = 0; job < CLMVI_POINT_JOBS; job++)
    for (int type = 0; type <= CLMV_TYPE_DOUBLE - CLMV_TYPE_HALF; type++)
      if (self->kernels[job][type])
        clReleaseKernel(self->kernels[job][type]);
  if (self->buffer)
    clReleaseMemObject(self->buffer);
  free(self);
}

static cl_int tell_array(const clmvi_point_set *set, clmv_stencil stencil) {
  clmvi_array *array = &stencil->problem.arrays[clmvi_array_of_set(set, &stencil->problem)];
  bool *has_any = set->are_sources ? &array->has_sources : &array->has_receivers;
  if (stencil->built && !*has_any)
    return clmvi_fail(CLMV_ERROR_REBIND, "the stencil was built without any in %s%s",
                      array->components.count > 1 ? "that component of " : "", array->name);
  *has_any = true;
  return CL_SUCCESS;
}

/* Whether a set is the same points as the one before, in the next component. */
static bool continues(const clmvi_point_set *set, const clmvi_point_set *before) {
  return set->are_sources == before->are_sources && set->list == before->list &&
         set->component == before->component + 1 && strcmp(set->array, before->array) == 0;
}

cl_int clmvi_points_add(clmvi_points *self, clmv_stencil stencil, const clmv_points *given,
                        bool are_sources) {
  if (self->sets.count == CLMV_MAX_POINT_SETS)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "a stencil has at most %d sets of points",
                      CLMV_MAX_POINT_SETS);
  clmvi_point_set blank = {.are_sources = are_sources};
  int64_t taps = 0;
  for (size_t i = 0; i < self->sets.count; i++) {
    if (self->sets.items[i].are_sources == are_sources)
      blank.number = self->sets.items[i].number + 1;
    taps += (int64_t)self->sets.items[i].taps.count;
  }
  CLMVI_TRY(CLMVI_APPEND(&self->sets, blank));
  clmvi_point_set *set = &self->sets.items[self->sets.count - 1];
  cl_int status = clmvi_point_set_read(set, stencil, given, CLMV_MAX_POINT_CELLS - taps);
  if (set > self->sets.items && continues(set, set - 1))
    set->number--;
  if (status == CL_SUCCESS)
    status = tell_array(set, stencil);
  if (status != CL_SUCCESS)
    clmvi_say_first(CLMVI_SET_FORMAT ": ", CLMVI_SET_NAME(set));
  return status;
}

cl_int clmvi_points_copy(const clmvi_points *self, clmvi_points **copy) {
  CLMVI_TRY(clmvi_points_create(copy));
  CLMVI_TRY(CLMVI_RESERVE(&(*copy)->sets, self->sets.count));
  for (size_t i = 0; i < self->sets.count; i++)
    CLMVI_TRY(
        clmvi_point_set_copy(&(*copy)->sets.items[(*copy)->sets.count++], &self->sets.items[i]));
  return CL_SUCCESS;
}

uint64_t clmvi_points_hash(const clmvi_points *self) {
  uint64_t hash = 0;
  for (size_t i = 0; self && i < self->sets.count; i++) {
    const clmvi_point_set *set = &self->sets.items[i];
    const int64_t numbers[] = {set->are_sources, set->component, set->series.view.shape[0]};
    clmvi_hash_mix(&hash, numbers, sizeof numbers);
    clmvi_hash_mix(&hash, set->array, strlen(set->array));
    clmvi_hash_mix(&hash, set->starts, (size_t)(set->count + 1) * sizeof *set->starts);
    for (size_t j = 0; j < set->taps.count; j++) {
      const clmvi_tap *tap = &set->taps.items[j];
      clmvi_hash_mix(&hash, tap->cell, sizeof tap->cell);
      clmvi_hash_mix(&hash, &tap->weight, sizeof tap->weight);
    }
  }
  return hash;
}

cl_int clmvi_points_place(clmvi_points *self, int axes, const int64_t *whole) {
  for (size_t i = 0; i < self->sets.count; i++)
    CLMVI_TRY(clmvi_point_set_place(&self->sets.items[i], axes, whole));
  return CL_SUCCESS;
}

cl_int clmvi_points_check_run(const clmvi_points *self, int64_t step, int64_t steps) {
  for (size_t i = 0; i < self->sets.count && steps > 0; i++) {
    const clmvi_point_set *set = &self->sets.items[i];
    if (step + steps > set->series.view.shape[0])
      return clmvi_fail(CLMV_ERROR_INDEX,
                        CLMVI_SET_FORMAT ": the run would reach step %" PRId64
                                         ", and the series has %" PRId64
                                         " rows; to begin again, set the stencil's step to 0",
                        CLMVI_SET_NAME(set), step + steps - 1, set->series.view.shape[0]);
  }
  return CL_SUCCESS;
}
