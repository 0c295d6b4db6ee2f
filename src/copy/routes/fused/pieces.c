/* Stores the jobs of a launch in its table, and orders their pieces. */
#include "copy/routes/fused/pieces.h"

#include "copy/routes/shared/sizes.h"

#include <stdlib.h>
#include <string.h>

/* A CPU takes turns among this many walks, in pieces that much smaller than its share. Listed
 * rows gain nothing by that. */
static const int64_t MAX_TURNS = 16;

cl_int clmvi_pieces_add(clmvi_script *script, clmvi_pieces *pieces, const clmvi_command *command,
                        int64_t depth, clmvi_job_walk *job) {
  clmvi_walk *walk = &job->walk;
  const bool listed = command->listed[CLMVI_DST] || command->listed[CLMVI_SRC];
  const int64_t turns = listed ? 1 : clmvi_min((int64_t)command->box_count, MAX_TURNS);
  if (clmvi_is_cpu(&script->facts))
    walk->grains_per_group = (uint32_t)clmvi_divide_up(walk->grains_per_group, turns);
  else
    walk->grains_per_group = (uint32_t)(command->group_size * depth);

  const clmvi_walk_axis *end = walk->axes + clmvi_max(walk->rank, CLMVI_TABLE_AXES);
  const size_t bytes = (size_t)((const char *)end - (const char *)job);
  int64_t offset = 0;
  CLMVI_TRY(clmvi_bytes_extend(&script->constants, bytes, &offset));
  memcpy(script->constants.items + offset, job, bytes);
  for (uint32_t grain = 0; grain < walk->grains; grain += walk->grains_per_group) {
    const clmvi_placed_piece placed = {.piece = {(uint32_t)(offset / 16), grain},
                                       .progress = (double)grain / walk->grains};
    CLMVI_TRY(CLMVI_APPEND(pieces, placed));
  }
  return CL_SUCCESS;
}

static int by_progress(const void *left, const void *right) {
  const clmvi_placed_piece *a = left;
  const clmvi_placed_piece *b = right;
  if (a->progress != b->progress)
    return a->progress < b->progress ? -1 : 1;
  return (a->piece.walk > b->piece.walk) - (a->piece.walk < b->piece.walk);
}

cl_int clmvi_pieces_finish(clmvi_script *script, const clmvi_pieces *pieces, clmvi_command *command,
                           int64_t bytes) {
  clmvi_fused fused = {0};
  const size_t count = pieces->count;
  const size_t size = count * sizeof(clmvi_piece);
  CLMVI_TRY(clmvi_bytes_extend(&script->constants, size, &fused.pieces));
  /* The faces of one array share lines and pages, so the walks go side by side. On a GPU, those
   * that stream then also fill the time in which scattered ones wait for memory. Walks of one piece
   * each are in that order already. */
  if (count > command->box_count)
    qsort(pieces->items, count, sizeof *pieces->items, by_progress);
  char *table = script->constants.items + fused.pieces;
  for (size_t i = 0; i < count; i++)
    memcpy(table + i * sizeof(clmvi_piece), &pieces->items[i].piece, sizeof(clmvi_piece));
  fused.piece_count = (uint32_t)count;
  command->groups = count;
  if (clmvi_is_cpu(&script->facts))
    fused.pieces_per_group = clmvi_command_share(&script->facts, command, (int64_t)count, bytes);
  CLMVI_SET_PARAMETERS(command, fused);
  return CL_SUCCESS;
}
