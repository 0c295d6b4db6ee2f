/* Copies of contiguous runs on a CPU, from the address space FROM to the space TO. Included once
 * for each pair of spaces, with NAME() to tell the functions apart. */

#define MOVE(size, at) WRITE(size, dst + (at), READ(size, src + (at)))
#define EACH_RUN for (; count > 0; count--, dst += dst_stride, src += src_stride)

/* A size between two widths takes two accesses that overlap. */
#define MOVE_RUNS(size)                                                                            \
  if (run == (size)) {                                                                             \
    _Pragma("unroll 4") EACH_RUN MOVE(size, 0);                                                    \
  } else {                                                                                         \
    EACH_RUN {                                                                                     \
      MOVE(size, 0);                                                                               \
      MOVE(size, run - (size));                                                                    \
    }                                                                                              \
  }

INLINE void NAME(copy)(TO uchar *dst, long dst_stride, FROM const uchar *src, long src_stride,
                       long count, long run) {
  if (run >= 32) {
    EACH_RUN {
      for (long at = 0; at < run - 32; at += 32)
        MOVE(32, at);
      MOVE(32, run - 32);
    }
  } else if (run >= 16) {
    MOVE_RUNS(16)
  } else if (run >= 8) {
    MOVE_RUNS(8)
  } else if (run >= 4) {
    MOVE_RUNS(4)
  } else if (run >= 2) {
    MOVE_RUNS(2)
  } else if (run == 1) {
    _Pragma("unroll 4") EACH_RUN MOVE(1, 0);
  }
}

#undef MOVE
#undef EACH_RUN
#undef MOVE_RUNS
#undef TO
#undef FROM
#undef NAME
