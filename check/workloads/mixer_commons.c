/* The objects that all mixers share, and the check that no run of theirs was lost. */
#include "check/workloads/mixer_state.h"

#include <stdlib.h>

commons *commons_new(const device *on) {
  commons *self = allocate(sizeof *self);
  self->on = on;
  MUST(clmv_context_create(on->opencl, on->id, NULL, &self->other));
  self->ones = mixer_make_matrix(on, 1);
  for (int i = 0; i < OBJECTS; i++) {
    self->arrays[i] = mixer_make_matrix(on, 1);
    atomic_init(&self->runs[i], 0);
  }
  const clmv_move_options sum = {.struct_size = sizeof sum, .operation = CLMV_OPERATION_ADD};
  MUST(clmv_plan_create(on->context, NULL, &self->plan));
  MUST(clmv_plan_add_move(self->plan, &self->arrays[PLAN], &self->ones, &sum));
  MUST(clmv_plan_build(self->plan));
  self->halo = mixer_make_halo(on, &self->arrays[HALO]);
  self->stencil = mixer_make_stencil(on, &self->arrays[STENCIL]);
  return self;
}

bool commons_free(commons *self) {
  MUST(clmv_plan_release(self->plan));
  MUST(clmv_halo_release(self->halo));
  MUST(clmv_stencil_release(self->stencil));
  MUST(clmv_context_release(self->other));
  bool right = true;
  for (int object = 0; object < OBJECTS; object++) {
    block found;
    device_read(self->on, self->arrays[object].buffer, sizeof found, found);
    /* An accumulation adds the ghosts to the rows beside them. */
    for (int i = 0; i < SIDE; i++)
      for (int j = 0; j < SIDE; j++) {
        const bool counts = object != HALO || i == 1 || i == SIDE - 2;
        right &= found[i][j] == (float)(1 + counts * atomic_load(&self->runs[object]));
      }
    MUST(clReleaseMemObject(self->arrays[object].buffer));
  }
  MUST(clReleaseMemObject(self->ones.buffer));
  free(self);
  return right;
}
