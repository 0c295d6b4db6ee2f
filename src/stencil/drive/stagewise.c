/* Makes a batch with a launch for each stage, as one would by hand. A stage writes an array where
 * it lies if it can. Otherwise the array changes between its home and its spare; or if the stage
 * has only a region, that goes to the other and is copied back. */
#include "stencil/drive/batch.h"

#include "copy/one_shot.h"
#include "stencil/points/points.h"
#include "stencil/run/copies.h"
#include "stencil/run/layout.h"
#include "stencil/run/pass.h"

cl_int clmvi_stagewise_open(clmvi_step_batch *self) {
  clmv_stencil stencil = self->stencil;
  const int fields = clmvi_count_up_to(&stencil->problem, CLMVI_FIELD);
  self->passes = self->steps;
  for (int stage = 0; stage < stencil->recipe->count; stage++)
    clmvi_shelf_forget(stencil->solos[stage].part->shelf);
  for (int field = 0; field < fields; field++)
    if (clmvi_home_of(self, field) != &self->dst[field].view)
      CLMVI_TRY(clmvi_copy_reserve(stencil, field, 1));
  for (int field = 0; field < fields; field++) {
    const clmv_view *home = clmvi_home_of(self, field);
    if (home != &self->dst[field].view ||
        !clmvi_operands_equal(&self->src[field], &self->dst[field]))
      CLMVI_TRY(clmvi_stencil_load(stencil, home, &self->src[field], &self->chain));
  }
  return CL_SUCCESS;
}

typedef struct walk {
  clmvi_step_batch *batch;
  clmvi_pass pass;
  int64_t step; /* in the batch */
  /* By array. */
  const clmv_view *held[CLMV_MAX_STENCIL_ARRAYS];
  const clmv_view *other[CLMV_MAX_STENCIL_ARRAYS];
} walk;

/* Follows the launch of a stage, for an array that it has written. */
static cl_int settle(walk *self, const clmvi_solo *solo, int array) {
  clmv_stencil stencil = self->batch->stencil;
  const clmv_view *held = self->held[array];
  if (!(solo->displaced >> array & 1))
    return CL_SUCCESS;
  if (!solo->is_partial) {
    self->held[array] = self->other[array];
    self->other[array] = held;
    return CL_SUCCESS;
  }
  if (clmvi_region_is_empty(&solo->cells))
    return CL_SUCCESS;
  const clmv_view to = clmvi_view_of_cells(&stencil->problem, held, &solo->cells);
  const clmv_view from = clmvi_view_of_cells(&stencil->problem, self->other[array], &solo->cells);
  return clmvi_copy_in_chain(stencil->context, &to, &from, false, &self->batch->chain);
}

static cl_int make_stage(walk *self, int stage) {
  clmv_stencil stencil = self->batch->stencil;
  clmvi_chain *chain = &self->batch->chain;
  const clmvi_solo *solo = &stencil->solos[stage];
  const clmvi_problem *problem = &solo->part->problem;
  for (int i = 0; i < problem->array_count; i++) {
    const int array = problem->arrays[i].number;
    self->pass.from[i] = self->held[array];
    self->pass.to[i] = solo->displaced >> array & 1 ? self->other[array] : self->held[array];
  }
  const bool is_last = self->batch->stores_outputs && self->step == self->batch->steps - 1;
  CLMVI_TRY(clmvi_solo_run(stencil, stage, &self->pass, self->step, is_last || !solo->only_reduces,
                           chain));
  for (int i = 0; i < problem->field_count; i++) {
    const int array = problem->arrays[i].number;
    CLMVI_TRY(settle(self, solo, array));
    /* Nothing changes it for the rest of the step, so its samples can be taken too. */
    if (problem->writes[i].is_last && clmvi_is_probed(&stencil->problem.arrays[array]))
      CLMVI_TRY(clmvi_points_visit(stencil, array, self->held[array], self->step, chain));
  }
  return CL_SUCCESS;
}

cl_int clmvi_stagewise_perform(clmvi_step_batch *batch) {
  clmv_stencil stencil = batch->stencil;
  walk self = {.batch = batch, .pass = clmvi_first_pass(batch)};
  self.pass.steps = 1;
  self.pass.stores_outputs = true;
  for (int i = 0; i < stencil->problem.array_count; i++) {
    self.held[i] = clmvi_home_of(batch, i);
    self.other[i] = &stencil->storage[i].copies[0];
  }
  for (; self.step < batch->steps; self.step++, self.pass.step++)
    for (int stage = 0; stage < stencil->recipe->count; stage++)
      CLMVI_TRY(make_stage(&self, stage));
  for (int i = 0; i < clmvi_count_up_to(&stencil->problem, CLMVI_OUTPUT); i++)
    CLMVI_TRY(clmvi_deliver(batch, i, self.held[i]));
  return CL_SUCCESS;
}
