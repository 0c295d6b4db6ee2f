/* Jobs on the route tile. They are laid out as copies between numbers of the size that the tile
 * holds, and the kernels scale their offsets back. */
#include "copy/routes/tile/tiling.h"

int64_t clmvi_tile_number_size(const clmvi_facts *facts, uint32_t form) {
  return clmvi_max(CLMVI_SRC_SIZE(form), clmvi_is_cpu(facts) ? 1 : CLMVI_DST_SIZE(form));
}

static clmvi_box scaled_box(const clmvi_facts *facts, const clmvi_job *job) {
  const int64_t held = clmvi_tile_number_size(facts, job->form);
  const int64_t sizes[2] = {CLMVI_DST_SIZE(job->form), CLMVI_SRC_SIZE(job->form)};
  clmvi_box box = job->box;
  box.run = box.run / sizes[CLMVI_DST] * held;
  for (int side = 0; side < 2; side++) {
    box.offset[side] = box.offset[side] / sizes[side] * held;
    for (int i = 0; i < box.rank; i++)
      box.axes[i].stride[side] = box.axes[i].stride[side] / sizes[side] * held;
  }
  clmvi_box_simplify(&box);
  return box;
}

clmvi_fit clmvi_tile_fit_job(const clmvi_script *script, const clmvi_job *job) {
  /* Tiles overlap, so they would add, or work in place, twice. */
  if (!job->form || job->listed || job->in_place || CLMVI_READS_DST(job->form) ||
      !clmvi_job_is_aligned(script, job, 1))
    return CLMVI_UNFIT;
  const clmvi_box box = scaled_box(&script->facts, job);
  return clmvi_route_tile.fit(script, &box);
}

cl_int clmvi_tile_emit_job(clmvi_script *script, const clmvi_job *job) {
  const clmvi_box box = scaled_box(&script->facts, job);
  clmvi_command *command = NULL;
  CLMVI_TRY(clmvi_command_append_pair(script, CLMV_ROUTE_TILE, &box, &command));
  command->form = job->form;
  clmvi_route_tile.prepare(script, command);
  command->box = job->box;
  return CL_SUCCESS;
}
