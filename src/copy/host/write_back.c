/* Copies the listed rows of a downloaded scatter to their host array. */
#include "copy/host/write_back.h"

#include "copy/host/host_loops.h"

#include <string.h>

clmvi_write_back clmvi_write_back_of(const clmvi_move *move, const clmv_view *temporary) {
  const clmv_view *list = &move->lists[CLMVI_DST].view;
  clmv_view to = move->views[CLMVI_DST];
  clmv_view from = *temporary;
  to.shape[0] = from.shape[0] = 1;
  clmvi_write_back made = {clmvi_box_from_views(&to, &from),
                           {list->offset,
                            list->shape[0],
                            (int64_t)list->element_size,
                            {to.strides[0], from.strides[0]}}};
  made.row.memory[CLMVI_DST] = move->memory[CLMVI_DST];
  made.row.memory[CLMVI_SRC] = CLMVI_HOST_SCRATCH;
  return made;
}

cl_int clmvi_write_backs_emit(clmvi_script *script, clmvi_write_backs *list) {
  for (size_t i = 0; i < list->count; i++) {
    clmvi_command *command = NULL;
    CLMVI_TRY(clmvi_command_append_host(script, CLMVI_COMMAND_HOST_ROWS, CLMV_TRANSFER_AUTO,
                                        &list->items[i].row, 1, &command));
    command->rows = list->items[i].rows;
  }
  list->count = 0;
  return CL_SUCCESS;
}

void clmvi_write_back_run(const clmvi_script *script, const clmvi_command *command) {
  const clmvi_listed_rows *rows = &command->rows;
  const clmvi_box *box = &command->box;
  const char *list = script->constants.items + rows->list;
  for (int64_t i = 0; i < rows->count; i++) {
    const int64_t row = rows->index_size == sizeof(int32_t) ? ((const int32_t *)list)[i]
                                                            : ((const int64_t *)list)[i];
    if (row < 0)
      continue;
    char *dst = clmvi_memory_of(script, box, CLMVI_DST)->host + row * rows->strides[CLMVI_DST];
    const char *src =
        clmvi_memory_of(script, box, CLMVI_SRC)->host + row * rows->strides[CLMVI_SRC];
    if (box->rank == 0)
      memcpy(dst + box->offset[CLMVI_DST], src + box->offset[CLMVI_SRC], (size_t)box->run);
    else
      clmvi_host_walk(box, dst, src, false);
  }
}
