/* A CPU takes one launch, in which each row of dst has one work-item as its owner. */
#include "copy/routes/fused/job_walk.h"
#include "copy/routes/repeats/fold.h"
#include "copy/routes/repeats/shapes.h"
#include "copy/routes/walk/walk.h"

/* An owner with less to move takes longer to start than it saves. */
static const int64_t MIN_OWNED_BYTES = 64 << 10;
/* The bytes of dst that go to one owner together: at least lines, and at most pages, of its own. */
static const int64_t MIN_BLOCK_BYTES = 128;
static const int64_t MAX_BLOCK_BYTES = 4096;
static const int64_t BLOCKS_PER_OWNER = 16;

static cl_int fold_on_cpu(clmvi_script *script, const clmvi_job *job) {
  clmvi_fold fold = {clmvi_entries_of(job), .form = clmvi_job_form(script, job, true)};
  const int64_t row_bytes = clmvi_box_bytes(&job->box);
  clmvi_walk_describe(script, &job->box, false, row_bytes, &fold.row);
  const int64_t pieces = clmvi_divide_up(fold.row.grains, fold.row.grains_per_group);
  const int64_t owners = clmvi_min(clmvi_divide_up(script->facts.compute_units, pieces),
                                   clmvi_divide_up(row_bytes * job->positions, MIN_OWNED_BYTES));
  const clmvi_lookup *list = &job->lists[CLMVI_DST];
  const int64_t stride = clmvi_max(clmvi_abs(list->row_stride), 1);
  const int64_t even = list->rows * stride / (BLOCKS_PER_OWNER * owners);
  while (stride << fold.owned_bits < clmvi_max(MIN_BLOCK_BYTES, clmvi_min(even, MAX_BLOCK_BYTES)))
    fold.owned_bits++;
  fold.owners = (uint32_t)owners;
  return clmvi_fold_append(script, job, &fold, owners * pieces);
}

cl_int clmvi_repeats_emit_cpu(clmvi_script *script, const clmvi_job *job) {
  if (clmvi_job_numbers(script, job) / job->positions <= script->facts.max_launch_words)
    return fold_on_cpu(script, job);
  clmvi_job halves[2];
  clmvi_job_halve_rows(job, halves);
  CLMVI_TRY(clmvi_repeats_emit_cpu(script, &halves[0]));
  return clmvi_repeats_emit_cpu(script, &halves[1]);
}
