/* From a position in a list to a row, for kernels of both shapes. The includer has numbers.cl. */

enum { DST, SRC };

/* One side of a job. */
typedef struct side {
  clmvi_lookup lookup;
  __global const uchar *list;
  uint first_bad; /* the lowest bad position that this work-item has met */
} side;

/* Its initialiser. */
#define SIDE_OF(lookup, buffer) {lookup, (buffer) + (lookup).offset, CLMVI_NO_BAD_INDEX}

/* `number` is that of the side's lookup. */
INLINE long read_index(const side *one, uint number, uint position) {
  __global const uchar *entry = one->list + position * one->lookup.stride;
  if (number == 0)
    return position;
  if (SIZE(number) == 8)
    return *(__global const long *)entry;
  const int index = *(__global const int *)entry;
  return KIND(number) == CLMVI_SIGNED ? index : (long)(uint)index;
}

/* The row that an index names, which may be outside the axis. */
INLINE long row_of(const side *one, long index) {
  return index < 0 ? index + one->lookup.wrap : index;
}

/* Notes the position if its row is outside the axis. */
INLINE bool is_inside(side *one, long row, uint position) {
  if ((ulong)row < (ulong)one->lookup.rows)
    return true;
  one->first_bad = min(one->first_bad, position);
  return false;
}

/* Adds the offset of an index's row, or notes the index as bad and returns false. */
INLINE bool find_row(side *one, long index, uint position, long *offset) {
  const long row = row_of(one, index);
  if (!is_inside(one, row, position))
    return false;
  *offset += row * one->lookup.row_stride;
  return true;
}

INLINE bool look_up(side *one, uint position, long *offset) {
  return find_row(one, read_index(one, one->lookup.number, position), position, offset);
}

INLINE void report_bad_indices(const side sides[2], __global uchar *bad_indices,
                               uint first_report) {
#pragma unroll
  for (int i = DST; i <= SRC; i++)
    if (sides[i].first_bad != CLMVI_NO_BAD_INDEX && first_report != CLMVI_NO_BAD_INDEX)
      atomic_min((__global uint *)bad_indices + first_report + i, sides[i].first_bad);
}
