/* What fused stages and those that are launched alone have in common. */
#include "stencil/drive/batch.h"

#include "copy/one_shot.h"
#include "stencil/points/points.h"
#include "stencil/run/layout.h"

const clmv_view *clmvi_home_of(const clmvi_step_batch *self, int array) {
  clmv_stencil stencil = self->stencil;
  const clmvi_operand *given =
      array < stencil->problem.field_count ? &self->dst[array] : &self->src[array];
  if (clmvi_is_direct(stencil, array, given))
    return &given->view;
  return &stencil->storage[array].copies[clmvi_stand_in(&stencil->problem, array)];
}

clmvi_pass clmvi_first_pass(const clmvi_step_batch *self) {
  clmv_stencil stencil = self->stencil;
  clmvi_pass pass = {.values = stencil->values, .tables = self->tables, .step = stencil->step};
  if (stencil->bad_reads)
    pass.bad_reads = clmvi_bad_indices_buffer(stencil->bad_reads);
  if (stencil->points)
    pass.points = stencil->points->buffer;
  return pass;
}

cl_int clmvi_deliver(clmvi_step_batch *self) {
  const clmvi_problem *problem = &self->stencil->problem;
  const int count = clmvi_delivered_count(self);
  for (int i = 0; i < count; i++) {
    if (self->finish[i] == &self->dst[i].view)
      continue;
    const clmv_view to = clmvi_cells_of(problem, &self->dst[i]);
    const clmv_view result = clmvi_owned_view(problem, self->finish[i]);
    self->has_written = true;
    CLMVI_TRY(clmvi_copy_in_chain(self->stencil->context, &to, &result,
                                  self->is_last && i == count - 1, &self->chain));
  }
  return CL_SUCCESS;
}
