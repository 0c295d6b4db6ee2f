/* One box whose dst has long lines, and whose src has short runs of narrow words. A GPU stores a
 * word of 1 or 2 bytes as slowly as a wide one, so a work-item collects words of WORD bytes into
 * grains of GRAIN bytes that are aligned in dst. */
#include "walk_gpu.cl"

#define WORDS (GRAIN / WORD)

/* The words from `first` on, all of which are in the line. */
INLINE uint4 collect(const clmvi_packing *packing, __global const uchar *line, uint first) {
  const uint run = divide(first, packing->words);
  uint left = (run + 1) * packing->words.value - first;
  long start = (long)first * WORD + run * packing->gap;
  uint vector[4] = {0, 0, 0, 0};
#pragma unroll
  for (uint at = 0; at < GRAIN; at += WORD) {
    put_word(WORD, vector, at, load_global(WORD, line + (start + at)));
    if (--left == 0) {
      left = packing->words.value;
      start += packing->gap;
    }
  }
  return whole_vector(vector);
}

/* The partial grain at an end of a line. */
INLINE void copy_end(const clmvi_packing *packing, __global uchar *to, __global const uchar *from,
                     int first, int end) {
#pragma unroll 1
  for (int i = first; i < end; i++) {
    const long at = (long)i * WORD;
    store_global(WORD, to + at,
                 load_global(WORD, from + (at + divide(i, packing->words) * packing->gap)));
  }
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
clmv_packing(const clmvi_packing packing, __global uchar *dst, __global const uchar *src) {
  grains mine;
  locate_grains(&packing.walk, (uint)get_group_id(0) * (GROUP * DEPTH), &mine);
  const int words = (int)(packing.walk.run / WORD);
  int first[DEPTH];
  bool whole[DEPTH];
  uint4 values[DEPTH];
#pragma unroll
  for (uint k = 0; k < DEPTH; k++) {
    first[k] = (int)(mine.number[k] * WORDS - misalignment(dst + mine.dst[k], GRAIN) / WORD);
    whole[k] = mine.exists[k] && first[k] >= 0 && first[k] + WORDS <= words;
    if (whole[k])
      values[k] = collect(&packing, src + mine.src[k], first[k]);
  }
#pragma unroll
  for (uint k = 0; k < DEPTH; k++) {
    __global uchar *line = dst + mine.dst[k];
    if (whole[k])
      store_global(GRAIN, line + (long)first[k] * WORD, values[k]);
    else if (mine.exists[k])
      copy_end(&packing, line, src + mine.src[k], max(first[k], 0), min(first[k] + WORDS, words));
  }
}
