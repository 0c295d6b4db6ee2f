#include "reference.h"

#include "device.h"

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

void reference_copy(void *dst_memory, const clmv_view *dst, const void *src_memory,
                    const clmv_view *src) {
  const int64_t count = reference_count(dst);
  const size_t size = dst->element_size;
  char *values = allocate(count * size);
  for (int64_t i = 0; i < count; i++)
    memcpy(values + i * size, (const char *)src_memory + reference_offset(src, i), size);
  for (int64_t i = 0; i < count; i++)
    memcpy((char *)dst_memory + reference_offset(dst, i), values + i * size, size);
  free(values);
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
