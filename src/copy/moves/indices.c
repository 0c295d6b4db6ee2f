/* Checks the type and the shape of an index list. */
#include "copy/moves/indices.h"

#include <inttypes.h>

const char *clmvi_indices_name(clmvi_side side) {
  return side == CLMVI_DST ? "dst_indices" : "src_indices";
}

cl_int clmvi_indices_read(clmvi_indices *list, const clmv_view *given, const clmv_view *view,
                          clmvi_side side) {
  const char *name = clmvi_indices_name(side);
  const clmv_view *own = &list->view;
  CLMVI_TRY(clmvi_view_read(&list->view, given, name));
  CLMVI_TRY(clmvi_view_check_memory(own, name));
  if (own->type < CLMV_TYPE_INT8 || own->type > CLMV_TYPE_UINT64)
    return clmvi_fail(CLMV_ERROR_TYPE, "the type of %s is %s, and must be an integer type", name,
                      clmv_type_name(own->type));
  if (own->element_size != clmv_type_size(own->type))
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the element size of %s is %zu, and its type is %s",
                      name, own->element_size, clmv_type_name(own->type));
  const int64_t count = clmvi_view_count(own);
  if (count > CLMV_MAX_INDICES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "%s has %" PRId64 " entries; the limit is %d", name,
                      count, CLMV_MAX_INDICES);
  if (view->rank == 0)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "%s is given for a view that has no axis", name);
  if (own->rank + view->rank - 1 > CLMV_MAX_AXES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "%s selects an array of %d axes; the limit is %d", name,
                      own->rank + view->rank - 1, CLMV_MAX_AXES);
  if (view->shape[0] == 0 && count > 0)
    return clmvi_fail(CLMV_ERROR_INDEX, "%s[0] is outside an axis of length 0", name);
  return CL_SUCCESS;
}

bool clmvi_indices_suit_kernels(const clmvi_indices *list) {
  const clmv_view *view = &list->view;
  return view->rank == 1 && view->element_size >= sizeof(int32_t) && !view->swapped &&
         !list->misaligned;
}
