/* One work-item takes tile after tile: it reorders src into scratch that stays in the cache, and
 * writes the dst rows out from there. Both sides of memory see only whole rows.
 * WORD is the element's size if that suits the shuffles, and otherwise 0. Unless FORM is 0, the
 * rows are converted on their way out, and the offsets of dst count the numbers of src. */
#include "../shared/cpu.cl"
#include "grid.cl"
#if WORD
#include "shuffles.cl"
#endif

#if FORM
#include "../shared/numbers_cpu.cl"
#endif

#define TABLE(name) (tables + tile->tables[CLMVI_TABLE_##name].first)
#define COUNT(name) (tile->tables[CLMVI_TABLE_##name].count)

INLINE void make_table(const clmvi_tile_cpu *tile, clmvi_table table, __local long *tables) {
  __local long *offsets = tables + table.first;
  long count = 1;
  offsets[0] = 0;
  for (uint nest = table.nest; nest != 0; nest /= 16) {
    const long stride = tile->axes[nest % 16 - 1].strides[table.stride];
    const long total = count * tile->axes[nest % 16 - 1].length;
    for (long i = count; i < total; i++)
      offsets[i] = offsets[i - count] + stride;
    count = total;
  }
}

INLINE void reorder(const clmvi_tile_cpu *tile, __local const long *tables, __local uchar *scratch,
                    __global const uchar *src) {
  const clmvi_tile_axis line = tile->axes[tile->line_axis];
  const uint loop = tile->loop;
  for (uint i = 0; i < COUNT(BATCH_SRC); i++) {
    __local uchar *to = scratch + TABLE(BATCH_SCRATCH)[i];
    __global const uchar *from = src + TABLE(BATCH_SRC)[i];
    if (loop == CLMVI_LOOP_RUNS)
      copy_to_local(to, line.strides[CLMVI_STRIDE_SCRATCH], from, line.strides[CLMVI_STRIDE_SRC],
                    line.length, WORD ? WORD : tile->element);
#if WORD
    else if (loop == CLMVI_LOOP_TRANSPOSE)
      transpose(to, TABLE(ALONG), COUNT(ALONG), from, TABLE(ACROSS), COUNT(ACROSS));
    else if (loop == CLMVI_LOOP_REVERSE)
      reverse(to, from, line.length);
    else if (loop == CLMVI_LOOP_WEAVE && COUNT(ACROSS) == 2)
      weave(2, to, from, TABLE(ACROSS), line.length);
    else if (loop == CLMVI_LOOP_WEAVE && COUNT(ACROSS) == 3)
      weave(3, to, from, TABLE(ACROSS), line.length);
    else if (loop == CLMVI_LOOP_WEAVE)
      weave(4, to, from, TABLE(ACROSS), line.length);
    else if (COUNT(ALONG) == 2)
      unweave(2, to, TABLE(ALONG), from, line.length);
    else if (COUNT(ALONG) == 3)
      unweave(3, to, TABLE(ALONG), from, line.length);
    else
      unweave(4, to, TABLE(ALONG), from, line.length);
#endif
  }
}

/* Streams the dst rows out. For each line that it writes it asks for a line of the next tile, so
 * that memory is read and written at once. */
INLINE void stream_rows(const clmvi_tile_cpu *tile, __local const long *tables, __global uchar *dst,
                        __local const uchar *scratch, __global const uchar *next) {
  const long bytes = tile->dst_row_bytes, ahead_bytes = tile->src_row_bytes;
  __local const long *ahead_row = TABLE(SRC_ROWS), *const last_row =
                                                       ahead_row + COUNT(SRC_ROWS) - 1;
  __global const uchar *ahead = next, *ahead_end = next + ahead_bytes;
  ahead -= misalignment(ahead, LINE);
  for (uint i = 0; i < COUNT(DST_ROWS); i++, scratch += tile->pitch) {
    __global uchar *row = dst + TABLE(DST_ROWS)[i];
    long at = min(bytes, (long)(-misalignment(row, LINE) % LINE));
    copy_from_local(row, 0, scratch, 0, at > 0, at);
    for (; at + LINE <= bytes; at += LINE) {
      PREFETCH(ahead);
      ahead += LINE;
      if (ahead >= ahead_end) {
        ahead_row += ahead_row < last_row;
        ahead = next + *ahead_row;
        ahead_end = ahead + ahead_bytes;
        ahead -= misalignment(ahead, LINE);
      }
      STREAM(READ(32, scratch + at), row + at);
      STREAM(READ(32, scratch + at + 32), row + at + 32);
    }
    copy_from_local(row + at, 0, scratch + at, 0, at < bytes, bytes - at);
  }
}

INLINE void write_row(__global uchar *dst, long offset, __local const uchar *row, long bytes) {
#if FORM
  const long held = CLMVI_SRC_SIZE(FORM);
  compute_run_from_local(FORM, dst + offset / held * CLMVI_DST_SIZE(FORM), row, bytes / held);
#else
  copy_from_local(dst + offset, 0, row, 0, 1, bytes);
#endif
}

__kernel void clmv_tile(const clmvi_tile_cpu parameters, __global uchar *dst,
                        __global const uchar *src, __local uint4 *memory) {
  const clmvi_tile_cpu *tile = &parameters;
  __local long *tables = (__local long *)memory;
  __local uchar *scratch = (__local uchar *)memory + tile->scratch;
  for (int i = 0; i < CLMVI_TABLE_COUNT; i++)
    make_table(tile, tile->tables[i], tables);

  const uint first = get_group_id(0) * tile->tiles_per_group;
  const uint end = min(tile->grid.tiles, first + tile->tiles_per_group);
  long next_dst, next_src;
  locate_tile(&tile->grid, first, CLMVI_NO_GRID_AXIS, &next_dst, &next_src);
  for (uint index = first; index < end; index++) {
    const long to = next_dst;
    reorder(tile, tables, scratch, src + next_src);
    locate_tile(&tile->grid, min(index + 1, end - 1), CLMVI_NO_GRID_AXIS, &next_dst, &next_src);
    if (!FORM && tile->stream)
      stream_rows(tile, tables, dst + to, scratch, src + next_src + tile->src_row_start);
    else
      for (uint i = 0; i < COUNT(DST_ROWS); i++)
        write_row(dst, to + TABLE(DST_ROWS)[i], scratch + i * tile->pitch, tile->dst_row_bytes);
  }
  END_STREAMING();
}
