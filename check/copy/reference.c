/* The naive move: it reads every element, and then writes every element, in C order. */
#include "check/copy/reference.h"

#include "check/copy/reference_numbers.h"
#include "support/fatal.h"

#include <stdlib.h>
#include <string.h>

int64_t reference_count(const clmv_view *view) {
  int64_t count = 1;
  for (int axis = 0; axis < view->rank; axis++)
    count *= view->shape[axis];
  return count;
}

int64_t reference_offset(const clmv_view *view, int64_t index) {
  int64_t offset = view->offset;
  for (int axis = view->rank - 1; axis >= 0; axis--) {
    offset += index % view->shape[axis] * view->strides[axis];
    index /= view->shape[axis];
  }
  return offset;
}

/* The offset of element number `index` of the selected rows, or INT64_MIN if its row is skipped. */
static int64_t selected_offset(const clmv_view *view, const int64_t *rows, int64_t index) {
  if (!rows)
    return reference_offset(view, index);
  const int64_t per_row = reference_count(view) / view->shape[0];
  const int64_t row = rows[index / per_row];
  return row < 0 ? INT64_MIN : reference_offset(view, row * per_row + index % per_row);
}

void reference_run(const reference_move *move) {
  clmv_view selected = move->dst;
  if (move->dst_rows)
    selected.shape[0] = move->count;
  const int64_t count = reference_count(&selected);
  const size_t size = move->src.element_size;
  char *values = allocate(count * size);
  for (int64_t i = 0; i < count; i++) {
    const int64_t from = selected_offset(&move->src, move->src_rows, i);
    if (from != INT64_MIN)
      memcpy(values + i * size, (const char *)move->src_memory + from, size);
  }
  for (int64_t i = 0; i < count; i++) {
    const int64_t to = selected_offset(&move->dst, move->dst_rows, i);
    if (to != INT64_MIN && selected_offset(&move->src, move->src_rows, i) != INT64_MIN)
      reference_element((char *)move->dst_memory + to, &move->dst, values + i * size, &move->src,
                        move->operation);
  }
  free(values);
}

void reference_copy(void *dst_memory, const clmv_view *dst, const void *src_memory,
                    const clmv_view *src) {
  reference_run(&(reference_move){dst_memory, src_memory, *dst, .src = *src});
}

void reference_fill(void *dst_memory, const clmv_view *dst, const void *value) {
  const int64_t count = reference_count(dst);
  for (int64_t i = 0; i < count; i++)
    memcpy((char *)dst_memory + reference_offset(dst, i), value, dst->element_size);
}

int64_t first_difference(const void *a, const void *b, int64_t size) {
  for (int64_t at = 0; at < size; at++)
    if (((const char *)a)[at] != ((const char *)b)[at])
      return at;
  return -1;
}
