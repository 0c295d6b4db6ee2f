/* A job whose list may repeat a destination, on a CPU. Each row of dst has one owner, and each
 * owner reads the whole list and moves its own rows, in order. A long row is also cut into pieces.
 * The includer defines FORM0, which may be CLMVI_ANY_FORM. */
#define WALK const clmvi_walk
#include "../walk/walk_cpu.cl"

#include "../shared/numbers_cpu.cl"

#include "repeats.cl"

/* The entries that an owner collects before it moves them. They stay in the first cache. */
#define BLOCK 512
/* Enough to keep a core's misses in flight. */
#define ROWS_AHEAD 32

/* The entries that one mask covers. */
#define SPAN 64

/* Spreads blocks of rows evenly over the owners, whatever their pattern in the list. Any function
 * of the row would be right, so its low bits are enough. It takes a uint or a vector of them. */
#define OWNER_OF(fold, row)                                                                        \
  ((((row) >> (fold)->owned_bits) * 0x9e3779b9U >> 16) * (fold)->owners >> 16)

/* Lane i has bit i if the entry i is the owner's. `size` is a constant. */
INLINE uint16 owned_lanes(const clmvi_fold *fold, uint owner, __global const uchar *first,
                          uint size) {
  uint16 low, high;
  if (size == 8) {
    const long16 indices = vload16(0, (__global const long *)first);
    low = convert_uint16(indices);
    high = convert_uint16(indices >> 32);
  } else {
    low = high = vload16(0, (__global const uint *)first);
  }
  const uint16 rows = low + (as_uint16(as_int16(high) >> 31) & (uint)fold->entries.lists[DST].wrap);
  const uint16 bits = (uint16)1 << (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return as_uint16(OWNER_OF(fold, rows) == owner) & bits;
}

/* A bit for each of 32 entries that follow each other. */
INLINE uint owned_bits(const clmvi_fold *fold, uint owner, __global const uchar *first, uint size) {
  const uint16 lanes = owned_lanes(fold, owner, first, size) |
                       owned_lanes(fold, owner, first + 16 * size, size) << 16;
  const uint8 eight = lanes.lo | lanes.hi;
  const uint4 four = eight.lo | eight.hi;
  const uint2 two = four.lo | four.hi;
  return two.lo | two.hi;
}

/* A bit for each entry of a span that is the owner's. A branch for each would be mispredicted. */
INLINE ulong owned_from(const clmvi_fold *fold, const side *one, uint owner, uint position) {
  const uint size = SIZE(one->lookup.number);
  const long stride = one->lookup.stride;
  const uint count = min(fold->entries.count - position, (uint)SPAN);
  __global const uchar *first = one->list + position * stride;
  if (count == SPAN && size == 4 && stride == 4)
    return upsample(owned_bits(fold, owner, first + 32 * 4, 4), owned_bits(fold, owner, first, 4));
  if (count == SPAN && size == 8 && stride == 8)
    return upsample(owned_bits(fold, owner, first + 32 * 8, 8), owned_bits(fold, owner, first, 8));
  ulong mask = 0;
  for (uint i = 0; i < count; i++) {
    const long row = row_of(one, read_index(one, one->lookup.number, position + i));
    mask |= (ulong)(OWNER_OF(fold, (uint)row) == owner) << i;
  }
  return mask;
}

/* Appends the offsets of the rows of the entries in a mask, unless they have a bad index. */
INLINE uint collect(side sides[2], bool has_src_list, uint first, ulong mask, long *to, long *from,
                    uint count) {
  for (; mask; mask &= mask - 1) {
    const uint position = first + (uint)(63 - clz(mask & -mask));
    long dst = 0;
    long src = has_src_list ? 0 : position * sides[SRC].lookup.row_stride;
    const bool has_source = !has_src_list || look_up(&sides[SRC], position, &src);
    if (look_up(&sides[DST], position, &dst) && has_source) {
      to[count] = dst;
      from[count++] = src;
    }
  }
  return count;
}

INLINE void move_rows(uint form, __global uchar *dst, const long *to, __global const uchar *src,
                      const long *from, uint count, long numbers) {
  for (uint i = 0; i < min(count, (uint)ROWS_AHEAD); i++)
    PREFETCH(dst + to[i]);
  for (uint i = 0; i < count; i++) {
    if (i + ROWS_AHEAD < count) {
      PREFETCH(dst + to[i + ROWS_AHEAD]);
      PREFETCH(src + from[i + ROWS_AHEAD]);
    }
    move_run(form, FORM0 == CLMVI_ANY_FORM ? 2 : CLMVI_LANES_OF(form), dst + to[i], src + from[i],
             numbers);
  }
}

__kernel void clmv_fold_entries(const clmvi_fold fold, BUFFER_PARAMETERS) {
  if (fold.owners == 0)
    return;
  const uint form = FORM0 == CLMVI_ANY_FORM ? fold.form : (uint)FORM0;
  const uint to_size = CLMVI_DST_SIZE(form), from_size = CLMVI_SRC_SIZE(form);
  const uint owner = get_group_id(0) % fold.owners;
  const uint first_grain = get_group_id(0) / fold.owners * fold.row.grains_per_group;
  const uint end_grain = min(fold.row.grains, first_grain + fold.row.grains_per_group);
  side sides[2] = SIDES_OF(fold.entries);
  long to[BLOCK], from[BLOCK];
  for (uint next = 0; next < fold.entries.count;) {
    uint count = 0;
    for (; next < fold.entries.count && count + SPAN <= BLOCK; next += SPAN) {
      const ulong mask = owned_from(&fold, &sides[DST], owner, next);
      count = sides[SRC].lookup.number ? collect(sides, true, next, mask, to, from, count)
                                       : collect(sides, false, next, mask, to, from, count);
    }
    for (uint grain = first_grain; grain < end_grain;) {
      const line runs = locate_line(&fold.row, grain, end_grain, false);
      for (uint i = 0; i < runs.count; i++)
        move_rows(form, dst + runs.dst + i * runs.dst_stride + runs.start, to,
                  src + runs.src + i * runs.src_stride + runs.start / to_size * from_size, from,
                  count, runs.bytes / to_size);
      grain += runs.count;
    }
  }
  report_bad_indices(sides, bad_indices, fold.entries.first_report);
}
