/* Makes a batch with a launch for each solo, as one would by hand. A solo writes an array where it
 * lies if it can. Otherwise the array changes between its home and its spare; or if the solo has
 * only a region, that goes to the other and is copied back. */
#include "stencil/drive/batch.h"

#include "copy/one_shot.h"
#include "stencil/points/points.h"
#include "stencil/run/copies.h"
#include "stencil/run/layout.h"
#include "stencil/run/pass.h"
#include "stencil/run/rounds.h"

static cl_int plan(clmvi_step_batch *self) {
  clmv_stencil stencil = self->stencil;
  self->passes = self->steps;
  for (int number = 0; number < stencil->solos.count; number++)
    clmvi_shelf_forget(stencil->solos.items[number].part->shelf);
  for (int field = 0; field < clmvi_count_up_to(&stencil->problem, CLMVI_FIELD); field++) {
    self->start[field] = clmvi_home_of(self, field);
    if (self->start[field] != &self->dst[field].view)
      CLMVI_TRY(clmvi_copy_reserve(stencil, field, 1));
  }
  return CL_SUCCESS;
}

static cl_int open_fields(clmvi_step_batch *self) {
  for (int field = 0; field < clmvi_count_up_to(&self->stencil->problem, CLMVI_FIELD); field++)
    if (self->start[field] != &self->dst[field].view ||
        !clmvi_operands_equal(&self->src[field], &self->dst[field]))
      CLMVI_TRY(
          clmvi_stencil_load(self->stencil, self->start[field], &self->src[field], &self->chain));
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

/* The cells of the next launch or copy of a solo. */
static clmvi_region cells_due(clmv_stencil stencil, int number) {
  const clmvi_region cells = clmvi_cells_due(stencil, number);
  const clmvi_solo *solo = &stencil->solos.items[number];
  if (!solo->is_partial)
    return cells;
  return clmvi_cells_within(stencil, cells, &stencil->recipe->stages[solo->stages.first].region);
}

/* Follows the launch of a solo that has written some arrays elsewhere. */
static cl_int settle(walk *self, int number) {
  clmv_stencil stencil = self->batch->stencil;
  const clmvi_solo *solo = &stencil->solos.items[number];
  const clmvi_region cells = solo->is_partial ? cells_due(stencil, number) : (clmvi_region){0};
  for (int array = 0; array < stencil->problem.field_count; array++) {
    const clmv_view *held = self->held[array];
    if (!(solo->displaced >> array & 1))
      continue;
    if (!solo->is_partial) {
      self->held[array] = self->other[array];
      self->other[array] = held;
    } else if (!clmvi_region_is_empty(&cells)) {
      const clmv_view to = clmvi_view_of_cells(&stencil->problem, held, &cells);
      const clmv_view from = clmvi_view_of_cells(&stencil->problem, self->other[array], &cells);
      CLMVI_TRY(clmvi_copy_in_chain(stencil->context, &to, &from, false, &self->batch->chain));
    }
  }
  return CL_SUCCESS;
}

static cl_int launch_solo(walk *self, int number) {
  clmv_stencil stencil = self->batch->stencil;
  const clmvi_solo *solo = &stencil->solos.items[number];
  const clmvi_problem *problem = &solo->part->problem;
  for (int i = 0; i < problem->array_count; i++) {
    const int array = problem->arrays[i].number;
    self->pass.from[i] = self->held[array];
    self->pass.to[i] = solo->displaced >> array & 1 ? self->other[array] : self->held[array];
  }
  clmvi_errand errand = {.stencil = stencil,
                         .owner = solo->part,
                         .kernel = &solo->part->kernels[CLMVI_MAIN],
                         .pass = &self->pass,
                         .round = clmvi_round_of_solo(stencil, self->step, number),
                         .views = self->held,
                         .chain = &self->batch->chain};
  const bool is_last = self->batch->stores_outputs && self->step == self->batch->steps - 1;
  self->pass.last_stored = is_last ? CLMVI_TERMS : CLMVI_OUTPUT;
  if (is_last || !solo->only_reduces)
    errand.cells = cells_due(stencil, number);
  return clmvi_errand_run(&errand);
}

static cl_int make_solo(walk *self, int number) {
  clmv_stencil stencil = self->batch->stencil;
  const clmvi_problem *problem = &stencil->solos.items[number].part->problem;
  CLMVI_TRY(launch_solo(self, number));
  if (stencil->solos.items[number].displaced != 0)
    CLMVI_TRY(settle(self, number));
  for (int i = 0; i < problem->field_count; i++) {
    const int array = problem->arrays[i].number;
    /* Nothing changes it for the rest of the step, so its samples can be taken too. */
    if (problem->writes[i].is_last && clmvi_is_probed(&stencil->problem.arrays[array]))
      CLMVI_TRY(
          clmvi_points_visit(stencil, array, self->held[array], self->step, &self->batch->chain));
  }
  return CL_SUCCESS;
}

static cl_int step(clmvi_step_batch *batch) {
  clmv_stencil stencil = batch->stencil;
  walk self = {.batch = batch, .pass = clmvi_first_pass(batch)};
  self.pass.steps = 1;
  for (int i = 0; i < stencil->problem.array_count; i++) {
    self.held[i] = clmvi_home_of(batch, i);
    self.other[i] = &stencil->storage[i].copies[0];
    /* An inner temporary has no memory, so any will do. The first array is never one. */
    if (i < stencil->problem.field_count && !self.held[i]->buffer)
      self.held[i] = self.held[0];
  }
  for (; self.step < batch->steps; self.step++, self.pass.step++)
    for (int number = 0; number < stencil->solos.count; number++)
      CLMVI_TRY(make_solo(&self, number));
  for (int i = 0; i < stencil->problem.field_count; i++)
    batch->finish[i] = self.held[i];
  return CL_SUCCESS;
}

const clmvi_gait clmvi_stagewise_gait = {plan, open_fields, step};
