/* Numbers in the words of words.cl. */
#include "numbers.cl"

/* Where a vector has the first of some numbers, and where a number has its i-th lowest byte. */
#ifdef __ENDIAN_LITTLE__
#define FIRST_LANE(bytes) 0
#define NTH_BYTE(size, i) (i)
#else
#define FIRST_LANE(bytes) ((bytes) < 4 ? 4 - (bytes) : 0)
#define NTH_BYTE(size, i) ((size) - 1 - (i))
#endif

INLINE ulong bits_of(uint size, uint4 word) {
  return size == 8 ? as_ulong(word.xy) : low_bytes(size, word.x);
}

INLINE uint4 word_of(uint size, ulong bits) {
  return size == 8 ? (uint4)(as_uint2(bits), 0, 0) : (uint4)((uint)bits, 0, 0, 0);
}

INLINE ulong load_number(uint form, uint size, __global const uchar *from) {
  if (!(form & CLMVI_MISALIGNED))
    return bits_of(size, load_global(size, from));
  ulong bits = 0;
  for (uint i = 0; i < size; i++)
    bits |= (ulong)from[NTH_BYTE(size, i)] << 8 * i;
  return bits;
}

INLINE void store_number(uint form, uint size, __global uchar *to, ulong bits) {
  if (!(form & CLMVI_MISALIGNED))
    store_global(size, to, word_of(size, bits));
  else
    for (uint i = 0; i < size; i++)
      to[NTH_BYTE(size, i)] = (uchar)(bits >> 8 * i);
}

/* compute() for `lanes` numbers side by side, which must be a constant. */
INLINE uint4 compute_lanes(uint form, uint lanes, uint4 values, uint4 olds) {
  const uint to = CLMVI_DST_SIZE(form), from = CLMVI_SRC_SIZE(form);
  if (CLMVI_IS_PLAIN(form))
    return values;
  if (lanes == 1)
    return word_of(to, compute(form, bits_of(from, values), bits_of(to, olds)));
  const uint source[4] = {values.x, values.y, values.z, values.w},
             old[4] = {olds.x, olds.y, olds.z, olds.w};
  uint result[4] = {0, 0, 0, 0};
#pragma unroll
  for (uint k = 0; k < VECTOR; k++) {
    if (k >= lanes)
      break;
    const uint at = FIRST_LANE(lanes * to) + k * to;
    const ulong bits = bits_of(from, get_word(from, source, FIRST_LANE(lanes * from) + k * from));
    put_word(to, result, at, word_of(to, compute(form, bits, bits_of(to, get_word(to, old, at)))));
  }
  return whole_vector(result);
}
