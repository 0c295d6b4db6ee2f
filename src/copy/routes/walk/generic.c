/* The route generic: a walk that moves any box, in the widest words that are aligned. A GPU packs
 * words of 1 or 2 bytes into wider stores where they go to a dense line. */
#include "copy/routes/shared/describe.h"
#include "copy/routes/shared/route.h"
#include "copy/routes/shared/sizes.h"
#include "copy/routes/walk/walk.h"

#include "kernels.h"

#include <stdlib.h>

static const clmvi_source PACKING = {
    clmvi_packing_gpu_cl, "clmv_packing", {"GROUP", "DEPTH", "WORD", "GRAIN"}};

/* Wider grains spread the loads of neighbouring work-items over too many lines of the cache. */
enum { GRAIN = 8, DEPTH = 2 };
/* So does a pitch of more runs than this. */
static const int64_t MAX_RUNS_IN_A_PITCH = 4;
/* Wider words run at the speed of memory as they are. */
static const int64_t MAX_WORD = 2;
/* The grains at the ends of a line are partial; in shorter lines too many of them are. */
static const int64_t MIN_LINE_WORDS = 48;

static bool suits_packing(const clmvi_script *script, const clmvi_box *box) {
  if (clmvi_is_cpu(&script->facts) || box->rank == 0)
    return false;
  const clmvi_axis *along = box->axes;
  const int64_t word = clmvi_box_word(script, box);
  return word <= MAX_WORD && along->stride[CLMVI_DST] == box->run &&
         clmvi_divide_up(llabs(along->stride[CLMVI_SRC]), MAX_RUNS_IN_A_PITCH) <= box->run &&
         box->run * along->length >= MIN_LINE_WORDS * word;
}

/* Axis 0 joins the run, which is true of dst alone. */
static clmvi_box lines_of(const clmvi_box *box) {
  clmvi_box lines = *box;
  lines.run *= box->axes[0].length;
  lines.rank--;
  for (int i = 0; i < lines.rank; i++)
    lines.axes[i] = box->axes[i + 1];
  return lines;
}

static void prepare_packing(const clmvi_script *script, clmvi_command *command) {
  const clmvi_box *box = &command->box;
  const clmvi_box lines = lines_of(box);
  const int64_t word = clmvi_box_word(script, box);
  const int64_t group = clmvi_min(script->facts.group_size, CLMVI_SHALLOW_GROUP);
  const int64_t limit = clmvi_min(clmvi_memory_of(script, box, CLMVI_DST)->buffer.alignment, GRAIN);

  clmvi_packing packing = {.gap = box->axes[0].stride[CLMVI_SRC] - box->run,
                           .words = clmvi_divisor_of(box->run / word)};
  clmvi_walk *walk = &packing.walk;
  clmvi_walk_describe(script, &lines, false, clmvi_box_bytes(box), walk);
  clmvi_walk_cut(&lines, GRAIN, GRAIN - clmvi_box_alignment(&lines, CLMVI_DST, limit), walk);
  walk->word = (uint32_t)word;
  walk->grains_per_group = (uint32_t)(group * DEPTH);

  CLMVI_SET_PARAMETERS(command, packing);
  command->group_size = (size_t)group;
  command->groups = (size_t)clmvi_divide_up(walk->grains, walk->grains_per_group);
  command->variant = (clmvi_variant){&PACKING, {group, DEPTH, word, GRAIN}};
}

static clmvi_fit fit(const clmvi_script *script, const clmvi_box *box) {
  (void)script;
  (void)box;
  return CLMVI_BEST;
}

static void prepare(const clmvi_script *script, clmvi_command *command) {
  if (suits_packing(script, &command->box))
    prepare_packing(script, command);
  else
    clmvi_walk_prepare(script, command, false);
}

const clmvi_route clmvi_route_generic = {
    .id = CLMV_ROUTE_GENERIC,
    .name = "generic",
    .fit = fit,
    .prepare = prepare,
    .worth_a_launch = CLMVI_MAX_FUSED_BYTES,
    .describe = clmvi_describe_launch,
};
