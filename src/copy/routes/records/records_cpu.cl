/* One work-item moves tiles of records to (PACK is 0) or from (PACK is 1) their separate arrays,
 * field by field while the tile is in the cache. Staged results are streamed out. */
#include "../shared/cpu.cl"

#include "../shared/buffers.cl"
#include "parameters.h"

__kernel void clmv_records(const clmvi_records layout, BUFFER_PARAMETERS, __local uint4 *memory) {
  __local uchar *scratch = (__local uchar *)memory;
  const uint first = get_group_id(0) * layout.tiles_per_group;
  const uint end = min(layout.tiles, first + layout.tiles_per_group);
  for (uint tile = first; tile < end; tile++) {
    const uint row = divide(tile, layout.tiles_per_row);
    const long start = (tile - row * layout.tiles_per_row.value) * layout.per_tile;
    const long count = min((long)layout.per_tile, layout.per_row - start);
    __global uchar *records =
        buffer1 + layout.offset + row * layout.row_stride + start * layout.stride;

    for (uint i = 0; i < layout.field_count; i++) {
      const clmvi_field field = ((__global const clmvi_field *)(table + layout.fields))[i];
      __global uchar *array =
          BUFFER(field.buffer) + field.offset + row * field.row_stride + start * field.stride;
      __global uchar *member = records + field.position;
#if PACK
      if (layout.staged)
        copy_to_local(scratch + field.position, layout.stride, array, field.stride, count,
                      field.bytes);
      else
        copy_global(member, layout.stride, array, field.stride, count, field.bytes);
#else
      if (layout.staged && field.stride == field.bytes) {
        copy_to_local(scratch, field.bytes, member, layout.stride, count, field.bytes);
        stream_from_local(array, scratch, count * field.bytes);
      } else {
        copy_global(array, field.stride, member, layout.stride, count, field.bytes);
      }
#endif
    }
    if (PACK && layout.staged)
      stream_from_local(records, scratch, count * layout.stride);
  }
  END_STREAMING();
}
