/* Finds a memory by its handle, and finds the sub-buffers that overlap. */
#include "copy/moves/memories.h"

#include <stdlib.h>
#include <string.h>

/* Up to this many, going through the list takes less time than allocating a table. */
static const size_t MAX_UNINDEXED = 16;

/* The slot that holds a memory's index, or the free one that would. */
static int *slot_of(const clmvi_script *script, const clmvi_memory *wanted) {
  const uint64_t key = (uintptr_t)wanted->buffer.handle ^ (uintptr_t)wanted->host;
  const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
  const uint64_t bits = key * odd;
  for (size_t at = (size_t)((bits ^ bits >> 32) * odd >> 32);; at++) {
    int *slot = &script->memory_slots[at & (script->memory_slot_count - 1)];
    if (*slot == 0 || clmvi_memories_are_same(&script->memories.items[*slot], wanted))
      return slot;
  }
}

int clmvi_memories_find(const clmvi_script *script, const clmvi_memory *wanted) {
  if (script->memory_slots) {
    const int index = *slot_of(script, wanted);
    return index == 0 ? -1 : index;
  }
  for (int index = (int)script->memories.count - 1; index >= CLMVI_OWN_MEMORIES; index--)
    if (clmvi_memories_are_same(&script->memories.items[index], wanted))
      return index;
  return -1;
}

void clmvi_memories_reindex(clmvi_script *script) {
  if (!script->memory_slots)
    return;
  memset(script->memory_slots, 0, script->memory_slot_count * sizeof(int));
  for (size_t i = CLMVI_OWN_MEMORIES; i < script->memories.count; i++)
    *slot_of(script, &script->memories.items[i]) = (int)i;
}

cl_int clmvi_memories_reserve(clmvi_script *script, size_t more) {
  CLMVI_TRY(CLMVI_RESERVE(&script->memories, more));
  const size_t needed = script->memories.count + more;
  if (needed <= MAX_UNINDEXED || 2 * needed <= script->memory_slot_count)
    return CL_SUCCESS;
  size_t count = MAX_UNINDEXED;
  while (count < 2 * needed)
    count *= 2;
  int *slots = malloc(count * sizeof *slots);
  CLMVI_TRY(clmvi_allocated(slots, count * sizeof *slots));
  free(script->memory_slots);
  script->memory_slots = slots;
  script->memory_slot_count = count;
  clmvi_memories_reindex(script);
  return CL_SUCCESS;
}

int clmvi_memories_append(clmvi_script *script, const clmvi_memory *memory) {
  const int index = (int)script->memories.count++;
  script->memories.items[index] = *memory;
  if (script->memory_slots)
    *slot_of(script, memory) = index;
  return index;
}

int clmvi_memories_intern(clmvi_script *script, clmv_context context, const clmvi_memory *memory,
                          bool written) {
  if (!memory->buffer.handle && !memory->host)
    return CLMVI_CONSTANTS;
  clmvi_memory *all = script->memories.items;
  int index = clmvi_memories_find(script, memory);
  if (index < 0) {
    index = clmvi_memories_append(script, memory);
  } else {
    all[index].used = clmvi_span_union(all[index].used, memory->used);
    all[index].pinned = memory->pinned && clmvi_is_pinned(context, memory->host, all[index].used);
  }
  all[index].written |= written;
  all[index].read |= !written;
  return index;
}

static int compare(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

static int by_place(const void *left, const void *right) {
  const clmvi_memory *a = *(clmvi_memory *const *)left;
  const clmvi_memory *b = *(clmvi_memory *const *)right;
  if (a->buffer.root != b->buffer.root)
    return compare((uintptr_t)a->buffer.root, (uintptr_t)b->buffer.root);
  if (a->buffer.origin != b->buffer.origin)
    return compare(a->buffer.origin, b->buffer.origin);
  if (a->buffer.root)
    return compare((uintptr_t)a->buffer.handle, (uintptr_t)b->buffer.handle);
  return compare((uintptr_t)a->host, (uintptr_t)b->host);
}

/* Calls `visit` on the buffers of each root by rising origin, and on the host memories. */
static cl_int visit_families(clmvi_script *script,
                             cl_int (*visit)(clmvi_memory *const *family, size_t count)) {
  const size_t count = script->memories.count - CLMVI_OWN_MEMORIES;
  if (count < 2)
    return CL_SUCCESS;
  clmvi_memory **sorted = malloc(count * sizeof(clmvi_memory *));
  CLMVI_TRY(clmvi_allocated(sorted, count * sizeof(clmvi_memory *)));
  for (size_t i = 0; i < count; i++)
    sorted[i] = &script->memories.items[CLMVI_OWN_MEMORIES + i];
  qsort(sorted, count, sizeof(clmvi_memory *), by_place);
  cl_int status = CL_SUCCESS;
  for (size_t first = 0, end = 0; first < count && status == CL_SUCCESS; first = end) {
    while (end < count && sorted[end]->buffer.root == sorted[first]->buffer.root)
      end++;
    status = visit(sorted + first, end - first);
  }
  free(sorted);
  return status;
}

/* How far some buffers reach in their root. */
typedef struct reach {
  int64_t end;
  int home;           /* of a buffer that ends there */
  int64_t others_end; /* of the buffers with other homes */
} reach;

static void extend(reach *self, const clmvi_memory *memory) {
  const int64_t end = memory->buffer.origin + memory->buffer.size;
  if (memory->home != self->home)
    self->others_end = clmvi_max(self->others_end, clmvi_min(self->end, end));
  if (end > self->end)
    *self = (reach){end, memory->home, self->others_end};
}

/* Whether a buffer that is written overlaps one with another home. */
static bool has_alias(clmvi_memory *const *family, size_t count) {
  reach all = {0};
  reach written = {0};
  for (size_t i = 0; i < count; i++) {
    const clmvi_memory *next = family[i];
    const reach *rivals = next->written ? &all : &written;
    const int64_t end = next->home == rivals->home ? rivals->others_end : rivals->end;
    if (next->buffer.origin < end)
      return true;
    extend(&all, next);
    if (next->written)
      extend(&written, next);
  }
  return false;
}

/* Once a parent is in use, all of its sub-buffers go through it. */
static cl_int join_aliases(clmvi_memory *const *family, size_t count) {
  const bool joined = has_alias(family, count);
  for (size_t i = 0; i < count && joined; i++) {
    family[i]->through_root = true;
    family[i]->home = family[0]->home;
  }
  return CL_SUCCESS;
}

cl_int clmvi_memories_find_aliases(clmvi_script *script) {
  bool has_sub_buffers = false;
  for (size_t i = CLMVI_OWN_MEMORIES; i < script->memories.count; i++) {
    clmvi_memory *memory = &script->memories.items[i];
    memory->home = (int)i;
    has_sub_buffers |= memory->buffer.handle != memory->buffer.root;
  }
  if (!has_sub_buffers)
    return CL_SUCCESS;
  return visit_families(script, join_aliases);
}

/* A memory that is reached through its parent overlaps all others in that parent. */
static cl_int refuse_aliases(clmvi_memory *const *family, size_t count) {
  bool overlap = has_alias(family, count);
  for (size_t i = 1; i < count; i++)
    overlap |= clmvi_memories_are_same(family[i - 1], family[i]) ||
               ((family[i - 1]->through_root || family[i]->through_root) &&
                family[i - 1]->home != family[i]->home);
  if (overlap)
    return clmvi_fail(
        CLMV_ERROR_REBIND,
        "cannot rebind: the aliasing changes, as two memories that were separate would overlap");
  return CL_SUCCESS;
}

cl_int clmvi_memories_recheck_aliases(clmvi_script *script) {
  const clmvi_memory *all = script->memories.items;
  for (size_t i = CLMVI_OWN_MEMORIES; i < script->memories.count; i++)
    if (all[i].buffer.root != all[all[i].home].buffer.root)
      return clmvi_fail(
          CLMV_ERROR_REBIND,
          "cannot rebind: the aliasing changes, as buffers that shared a parent would not");
  return visit_families(script, refuse_aliases);
}
