/* Helpers for every copy kernel. */
#include "../../core/parameters.h"

/* Constant arguments then fold, which is what specialises a helper. */
#define INLINE static inline __attribute__((always_inline))

#define VECTOR 16

/* The same bytes are accessed at several widths. */
typedef uchar __attribute__((may_alias)) word1;
typedef ushort __attribute__((may_alias)) word2;
typedef uint __attribute__((may_alias)) word4;
typedef uint2 __attribute__((may_alias)) word8;
typedef uint4 __attribute__((may_alias)) word16;

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

/* Exact for n below 2^31. */
INLINE uint divide(uint n, clmvi_divisor by) {
  return mul_hi(2 * n, by.magic) >> (32 - clz(by.value - 1));
}

INLINE uint misalignment(__global const uchar *address, uint bytes) {
  return (uint)(size_t)address & (bytes - 1);
}
