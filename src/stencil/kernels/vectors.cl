/* Moving CLMV_VECTOR_CELLS cells in one access to memory, which is aligned and has at most 16
 * bytes.
 */

/* A vector travels as four parts of 32 bits. Cell i is in one of them at some shift, or if it has 8
 * bytes, in a pair. The mask is for Intel's CPU runtime, which also reads a part in branches that
 * no work-item takes, with a meaningless size. */
#define CLMV_PART_OF(i, size) ((i) * (size) / 4 & 3)
#define CLMV_SHIFT_OF(i, size) (8 * ((i) * (size) % 4))
#define CLMV_PAIR_OF(i) (2 * (i) % 4)

CLMV_INLINE void clmv_load_vector(clmv_word *cells, __global const uchar *from, int size) {
  const int bytes = size * CLMV_VECTOR_CELLS;
  uint4 bits = 0;
  if (bytes == 16) {
    bits = *(__global const uint4 *)from;
  } else if (bytes == 8) {
    bits.xy = *(__global const uint2 *)from;
  } else {
    uint part;
    if (bytes == 4)
      part = *(__global const uint *)from;
    else
      part = bytes == 2 ? *(__global const ushort *)from : *from;
    bits.x = part;
  }
  const uint parts[] = {bits.x, bits.y, bits.z, bits.w};
  CLMV_EACH (i, CLMV_VECTOR_CELLS)
    cells[i] =
        size == 8 ? (clmv_word)as_ulong((uint2)(parts[CLMV_PAIR_OF(i)], parts[CLMV_PAIR_OF(i) + 1]))
                  : parts[CLMV_PART_OF(i, size)] >> CLMV_SHIFT_OF(i, size);
}

/* The same from an array's source. */
CLMV_INLINE void clmv_load_cells(clmv_word *cells, __global const uchar *from, int array) {
  const int size = clmv_size(array);
  if (!clmv_is_flat(array)) {
    clmv_load_vector(cells, from, size);
    return;
  }
  const clmv_word cell = clmv_get(from, 0, size);
  CLMV_EACH (i, CLMV_VECTOR_CELLS)
    cells[i] = cell;
}

CLMV_INLINE void clmv_store_vector(__global uchar *to, const clmv_word *cells, int size) {
  const int bytes = size * CLMV_VECTOR_CELLS;
  uint parts[4] = {0, 0, 0, 0};
  CLMV_EACH (i, CLMV_VECTOR_CELLS) {
    if (size == 8) {
      parts[CLMV_PAIR_OF(i)] = as_uint2((ulong)cells[i]).x;
      parts[CLMV_PAIR_OF(i) + 1] = as_uint2((ulong)cells[i]).y;
    } else {
      const uint mask = ~0u >> (32 - 8 * size);
      parts[CLMV_PART_OF(i, size)] |= ((uint)cells[i] & mask) << CLMV_SHIFT_OF(i, size);
    }
  }
  if (bytes == 16)
    *(__global uint4 *)to = (uint4)(parts[0], parts[1], parts[2], parts[3]);
  else if (bytes == 8)
    *(__global uint2 *)to = (uint2)(parts[0], parts[1]);
  else if (bytes == 4)
    *(__global uint *)to = parts[0];
  else if (bytes == 2)
    *(__global ushort *)to = (ushort)parts[0];
  else
    *to = (uchar)parts[0];
}
