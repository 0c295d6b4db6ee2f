/* Sorts the fields of a group, so that those in one memory lie side by side, and compares them. */
#include "halo/run/writers.h"

#include <stdlib.h>

/* One field that is not empty. */
typedef struct clmvi_writer {
  const clmvi_halo_field *field;
  size_t rank;
  size_t index; /* of the field in its halo */
} writer;

static int compare(uintptr_t a, uintptr_t b) { return (a > b) - (a < b); }

static int by_memory(const void *left, const void *right) {
  const writer *a = left;
  const writer *b = right;
  if (a->field->site.root != b->field->site.root)
    return compare((uintptr_t)a->field->site.root, (uintptr_t)b->field->site.root);
  if (a->field->view.buffer != b->field->view.buffer)
    return compare((uintptr_t)a->field->view.buffer, (uintptr_t)b->field->view.buffer);
  if (a->rank != b->rank)
    return compare(a->rank, b->rank);
  return compare(a->index, b->index);
}

static cl_int list_writers(clmvi_writers *writers, const clmvi_member *members, size_t count) {
  writers->list.count = 0;
  for (size_t rank = 0; rank < count; rank++) {
    const clmvi_block *block = &members[rank].halo->block;
    for (size_t index = 0; index < block->fields.count; index++) {
      const writer next = {&block->fields.items[index], rank, index};
      if (!clmvi_view_is_empty(&next.field->view))
        CLMVI_TRY(CLMVI_APPEND(&writers->list, next));
    }
  }
  if (writers->list.count > 1)
    qsort(writers->list.items, writers->list.count, sizeof(writer), by_memory);
  return CL_SUCCESS;
}

static cl_int check_pair(const writer *a, const writer *b) {
  if (a->rank == b->rank || !clmvi_halo_field_overlaps(a->field, &b->field->view, b->field->site))
    return CL_SUCCESS;
  const writer *lower = a->rank < b->rank ? a : b;
  const writer *higher = a->rank < b->rank ? b : a;
  return clmvi_fail(CLMV_ERROR_SELF_OVERLAP, "rank %zu: field %zu overlaps a field of rank %zu",
                    lower->rank, lower->index, higher->rank);
}

cl_int clmvi_writers_check_apart(clmvi_writers *writers, const clmvi_member *members,
                                 size_t count) {
  size_t rebindings = 0;
  for (size_t rank = 0; rank < count; rank++)
    rebindings += members[rank].halo->rebindings;
  if (writers->are_apart && writers->rebindings == rebindings)
    return CL_SUCCESS;

  writers->are_apart = false;
  CLMVI_TRY(list_writers(writers, members, count));
  const writer *all = writers->list.items;
  for (size_t i = 0; i < writers->list.count; i++) {
    cl_mem root = all[i].field->site.root;
    for (size_t j = i + 1; j < writers->list.count && all[j].field->site.root == root; j++)
      CLMVI_TRY(check_pair(&all[i], &all[j]));
  }
  writers->are_apart = true;
  writers->rebindings = rebindings;
  return CL_SUCCESS;
}

cl_int clmvi_writers_check_queues(const clmvi_writers *writers, const cl_command_queue *queues) {
  for (size_t i = 1; i < writers->list.count; i++) {
    const writer *a = &writers->list.items[i - 1];
    const writer *b = &writers->list.items[i];
    cl_mem buffer = a->field->view.buffer;
    if (buffer && buffer == b->field->view.buffer && queues[a->rank] != queues[b->rank])
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "ranks %zu and %zu share a buffer, and OpenCL lets only one queue write it "
                        "at a time: give them one queue, or a buffer each",
                        a->rank, b->rank);
  }
  return CL_SUCCESS;
}
