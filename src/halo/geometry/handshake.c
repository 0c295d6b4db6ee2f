/* What neighbours tell each other, and whether they agree. */
#include "halo/geometry/handshake.h"

#include <inttypes.h>
#include <stdlib.h>

cl_int clmvi_handshake_make(const clmvi_block *self, clmvi_handshake **handshake, size_t *bytes) {
  *bytes = sizeof **handshake + self->fields.count * sizeof(clmvi_outline);
  clmvi_handshake *made = calloc(1, *bytes);
  CLMVI_TRY(clmvi_allocated(made, *bytes));
  *handshake = made;
  for (int direction = 0; direction < CLMVI_DIRECTIONS; direction++)
    made->towards[direction] = self->neighbours.towards[direction];
  made->faces_only = self->faces_only;
  made->field_count = (int64_t)self->fields.count;
  for (size_t i = 0; i < self->fields.count; i++)
    made->fields[i] = self->fields.items[i].outline;
  return CL_SUCCESS;
}

enum { NO_AXIS = -1 };

static cl_int require_same(int64_t ours, int64_t theirs, const char *what, int axis) {
  if (ours == theirs)
    return CL_SUCCESS;
  clmvi_say(" is %" PRId64 " here and %" PRId64 " there", ours, theirs);
  if (axis != NO_AXIS)
    clmvi_say_first(" of axis %d", axis);
  clmvi_say_first("the %s", what);
  return CLMV_ERROR_MISMATCH;
}

static cl_int compare_field(const clmvi_outline *ours, const clmvi_outline *theirs, int direction) {
  if (ours->type != theirs->type || ours->swapped != theirs->swapped)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "the type is %s%s here and %s%s there",
                      ours->swapped ? "swapped " : "", clmv_type_name(ours->type),
                      theirs->swapped ? "swapped " : "", clmv_type_name(theirs->type));
  CLMVI_TRY(require_same(ours->element_size, theirs->element_size, "element size", NO_AXIS));
  CLMVI_TRY(require_same(ours->rank, theirs->rank, "number of axes", NO_AXIS));
  CLMVI_TRY(require_same(ours->axes, theirs->axes, "number of grid axes", NO_AXIS));
  for (int axis = 0; axis < ours->axes; axis++) {
    const int64_t *our = ours->width[axis];
    const int64_t *their = theirs->width[axis];
    CLMVI_TRY(require_same(our[CLMVI_LOW], their[CLMVI_LOW], "low width", axis));
    CLMVI_TRY(require_same(our[CLMVI_HIGH], their[CLMVI_HIGH], "high width", axis));
    CLMVI_TRY(
        require_same(ours->shared[axis], theirs->shared[axis], "number of shared points", axis));
  }
  /* The blocks may differ in length only along the axes on which they lie apart. */
  const unsigned apart = clmvi_direction_axes(direction);
  for (int axis = 0; axis < ours->rank; axis++)
    if (!(apart >> axis & 1))
      CLMVI_TRY(require_same(ours->shape[axis], theirs->shape[axis], "owned length", axis));
  return CL_SUCCESS;
}

static cl_int compare_with(const clmvi_block *self, const clmvi_handshake *handshake,
                           int direction) {
  if (handshake && handshake->faces_only != self->faces_only)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "only one of them exchanges edges and corners");
  if (!handshake || handshake->towards[clmvi_opposite(direction)] != self->neighbours.rank)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "it does not have rank %d in the opposite direction",
                      self->neighbours.rank);
  CLMVI_TRY(require_same((int64_t)self->fields.count, handshake->field_count, "number of fields",
                         NO_AXIS));
  for (size_t i = 0; i < self->fields.count; i++)
    if (compare_field(&self->fields.items[i].outline, &handshake->fields[i], direction) !=
        CL_SUCCESS) {
      clmvi_say_first("in field %zu, ", i);
      return CLMV_ERROR_MISMATCH;
    }
  return CL_SUCCESS;
}

cl_int clmvi_handshakes_check(const clmvi_block *self) {
  for (int peer = 0; peer < self->peer_count; peer++)
    for (int direction = 0; direction < CLMVI_DIRECTIONS; direction++) {
      if (self->neighbours.towards[direction] != self->peers[peer] ||
          compare_with(self, self->handshakes[peer], direction) == CL_SUCCESS)
        continue;
      clmvi_say_first("rank %d, the neighbour along axis %d in the direction %s, disagrees: ",
                      self->peers[peer], clmvi_lowest_bit(clmvi_direction_axes(direction)),
                      clmvi_direction_name(direction, self->neighbours.axes).text);
      return CLMV_ERROR_MISMATCH;
    }
  return CL_SUCCESS;
}
