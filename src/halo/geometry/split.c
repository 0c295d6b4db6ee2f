/* Cuts a grid into blocks: the points of one along an axis, and its place among the others. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "halo/geometry/ranking.h"

#include <inttypes.h>
#include <limits.h>

cl_int clmv_split(int64_t length, int parts, int part, cl_bool shared, int64_t *start,
                  int64_t *count) {
  CLMVI_TRY(clmvi_require(start, "start"));
  CLMVI_TRY(clmvi_require(count, "count"));
  if (part < 0 || part >= parts)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "part %d is not one of %d parts", part, parts);
  if (length < 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the length %" PRId64 " is negative", length);
  const int overlap = shared && length > 1;
  const int64_t each = (length - overlap) / parts;
  const int64_t larger = (length - overlap) % parts;
  const int64_t cells = each + (part < larger);
  /* A block without a cell shares no point either: it would have no value to give it. */
  *start = cells > 0 ? part * each + clmvi_min(part, larger) : length;
  *count = cells > 0 ? cells + overlap : 0;
  return CL_SUCCESS;
}

cl_int clmv_split_place(int axes, const int *blocks, clmv_order order, int rank, int *place) {
  CLMVI_TRY(clmvi_require(blocks, "blocks"));
  CLMVI_TRY(clmvi_require(place, "place"));
  if (axes < 1 || axes > CLMV_MAX_GRID_AXES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the blocks lie along %d axes; a grid has 1 to %d", axes,
                      CLMV_MAX_GRID_AXES);
  if (order != CLMV_ORDER_C && order != CLMV_ORDER_F)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the order %d is not a clmv_order", (int)order);
  int64_t total = 1;
  for (int axis = 0; axis < axes; axis++) {
    total *= blocks[axis];
    if (total < 1 || total > INT_MAX)
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "axis %d has %d blocks; each has 1 or more, and the grid fewer than 2^31",
                        axis, blocks[axis]);
  }
  if (rank < 0 || rank >= total)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "rank %d is not one of the grid's %d blocks", rank,
                      (int)total);
  for (int i = 0; i < axes; i++) {
    const int axis = clmvi_ranking_axis(axes, order, i);
    const int along = blocks[axis];
    place[axis] = rank % along;
    rank /= along;
  }
  return CL_SUCCESS;
}
