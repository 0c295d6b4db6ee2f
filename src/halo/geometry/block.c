/* Checks a block's fields against its neighbours, and against each other. */
#include "halo/geometry/block.h"

#include <inttypes.h>
#include <stdlib.h>

static cl_int settle_axis(const clmvi_neighbours *around, clmvi_halo_field *field, size_t index,
                          int axis) {
  const bool has_low = clmvi_has_neighbour(around, axis, CLMVI_LOW);
  const bool has_high = clmvi_has_neighbour(around, axis, CLMVI_HIGH);
  const clmv_rule rule = field->boundary.rule[axis][CLMVI_LOW];
  if (around->on_grid && around->periodic[axis] != (rule == CLMV_RULE_WRAP))
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "axis %d is %speriodic, and field %zu has the rule %s; fields wrap on the "
                      "periodic axes, and need another rule on the others",
                      axis, around->periodic[axis] ? "" : "not ", index, clmv_rule_name(rule));
  if (rule == CLMV_RULE_WRAP && has_low != has_high)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "field %zu wraps on axis %d, where only the %s side has a neighbour", index,
                      axis, clmvi_side_name(has_high));
  if (around->wraps[axis])
    field->boundary.rule[axis][CLMVI_LOW] = field->boundary.rule[axis][CLMVI_HIGH] = CLMV_RULE_WRAP;
  const bool goes_on =
      has_low || has_high || field->boundary.rule[axis][CLMVI_LOW] == CLMV_RULE_WRAP;
  if (goes_on && field->outline.shared[axis] && field->outline.shape[axis] < 2)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "field %zu shares its end points on axis %d, and has only one point", index,
                      axis);
  return CL_SUCCESS;
}

cl_int clmvi_block_settle(clmvi_block *self, int ranks) {
  clmvi_neighbours *around = &self->neighbours;
  if (self->fields.count == 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the halo has no field");
  CLMVI_TRY(clmvi_neighbours_settle(around, self->faces_only));
  self->peer_count = clmvi_neighbours_list(around, self->peers);
  if (self->peer_count > 0 && self->peers[self->peer_count - 1] >= ranks)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "rank %d is a neighbour, and there are %d ranks",
                      self->peers[self->peer_count - 1], ranks);
  for (size_t i = 0; i < self->fields.count; i++) {
    clmvi_halo_field *field = &self->fields.items[i];
    if (around->axes > 0 && field->outline.axes != around->axes)
      return clmvi_fail(CLMV_ERROR_MISMATCH,
                        "field %zu has %d grid axes, and the blocks lie along %d; say how many "
                        "axes are the grid, or give the blocks as many",
                        i, field->outline.axes, around->axes);
    for (int axis = 0; axis < field->outline.axes; axis++)
      CLMVI_TRY(settle_axis(around, field, i, axis));
  }
  return CL_SUCCESS;
}

cl_int clmvi_block_check_supply(const clmvi_block *self) {
  for (size_t i = 0; i < self->fields.count; i++)
    for (int axis = 0; axis < self->neighbours.axes; axis++)
      for (int side = 0; side < 2; side++) {
        const clmvi_outline *outline = &self->fields.items[i].outline;
        const int64_t needed = outline->width[axis][!side];
        const int64_t held = outline->shape[axis] - outline->shared[axis];
        if (clmvi_has_neighbour(&self->neighbours, axis, side) && needed > held)
          return clmvi_fail(CLMV_ERROR_MISMATCH,
                            "the halo of field %zu is wider than this block: rank %d needs %" PRId64
                            " cells along axis %d, and the block can supply %" PRId64,
                            i, self->neighbours.towards[clmvi_face(axis, side)], needed, axis,
                            held);
      }
  return CL_SUCCESS;
}

cl_int clmvi_block_check_apart(const clmvi_block *block, const clmv_view *view, clmvi_site site) {
  for (size_t i = 0; i < block->fields.count; i++)
    if (clmvi_halo_field_overlaps(&block->fields.items[i], view, site))
      return clmvi_fail(CLMV_ERROR_SELF_OVERLAP, "it overlaps field %zu", i);
  return CL_SUCCESS;
}

void clmvi_block_free(clmvi_block *self) {
  for (size_t i = 0; i < self->fields.count; i++)
    clmvi_boundary_free(&self->fields.items[i].boundary);
  free(self->fields.items);
  for (int peer = 0; peer < self->peer_count; peer++)
    free(self->handshakes[peer]);
}
