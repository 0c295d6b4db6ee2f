/* One group moves a tile of records to (PACK is 0) or from (PACK is 1) their separate arrays.
 * The records cross global memory in vectors, and the fields are sorted out in local memory.
 * Records with gaps are written field by field, and meet in the cache. */
#include "../shared/common.cl"
#include "../shared/words.cl"

#include "../shared/buffers.cl"
#include "parameters.h"

/* Work-items that take a slice of one field together. Teams work on different fields at once. */
#define TEAM (GROUP < 32 ? GROUP : 32)
#define TEAMS (GROUP / TEAM)
/* Accesses that a work-item has in flight. */
#define DEPTH 4
#define SLICE (TEAM * DEPTH)

/* Keeps one field of neighbouring records out of one bank. */
INLINE uint skew(uint offset) { return offset + offset / 128 * VECTOR; }

INLINE void move_span(__global uchar *records, __local uchar *scratch, uint bytes) {
  const uint origin = misalignment(records, VECTOR);
  const uint head = min(bytes, -origin % VECTOR), tail = (bytes - head) % VECTOR;
  for (uint first = head + get_local_id(0) * VECTOR; first < bytes - tail;
       first += DEPTH * GROUP * VECTOR) {
    uint4 values[DEPTH];
#pragma unroll
    for (uint k = 0, at = first; k < DEPTH; k++, at += GROUP * VECTOR)
      if (at < bytes - tail)
        values[k] = PACK ? load_local(VECTOR, scratch + skew(origin + at))
                         : load_global(VECTOR, records + at);
#pragma unroll
    for (uint k = 0, at = first; k < DEPTH; k++, at += GROUP * VECTOR)
      if (at < bytes - tail && PACK)
        store_global(VECTOR, records + at, values[k]);
      else if (at < bytes - tail)
        store_local(VECTOR, scratch + skew(origin + at), values[k]);
  }
  for (uint i = get_local_id(0); i < head + tail; i += GROUP) {
    const uint at = i < head ? i : bytes - tail + (i - head);
    if (PACK)
      records[at] = scratch[skew(origin + at)];
    else
      scratch[skew(origin + at)] = records[at];
  }
}

/* Moves the words first, first + TEAM, ... of one field. */
INLINE void move_slice(uint word, const clmvi_records *layout, const clmvi_field *field, uint first,
                       uint words, __global uchar *array, __global uchar *records,
                       __local uchar *scratch) {
  const uint origin = misalignment(records, VECTOR);
  uint4 values[DEPTH];
  uint places[DEPTH];
#pragma unroll
  for (uint k = 0; k < DEPTH; k++) {
    const uint index = first + k * TEAM, record = divide(index, field->words);
    const uint inner = (index - record * field->words.value) * word;
    __global uchar *element = array + record * field->stride + inner;
    places[k] = record * layout->stride + field->position + inner;
    if (index < words && PACK)
      values[k] = load_global(word, element);
    else if (index < words)
      store_global(word, element, load_local(word, scratch + skew(origin + places[k])));
  }
#pragma unroll
  for (uint k = 0; k < DEPTH; k++)
    if (PACK && first + k * TEAM < words && layout->staged)
      store_local(word, scratch + skew(origin + places[k]), values[k]);
    else if (PACK && first + k * TEAM < words)
      store_global(word, records + places[k], values[k]);
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
clmv_records(const clmvi_records layout, BUFFER_PARAMETERS, __local uint4 *memory) {
  __local uchar *scratch = (__local uchar *)memory;
  const uint row = divide(get_group_id(0), layout.tiles_per_row);
  const uint start = ((uint)get_group_id(0) - row * layout.tiles_per_row.value) * layout.per_tile;
  const uint count = min(layout.per_tile, layout.per_row - start);
  const uint bytes = layout.staged ? (count - 1) * layout.stride + layout.extent : 0;
  __global uchar *records =
      buffer1 + layout.offset + row * layout.row_stride + (long)start * layout.stride;

#if !PACK
  move_span(records, scratch, bytes);
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  /* The slices of all fields are dealt out to the teams in turn. */
  uint slice = get_local_id(0) / TEAM;
  for (uint i = 0; i < layout.field_count; i++) {
    const clmvi_field field = ((__global const clmvi_field *)(table + layout.fields))[i];
    const uint words = count * field.words.value, slices = (words + SLICE - 1) / SLICE;
    __global uchar *array =
        BUFFER(field.buffer) + field.offset + row * field.row_stride + start * field.stride;
    for (; slice < slices; slice += TEAMS) {
      const uint first = slice * SLICE + get_local_id(0) % TEAM;
      if (field.word == 16)
        move_slice(16, &layout, &field, first, words, array, records, scratch);
      else if (field.word == 8)
        move_slice(8, &layout, &field, first, words, array, records, scratch);
      else if (field.word == 4)
        move_slice(4, &layout, &field, first, words, array, records, scratch);
      else if (field.word == 2)
        move_slice(2, &layout, &field, first, words, array, records, scratch);
      else
        move_slice(1, &layout, &field, first, words, array, records, scratch);
    }
    slice -= slices;
  }
#if PACK
  barrier(CLK_LOCAL_MEM_FENCE);
  move_span(records, scratch, bytes);
#endif
}
