/* Cutting a grid into blocks, and a block into its interior and its rim. */
#include "halo/run/state.h"

#include <inttypes.h>

cl_int clmv_split(int64_t length, int parts, int part, cl_bool shared, int64_t *start,
                  int64_t *count) {
  CLMVI_TRY(clmvi_require(start, "start"));
  CLMVI_TRY(clmvi_require(count, "count"));
  if (part < 0 || part >= parts)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "part %d is not one of %d parts", part, parts);
  const int overlap = shared != 0;
  if (length < (int64_t)parts + overlap)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "%" PRId64 " %spoints are too few for %d parts", length,
                      shared ? "staggered " : "", parts);
  const int64_t each = (length - overlap) / parts, larger = (length - overlap) % parts;
  *start = part * each + clmvi_min(part, larger);
  *count = each + (part < larger) + overlap;
  return CL_SUCCESS;
}

/* Along an axis, the low rim, the interior and the high rim lie between four cuts. */
static void find_cuts(const clmvi_outline *outline, int axis, int64_t cuts[4]) {
  const int64_t *width = outline->width[axis];
  cuts[0] = width[CLMVI_LOW];
  cuts[3] = cuts[0] + outline->shape[axis];
  cuts[1] = clmvi_min(cuts[0] + width[CLMVI_LOW], cuts[3]);
  cuts[2] = clmvi_max(cuts[3] - width[CLMVI_HIGH], cuts[1]);
}

/* The box that is the interior before `rim_axis`, the rim on it, and all owned cells after it. */
static cl_int find_box(clmv_halo halo, size_t field, const int *rim_axis, int side, int64_t *start,
                       int64_t *count) {
  CLMVI_TRY(clmvi_halo_require(halo, true));
  CLMVI_TRY(clmvi_require(start, "start"));
  CLMVI_TRY(clmvi_require(count, "count"));
  if (field >= halo->block.fields.count)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "field is %zu, and the halo has %zu", field,
                      halo->block.fields.count);
  const clmvi_outline *outline = &halo->block.fields.items[field].outline;
  const int rim = rim_axis ? *rim_axis : outline->axes;
  if (rim_axis && (rim < 0 || rim >= outline->axes || side < CLMVI_LOW || side > CLMVI_HIGH))
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "there is no side %d of axis %d: the sides are 0 and 1, and field %zu has %d "
                      "grid axes",
                      side, rim, field, outline->axes);
  for (int axis = 0; axis < outline->axes; axis++) {
    int64_t cuts[4];
    find_cuts(outline, axis, cuts);
    const int first = axis < rim ? 1 : axis == rim ? 2 * side : 0;
    start[axis] = cuts[first];
    count[axis] = cuts[axis > rim ? 3 : first + 1] - cuts[first];
  }
  return CL_SUCCESS;
}

cl_int clmv_halo_get_interior(clmv_halo halo, size_t field, int64_t *start, int64_t *count) {
  return find_box(halo, field, NULL, 0, start, count);
}

cl_int clmv_halo_get_rim(clmv_halo halo, size_t field, int axis, int side, int64_t *start,
                         int64_t *count) {
  return find_box(halo, field, &axis, side, start, count);
}
