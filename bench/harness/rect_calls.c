/* The baseline that makes each move by one of OpenCL's Rect calls. */
#include "bench/harness/contenders.h"

typedef struct rect_side {
  size_t origin[3];
  size_t row, slice; /* pitches */
} rect_side;

typedef struct rect_call {
  size_t region[3];
  rect_side dst, src;
} rect_call;

/* The view's first `rank` axes are the slices and the rows. False if OpenCL refuses their pitches.
 */
static bool as_side(const clmv_view *view, int rank, int64_t width, int64_t rows, rect_side *side) {
  const int64_t row_pitch = rank > 0 ? view->strides[rank - 1] : width;
  const int64_t slice_pitch = rank > 1 ? view->strides[0] : rows * row_pitch;
  *side = (rect_side){.origin = {view->offset}, .row = row_pitch, .slice = slice_pitch};
  return row_pitch >= width && slice_pitch >= rows * row_pitch && slice_pitch % row_pitch == 0;
}

static bool as_call(const clmv_view *dst, const clmv_view *src, rect_call *call) {
  int64_t width = (int64_t)dst->element_size;
  int rank = dst->rank;
  while (rank > 0 && dst->strides[rank - 1] == width && src->strides[rank - 1] == width)
    width *= dst->shape[--rank];
  if (rank > 2)
    return false;
  const int64_t rows = rank > 0 ? dst->shape[rank - 1] : 1;
  const int64_t slices = rank > 1 ? dst->shape[0] : 1;
  *call = (rect_call){.region = {width, rows, slices}};
  return as_side(dst, rank, width, rows, &call->dst) && as_side(src, rank, width, rows, &call->src);
}

bool rect_is_legal(const bench_case *what) {
  rect_call call;
  for (int i = 0; i < what->count; i++)
    if (!as_call(&what->dst[i], &what->src[i], &call))
      return false;
  return true;
}

void run_rect(const contest *state) {
  cl_command_queue queue = state->on->on.queue;
  rect_call call;
  const rect_side *to = &call.dst, *from = &call.src;
  for (int i = 0; i < state->what->count; i++) {
    const clmv_view *dst = &state->what->dst[i], *src = &state->what->src[i];
    if (!as_call(dst, src, &call))
      continue;
    if (src->host)
      MUST(clEnqueueWriteBufferRect(queue, dst->buffer, state->blocking, to->origin, from->origin,
                                    call.region, to->row, to->slice, from->row, from->slice,
                                    src->host, 0, NULL, NULL));
    else if (dst->host)
      MUST(clEnqueueReadBufferRect(queue, src->buffer, state->blocking, from->origin, to->origin,
                                   call.region, from->row, from->slice, to->row, to->slice,
                                   dst->host, 0, NULL, NULL));
    else
      MUST(clEnqueueCopyBufferRect(queue, src->buffer, dst->buffer, from->origin, to->origin,
                                   call.region, from->row, from->slice, to->row, to->slice, 0, NULL,
                                   NULL));
  }
}
