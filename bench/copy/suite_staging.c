/* The memory that a transposing transfer takes, up to 4 GiB, by the pipeline of a fresh context. */
#include "bench/harness/suites.h"
#include "src/system/process.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH_BYTES = 16 << 20 };

/* Whether element (i, j) is i * row_weight + j * column_weight, in `count` rows from row `first`.
 * The host's matrix has the weights `side` and 1. */
static bool holds_rows(const uint32_t *rows, size_t first, size_t count, size_t row_weight,
                       size_t column_weight, size_t side) {
  bool right = true;
  for (size_t i = 0; i < count; i++)
    for (size_t j = 0; j < side; j++)
      right &= rows[i * side + j] == (first + i) * row_weight + j * column_weight;
  return right;
}

static bool holds_transpose(const device *on, cl_mem buffer, size_t side) {
  const size_t pitch = side * sizeof(uint32_t);
  const size_t count = pitch * side < BATCH_BYTES ? side : BATCH_BYTES / pitch;
  uint32_t *rows = allocate(count * pitch);
  bool right = true;
  for (size_t first = 0; first < side; first += count) {
    MUST(clEnqueueReadBuffer(on->queue, buffer, CL_TRUE, first * pitch, count * pitch, rows, 0,
                             NULL, NULL));
    right &= holds_rows(rows, first, count, 1, side, side);
  }
  free(rows);
  return right;
}

static double time_copy(const device *on, const clmv_view *dst, const clmv_view *src) {
  const double start = now();
  MUST(clmv_enqueue_copy(on->context, on->queue, dst, src, 0, NULL, NULL));
  return now() - start;
}

static void round_trip(rig *on, const char *name, size_t side) {
  clmv_context_options forced = rig_options(on->given);
  forced.transfer = CLMV_TRANSFER_PIPELINE;
  device fresh = on->on;
  MUST(clmv_context_create(fresh.opencl, fresh.id, &forced, &fresh.context));
  const size_t bytes = side * side * sizeof(uint32_t);
  uint32_t *matrix = allocate(bytes);
  for (size_t i = 0; i < side * side; i++)
    matrix[i] = (uint32_t)i;
  clmv_view host, there;
  const int64_t shape[] = {(int64_t)side, (int64_t)side};
  MUST(clmv_view_host(&host, matrix, sizeof *matrix, 2, shape, CLMV_ORDER_C));
  MUST(clmv_view_buffer(&there, device_buffer(&fresh, bytes, NULL), sizeof *matrix, 2, shape,
                        CLMV_ORDER_F));
  MUST(clEnqueueFillBuffer(fresh.queue, there.buffer, &(cl_int){-1}, sizeof(cl_int), 0, bytes, 0,
                           NULL, NULL));
  MUST(clFinish(fresh.queue));

  row *result = rig_add_row(on, name);
  const size_t before = clmvi_resident_bytes();
  result->first_call_seconds = time_copy(&fresh, &there, &host);
  memset(matrix, 0xff, bytes);
  time_copy(&fresh, &host, &there);
  const size_t after = clmvi_resident_bytes();
  result->verified =
      holds_rows(matrix, 0, side, side, 1, side) && holds_transpose(&fresh, there.buffer, side);
  result->seconds = time_copy(&fresh, &there, &host);

  clmv_context_info info = {.struct_size = sizeof info};
  MUST(clmv_context_get_info(fresh.context, &info));
  result->bytes = (int64_t)bytes;
  result->counts_once = true;
  result->transfer_kinds = 1 << CLMV_TRANSFER_PIPELINE;
  result->host_staging_bytes = info.host_staging_bytes;
  result->device_staging_bytes = info.device_staging_bytes;
  result->resident_bytes = after > before ? after - before : 0;
  MUST(clReleaseMemObject(there.buffer));
  MUST(clmv_context_release(fresh.context));
  free(matrix);
}

void suite_staging(rig *on) {
  static const struct {
    const char *name;
    size_t side;
  } cases[] = {
      {"transposed, 64 KiB", 128}, {"transposed, 64 MiB", 4096}, {"transposed, 4 GiB", 32768}};
  for (size_t i = 0; i < (on->given->quick ? 2 : 3); i++)
    if (rig_wants(on, cases[i].name))
      round_trip(on, cases[i].name, cases[i].side);
}
