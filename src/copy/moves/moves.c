/* Appends a checked move to a script. */
#include "copy/moves/moves.h"

#include "copy/moves/draft.h"
#include "copy/moves/host_lists.h"
#include "copy/moves/memories.h"

#include <stdlib.h>
#include <string.h>

/* An empty move is left out, but rebinding may name its memories. */
static cl_int append(clmvi_script *script, clmv_context context, clmvi_draft *draft,
                     const void *value) {
  clmvi_move *move = &draft->move;
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC && move->lists; side++)
    if (move->lists[side].view.host)
      CLMVI_TRY(clmvi_host_list_store(script, move, side));
  CLMVI_TRY(clmvi_memories_reserve(script, move->lists ? 4 : 2));
  CLMVI_TRY(CLMVI_RESERVE(&script->moves, 1));
  if (value && !draft->empty) {
    const size_t size = move->views[CLMVI_DST].element_size;
    int64_t *offset = &move->views[CLMVI_SRC].offset;
    CLMVI_TRY(clmvi_bytes_extend(&script->values, size, offset));
    memcpy(script->values.items + *offset, value, size);
  }
  move->memory[CLMVI_SRC] =
      clmvi_memories_intern(script, context, &draft->memories[CLMVI_SRC], false);
  move->memory[CLMVI_DST] =
      clmvi_memories_intern(script, context, &draft->memories[CLMVI_DST], true);
  for (int side = 0; side < 2 && move->lists; side++)
    move->lists[side].memory =
        clmvi_memories_intern(script, context, &draft->list_memories[side], false);
  if (draft->empty)
    return CL_SUCCESS;
  script->memories.items[move->memory[CLMVI_DST]].read |= clmvi_reads_dst(move->operation);
  script->has_device_lists |= clmvi_has_device_list(move);
  script->moves.items[script->moves.count++] = *move;
  return CL_SUCCESS;
}

cl_int clmvi_script_add(clmvi_script *script, clmv_context context, const clmv_view *dst,
                        const clmv_view *src, const void *value, const clmv_move_options *options) {
  if (script->added == CLMV_MAX_MOVES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "a plan has at most %d moves; an index list moves many rows in one",
                      CLMV_MAX_MOVES);
  clmvi_draft draft;
  const size_t stored = script->stored_lists.count;
  cl_int status = clmvi_draft_read(&draft, script, context, dst, src, options);
  if (status == CL_SUCCESS)
    status = append(script, context, &draft, value);
  if (status != CL_SUCCESS || draft.empty) {
    free(draft.move.lists);
    script->stored_lists.count = stored;
  }
  script->added += status == CL_SUCCESS;
  return status;
}
