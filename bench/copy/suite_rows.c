/* What clEnqueueCopyBufferRect is for: rows at a pitch, packed to a dense array and unpacked. */
#include "bench/harness/measure.h"
#include "bench/harness/suites.h"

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
  const int64_t span =
      rig_size(on, (case_sizes){.quick = 16 << 20, .cpu = 64 << 20, .gpu = 256 << 20});
  clmv_view view = dense_view(1, 2, (int64_t[]){span / pitch, pitch});
  MUST(clmv_view_slice(&view, 1, 0, width, 1));
  char name[64];
  snprintf(name, sizeof name, "%d-byte rows at pitch %d", width, pitch);
  both_ways(on, name, &view);
}

static void face(rig *on, int64_t side, int axis, bool high) {
  clmv_view view = dense_view(sizeof(float), 3, (int64_t[]){side, side, side});
  MUST(clmv_view_select(&view, axis, high ? side - 1 : 0));
  char name[64];
  snprintf(name, sizeof name, "%s face of axis %d of %d^3", high ? "high" : "low", axis, (int)side);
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
  for (int axis = 0; axis < 3; axis++) {
    face(on, side, axis, false);
    if (!quick)
      face(on, side, axis, true);
  }
}
