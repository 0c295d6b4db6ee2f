/* Moves the rows of entries that sort_gpu.cl has sorted. The includer defines GROUP, FORM0 (which
 * may be CLMVI_ANY_FORM) and SUMS, which says that the form reads dst.
 *
 * A group takes tiles of some columns, which are grains of a row, by some entries. The entries
 * with one key are a run. */
#include "../shared/common.cl"
#include "../shared/words.cl"

#include "../shared/numbers_gpu.cl"

#include "repeats.cl"

#define DEPTH CLMVI_FOLD_DEPTH

/* The code for any form is long, and each copy of it takes seconds to build. */
#define IS_COMPILED (FORM0 != CLMVI_ANY_FORM)

/* What a work-item needs to know. */
typedef struct worker {
  uint form;
  __global const uint2 *sorted;
  uint count, dropped; /* `dropped` is the key of entries that do not count, and beyond the ends */
  uint column_bits, height; /* a tile has `height` entries */
  uint first_entry, column; /* its own in a tile; its other entries follow every height / DEPTH */
  bool has_column;
  __global uchar *dst; /* its column of the row with the key 0 */
  __global const uchar *src;
  long dst_stride;
  side source;
} worker;

/* The entry before the first is at the index UINT_MAX. */
INLINE uint2 entry_at(const worker *self, uint i) {
  return i < self->count ? self->sorted[i] : (uint2)(self->dropped, 0);
}

INLINE uint own_entry(const worker *self, uint k) {
  return self->first_entry + k * (self->height / DEPTH);
}

INLINE __global const uchar *source_of(worker *self, uint2 entry) {
  long offset = 0;
  look_up(&self->source, entry.y, &offset);
  return self->src + offset;
}

#if SUMS

/* A tile in local memory. Terms lie entry by entry. */
typedef struct tile {
  __local uint *keys;
  __local ulong *terms;
} tile;

INLINE __local ulong *term_at(const worker *self, tile held, uint entry) {
  return held.terms + (entry << self->column_bits) + self->column;
}

/* Loads all keys from entry `first` on, and the terms of those from `low` to `high` - 1. */
INLINE void load_tile(worker *self, tile held, uint first, uint low, uint high) {
  uint2 entries[DEPTH];
  ulong terms[DEPTH];
#pragma unroll
  for (uint k = 0; k < DEPTH; k++)
    entries[k] = entry_at(self, first + own_entry(self, k));
#pragma unroll
  for (uint k = 0; k < DEPTH; k++)
    terms[k] =
        self->has_column && entries[k].x >= low && entries[k].x < high
            ? load_number(self->form, CLMVI_SRC_SIZE(self->form), source_of(self, entries[k]))
            : 0;
#pragma unroll
  for (uint k = 0; k < DEPTH; k++) {
    *term_at(self, held, own_entry(self, k)) = terms[k];
    if (self->column == 0)
      held.keys[own_entry(self, k)] = entries[k].x;
  }
}

/* Adds the terms from entry `i` on that have the key. */
INLINE ulong add_run(const worker *self, tile held, uint i, uint key, ulong sum) {
  for (; i < self->height && held.keys[i] == key; i++)
    sum = compute(self->form, *term_at(self, held, i), sum);
  return sum;
}

/* Each addition of a long run waits for the one before, so this leaves out the care for NaNs, and
 * starts again if it has met one. */
INLINE ulong add_whole_tile(const worker *self, tile held, uint key, ulong sum) {
  const uint real = CLMVI_WORK_OF(self->form);
  const uint src = CLMVI_SRC_OF(self->form);
  if (KIND(real) != CLMVI_REAL || CLMVI_DST_OF(self->form) != real || src & CLMVI_SWAPPED) {
#pragma unroll 4
    for (uint i = 0; i < self->height; i++)
      sum = compute(self->form, *term_at(self, held, i), sum);
    return sum;
  }
  if (is_nan(real, sum))
    return sum | quiet_nan(real);
  const ulong sign = CLMVI_OPERATION_OF(self->form) == CLMVI_SUBTRACT ? sign_bit(real) : 0;
  ulong quick = sum;
#pragma unroll 16
  for (uint i = 0; i < self->height; i++)
    quick = add_reals(real, quick, convert(real, src, *term_at(self, held, i)) ^ sign);
  return is_nan(real, quick) ? add_run(self, held, 0, key, sum) : quick;
}

/* The work-item at the start of a run adds it up. For a run that goes on beyond the tile, the whole
 * group goes on loading its terms. */
INLINE void fold_tile(worker *self, tile held, uint first) {
  const uint size = CLMVI_DST_SIZE(self->form);
  const uint lowest = first > 0 ? entry_at(self, first - 1).x + 1 : 0; /* that starts a run here */
  const uint last = entry_at(self, first + self->height - 1).x;
  const bool leaves = last >= lowest && last < self->dropped;
  load_tile(self, held, first, lowest, self->dropped);
  barrier(CLK_LOCAL_MEM_FENCE);
  bool has_last = false;
  ulong last_sum = 0;
#pragma unroll 1
  for (uint k = 0; k < DEPTH; k++) {
    const uint i = own_entry(self, k);
    const uint key = held.keys[i];
    if (!self->has_column || key < lowest || key == self->dropped ||
        (i > 0 && held.keys[i - 1] == key))
      continue;
    __global uchar *to = self->dst + key * self->dst_stride;
    const ulong sum = add_run(self, held, i, key, load_number(self->form, size, to));
    has_last = key == last;
    if (has_last)
      last_sum = sum;
    else
      store_number(self->form, size, to, sum);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  /* With `&&` the loop has two exits, and PoCL 7 then gives all work-items the same `has_last`. */
  for (first += self->height; leaves & (entry_at(self, first).x == last); first += self->height) {
    load_tile(self, held, first, last, last + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (has_last)
      last_sum = IS_COMPILED && held.keys[self->height - 1] == last
                     ? add_whole_tile(self, held, last, last_sum)
                     : add_run(self, held, 0, last, last_sum);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (has_last)
    store_number(self->form, size, self->dst + last * self->dst_stride, last_sum);
}

#else

/* Only the last entry of a run is moved. */
INLINE void fold_tile(worker *self, uint first) {
  const uint form = self->form;
  const uint to_size = CLMVI_DST_SIZE(form), from_size = CLMVI_SRC_SIZE(form);
#if !IS_COMPILED
#pragma unroll 1
#endif
  for (uint k = 0; k < DEPTH; k++) {
    const uint i = first + own_entry(self, k);
    const uint2 entry = entry_at(self, i);
    if (!self->has_column || entry.x == self->dropped || entry.x == entry_at(self, i + 1).x)
      continue;
    __global uchar *to = self->dst + entry.x * self->dst_stride;
    __global const uchar *from = source_of(self, entry);
    if (CLMVI_IS_PLAIN(form))
      store_global(to_size, to, load_global(to_size, from));
    else
      store_number(form, to_size, to, compute(form, load_number(form, from_size, from), 0));
  }
}

#endif

INLINE void locate_column(worker *self, const clmvi_fold *fold, uint grain, __global uchar *dst,
                          __global const uchar *src) {
  const clmvi_walk *row = &fold->row;
  uint run = divide(grain, row->grains_per_run);
  const long number = grain - run * row->grains_per_run.value;
  long to = row->dst + number * CLMVI_DST_SIZE(self->form);
  long from = row->src + number * CLMVI_SRC_SIZE(self->form);
  EACH_AXIS (i, row->rank) {
    const clmvi_walk_axis axis = row->axes[i];
    const uint outer = divide(run, axis.length), index = run - outer * axis.length.value;
    to += index * axis.dst_stride;
    from += index * axis.src_stride;
    run = outer;
  }
  self->has_column = grain < row->grains;
  self->dst = dst + to + fold->entries.first_row * self->dst_stride;
  self->src = src + from;
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
clmv_fold_entries(const clmvi_fold fold, BUFFER_PARAMETERS) {
#if SUMS
  __local uint keys[GROUP * DEPTH];
  __local ulong terms[GROUP * DEPTH];
#endif
  const uint columns = 1U << fold.column_bits;
  worker self = {.form = IS_COMPILED ? (uint)FORM0 : fold.form,
                 .sorted = WORK(uint2, fold.entries.from),
                 .count = entry_count(&fold.entries, workspace),
                 .dropped = fold.entries.rows,
                 .column_bits = fold.column_bits,
                 .height = GROUP * DEPTH >> fold.column_bits,
                 .first_entry = (uint)get_local_id(0) >> fold.column_bits,
                 .column = (uint)get_local_id(0) & (columns - 1),
                 .dst_stride = fold.entries.lists[DST].row_stride,
                 .source = SIDE_OF(fold.entries.lists[SRC], src_list)};
  const uint tiles = (self.count + self.height - 1) / self.height * fold.tiles_per_row.value;
  for (uint i = get_group_id(0); i < tiles; i += get_num_groups(0)) {
    const uint down = divide(i, fold.tiles_per_row);
    const uint across = i - down * fold.tiles_per_row.value;
    locate_column(&self, &fold, across * columns + self.column, dst, src);
#if SUMS
    fold_tile(&self, (tile){keys, terms}, down * self.height);
#else
    fold_tile(&self, down * self.height);
#endif
  }
}
