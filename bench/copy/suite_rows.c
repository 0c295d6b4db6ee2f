/* What clEnqueueCopyBufferRect is for: rows at a pitch, packed to a dense array and unpacked. */
#include "bench/harness/measure.h"

#include <stdio.h>

static void both_ways(rig *on, const char *name, const clmv_view *strided) {
  bench_case what = {.count = 1, .src = {*strided}, .baselines = BASELINE_RECT};
  what.dst[0] = dense_view(strided->element_size, strided->rank, strided->shape);
  snprintf(what.name, sizeof what.name, "pack %s", name);
  measure(on, &what);
  swap_sides(&what);
  snprintf(what.name, sizeof what.name, "unpack %s", name);
  measure(on, &what);
}

static void rows(rig *on, int width, int pitch) {
  const int64_t span = on->given->quick ? 16 << 20 : on->on.is_cpu ? 64 << 20 : 256 << 20;
  clmv_view view = dense_view(1, 2, (int64_t[]){span / pitch, pitch});
  MUST(clmv_view_slice(&view, 1, 0, width, 1));
  char name[64];
  snprintf(name, sizeof name, "%d-byte rows at pitch %d", width, pitch);
  both_ways(on, name, &view);
}

void suite_rows(rig *on) {
  static const int widths[] = {1, 2, 3, 4, 8, 12, 16, 32, 64, 100, 128, 256, 512, 1024};
  const bool quick = on->given->quick;
  const int64_t side = quick ? 256 : 512;
  rig_reserve(on, side * side * side * sizeof(float));
  for (size_t i = 0; i < sizeof widths / sizeof *widths; i += quick ? 3 : 1) {
    rows(on, widths[i], 2 * widths[i]);
    if (2 * widths[i] < 512)
      rows(on, widths[i], 512);
  }
  for (int face = 0; face < 6; face += quick ? 2 : 1) {
    clmv_view view = dense_view(sizeof(float), 3, (int64_t[]){side, side, side});
    MUST(clmv_view_select(&view, face / 2, face % 2 ? side - 1 : 0));
    char name[64];
    snprintf(name, sizeof name, "%s face of axis %d of %d^3", face % 2 ? "high" : "low", face / 2,
             (int)side);
    both_ways(on, name, &view);
  }
}
