/* Transfers in both directions, and copies within the host and between contexts. All are of floats.
 */
#include "bench/copy/measure_host.h"
#include "bench/harness/suites.h"

#include <stdio.h>
#include <string.h>

enum { BLOCK = 32 };

/* Rows of 20 bytes from, or to, one array with 4 of them and one with 16. */
static void interleave_loop(const bench_case *what, char *dst, const char *src) {
  const int64_t rows = what->dst->shape[0];
  if (what->dst->strides[0] == 20)
    for (int64_t i = 0; i < rows; i++) {
      memcpy(dst + 20 * i, src + 4 * i, 4);
      memcpy(dst + 20 * i + 4, src + what->src[1].offset + 16 * i, 16);
    }
  else
    for (int64_t i = 0; i < rows; i++) {
      memcpy(dst + 4 * i, src + 20 * i, 4);
      memcpy(dst + what->dst[1].offset + 16 * i, src + 20 * i + 4, 16);
    }
}

/* Of a square whose side is a multiple of BLOCK. Rows that are a power of two apart would evict
 * each other from the cache, were it not for the block in between. */
static void transpose_loop(const bench_case *what, char *dst, const char *src) {
  const int64_t side = what->dst->shape[0];
  float block[BLOCK][BLOCK];
  for (int64_t i = 0; i < side; i += BLOCK)
    for (int64_t j = 0; j < side; j += BLOCK) {
      for (int y = 0; y < BLOCK; y++)
        for (int x = 0; x < BLOCK; x++)
          block[x][y] = ((const float *)src)[(j + y) * side + i + x];
      for (int x = 0; x < BLOCK; x++)
        memcpy((float *)dst + (i + x) * side + j, block[x], sizeof block[x]);
    }
}

/* Of three axes, the last of which is contiguous. */
static void rows_loop(const bench_case *what, char *dst, const char *src) {
  const clmv_view to = *what->dst, from = *what->src;
  for (int64_t i = 0; i < to.shape[0]; i++)
    for (int64_t j = 0; j < to.shape[1]; j++) {
      char *target = dst + to.offset + i * to.strides[0] + j * to.strides[1];
      const char *source = src + from.offset + i * from.strides[0] + j * from.strides[1];
      if (to.shape[2] == 1)
        memcpy(target, source, sizeof(float));
      else
        memcpy(target, source, to.shape[2] * sizeof(float));
    }
}

static bench_case one_move(clmv_view dst, clmv_view src, unsigned baselines) {
  return (bench_case){.count = 1, .dst = {dst}, .src = {src}, .baselines = baselines};
}

/* This case and those below have about 2^bits bytes. */
static bench_case dense_case(int bits) {
  const clmv_view view = dense_view(sizeof(float), 1, (int64_t[]){INT64_C(1) << (bits - 2)});
  return one_move(view, view, BASELINE_PLAIN);
}

static bench_case transposed_case(int bits) {
  const int64_t side = INT64_C(1) << (bits - 2) / 2;
  bench_case what = transpose_case("", sizeof(float), 2, (int64_t[]){side, side}, (int[]){1, 0});
  what.baselines = BASELINE_HOST_LOOP;
  what.host_loop = transpose_loop;
  return what;
}

/* Two arrays, of one float and of four in a row, become rows of five. */
static bench_case interleave_case(int bits) {
  const int64_t rows = ((INT64_C(1) << bits) + 19) / 20;
  bench_case what = {
      .count = 2, .baselines = BASELINE_RECT | BASELINE_HOST_LOOP, .host_loop = interleave_loop};
  for (int i = 0; i < 2; i++) {
    what.dst[i] = dense_view(sizeof(float), 2, (int64_t[]){rows, 5});
    MUST(clmv_view_slice(&what.dst[i], 1, i, i ? 4 : 1, 1));
    what.src[i] = dense_view(sizeof(float), 2, what.dst[i].shape);
  }
  what.src[1].offset = (rows + 15) / 16 * 64;
  return what;
}

/* A dense array goes to part of a larger one. */
static bench_case part_case(clmv_view part) {
  bench_case what =
      one_move(part, dense_view(sizeof(float), 3, part.shape), BASELINE_RECT | BASELINE_HOST_LOOP);
  what.host_loop = rows_loop;
  return what;
}

/* All but the outer layer. */
static bench_case sub_box_case(int bits) {
  int64_t shape[3];
  for (int axis = 0; axis < 3; axis++)
    shape[axis] = (INT64_C(1) << (bits - 2 + axis) / 3) + 2;
  clmv_view view = dense_view(sizeof(float), 3, shape);
  for (int axis = 0; axis < 3; axis++)
    MUST(clmv_view_slice(&view, axis, 1, shape[axis] - 2, 1));
  return part_case(view);
}

static bench_case reversed(bench_case what) {
  swap_sides(&what);
  return what;
}

static const char *way_of(place dst, place src) {
  if (src == OTHER_CONTEXT)
    return "across";
  if (src == BUFFER)
    return "down";
  return dst == BUFFER ? "up" : "within";
}

static void run(rig *on, host_rig *host, bench_case what, const char *label, const char *size,
                place dst, place src) {
  snprintf(what.name, sizeof what.name, "%s %s, %s", way_of(dst, src), label, size);
  measure_host(on, host, &what, dst, src);
}

static void both_ways(rig *on, host_rig *host, bench_case upload, const char *label,
                      const char *size, place from) {
  run(on, host, upload, label, size, BUFFER, from);
  run(on, host, reversed(upload), label, size, from, BUFFER);
}

static void cases_of_size(rig *on, host_rig *host, int bits) {
  char size[16];
  snprintf(size, sizeof size, "%d %ciB", 1 << bits % 10, " KMG"[bits / 10]);
  both_ways(on, host, sub_box_case(bits), "sub-box of a buffer", size, PAGEABLE);
  both_ways(on, host, reversed(sub_box_case(bits)), "sub-box of a host array", size, PAGEABLE);
  both_ways(on, host, dense_case(bits), "dense pageable", size, PAGEABLE);
  both_ways(on, host, dense_case(bits), "dense pinned", size, PINNED);
  both_ways(on, host, interleave_case(bits), "interleave 1+4", size, PAGEABLE);
  both_ways(on, host, transposed_case(bits), "transposed", size, PAGEABLE);
  if (bits != 24 && bits != 28)
    return;
  both_ways(on, host, transposed_case(bits), "transposed pinned", size, PINNED);
  run(on, host, dense_case(bits), "dense", size, PAGEABLE, PAGEABLE);
  run(on, host, dense_case(bits), "dense", size, BUFFER, OTHER_CONTEXT);
  run(on, host, transposed_case(bits), "transposed", size, PAGEABLE, PAGEABLE);
  run(on, host, transposed_case(bits), "transposed", size, BUFFER, OTHER_CONTEXT);
}

void suite_host(rig *on) {
  const bool quick = on->given->quick;
  host_rig host = {0};
  /* The largest come first, so that memory is allocated once. */
  for (int bits = quick ? 24 : 30; bits >= 12; bits -= quick ? 6 : 2)
    cases_of_size(on, &host, bits);
  const int64_t largest = quick ? 128 : 512;
  /* NVIDIA's Rect calls want all of the cube, also for a face. */
  rig_reserve(on, largest * largest * largest * sizeof(float));
  for (int64_t side = largest; side >= 32; side /= 4)
    for (int axis = 0; axis < 3; axis++) {
      clmv_view face = dense_view(sizeof(float), 3, (int64_t[]){side, side, side});
      MUST(clmv_view_slice(&face, axis, 0, 1, 1));
      char label[32], size[16];
      snprintf(label, sizeof label, "face of axis %d", axis);
      snprintf(size, sizeof size, "%d^3", (int)side);
      both_ways(on, &host, part_case(face), label, size, PAGEABLE);
    }
  host_rig_release(on, &host);
}
