/* Looks for widths, corners and named neighbours that give a halo nothing to do. */
#include "halo/geometry/effects.h"

#include "base/hash.h"

static int axes_with_ghosts(const clmvi_outline *outline) {
  int count = 0;
  for (int axis = 0; axis < outline->axes; axis++)
    count += outline->width[axis][CLMVI_LOW] > 0 || outline->width[axis][CLMVI_HIGH] > 0;
  return count;
}

/* Whether the grid goes on beyond a side: in another block, or in this one. */
static bool goes_on(const clmvi_block *block, int axis, int side) {
  for (size_t i = 0; i < block->fields.count; i++)
    if (block->fields.items[i].boundary.rule[axis][side] != CLMV_RULE_WRAP)
      return clmvi_has_neighbour(&block->neighbours, axis, side);
  return true;
}

static cl_int check_diagonal(const clmvi_block *block, int direction) {
  const clmvi_direction_text name = clmvi_direction_name(direction, block->neighbours.axes);
  if (block->faces_only)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the neighbour in the direction %s would have no effect: the halo exchanges "
                      "no corners",
                      name.text);
  for (int axis = 0; axis < block->neighbours.axes; axis++) {
    const int along = clmvi_direction_along(direction, axis);
    if (along != 0 && !goes_on(block, axis, along > 0))
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "the neighbour in the direction %s would have no effect: the %s side of "
                        "axis %d has none, so its rule fills that corner",
                        name.text, clmvi_side_name(along > 0), axis);
  }
  return CL_SUCCESS;
}

cl_int clmvi_block_check_effects(const clmvi_block *block) {
  const clmvi_neighbours *around = &block->neighbours;
  bool has_work = false;
  bool has_corners = false;
  for (size_t i = 0; i < block->fields.count; i++) {
    const clmvi_outline *outline = &block->fields.items[i].outline;
    has_work = has_work || axes_with_ghosts(outline) > 0 ||
               clmvi_boundary_shares_points(&block->fields.items[i].boundary);
    has_corners = has_corners || axes_with_ghosts(outline) > 1;
  }
  if (!has_work)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the halo would have no effect: every width is 0, and no point is shared");
  /* Among named neighbours, faces_only at least spares the caller the names of the corners. */
  const bool spares_names = around->axes > 1 && !around->on_grid;
  if (block->faces_only && !has_corners && !spares_names)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "leaving out the corners (faces_only) would have no effect: no field has "
                      "ghosts along two axes");
  for (int direction = 0; direction < CLMVI_DIRECTIONS; direction++)
    if (around->is_named[direction] && clmvi_direction_is_diagonal(direction))
      CLMVI_TRY(check_diagonal(block, direction));
  return CL_SUCCESS;
}

int64_t clmvi_block_hash_rules(const clmvi_block *block) {
  uint64_t hash = 0;
  for (size_t i = 0; i < block->fields.count; i++) {
    const clmvi_boundary *boundary = &block->fields.items[i].boundary;
    hash = 31 * hash + clmvi_hash(boundary->rule, sizeof boundary->rule);
  }
  return (int64_t)hash;
}
