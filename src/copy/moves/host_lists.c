/* Reads a host list, checks its entries, settles its repeats and stores it. */
#include "copy/moves/host_lists.h"

#include "copy/moves/hazards.h"
#include "copy/moves/indices.h"
#include "layout/types.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A new list is compared with this many earlier ones, so that a shared one is stored once. */
static const size_t MAX_COMPARED_LISTS = 16;

/* Where the host sorts a sum's repeats into groups, one work-item adds each group, in a launch that
 * other moves share. The device's own way is faster for a group that is larger than this. */
static const int64_t MAX_GROUP = 256;
/* It also sorts a longer list in less time, which counts for a call that runs it only once. */
static const int64_t MAX_ONE_SHOT_GROUPED = 4096;

/* In place of a row that a later entry of a copy overwrites. */
enum { SKIPPED = -1 };

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

/* A host list after its check. */
typedef struct entries {
  int64_t *rows; /* counted from the lowest */
  int64_t count, lowest, range;
  int64_t distinct; /* rows, of a list of dst */
  int64_t repeat;   /* a position whose row comes again later, or -1 */
  uint32_t *order;  /* for groups: the positions, sorted by row */
} entries;

static int64_t offset_of(const clmv_view *list, int64_t position) {
  int64_t offset = list->offset;
  for (int axis = list->rank - 1; axis > 0; axis--) {
    offset += position % list->shape[axis] * list->strides[axis];
    position /= list->shape[axis];
  }
  return offset + position * list->strides[0];
}

/* The bits of an entry, without its sign extended. */
static uint64_t bits_at(const clmv_view *list, int64_t position) {
  const unsigned char *address = (const unsigned char *)list->host + offset_of(list, position);
  uint64_t wide = 0;
  uint32_t narrow = 0;
  uint16_t small = 0;
  switch (list->element_size) {
  case sizeof wide:
    memcpy(&wide, address, sizeof wide);
    return list->swapped ? clmvi_swap_64(wide) : wide;
  case sizeof narrow:
    memcpy(&narrow, address, sizeof narrow);
    return list->swapped ? clmvi_swap_32(narrow) : narrow;
  case sizeof small:
    memcpy(&small, address, sizeof small);
    return list->swapped ? clmvi_swap_16(small) : small;
  default:
    return *address;
  }
}

static cl_int read_entries(entries *self, const clmvi_indices *list, int64_t length,
                           const char *name) {
  const bool is_signed = clmvi_type_is_signed(list->view.type);
  const uint64_t sign = is_signed ? UINT64_C(1) << (8 * list->view.element_size - 1) : 0;
  self->rows = calloc((size_t)self->count, sizeof *self->rows);
  CLMVI_TRY(clmvi_allocated(self->rows, (size_t)self->count * sizeof *self->rows));
  int64_t lowest = INT64_MAX;
  int64_t highest = 0;
  for (int64_t i = 0; i < self->count; i++) {
    const int64_t index = (int64_t)((bits_at(&list->view, i) ^ sign) - sign);
    const bool negative = is_signed && index < 0;
    const int64_t row = negative && list->wraps ? index + length : index;
    if (row < 0 || row >= length)
      return clmvi_fail(
          CLMV_ERROR_INDEX, "%s[%" PRId64 "] is %s%" PRIu64 ", outside an axis of length %" PRId64,
          name, i, negative ? "-" : "", negative ? -(uint64_t)index : (uint64_t)index, length);
    self->rows[i] = row;
    lowest = clmvi_min(lowest, row);
    highest = clmvi_max(highest, row);
  }
  for (int64_t i = 0; i < self->count; i++)
    self->rows[i] -= lowest;
  self->lowest = lowest;
  self->range = highest - lowest + 1;
  return CL_SUCCESS;
}

/* Counts the distinct rows. With `skips`, only the last entry for each row stays. */
static cl_int find_repeats(entries *self, bool skips) {
  const size_t bytes = (size_t)self->range / 8 + 1;
  unsigned char *seen = calloc(bytes, 1);
  CLMVI_TRY(clmvi_allocated(seen, bytes));
  self->repeat = -1;
  for (int64_t i = self->count - 1; i >= 0; i--) {
    const int64_t row = self->rows[i];
    if (seen[row / 8] >> row % 8 & 1) {
      self->repeat = i;
      if (skips)
        self->rows[i] = SKIPPED;
    } else {
      seen[row / 8] |= (unsigned char)(1 << row % 8);
      self->distinct++;
    }
  }
  free(seen);
  return CL_SUCCESS;
}

/* A radix sort, which keeps the positions of each row in order. */
static cl_int sort_positions(entries *self) {
  const size_t bytes = (size_t)self->count * sizeof *self->order;
  uint32_t *from = self->order = calloc(2, bytes);
  CLMVI_TRY(clmvi_allocated(from, 2 * bytes));
  uint32_t *to = from + self->count;
  for (int64_t i = 0; i < self->count; i++)
    from[i] = (uint32_t)i;
  for (int shift = 0; shift < 63 && (self->range - 1) >> shift > 0; shift += DIGIT_BITS) {
    uint32_t next[DIGITS + 1] = {0};
    for (int64_t i = 0; i < self->count; i++)
      next[(self->rows[i] >> shift) % DIGITS + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
      next[digit] += next[digit - 1];
    for (int64_t i = 0; i < self->count; i++)
      to[next[(self->rows[from[i]] >> shift) % DIGITS]++] = from[i];
    uint32_t *const sorted = to;
    to = from;
    from = sorted;
  }
  memmove(self->order, from, bytes);
  return CL_SUCCESS;
}

/* Appends numbers to the constants, unless the same ones were stored lately. */
static cl_int store_block(clmvi_script *script, const void *numbers, size_t bytes,
                          int64_t *offset) {
  const size_t known = script->stored_lists.count;
  for (size_t i = known; i > 0 && known - i < MAX_COMPARED_LISTS; i--) {
    const clmvi_span block = script->stored_lists.items[i - 1];
    *offset = block.low;
    if ((size_t)(block.high - block.low) == bytes &&
        memcmp(script->constants.items + block.low, numbers, bytes) == 0)
      return CL_SUCCESS;
  }
  CLMVI_TRY(clmvi_bytes_extend(&script->constants, bytes, offset));
  memcpy(script->constants.items + *offset, numbers, bytes);
  return CLMVI_APPEND(&script->stored_lists, ((clmvi_span){*offset, *offset + (int64_t)bytes}));
}

/* Leaves each row once, and stores which positions it takes. */
static cl_int store_groups(clmvi_script *script, entries *self, clmvi_indices *list) {
  const size_t count = (size_t)self->count;
  /* The sort has left room for these, and there are fewer groups than positions. */
  uint32_t *starts = self->order + count;
  int64_t *rows = malloc(count * sizeof *rows);
  CLMVI_TRY(clmvi_allocated(rows, count * sizeof *rows));
  size_t groups = 0;
  for (size_t i = 0; i < count; i++)
    if (groups == 0 || self->rows[self->order[i]] != rows[groups - 1]) {
      starts[groups] = (uint32_t)i;
      rows[groups++] = self->rows[self->order[i]];
    }
  starts[groups] = (uint32_t)count;
  free(self->rows);
  self->rows = rows;
  self->count = (int64_t)groups;
  list->groups.exist = true;
  CLMVI_TRY(store_block(script, starts, (groups + 1) * sizeof *starts, &list->groups.starts));
  return store_block(script, self->order, count * sizeof *self->order, &list->groups.order);
}

static cl_int refuse_repeat(const entries *self) {
  int64_t again = self->repeat + 1;
  while (self->rows[again] != self->rows[self->repeat])
    again++;
  return clmvi_fail(CLMV_ERROR_SELF_OVERLAP,
                    "unique is set, and dst_indices[%" PRId64 "] repeats row %" PRId64
                    " of dst_indices[%" PRId64 "]",
                    again, self->rows[again] + self->lowest, self->repeat);
}

static bool has_large_group(const entries *self) {
  for (int64_t i = MAX_GROUP; i < self->count; i++)
    if (self->rows[self->order[i]] == self->rows[self->order[i - MAX_GROUP]])
      return true;
  return false;
}

static cl_int settle_repeats(clmvi_script *script, clmvi_move *move, entries *self) {
  clmvi_indices *list = &move->lists[CLMVI_DST];
  const bool sums = clmvi_reads_dst(move->operation);
  /* A bad index in a buffer would skip the last entry for a row, and let an earlier one count. */
  const bool skips = list->may_repeat && !sums && !clmvi_has_device_list(move);
  CLMVI_TRY(find_repeats(self, skips));
  list->has_gaps = self->distinct < self->range;
  if (self->repeat >= 0 && !list->may_repeat)
    return refuse_repeat(self);
  list->may_repeat = self->repeat >= 0 && !skips;
  if (!list->may_repeat || !sums || (script->one_shot && self->count > MAX_ONE_SHOT_GROUPED))
    return CL_SUCCESS;
  CLMVI_TRY(sort_positions(self));
  list->may_repeat = has_large_group(self);
  if (list->may_repeat)
    return CL_SUCCESS;
  return store_groups(script, self, list);
}

static cl_int store_rows(clmvi_script *script, entries *self, clmvi_indices *list) {
  const bool wide = self->range > INT32_MAX;
  for (int64_t i = 0; i < self->count && !wide; i++) {
    const int32_t row = (int32_t)self->rows[i];
    memcpy((char *)self->rows + i * sizeof row, &row, sizeof row);
  }
  const size_t size = wide ? sizeof(int64_t) : sizeof(int32_t);

  list->wraps = false;
  list->view = (clmv_view){.element_size = size,
                           .rank = 1,
                           .shape = {self->count},
                           .strides = {(int64_t)size},
                           .type = wide ? CLMV_TYPE_INT64 : CLMV_TYPE_INT32};
  return store_block(script, self->rows, (size_t)self->count * size, &list->view.offset);
}

static cl_int store(clmvi_script *script, clmvi_move *move, clmvi_side side, entries *self) {
  clmv_view *view = &move->views[side];
  clmvi_indices *list = &move->lists[side];
  CLMVI_TRY(read_entries(self, list, view->shape[0], clmvi_indices_name(side)));
  if (clmvi_view_is_empty(view))
    return CL_SUCCESS;
  if (side == CLMVI_DST)
    CLMVI_TRY(settle_repeats(script, move, self));
  view->offset += self->lowest * view->strides[0];
  view->shape[0] = self->range;
  return store_rows(script, self, list);
}

/* The plan could not keep its promise that later moves see earlier ones. */
static cl_int check_unwritten(clmvi_script *script, const clmv_view *list, clmvi_side side) {
  bool written = false;
  CLMVI_TRY(clmvi_hazards_host_is_written(script, list, &written));
  if (written)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "%s is on the host, where it is read now, and an earlier move of the plan "
                      "writes it; keep it in a buffer",
                      clmvi_indices_name(side));
  return CL_SUCCESS;
}

cl_int clmvi_host_list_store(clmvi_script *script, clmvi_move *move, clmvi_side side) {
  entries self = {.count = clmvi_view_count(&move->lists[side].view)};
  if (self.count == 0)
    return CL_SUCCESS;
  CLMVI_TRY(check_unwritten(script, &move->lists[side].view, side));
  const cl_int status = store(script, move, side, &self);
  free(self.rows);
  free(self.order);
  return status;
}
