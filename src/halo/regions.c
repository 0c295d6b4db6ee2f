/* Cuts a field's owned cells into the interior, which reads no ghost, and the rim around it. */
#include "halo/run/state.h"

/* Along an axis, the low rim, the interior and the high rim lie between four cuts. */
enum { LOW_RIM, INTERIOR, HIGH_RIM, END, CUTS };

static void find_cuts(const clmvi_outline *outline, int axis, int64_t cuts[CUTS]) {
  const int64_t *width = outline->width[axis];
  cuts[LOW_RIM] = width[CLMVI_LOW];
  cuts[END] = cuts[LOW_RIM] + outline->shape[axis];
  cuts[INTERIOR] = clmvi_min(cuts[LOW_RIM] + width[CLMVI_LOW], cuts[END]);
  cuts[HIGH_RIM] = clmvi_max(cuts[END] - width[CLMVI_HIGH], cuts[INTERIOR]);
}

/* Sets one axis of a region to the cells between two cuts. */
static void take(const clmvi_outline *outline, int axis, int first, int end, int64_t *start,
                 int64_t *count) {
  int64_t cuts[CUTS];
  find_cuts(outline, axis, cuts);
  start[axis] = cuts[first];
  count[axis] = cuts[end] - cuts[first];
}

static cl_int check_arguments(clmv_halo halo, size_t field, const int64_t *start,
                              const int64_t *count) {
  CLMVI_TRY(clmvi_halo_require(halo, true));
  CLMVI_TRY(clmvi_require(start, "start"));
  CLMVI_TRY(clmvi_require(count, "count"));
  if (field >= halo->block.fields.count)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "field is %zu, and the halo has %zu", field,
                      halo->block.fields.count);
  return CL_SUCCESS;
}

cl_int clmv_halo_get_interior(clmv_halo halo, size_t field, int64_t *start, int64_t *count) {
  CLMVI_TRY(check_arguments(halo, field, start, count));
  const clmvi_outline *outline = &halo->block.fields.items[field].outline;
  for (int axis = 0; axis < outline->axes; axis++)
    take(outline, axis, INTERIOR, HIGH_RIM, start, count);
  return CL_SUCCESS;
}

cl_int clmv_halo_get_rim(clmv_halo halo, size_t field, int axis, int side, int64_t *start,
                         int64_t *count) {
  CLMVI_TRY(check_arguments(halo, field, start, count));
  const clmvi_outline *outline = &halo->block.fields.items[field].outline;
  if (axis < 0 || axis >= outline->axes || side < CLMVI_LOW || side > CLMVI_HIGH)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "there is no side %d of axis %d: the sides are 0 and 1, and field %zu has %d "
                      "grid axes",
                      side, axis, field, outline->axes);
  /* The corners belong to the rims of the earlier axes. */
  for (int earlier = 0; earlier < axis; earlier++)
    take(outline, earlier, INTERIOR, HIGH_RIM, start, count);
  if (side == CLMVI_LOW)
    take(outline, axis, LOW_RIM, INTERIOR, start, count);
  else
    take(outline, axis, HIGH_RIM, END, start, count);
  for (int later = axis + 1; later < outline->axes; later++)
    take(outline, later, LOW_RIM, END, start, count);
  return CL_SUCCESS;
}
