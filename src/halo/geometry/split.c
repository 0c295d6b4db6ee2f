/* Cuts one axis of a grid into blocks. */
#include "base/arithmetic.h"
#include "base/error.h"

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
  const int64_t each = (length - overlap) / parts;
  const int64_t larger = (length - overlap) % parts;
  *start = part * each + clmvi_min(part, larger);
  *count = each + (part < larger) + overlap;
  return CL_SUCCESS;
}
