#include "copy/host.h"

#include "layout/overlap.h"

#include <stdlib.h>
#include <string.h>

static inline void copy_runs(char *dst, const char *src, const clmvi_axis *axis, size_t run) {
  for (int64_t i = 0; i < axis->length; i++)
    memcpy(dst + i * axis->stride[CLMVI_DST], src + i * axis->stride[CLMVI_SRC], run);
}

/* With a constant size, memcpy is one instruction. */
static void copy_line(char *dst, const char *src, const clmvi_axis *axis, int64_t run) {
  switch (run) {
  case 1:
    copy_runs(dst, src, axis, 1);
    break;
  case 2:
    copy_runs(dst, src, axis, 2);
    break;
  case 4:
    copy_runs(dst, src, axis, 4);
    break;
  case 8:
    copy_runs(dst, src, axis, 8);
    break;
  case 16:
    copy_runs(dst, src, axis, 16);
    break;
  default:
    copy_runs(dst, src, axis, (size_t)run);
  }
}

static void copy_axes(const clmvi_box *box, int rank, char *dst, const char *src) {
  if (rank == 0) {
    memmove(dst, src, (size_t)box->run);
  } else if (rank == 1) {
    copy_line(dst, src, &box->axes[0], box->run);
  } else {
    const clmvi_axis *axis = &box->axes[rank - 1];
    for (int64_t i = 0; i < axis->length; i++)
      copy_axes(box, rank - 1, dst + i * axis->stride[CLMVI_DST],
                src + i * axis->stride[CLMVI_SRC]);
  }
}

static void copy_disjoint(const clmvi_box *box, char *dst, const char *src) {
  copy_axes(box, box->rank, dst + box->offset[CLMVI_DST], src + box->offset[CLMVI_SRC]);
}

cl_int clmvi_host_copy(const clmvi_box *box, char *dst, const char *src) {
  if (box->rank == 0 || !clmvi_box_may_overlap(box, (int64_t)((uintptr_t)src - (uintptr_t)dst))) {
    copy_disjoint(box, dst, src);
    return CL_SUCCESS;
  }
  clmvi_box legs[2];
  const size_t bytes = (size_t)clmvi_box_stage(box, CLMVI_SRC, 0, 0, legs);
  char *temporary = malloc(bytes);
  CLMVI_TRY(clmvi_allocated(temporary, bytes));
  copy_disjoint(&legs[0], temporary, src);
  copy_disjoint(&legs[1], dst, temporary);
  free(temporary);
  return CL_SUCCESS;
}
