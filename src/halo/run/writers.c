/* Sorts the buffers of a group, so that those which are shared lie side by side. Queues change from
 * call to call, and buffers only by rebinding, so the list is kept until then. */
#include "halo/run/writers.h"

#include <stdlib.h>

typedef struct clmvi_writer {
  uintptr_t buffer;
  size_t rank;
} writer;

static int by_buffer(const void *left, const void *right) {
  const writer *a = left;
  const writer *b = right;
  if (a->buffer != b->buffer)
    return a->buffer < b->buffer ? -1 : 1;
  return (a->rank > b->rank) - (a->rank < b->rank);
}

static cl_int list_writers(clmvi_writers *writers, const clmvi_member *members, size_t count) {
  writers->list.count = 0;
  for (size_t rank = 0; rank < count; rank++) {
    const clmvi_block *block = &members[rank].halo->block;
    for (size_t i = 0; i < block->fields.count; i++) {
      const clmv_view *view = &block->fields.items[i].view;
      const writer next = {(uintptr_t)view->buffer, rank};
      if (view->buffer && !clmvi_view_is_empty(view))
        CLMVI_TRY(CLMVI_APPEND(&writers->list, next));
    }
  }
  if (writers->list.count > 1)
    qsort(writers->list.items, writers->list.count, sizeof(writer), by_buffer);
  return CL_SUCCESS;
}

static cl_int refresh(clmvi_writers *writers, const clmvi_member *members, size_t count) {
  size_t rebindings = 0;
  for (size_t rank = 0; rank < count; rank++)
    rebindings += members[rank].halo->rebindings;
  if (writers->is_listed && writers->rebindings == rebindings)
    return CL_SUCCESS;
  const cl_int status = list_writers(writers, members, count);
  writers->is_listed = status == CL_SUCCESS;
  writers->rebindings = rebindings;
  return status;
}

static bool are_all_one(const cl_command_queue *queues, size_t count) {
  for (size_t rank = 1; rank < count; rank++)
    if (queues[rank] != queues[0])
      return false;
  return true;
}

cl_int clmvi_writers_check(clmvi_writers *writers, const clmvi_member *members, size_t count,
                           const cl_command_queue *queues) {
  if (are_all_one(queues, count))
    return CL_SUCCESS;
  CLMVI_TRY(refresh(writers, members, count));
  for (size_t i = 1; i < writers->list.count; i++) {
    const writer *a = &writers->list.items[i - 1];
    const writer *b = &writers->list.items[i];
    if (a->buffer == b->buffer && queues[a->rank] != queues[b->rank])
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "ranks %zu and %zu share a buffer, and OpenCL lets only one queue write it "
                        "at a time: give them one queue, or a buffer each",
                        a->rank, b->rank);
  }
  return CL_SUCCESS;
}
