/* One step of a stencil, as its user would write it. The side, the rule and the radius are
 * constants, and BODY is the body that clmove gets. The arrays follow each other in a buffer. */
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE static inline __attribute__((always_inline))

enum { EDGE = 1, WRAP = 4, KEEP = 5, CELLS = SIDE * SIDE * (AXES == 3 ? SIDE : 1) };

INLINE int fold(int i) {
  if (RULE == WRAP)
    return (uint)(i + SIDE) % SIDE;
  return RULE == KEEP ? i : i < 0 ? 0 : i >= SIDE ? SIDE - 1 : i;
}

INLINE bool is_inner(int i) { return (uint)(i - RADIUS) < SIDE - 2 * RADIUS; }

#if AXES == 3
#define u(dz, dy, dx) READ(0, dz, dy, dx)
#define v(dz, dy, dx) READ(CELLS, dz, dy, dx)
#else
#define u(dy, dx) READ(0, 0, dy, dx)
#define v(dy, dx) READ(CELLS, 0, dy, dx)
#endif

#define DEFINE_UPDATE(name)                                                                        \
  INLINE void name(__global TYPE *dst, __global const TYPE *src, int z, int y, long x,             \
                   long zero) {                                                                    \
    const long here = (long)(z * SIDE + y) * SIDE + x;                                             \
    TYPE u_next, v_next;                                                                           \
    BODY;                                                                                          \
    dst[here] = u_next;                                                                            \
    if (FIELDS > 1)                                                                                \
      dst[CELLS + here] = v_next;                                                                  \
  }

/* With a `zero` that it does not know, a CPU's optimiser vectorises the loop along a row. */
#define READ(array, dz, dy, dx)                                                                    \
  (src + ((dx) & 1) * zero)[here + (array + ((dz) * SIDE + (dy)) * SIDE + (dx))]
DEFINE_UPDATE(update_inner)
#undef READ

#define READ(array, dz, dy, dx)                                                                    \
  (src + array)[(fold(z + (dz)) * SIDE + fold(y + (dy))) * SIDE + fold((int)x + (dx))]
DEFINE_UPDATE(update_folded)
#undef READ

#define READ(array, dz, dy, dx)                                                                    \
  (src + array + (fold(z + (dz)) * SIDE + fold(y + (dy))) * SIDE + ((dx) & 1) * zero)[x + (dx)]
DEFINE_UPDATE(update_along_row)

INLINE bool is_inner_row(int z, int y) { return (AXES < 3 || is_inner(z)) && is_inner(y); }

INLINE void update_outer(__global TYPE *dst, __global const TYPE *src, int z, int y, int x) {
  const int here = (z * SIDE + y) * SIDE + x;
  if (RULE != KEEP)
    update_folded(dst, src, z, y, x, 0);
  for (int field = 0; field < (RULE == KEEP ? FIELDS : 0); field++)
    dst[field * CELLS + here] = src[field * CELLS + here];
}

#if !BY_ROWS

/* A work-item for each cell, which folds every index. */
__kernel void fold_always(__global TYPE *restrict dst, __global const TYPE *restrict src) {
  update_outer(dst, src, get_global_id(2), get_global_id(1), get_global_id(0));
}

#endif

/* The same, but only near a side. */
__kernel void fold_at_sides(__global TYPE *restrict dst, __global const TYPE *restrict src) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (is_inner_row(z, y) && is_inner(x))
    update_inner(dst, src, z, y, x, 0);
  else
    update_outer(dst, src, z, y, x);
}

#if BY_ROWS

/* For a CPU: a work-item for each row, in vectors. The last overlaps the one before it. */
__kernel void whole_rows(__global TYPE *dst, __global const TYPE *src, int zero) {
  const int y = get_global_id(1), z = get_global_id(2), inner = SIDE - 2 * RADIUS;
  const bool kept = RULE == KEEP && !is_inner_row(z, y);
  for (int part = 0; part < (kept ? 0 : 2); part++) {
    const long first = RADIUS + part * (inner - LANES), count = ((part ? 1 : inner / LANES) + zero);
#pragma clang loop vectorize(assume_safety) vectorize_width(LANES) interleave_count(1)
    for (long i = 0; i < count * LANES; i++)
      update_along_row(dst, src, z, y, first + i, zero);
  }
  for (int i = 0; i < (kept ? SIDE : 2 * RADIUS); i++)
    update_outer(dst, src, z, y, kept || i < RADIUS ? i : inner + i);
}

#endif

/* Noise as cells: 0 or 1 for integers, and otherwise 1/8 to 1/4. */
__kernel void seed(__global TYPE *dst, __global const TYPE *noise) {
  const uint bits = ((__global const uchar *)noise)[get_global_id(0) * sizeof(TYPE)];
  dst[get_global_id(0)] = sizeof(TYPE) == 1 ? bits & 1 : (TYPE)(256 + bits) / 2048;
}
