/* The plain kernels of the suite indexed, for ROWS rows of COLUMNS elements.
 * DST and SRC are types. GATHER, SCATTER, TRANSPOSE, NEGATE and ADD are 0 or 1. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#ifdef SRC_IS_HALF
#define READ(array, index) vload_half(index, array)
#define MAKE(array, index, value) vstore_half(value, index, array)
#else
#define READ(array, index) array[index]
#define MAKE(array, index, value) (array[index] = (SRC)(value))
#endif

#ifdef DST_IS_HALF
#define WRITE(array, index, value) vstore_half_rte(value, index, array)
#else
#define WRITE(array, index, value) (array[index] = ADD ? array[index] + (DST)(value) : (DST)(value))
#endif

#define PARAMETERS                                                                                 \
  __global uchar *memory, ulong offset, __global const SRC *src, __global const int *list

static void move(uint row, uint column, PARAMETERS) {
  __global DST *dst = (__global DST *)(memory + offset);
  const size_t to = (size_t)(SCATTER ? (uint)list[row] : row) * COLUMNS + column;
  const size_t from = TRANSPOSE ? (size_t)column * ROWS + row
                                : (size_t)(GATHER ? (uint)list[row] : row) * COLUMNS + column;
  WRITE(dst, to, NEGATE ? -READ(src, from) : READ(src, from));
}

__kernel void by_elements(PARAMETERS) {
  const uint i = get_global_id(0);
  if (i < (uint)ROWS * COLUMNS)
    move(i / COLUMNS, i % COLUMNS, memory, offset, src, list);
}

__kernel void by_rows(PARAMETERS) {
  if (get_global_id(0) < ROWS)
    for (uint column = 0; column < COLUMNS; column++)
      move(get_global_id(0), column, memory, offset, src, list);
}

/* Noise from 0 to 256, which every type holds and no cast leaves undefined. */
__kernel void make_source(__global SRC *src, ulong count) {
  const ulong value = get_global_id(0) * 0x9e3779b97f4a7c15UL;
  if (get_global_id(0) < count)
    MAKE(src, get_global_id(0),
         (float)((value ^ value >> 29) * 0xbf58476d1ce4e5b9UL >> 40) / 65536);
}
