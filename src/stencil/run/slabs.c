/* A set of slabs is a view with one more axis, so the copy engine moves it in one launch. */
#include "stencil/run/slabs.h"

#include "copy/one_shot.h"
#include "stencil/run/layout.h"
#include "stencil/run/state.h"

static clmv_view view_of_slabs(clmv_stencil stencil, const clmv_view *whole,
                               const clmvi_slabs *slabs) {
  clmv_view view = clmvi_merged_view(&stencil->problem, whole);
  const int64_t stride = view.strides[slabs->axis];
  view.offset += slabs->first * stride;
  view.shape[slabs->axis] = slabs->width;
  view.shape[view.rank] = slabs->count;
  view.strides[view.rank] = slabs->period * stride;
  view.rank++;
  return view;
}

cl_int clmvi_slabs_copy(clmv_stencil stencil, const clmvi_seams *seams, const clmv_view *dst,
                        const clmv_view *src, clmvi_chain *chain) {
  for (int i = 0; i < seams->count; i++) {
    const clmv_view to = view_of_slabs(stencil, dst, &seams->slabs[i]);
    const clmv_view from = view_of_slabs(stencil, src, &seams->slabs[i]);
    CLMVI_TRY(clmvi_copy_in_chain(stencil->context, &to, &from, false, chain));
  }
  return CL_SUCCESS;
}

cl_int clmvi_slabs_prepare(clmv_stencil stencil, const clmvi_seams *seams, const clmv_view *dst,
                           const clmv_view *src) {
  for (int i = 0; i < seams->count; i++) {
    const clmv_view to = view_of_slabs(stencil, dst, &seams->slabs[i]);
    const clmv_view from = view_of_slabs(stencil, src, &seams->slabs[i]);
    CLMVI_TRY(clmvi_copy_prepare(stencil->context, &to, &from));
  }
  return CL_SUCCESS;
}
