/* Group copies, fills and clmv_memcpy. Local memory starts as `block`, and ends up there. */
#include "common.cl"

#define BEGIN                                                                                      \
  __local uint words[LOCAL_BYTES / 4] __attribute__((aligned(16)));                                \
  __local uchar *bytes = (__local uchar *)words;                                                   \
  SHARE(i, LOCAL_BYTES / 4) words[i] = block[i]
#define END SHARE(i, LOCAL_BYTES / 4) block[i] = words[i]

/* The forms that are not wanted get a count of 0, which keeps the barriers out of branches. */
#define COPY(dst, to, src, from)                                                                   \
  CALL(clmv_group_copy(dst, src, p.form == DENSE ? p.count : 0));                                  \
  CALL(clmv_group_copy_strided(dst, to.row, src, from.row, p.form == STRIDED ? p.rows : 0));       \
  CALL(clmv_group_copy_2d(dst, to.row, src, from.row, p.count, p.form == ROWS ? p.rows : 0));      \
  CALL(clmv_group_copy_3d(dst, to.row, to.slice, src, from.row, from.slice, p.count, p.rows,       \
                          p.form == SLICES ? p.slices : 0))

__kernel void from_global(copy_parameters p, __global uint *block, __global const uchar *far) {
  BEGIN;
  COPY(AT(__local, bytes, p.inner.offset), p.inner, AT(__global const, far, p.outer.offset),
       p.outer);
  END;
}

__kernel void from_constant(copy_parameters p, __global uint *block, __constant uchar *far) {
  BEGIN;
  COPY(AT(__local, bytes, p.inner.offset), p.inner, AT(__constant, far, p.outer.offset), p.outer);
  END;
}

__kernel void into_global(copy_parameters p, __global uint *block, __global uchar *far) {
  BEGIN;
  COPY(AT(__global, far, p.outer.offset), p.outer, AT(__local const, bytes, p.inner.offset),
       p.inner);
  SHARE(i, LOCAL_BYTES / 4) words[i] = ~words[i];
  END;
}

__kernel void fill(copy_parameters p, __global uint *block, __global uchar *far,
                   __global const element *value) {
  CALL(clmv_group_fill(AT(__global, far, p.outer.offset), *value, p.count));
  BEGIN;
  CALL(clmv_group_fill(AT(__local, bytes, p.inner.offset), *value, p.count));
  END;
}

#define ASSIGN(dst, src)                                                                           \
  for (int i = 0; i < MEMCPY_BYTES; i++)                                                           \
  (dst)[i] = (src)[i]

/* From one address space to each of the three that can be written, and from there to `results`. */
#define DEFINE_MEMCPY(name, space, src)                                                            \
  __kernel void name(copy_parameters p, __global uchar *results, space uchar *given) {             \
    __local uchar in_local[MEMCPY_BYTES], into_local[MEMCPY_BYTES];                                \
    uchar in_private[MEMCPY_BYTES], into_private[MEMCPY_BYTES];                                    \
    ASSIGN(in_local, given);                                                                       \
    ASSIGN(in_private, given);                                                                     \
    ASSIGN(into_local, results + MEMCPY_BYTES);                                                    \
    ASSIGN(into_private, results + 2 * MEMCPY_BYTES);                                              \
    clmv_memcpy(results + p.inner.offset, src + p.outer.offset, p.count);                          \
    clmv_memcpy(into_local + p.inner.offset, src + p.outer.offset, p.count);                       \
    clmv_memcpy(into_private + p.inner.offset, src + p.outer.offset, p.count);                     \
    ASSIGN(results + MEMCPY_BYTES, into_local);                                                    \
    ASSIGN(results + 2 * MEMCPY_BYTES, into_private);                                              \
  }

DEFINE_MEMCPY(memcpy_private, __global const, in_private)
DEFINE_MEMCPY(memcpy_local, __global const, in_local)
DEFINE_MEMCPY(memcpy_global, __global const, given)
DEFINE_MEMCPY(memcpy_constant, __constant, given)
