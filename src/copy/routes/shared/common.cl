/* Helpers for every copy kernel. */
#include "../../core/parameters.h"

/* Constant arguments then fold, which is what specialises a helper. For Intel's GPUs it is not
 * static; see CLMV_INLINE in stencil/kernels/common.cl. */
#ifdef FOLDS_LATE
#define INLINE __attribute__((always_inline))
#else
#define INLINE static inline __attribute__((always_inline))
#endif

#define VECTOR 16

/* The same bytes are accessed at several widths. */
typedef uchar __attribute__((may_alias)) word1;
typedef ushort __attribute__((may_alias)) word2;
typedef uint __attribute__((may_alias)) word4;
typedef uint2 __attribute__((may_alias)) word8;
typedef uint4 __attribute__((may_alias)) word16;

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

/* A loop over the axes of a kernel's parameters. The compilers of AMD and Intel copy a struct that
 * is indexed with a variable to each work-item's scratch memory, so the loop is unrolled to its
 * bound. NVIDIA's reads the struct where it lies, and a CPU has it on its stack. */
#if defined(__NV_CL_C_VERSION) || defined(__x86_64__) || defined(__aarch64__)
#define EACH_AXIS(i, rank) for (uint i = 0; i < (rank); i++)
#else
#define EACH_AXIS(i, rank)                                                                         \
  _Pragma("unroll") for (uint i = 0; i < CLMVI_KERNEL_AXES; i++) if (i >= (rank)) break;           \
  else
#endif

/* Exact for n below 2^31. */
INLINE uint divide(uint n, clmvi_divisor by) {
  return mul_hi(2 * n, by.magic) >> (32 - clz(by.value - 1));
}

INLINE uint misalignment(__global const uchar *address, uint bytes) {
  return (uint)(size_t)address & (bytes - 1);
}
