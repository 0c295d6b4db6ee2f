/* The route tile, for boxes whose two sides disagree on the order of the fastest axes. */
#include "copy/routes/shared/describe.h"
#include "copy/routes/shared/route.h"
#include "copy/routes/tile/tiling.h"

/* A tile holds several runs. */
static const int64_t MAX_TILED_RUN = 2048;
/* Smaller boxes stay in the cache in any order. */
static const int64_t MIN_TILED_BYTES = 16 << 10;
/* If this many bytes follow each other on both sides, a walk in dst order reads memory well. */
static const int64_t GPU_ENOUGH_IN_ORDER = 256;
static const int64_t CPU_ENOUGH_IN_ORDER = 2048;

static clmvi_fit fit(const clmvi_script *script, const clmvi_box *box) {
  const clmvi_facts *facts = &script->facts;
  if (box->rank == 0 || box->run > clmvi_min(MAX_TILED_RUN, facts->local_bytes / 8))
    return CLMVI_UNFIT;
  if (clmvi_box_bytes(box) < MIN_TILED_BYTES)
    return CLMVI_POSSIBLE;
  const bool reversed = box->run < CLMVI_VECTOR && box->axes[0].stride[CLMVI_DST] == box->run &&
                        box->axes[0].stride[CLMVI_SRC] == -box->run;
  const int64_t enough = clmvi_is_cpu(facts) ? CPU_ENOUGH_IN_ORDER : GPU_ENOUGH_IN_ORDER;
  return reversed || clmvi_box_is_crossed(box, enough) ? CLMVI_BEST : CLMVI_POSSIBLE;
}

static void prepare(const clmvi_script *script, clmvi_command *command) {
  if (clmvi_is_cpu(&script->facts))
    clmvi_tile_prepare_cpu(script, command);
  else
    clmvi_tile_prepare_gpu(script, command);
}

/* A job is laid out as a copy between numbers of the size that the tile holds, and the kernels
 * scale its offsets back. */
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

static clmvi_fit fit_job(const clmvi_script *script, const clmvi_job *job) {
  /* Tiles overlap, so they would add, or work in place, twice. */
  if (!job->form || job->listed || job->in_place || CLMVI_READS_DST(job->form) ||
      !clmvi_job_is_aligned(script, job, 1))
    return CLMVI_UNFIT;
  const clmvi_box box = scaled_box(&script->facts, job);
  const clmvi_fit found = fit(script, &box);
  /* Each form is a kernel of its own, which a small job is not worth. */
  if (found == CLMVI_BEST && !clmvi_jobs_are_large(script, job, 1))
    return CLMVI_POSSIBLE;
  return found;
}

static cl_int emit_job(clmvi_script *script, const clmvi_job *job) {
  const clmvi_box box = scaled_box(&script->facts, job);
  clmvi_command *command = NULL;
  CLMVI_TRY(clmvi_command_append_pair(script, CLMV_ROUTE_TILE, &box, &command));
  command->form = job->form;
  prepare(script, command);
  command->box = job->box;
  return CL_SUCCESS;
}

static cl_int describe(clmvi_bytes *text, const clmvi_command *command) {
  CLMVI_TRY(clmvi_describe_move(text, command));
  CLMVI_TRY(clmvi_describe_groups(text, command));
  CLMVI_TRY(clmvi_describe_tuple(text, ", tile", command->extents, command->box.rank));
  return clmvi_describe_kernel(text, command);
}

const clmvi_route clmvi_route_tile = {
    .id = CLMV_ROUTE_TILE,
    .name = "tile",
    .fit = fit,
    .prepare = prepare,
    .worth_a_launch = CLMVI_WORTH_A_LAUNCH,
    .transposes = true,
    .fit_job = fit_job,
    .emit_job = emit_job,
    .describe = describe,
};
