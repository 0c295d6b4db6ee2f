/* OpenCL leaves it undefined if two queues write one buffer at the same time, even different bytes.
 * A group's blocks run side by side, so those on different queues cannot share a buffer. */
#include "halo/run/traffic.h"

#include <stdlib.h>

typedef struct writer {
  uintptr_t buffer;
  size_t rank;
} writer;

typedef CLMVI_LIST(writer) writer_list;

static int by_buffer(const void *left, const void *right) {
  const writer *a = left;
  const writer *b = right;
  if (a->buffer != b->buffer)
    return a->buffer < b->buffer ? -1 : 1;
  return (a->rank > b->rank) - (a->rank < b->rank);
}

static cl_int check(const clmvi_party *party, const cl_command_queue *queues,
                    writer_list *writers) {
  for (size_t rank = 0; rank < party->count; rank++) {
    const clmvi_block *block = &party->members[rank].halo->block;
    for (size_t i = 0; i < block->fields.count; i++) {
      const clmv_view *view = &block->fields.items[i].view;
      const writer next = {(uintptr_t)view->buffer, rank};
      if (view->buffer && !clmvi_view_is_empty(view))
        CLMVI_TRY(CLMVI_APPEND(writers, next));
    }
  }
  if (writers->count > 1)
    qsort(writers->items, writers->count, sizeof *writers->items, by_buffer);
  for (size_t i = 1; i < writers->count; i++) {
    const writer *a = &writers->items[i - 1];
    const writer *b = &writers->items[i];
    if (a->buffer == b->buffer && queues[a->rank] != queues[b->rank])
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "ranks %zu and %zu share a buffer, and OpenCL lets only one queue write it "
                        "at a time: give them one queue, or a buffer each",
                        a->rank, b->rank);
  }
  return CL_SUCCESS;
}

cl_int clmvi_party_check_writers(const clmvi_party *party, const cl_command_queue *queues) {
  size_t alike = 1;
  while (alike < party->count && queues[alike] == queues[0])
    alike++;
  if (alike == party->count)
    return CL_SUCCESS;
  writer_list writers = {0};
  const cl_int status = check(party, queues, &writers);
  free(writers.items);
  return status;
}
