/* Fills the copies and the tables with patterns. */
#include "stencil/setup/made_up.h"

#include "layout/view.h"
#include "stencil/run/state.h"

#include <string.h>

static void write_one(char *cell, clmv_type type) {
  const uint16_t half_one = 0x3c00;
  const float float_one = 1;
  const double double_one = 1;
  const int64_t size = (int64_t)clmv_type_size(type);
  if (type == CLMV_TYPE_HALF)
    memcpy(cell, &half_one, sizeof half_one);
  else if (type == CLMV_TYPE_FLOAT)
    memcpy(cell, &float_one, sizeof float_one);
  else if (type == CLMV_TYPE_DOUBLE)
    memcpy(cell, &double_one, sizeof double_one);
  else
    memset(cell, 0, (size_t)size);
  if (type < CLMV_TYPE_HALF)
    *cell = 1;
}

/* Ones keep a body's arithmetic away from zeros and subnormal numbers, which some devices are slow
 * with. An input may be a mask, so it has zeros too: then both arms of a branch count. */
static cl_int fill(cl_command_queue queue, const clmv_view *view, size_t start, size_t bytes,
                   bool has_zeros) {
  enum { PATTERN_BYTES = 128 }; /* the longest, which a CPU fills fastest */
  char pattern[PATTERN_BYTES] = {0};
  const size_t size = view->element_size;
  for (size_t at = 0; at < PATTERN_BYTES; at += has_zeros ? 2 * size : size)
    write_one(pattern + at, view->type);
  /* A fill starts and ends at multiples of its pattern. */
  for (size_t at = start; at < start + bytes;) {
    size_t unit = PATTERN_BYTES;
    while (at % unit != 0 || unit > start + bytes - at)
      unit /= 2;
    const size_t length = unit < PATTERN_BYTES ? unit : (start + bytes - at) / unit * unit;
    CLMVI_TRY(CLMVI_CALL(clEnqueueFillBuffer, queue, view->buffer, pattern, unit, at, length, 0,
                         NULL, NULL));
    at += length;
  }
  return CL_SUCCESS;
}

static cl_int make_up_table(clmv_stencil sample, clmv_stencil whole, cl_command_queue queue,
                            int param) {
  clmv_view *table = &sample->tables[param].view;
  *table = whole->tables[param].view;
  table->buffer = NULL;
  table->offset = 0;
  const int64_t bytes = clmvi_view_count(table) * (int64_t)table->element_size;
  CLMVI_TRY(
      clmvi_buffer_create(&whole->context->device, CL_MEM_READ_WRITE, bytes, NULL, &table->buffer));
  return fill(queue, table, 0, (size_t)bytes, false);
}

cl_int clmvi_values_make_up(clmv_stencil sample, clmv_stencil whole, cl_command_queue queue) {
  const clmvi_problem *problem = &sample->problem;
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_storage *storage = &sample->storage[i];
    for (int copy = 0; copy < 2; copy++)
      if (storage->copies[copy].buffer)
        CLMVI_TRY(fill(queue, &storage->copies[copy], (size_t)storage->copy_starts[copy],
                       (size_t)storage->copy_bytes, i >= problem->field_count));
  }
  for (int i = 0; i < problem->param_count; i++)
    if (problem->params[i].is_array)
      CLMVI_TRY(make_up_table(sample, whole, queue, i));
  return CLMVI_CALL(clFinish, queue);
}
