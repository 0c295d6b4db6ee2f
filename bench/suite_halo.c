/* The halo ring of examples/halo_ring.c: 107,280 floats around a 90 x 150 x 150 float2 array. */
#include "measure.h"

#include <stdio.h>

enum { KM = 90, JM = 150, IM = 150 };

/* Visits the ring in the order of the flat buffer. */
static inline void ring_loop(float *dst, const float *src, bool unpack) {
  size_t n = 0;
  for (size_t component = 0; component < 2; component++)
    for (int face = 0; face < 4; face++)
      for (size_t k = 0; k < KM; k++) {
        const size_t starts[] = {0, (size_t)(JM - 1) * IM, IM, 2 * IM - 1};
        const size_t step = face < 2 ? 2 : 2 * IM, count = face < 2 ? IM : JM - 2;
        size_t cell = 2 * (k * JM * IM + starts[face]) + component;
        for (size_t i = 0; i < count; i++, n++, cell += step)
          dst[unpack ? cell : n] = src[unpack ? n : cell];
      }
}

static void unpack_loop(const bench_case *what, char *dst, const char *src) {
  (void)what;
  ring_loop((float *)dst, (const float *)src, true);
}

static void pack_loop(const bench_case *what, char *dst, const char *src) {
  (void)what;
  ring_loop((float *)dst, (const float *)src, false);
}

void suite_halo(rig *on) {
  bench_case what = {"unpack the ring", 8, .baselines = BASELINE_PLAIN | BASELINE_HOST_LOOP,
                     .launch_bound = true, .host_loop = unpack_loop};
  int64_t offset = 0;
  for (int i = 0; i < what.count; i++) {
    clmv_view *face = &what.dst[i];
    const bool is_row = i % 4 < 2;
    *face = dense_view(sizeof(float), 4, (int64_t[]){KM, JM, IM, 2});
    MUST(clmv_view_select(face, 3, i / 4));
    if (!is_row)
      MUST(clmv_view_slice(face, 1, 1, JM - 2, 1));
    const int axis = is_row ? 1 : 2;
    MUST(clmv_view_select(face, axis, i % 2 ? face->shape[axis] - 1 : 0));
    what.src[i] = dense_view(sizeof(float), 2, face->shape);
    what.src[i].offset = offset;
    offset += face->shape[0] * face->shape[1] * (int64_t)sizeof(float);
  }
  /* Its eight kernels take long to build. */
  if (on->given->quick)
    what.baselines = BASELINE_HOST_LOOP;
  measure(on, &what);
  swap_sides(&what);
  what.host_loop = pack_loop;
  snprintf(what.name, sizeof what.name, "pack the ring");
  measure(on, &what);
}
