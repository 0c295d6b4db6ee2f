/* Cuts a box into grains for a kind of device. */
#include "copy/routes/walk/walk.h"

#include "copy/routes/shared/sizes.h"

#include "kernels.h"

static const clmvi_source GPU = {
    clmvi_rows_gpu_cl, "clmv_rows", {"GROUP", "DEPTH", "WORD", "GRAIN"}};
static const clmvi_source CPU = {clmvi_rows_cpu_cl, "clmv_rows", {NULL}};

/* The vectors at the ends of a misaligned run are partial; in shorter runs too many of them are. */
static const int64_t MIN_SHIFTED_WORDS = 32;
/* The lines at the ends of a run cannot be streamed. */
static const int64_t MIN_STREAMED_RUN = 256;
/* The longest piece of a run that a CPU copies in one go. */
static const int64_t MAX_CPU_GRAIN = 256 << 10;

void clmvi_walk_cut(const clmvi_box *box, int64_t grain, int64_t slack, clmvi_walk *walk) {
  walk->grain_bytes = (uint32_t)grain;
  walk->grains_per_run = clmvi_divisor_of(clmvi_divide_up(box->run + slack, grain));
  walk->grains = (uint32_t)(clmvi_box_runs(box) * walk->grains_per_run.value);
}

static void cut_for_cpu(const clmvi_facts *facts, const clmvi_box *box, bool as_rows,
                        int64_t launch_bytes, clmvi_walk *walk) {
  const int64_t share = clmvi_round_up(clmvi_cpu_share(facts, launch_bytes), 64);
  const int64_t grain = clmvi_min(box->run, clmvi_min(share, MAX_CPU_GRAIN));
  clmvi_walk_cut(box, grain, 0, walk);
  walk->grains_per_group = (uint32_t)clmvi_min(clmvi_divide_up(share, grain), INT32_MAX);
  walk->stream = as_rows && launch_bytes >= facts->streaming_bytes && box->run >= MIN_STREAMED_RUN;
}

static void cut_for_gpu(const clmvi_script *script, const clmvi_box *box, bool as_rows,
                        clmvi_walk *walk) {
  int64_t word = clmvi_box_word(script, box);
  int64_t grain = word;
  int64_t slack = 0; /* how far a run may start after an aligned vector of dst */
  if (as_rows && word < CLMVI_VECTOR) {
    const int64_t limit = clmvi_memory_of(script, box, CLMVI_DST)->buffer.alignment;
    slack = CLMVI_VECTOR - clmvi_box_alignment(box, CLMVI_DST, limit);
    word = word < 4 ? 1 : 4;
    grain = CLMVI_VECTOR;
  }
  walk->word = (uint32_t)word;
  clmvi_walk_cut(box, grain, slack, walk);
  walk->grains_per_group = (uint32_t)(script->facts.group_size * CLMVI_WALK_DEPTH);
}

void clmvi_walk_describe(const clmvi_script *script, const clmvi_box *box, bool as_rows,
                         int64_t launch_bytes, clmvi_walk *walk) {
  *walk = (clmvi_walk){.dst = box->offset[CLMVI_DST],
                       .src = box->offset[CLMVI_SRC],
                       .run = box->run,
                       .rank = (uint32_t)box->rank};
  for (int i = 0; i < box->rank; i++)
    walk->axes[i] =
        (clmvi_walk_axis){box->axes[i].stride[CLMVI_DST], box->axes[i].stride[CLMVI_SRC],
                          clmvi_divisor_of(box->axes[i].length)};
  if (clmvi_is_cpu(&script->facts))
    cut_for_cpu(&script->facts, box, as_rows, launch_bytes, walk);
  else
    cut_for_gpu(script, box, as_rows, walk);
}

bool clmvi_walk_is_best_as_rows(const clmvi_script *script, const clmvi_box *box) {
  if (box->run < CLMVI_VECTOR)
    return false;
  const int64_t word = clmvi_box_word(script, box);
  return clmvi_is_cpu(&script->facts) || word == CLMVI_VECTOR ||
         box->run >= MIN_SHIFTED_WORDS * word;
}

void clmvi_walk_prepare(const clmvi_script *script, clmvi_command *command, bool as_rows) {
  clmvi_walk walk;
  clmvi_walk_describe(script, &command->box, as_rows, clmvi_box_bytes(&command->box), &walk);
  CLMVI_SET_PARAMETERS(command, walk);
  command->groups = (size_t)clmvi_divide_up(walk.grains, walk.grains_per_group);
  if (clmvi_is_cpu(&script->facts))
    command->variant = (clmvi_variant){&CPU, {0}};
  else
    command->variant = (clmvi_variant){
        &GPU, {script->facts.group_size, CLMVI_WALK_DEPTH, walk.word, walk.grain_bytes}};
}
