/* Cutting a tile into the bricks of its work-items. */
#include "stencil/sweep/bricks.h"

/* Larger bricks share more of their reads. Beyond these they would take a compiler minutes, and fit
 * no registers. */
enum { MAX_BRICK_CELLS = 64, MAX_CELLS_OF_ALL_ARRAYS = 320, MAX_WINDOW_LOADS = 540 };

/* Wider strips share more rows, and keep more in the second cache. */
static const int64_t STRIP_GROUPS = 8;

static const clmvi_sizes ITEMS_ALONG_AN_AXIS = {{1, 2, 4, 8, 16, 32, 64, 128, 256}};

clmvi_axis_sizes clmvi_bricks_list(const clmvi_sizes *bricks, int64_t most_items,
                                   const clmvi_facts *facts) {
  clmvi_axis_sizes sizes = {*bricks, ITEMS_ALONG_AN_AXIS, most_items};
  if (clmvi_is_cpu(facts))
    sizes.bricks = (clmvi_sizes){{1}};
  return sizes;
}

const char *clmvi_bricks_cut(clmvi_sweep *sweep, const clmvi_facts *facts, clmvi_brick_axes cut) {
  static const char TOO_LARGE[] = "the group or the item is too large";
  sweep->ptx = facts->gpu.shuffles == CLMVI_PTX_SHUFFLES;
  for (int axis = 0; axis < 3; axis++) {
    if (sweep->tile[axis] % sweep->brick[axis] != 0)
      return "the tile is not a multiple of the item";
    sweep->items[axis] = sweep->tile[axis] / sweep->brick[axis];
    if (axis == CLMVI_Z && cut == CLMVI_CUT_PLANE)
      sweep->items[axis] = 1;
    /* This keeps the products below from overflowing. */
    if (sweep->items[axis] > facts->largest_group || sweep->brick[axis] > MAX_BRICK_CELLS)
      return TOO_LARGE;
  }
  if (clmvi_product(sweep->items) > facts->largest_group ||
      clmvi_product(sweep->brick) > MAX_BRICK_CELLS)
    return TOO_LARGE;
  if (cut == CLMVI_CUT_PLANE && sweep->brick[CLMVI_Z] > 1)
    return "in this schedule, an item has one cell along the slowest of three axes";
  return NULL;
}

int64_t clmvi_bricks_vector_cells(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  if (clmvi_is_short(problem))
    return 1;
  return clmvi_alignment(sweep->brick[CLMVI_X], problem->vector_cells);
}

int64_t clmvi_bricks_window_cells(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                  int array) {
  int64_t border[3];
  for (int axis = 0; axis < 3; axis++)
    border[axis] = clmvi_array_border(sweep, problem, array, axis);
  const int64_t rows = sweep->brick[CLMVI_Y] + border[CLMVI_Y];
  const int64_t outer_rows =
      clmvi_footprint_of(problem, array)->star ? sweep->brick[CLMVI_Y] : rows;
  return (sweep->brick[CLMVI_Z] * rows + border[CLMVI_Z] * outer_rows) *
         (sweep->brick[CLMVI_X] + border[CLMVI_X]);
}

const char *clmvi_bricks_check_window(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                      int64_t cells_at_once) {
  int64_t cells = 0;
  for (int array = 0; array < problem->array_count; array++)
    cells += clmvi_bricks_window_cells(sweep, problem, array);
  if (cells / cells_at_once > MAX_WINDOW_LOADS ||
      cells * clmvi_word(problem) > CLMVI_MAX_VARIABLE_BYTES)
    return "an item would read too many cells";
  if (clmvi_product(sweep->brick) * problem->array_count > MAX_CELLS_OF_ALL_ARRAYS)
    return "an item would hold too many cells";
  return NULL;
}

int64_t clmvi_bricks_strip(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  if (sweep->reach[CLMVI_Z] == 0)
    return 0;
  const int64_t groups =
      clmvi_divide_up(clmvi_sweep_extent(sweep, problem, CLMVI_Y), sweep->tile[CLMVI_Y]);
  return clmvi_even_piece(groups, STRIP_GROUPS);
}
