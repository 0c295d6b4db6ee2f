/* Adds a step's addends to a real cell of `size` bytes, one after another. Those of a half are
 * floats. */
CLMV_INLINE clmv_word clmv_add_sources(clmv_word cell, int size, __global const clmvi_visit *visit,
                                       __global const clmv_word *addends) {
#pragma unroll 1
  CLMV_IN_ORDER
  for (int i = visit->first_addend; i < visit->end_addend; i++) {
#ifdef cl_khr_fp64
    if (size == 8)
      cell = clmv_from_double(clmv_to_double(cell) + clmv_to_double(addends[i]));
#endif
    if (size == 4)
      cell = clmv_from_float(clmv_to_float(cell) + clmv_to_float(addends[i]));
    if (size == 2)
      cell = clmv_from_half(clmv_to_half(cell) + clmv_to_float(addends[i]));
  }
  return cell;
}
