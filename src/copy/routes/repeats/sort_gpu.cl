/* Finds out whether a list repeats a row, and sorts its entries by row. The includer defines GROUP.
 *
 * An entry is a uint2: its key, which is its row counted from first_row, and its position. One
 * that has a bad index, or a row beyond these, has the key `rows` and so comes last. */
#include "../shared/common.cl"

#include "../shared/numbers.cl"

#include "repeats.cl"

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))

#define DIGITS (1 << CLMVI_DIGIT_BITS)
#define DEPTH CLMVI_SORT_DEPTH

/* ---- Is there a repeat? ----
 *
 * A bitmap at `to` has a bit for each row. The flag starts as the number of entries, and the number
 * of listed rows is taken from it. So a bad index counts as a repeat, which does no harm. */

INLINE uint bitmap_vectors(const clmvi_entries *entries) {
  return (uint)((entries->lists[DST].rows + 127) / 128);
}

KERNEL void clmv_clear_rows(const clmvi_entries entries, BUFFER_PARAMETERS) {
  for (uint i = get_global_id(0); i < bitmap_vectors(&entries); i += get_global_size(0)) {
    WORK(uint4, entries.to)[i] = 0;
    if (i == 0)
      *WORK(uint, CLMVI_REPEAT_FLAG) = entries.count;
  }
}

INLINE void claim_rows(const side *one, uint first, uint end, __global uint *bitmap) {
  uint words[CLMVI_CLAIM_DEPTH], bits[CLMVI_CLAIM_DEPTH];
#pragma unroll
  for (uint k = 0; k < CLMVI_CLAIM_DEPTH; k++) {
    const long row = row_of(one, read_index(one, one->lookup.number, min(first + k, end - 1)));
    words[k] = (uint)((ulong)row / 32);
    bits[k] = (ulong)row < (ulong)one->lookup.rows ? 1U << (row & 31) : 0;
  }
  /* The neighbours of an ordered list would queue up for their word, so they go together. */
#pragma unroll
  for (uint k = 1; k < CLMVI_CLAIM_DEPTH; k++)
    if (words[k] == words[k - 1]) {
      bits[k] |= bits[k - 1];
      bits[k - 1] = 0;
    }
#pragma unroll
  for (uint k = 0; k < CLMVI_CLAIM_DEPTH; k++)
    if (bits[k])
      atomic_or(bitmap + words[k], bits[k]);
}

/* Asking each atomic operation for the old bit would take longer than counting afterwards. */
KERNEL void clmv_claim_rows(const clmvi_entries entries, BUFFER_PARAMETERS) {
  const side listed = SIDE_OF(entries.lists[DST], dst_list);
  const uint stride = (uint)get_global_size(0) * CLMVI_CLAIM_DEPTH;
  for (uint i = (uint)get_global_id(0) * CLMVI_CLAIM_DEPTH; i < entries.count; i += stride)
    claim_rows(&listed, i, entries.count, WORK(uint, entries.to));
}

KERNEL void clmv_count_rows(const clmvi_entries entries, BUFFER_PARAMETERS) {
  __local uint total;
  if (get_local_id(0) == 0)
    total = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint4 counts = 0;
  for (uint i = get_global_id(0); i < bitmap_vectors(&entries); i += get_global_size(0))
    counts += popcount(WORK(uint4, entries.to)[i]);
  atomic_add(&total, counts.x + counts.y + counts.z + counts.w);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0 && total > 0)
    atomic_sub(WORK(uint, CLMVI_REPEAT_FLAG), total);
}

/* ---- Sorting ---- */

INLINE uint2 read_entry(const clmvi_entries *entries, side sides[2], uint i) {
  const uint position = entries->first_position + i;
  const long row = row_of(&sides[DST], read_index(&sides[DST], sides[DST].lookup.number, position));
  const ulong key = (ulong)row - (ulong)entries->first_row;
  long offset = 0;
  const bool has_source = look_up(&sides[SRC], position, &offset);
  const bool counts = is_inside(&sides[DST], row, position) && has_source && key < entries->rows;
  return (uint2)(counts ? (uint)key : entries->rows, position);
}

/* A short list in one launch: the place of an entry is the number of those that come before it.
 * Up to CLMVI_RANKERS work-items share that count. */
KERNEL void clmv_rank_entries(const clmvi_entries entries, BUFFER_PARAMETERS) {
  enum { SHARING = GROUP < CLMVI_RANKERS ? GROUP : CLMVI_RANKERS };
  __local uint keys[CLMVI_RANKED_TILES * GROUP], ranks[GROUP];
  side sides[2] = SIDES_OF(entries);
  const uint own = get_local_id(0);
#pragma unroll 4
  for (uint i = own; i < entries.count; i += GROUP)
    keys[i] = read_entry(&entries, sides, i).x;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint entry = get_global_id(0) / SHARING;
  const uint key = entry < entries.count ? keys[entry] : 0;
  uint rank = 0;
#pragma unroll 8
  for (uint i = own % SHARING; i < entries.count; i += SHARING)
    rank += keys[i] < key + (i < entry);
  ranks[own] = rank;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (own % SHARING == 0 && entry < entries.count) {
    for (uint i = 1; i < SHARING; i++)
      rank += ranks[own + i];
    WORK(uint2, entries.to)[rank] = (uint2)(key, entries.first_position + entry);
  }
  report_bad_indices(sides, bad_indices, entries.first_report);
}

/* A longer list takes the next two kernels for each digit of its keys, from the lowest. A group has
 * the same range of entries in both. */

INLINE uint digit_of(const clmvi_entries *entries, uint2 entry) {
  return entry.x >> entries->shift & (DIGITS - 1);
}

/* Fills the group's row of the table `counts`. For the lowest digit it also makes the entries. */
KERNEL void clmv_count_digits(const clmvi_entries entries, BUFFER_PARAMETERS) {
  __local uint counts[DIGITS];
  side sides[2] = SIDES_OF(entries);
  const uint total = entry_count(&entries, workspace);
  const uint first = (uint)get_group_id(0) * entries.per_group;
  const uint end = min(total, first + entries.per_group);
  for (uint digit = get_local_id(0); digit < DIGITS; digit += GROUP)
    counts[digit] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  __global uint2 *from = WORK(uint2, entries.from);
  for (uint i = first + (uint)get_local_id(0); i < end; i += DEPTH * GROUP) {
    uint2 mine[DEPTH];
#pragma unroll
    for (uint k = 0; k < DEPTH; k++) {
      const uint at = min(i + k * GROUP, end - 1);
      mine[k] = entries.shift == 0 ? read_entry(&entries, sides, at) : from[at];
    }
#pragma unroll
    for (uint k = 0; k < DEPTH; k++)
      if (i + k * GROUP < end) {
        atomic_inc(&counts[digit_of(&entries, mine[k])]);
        if (entries.shift == 0)
          from[i + k * GROUP] = mine[k];
      }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint digit = get_local_id(0); digit < DIGITS && total > 0; digit += GROUP)
    WORK(uint, entries.counts)[get_group_id(0) * DIGITS + digit] = counts[digit];
  report_bad_indices(sides, bad_indices, entries.first_report);
}

/* `next` gets the place of the group's first entry with each digit: after all lower digits, and
 * after the same one in earlier groups. */
INLINE void find_places(__global const uint *counts, uint groups, __local uint *totals,
                        __local uint *next) {
  for (uint digit = get_local_id(0); digit < DIGITS; digit += GROUP)
    totals[digit] = next[digit] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint readers = GROUP > DIGITS ? GROUP : DIGITS;
  for (uint reader = get_local_id(0); reader < readers; reader += GROUP) {
    uint total = 0;
    uint earlier = 0;
#pragma unroll 8
    for (uint i = reader; i < groups * DIGITS; i += readers) {
      total += counts[i];
      earlier += i / DIGITS < get_group_id(0) ? counts[i] : 0;
    }
    atomic_add(&totals[reader % DIGITS], total);
    atomic_add(&next[reader % DIGITS], earlier);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint digit = get_local_id(0); digit < DIGITS; digit += GROUP)
    for (uint lower = 0; lower < digit; lower++)
      next[digit] += totals[lower];
}

/* A tile has a tally for each digit and work-item, in that order. The gaps keep work-items that
 * each walk DIGITS of them in different banks. */
#define TALLY(i) tallies[(i) + (i) / DIGITS * 2]
#define TALLIES ((DIGITS + 2) * GROUP)

/* Replaces each tally by the sum of those before it. */
INLINE void scan_tallies(__local word2 *tallies, __local ushort *sums) {
  const uint own = get_local_id(0);
  __local word2 *mine = &TALLY(own * DIGITS);
  uint total = 0;
#pragma unroll
  for (uint i = 0; i < DIGITS; i++)
    total += mine[i];
  /* The rounds alternate between two halves of `sums`, and so need one barrier each. */
  uint sum = total;
  uint half_start = 0;
#pragma unroll
  for (uint distance = 1; distance < GROUP; distance *= 2) {
    sums[half_start + own] = (ushort)sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum += own >= distance ? sums[half_start + own - distance] : 0;
    half_start = GROUP - half_start;
  }
  sum -= total;
#pragma unroll
  for (uint i = 0; i < DIGITS; i++) {
    const uint tally = mine[i];
    mine[i] = (ushort)sum;
    sum += tally;
  }
}

/* Moves the entries to the order of one digit, and keeps their order otherwise. In each tile, a
 * work-item takes DEPTH that follow each other. They leave by way of local memory, in the place of
 * the tallies, so that neighbours write neighbours. */
KERNEL void clmv_place_digits(const clmvi_entries entries, BUFFER_PARAMETERS) {
  _Static_assert(DEPTH * GROUP * 4 <= TALLIES, "a tile fits in the place of the tallies");
  __local word8 staged[(TALLIES + 3) / 4];
  __local word2 *tallies = (__local word2 *)staged;
  __local ushort sums[2 * GROUP];
  __local uint totals[DIGITS], next[DIGITS], starts[DIGITS];
  const uint own = get_local_id(0);
  const uint total = entry_count(&entries, workspace);
  const uint first = (uint)get_group_id(0) * entries.per_group;
  const uint end = min(total, first + entries.per_group);
  find_places(WORK(uint, entries.counts), total > 0 ? get_num_groups(0) : 0, totals, next);
  for (uint tile = first; tile < end; tile += DEPTH * GROUP) {
    const uint start = tile + own * DEPTH;
    uint2 mine[DEPTH];
    uint ranks[DEPTH];
    /* The last tile is filled up with entries that sort after all others. Branches in their place
     * would span the barriers, which PoCL gets wrong. */
#pragma unroll
    for (uint k = 0; k < DEPTH; k++) {
      mine[k] = WORK(uint2, entries.from)[min(start + k, end - 1)];
      mine[k].x |= start + k < end ? 0 : UINT_MAX;
    }
#pragma unroll
    for (uint digit = 0; digit < DIGITS; digit++)
      TALLY(digit * GROUP + own) = 0;
#pragma unroll
    for (uint k = 0; k < DEPTH; k++)
      ranks[k] = TALLY(digit_of(&entries, mine[k]) * GROUP + own)++;
    barrier(CLK_LOCAL_MEM_FENCE);
    scan_tallies(tallies, sums);
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint k = 0; k < DEPTH; k++)
      ranks[k] += TALLY(digit_of(&entries, mine[k]) * GROUP + own);
    for (uint digit = own; digit < DIGITS; digit += GROUP)
      starts[digit] = TALLY(digit * GROUP);
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint k = 0; k < DEPTH; k++)
      staged[ranks[k]] = mine[k];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint k = 0; k < DEPTH; k++) {
      const uint i = k * GROUP + own;
      if (tile + i < end) {
        const uint digit = digit_of(&entries, staged[i]);
        WORK(uint2, entries.to)[next[digit] + i - starts[digit]] = staged[i];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint digit = own; digit < DIGITS; digit += GROUP)
      next[digit] += (digit + 1 < DIGITS ? starts[digit + 1] : DEPTH * GROUP) - starts[digit];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
