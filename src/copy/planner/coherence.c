/* Looks for a read of host memory that an earlier move writes by another way. */
#include "copy/planner/coherence.h"

#include "layout/overlap.h"

#include <stdlib.h>

/* A view of host memory, directly or through a buffer. Views with one `root` see each other. */
typedef struct reach {
  const clmv_view *view;
  cl_mem root; /* NULL if it is direct */
  int64_t address;
} reach;

/* Of the writes that a read meets, by the index of their move. */
typedef struct search {
  clmvi_search base;
  const clmvi_script *script;
  reach read;
  int64_t *latest_hidden; /* through another root */
  int64_t *latest_same;   /* of the very view, which makes up for the earlier ones */
} search;

static bool is_on_host(const clmvi_memory *memory) { return memory->host || memory->buffer.host; }

static int64_t address_of(const clmvi_memory *memory) {
  return clmvi_site_of(&memory->buffer, memory->host).address;
}

static reach reach_of(const clmvi_script *script, const clmv_view *view, int index) {
  const clmvi_memory *memory = &script->memories.items[index];
  return (reach){view, memory->buffer.root, address_of(memory)};
}

static bool has_alias(const clmvi_script *script, const clmvi_memory *buffer) {
  for (size_t i = CLMVI_OWN_MEMORIES; i < script->memories.count; i++) {
    const clmvi_memory *other = &script->memories.items[i];
    const int64_t shift = address_of(other) - address_of(buffer);
    if (is_on_host(other) && other->buffer.root != buffer->buffer.root &&
        other->used.low + shift < buffer->used.high && buffer->used.low < other->used.high + shift)
      return true;
  }
  return false;
}

static bool any_has_alias(const clmvi_script *script) {
  for (size_t i = CLMVI_OWN_MEMORIES; i < script->memories.count; i++)
    if (script->memories.items[i].buffer.host && has_alias(script, &script->memories.items[i]))
      return true;
  return false;
}

/* It never ends the search, so it sees every write. */
static bool note_write(const clmvi_search *base, size_t index) {
  const search *self = (const search *)base;
  const clmvi_move *move = &self->script->moves.items[index];
  const reach write = reach_of(self->script, &move->views[CLMVI_DST], move->memory[CLMVI_DST]);
  const int64_t shift = self->read.address - write.address;
  if (write.root != self->read.root) {
    if (clmvi_views_overlap(write.view, self->read.view, shift) != CLMVI_DISJOINT)
      *self->latest_hidden = clmvi_max(*self->latest_hidden, (int64_t)index);
  } else if (shift == 0 && !move->lists && !clmvi_reads_dst(move->operation) &&
             clmvi_view_same_layout(write.view, self->read.view)) {
    *self->latest_same = clmvi_max(*self->latest_same, (int64_t)index);
  }
  return false;
}

static cl_int check_read(const clmvi_script *script, clmvi_covers *writes, const clmvi_move *move,
                         const clmv_view *view, int memory) {
  if (memory == CLMVI_CONSTANTS || !is_on_host(&script->memories.items[memory]) ||
      writes->nodes.count == 0)
    return CL_SUCCESS;
  const reach read = reach_of(script, view, memory);
  int64_t hidden = -1;
  int64_t same = -1;
  search self = {{clmvi_cover_of(view, read.address), note_write, INT64_MAX, INT64_MAX},
                 script,
                 read,
                 &hidden,
                 &same};
  clmvi_covers_search(writes, &self.base);
  if (hidden <= same)
    return CL_SUCCESS;
  return clmvi_fail(CLMV_ERROR_SELF_OVERLAP,
                    "move %zu reads host memory that move %zu writes by another way, and this "
                    "device may keep its own copy of a CL_MEM_USE_HOST_PTR buffer: use one buffer, "
                    "or the host memory, in both",
                    move->number, script->moves.items[hidden].number);
}

static cl_int check_move(const clmvi_script *script, clmvi_covers *writes, size_t index) {
  const clmvi_move *move = &script->moves.items[index];
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++) {
    const clmvi_indices *list = clmvi_device_list(move, side);
    if (side == CLMVI_SRC || clmvi_reads_dst(move->operation))
      CLMVI_TRY(check_read(script, writes, move, &move->views[side], move->memory[side]));
    if (list)
      CLMVI_TRY(check_read(script, writes, move, &list->view, list->memory));
  }
  const clmvi_memory *dst = &script->memories.items[move->memory[CLMVI_DST]];
  if (!is_on_host(dst))
    return CL_SUCCESS;
  const clmvi_cover cover = clmvi_cover_of(&move->views[CLMVI_DST], address_of(dst));
  return clmvi_covers_add(writes, &cover, index);
}

cl_int clmvi_coherence_check(const clmvi_script *script) {
  if (script->facts.maps_in_place || script->moves.count < 2 || !any_has_alias(script))
    return CL_SUCCESS;
  clmvi_covers writes = {0};
  cl_int status = CL_SUCCESS;
  for (size_t i = 0; i < script->moves.count && status == CL_SUCCESS; i++)
    status = check_move(script, &writes, i);
  free(writes.nodes.items);
  return status;
}
