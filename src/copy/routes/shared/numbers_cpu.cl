/* Numbers at any address. */
#include "numbers.cl"

#define LOAD_NUMBER(size, from)                                                                    \
  ((size) == 8   ? READ(8, from)                                                                   \
   : (size) == 4 ? READ(4, from)                                                                   \
   : (size) == 2 ? READ(2, from)                                                                   \
                 : READ(1, from))

INLINE ulong load_number(uint form, uint size, __global const uchar *from) {
  return LOAD_NUMBER(size, from);
}

INLINE void store_number(uint form, uint size, __global uchar *to, ulong bits) {
  if (size == 8)
    WRITE(8, to, bits);
  else if (size == 4)
    WRITE(4, to, (uint)bits);
  else if (size == 2)
    WRITE(2, to, (ushort)bits);
  else
    *to = (uchar)bits;
}

/* `count` numbers that follow each other. The sides are disjoint, or the same. */
#define DEFINE_COMPUTE_RUN(name, space)                                                            \
  INLINE void name(uint form, __global uchar *dst, space const uchar *src, long count) {           \
    const uint to = CLMVI_DST_SIZE(form), from = CLMVI_SRC_SIZE(form);                             \
    _Pragma("clang loop vectorize(assume_safety)") for (long i = 0; i < count; i++) {              \
      const ulong old = CLMVI_READS_DST(form) ? load_number(form, to, dst + i * to) : 0;           \
      store_number(form, to, dst + i * to, compute(form, LOAD_NUMBER(from, src + i * from), old)); \
    }                                                                                              \
  }

DEFINE_COMPUTE_RUN(compute_run, __global)
DEFINE_COMPUTE_RUN(compute_run_from_local, __local)

/* A run of any form, which has one number if the form has one lane. */
INLINE void move_run(uint form, uint lanes, __global uchar *dst, __global const uchar *src,
                     long numbers) {
  if (CLMVI_IS_PLAIN(form))
    copy_global(dst, 0, src, 0, 1, (lanes == 1 ? 1 : numbers) * CLMVI_DST_SIZE(form));
  else
    compute_run(form, dst, src, lanes == 1 ? 1 : numbers);
}
