/* A set of bands is a view with one more axis, so the copy engine moves it in one launch. */
#include "stencil/run/bands.h"

#include "copy/one_shot.h"
#include "stencil/run/layout.h"
#include "stencil/run/state.h"

static clmv_view view_of_bands(clmv_stencil stencil, const clmv_view *whole,
                               const clmvi_bands *bands) {
  clmv_view view = clmvi_merged_view(&stencil->problem, whole);
  const int64_t stride = view.strides[bands->axis];
  view.offset += bands->first * stride;
  view.shape[bands->axis] = bands->width;
  view.shape[view.rank] = bands->count;
  view.strides[view.rank] = bands->period * stride;
  view.rank++;
  return view;
}

static cl_int copy(clmv_stencil stencil, const clmv_view *dst, const clmv_view *src,
                   clmvi_chain *chain) {
  if (!chain)
    return clmvi_copy_prepare(stencil->context, dst, src);
  return clmvi_copy_in_chain(stencil->context, dst, src, false, chain);
}

cl_int clmvi_bands_copy(clmv_stencil stencil, const clmvi_seams *seams, const clmv_view *dst,
                        const clmv_view *src, clmvi_chain *chain) {
  for (int i = 0; i < seams->count; i++) {
    const clmv_view to = view_of_bands(stencil, dst, &seams->bands[i]);
    const clmv_view from = view_of_bands(stencil, src, &seams->bands[i]);
    CLMVI_TRY(copy(stencil, &to, &from, chain));
  }
  return CL_SUCCESS;
}

cl_int clmvi_boxes_copy(clmv_stencil stencil, int field, const clmv_view *dst, const clmv_view *src,
                        clmvi_chain *chain) {
  const clmvi_problem *problem = &stencil->problem;
  for (int i = 0; i < problem->stage_count; i++) {
    const clmv_view to = clmvi_view_of_region(*dst, &problem->boxes[i]);
    const clmv_view from = clmvi_view_of_region(*src, &problem->boxes[i]);
    if (problem->arrays[field].confines >> i & 1)
      CLMVI_TRY(copy(stencil, &to, &from, chain));
  }
  return CL_SUCCESS;
}
