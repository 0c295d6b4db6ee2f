/* What neighbours tell each other, and whether they agree. */
#include "halo/geometry/block.h"

#include <inttypes.h>
#include <stdlib.h>

cl_int clmvi_block_describe(const clmvi_block *self, clmvi_card **card, size_t *bytes) {
  *bytes = sizeof **card + self->fields.count * sizeof(clmvi_outline);
  clmvi_card *made = *card = calloc(1, *bytes);
  CLMVI_TRY(clmvi_allocated(made, *bytes));
  for (int direction = 0; direction < CLMVI_DIRECTIONS; direction++)
    made->in[direction] = self->neighbours.in[direction];
  made->faces_only = self->faces_only;
  made->field_count = (int64_t)self->fields.count;
  for (size_t i = 0; i < self->fields.count; i++)
    made->fields[i] = self->fields.items[i].outline;
  return CL_SUCCESS;
}

/* `axis` is -1 if the number belongs to none. */
static cl_int same(int64_t ours, int64_t theirs, const char *what, int axis) {
  if (ours == theirs)
    return CL_SUCCESS;
  clmvi_say(" is %" PRId64 " here and %" PRId64 " there", ours, theirs);
  if (axis >= 0)
    clmvi_say_first(" of axis %d", axis);
  clmvi_say_first("the %s", what);
  return CLMV_ERROR_MISMATCH;
}

static cl_int compare_field(const clmvi_outline *ours, const clmvi_outline *theirs, int direction) {
  if (ours->type != theirs->type || ours->swapped != theirs->swapped)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "the type is %s%s here and %s%s there",
                      ours->swapped ? "swapped " : "", clmv_type_name(ours->type),
                      theirs->swapped ? "swapped " : "", clmv_type_name(theirs->type));
  CLMVI_TRY(same(ours->element_size, theirs->element_size, "element size", -1));
  CLMVI_TRY(same(ours->rank, theirs->rank, "number of axes", -1));
  CLMVI_TRY(same(ours->axes, theirs->axes, "number of grid axes", -1));
  for (int axis = 0; axis < ours->axes; axis++) {
    const int64_t *our = ours->width[axis], *their = theirs->width[axis];
    CLMVI_TRY(same(our[CLMVI_LOW], their[CLMVI_LOW], "low width", axis));
    CLMVI_TRY(same(our[CLMVI_HIGH], their[CLMVI_HIGH], "high width", axis));
    CLMVI_TRY(same(ours->shared[axis], theirs->shared[axis], "number of shared points", axis));
  }
  for (int axis = 0; axis < ours->rank; axis++)
    if (!(clmvi_direction_axes(direction) >> axis & 1))
      CLMVI_TRY(same(ours->shape[axis], theirs->shape[axis], "owned length", axis));
  return CL_SUCCESS;
}

static cl_int compare_card(const clmvi_block *self, const clmvi_card *card, int direction) {
  if (card && card->faces_only != self->faces_only)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "only one of them exchanges edges and corners");
  if (!card || card->in[clmvi_opposite(direction)] != self->neighbours.rank)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "it does not have rank %d in the opposite direction",
                      self->neighbours.rank);
  CLMVI_TRY(same((int64_t)self->fields.count, card->field_count, "number of fields", -1));
  for (size_t i = 0; i < self->fields.count; i++)
    if (compare_field(&self->fields.items[i].outline, &card->fields[i], direction) != CL_SUCCESS) {
      clmvi_say_first("in field %zu, ", i);
      return CLMV_ERROR_MISMATCH;
    }
  return CL_SUCCESS;
}

cl_int clmvi_block_compare(const clmvi_block *self) {
  for (int peer = 0; peer < self->peer_count; peer++)
    for (int direction = 0; direction < CLMVI_DIRECTIONS; direction++) {
      if (self->neighbours.in[direction] != self->peers[peer] ||
          compare_card(self, self->cards[peer], direction) == CL_SUCCESS)
        continue;
      clmvi_say_first("rank %d, the neighbour along axis %d in the direction %s, disagrees: ",
                      self->peers[peer], __builtin_ctz(clmvi_direction_axes(direction)),
                      clmvi_direction_name(direction, self->neighbours.axes).text);
      return CLMV_ERROR_MISMATCH;
    }
  return CL_SUCCESS;
}
