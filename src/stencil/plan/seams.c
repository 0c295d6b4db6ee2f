/* Lists the bands that hold a field's seams, or its kept cells. */
#include "stencil/plan/seams.h"

/* Memory moves in pieces of at least so many bytes, and to write a part of one costs more than to
 * write it all. */
static const int64_t SECTOR_BYTES = 32;
/* What a copy loses on each short row. More favours wide tiles. */
static const int64_t WASTED_ROW_BYTES = 64;

/* The bytes a second that one compute unit copies, and the cores that fill a CPU's channels. */
static const double GPU_UNIT_RATE = 11e9;
static const double CPU_CORE_RATE = 5e9;
static const int64_t BUSY_CORES = 16;

double clmvi_copy_byte_seconds(const clmvi_facts *facts) {
  if (clmvi_is_cpu(facts))
    return 1 / (CPU_CORE_RATE * (double)clmvi_min(facts->compute_units, BUSY_CORES));
  return 1 / (GPU_UNIT_RATE * (double)facts->compute_units);
}

static clmvi_seams whole_grid(const clmvi_problem *problem) {
  return (clmvi_seams){{{.axis = 0, .width = problem->length[0], .count = 1}}, 1};
}

/* Adds the cells within `width` of the borders and the ends of an axis, and any ghosts. Returns
 * false if they run into each other. */
static bool add_axis(clmvi_seams *self, const clmvi_sweep *sweep, const clmvi_problem *problem,
                     int kernel_axis, int64_t width) {
  const int axis = sweep->axis[kernel_axis];
  const int64_t stride = sweep->stride[kernel_axis];
  const int64_t length = problem->length[axis];
  const int64_t low = problem->owned.low[axis];
  const int64_t high = problem->owned.high[axis];
  const int64_t first = low - low % sweep->brick[kernel_axis];
  int64_t borders = (high - first - 1) / stride;
  if (borders > 0 && 2 * width > stride)
    return false;
  /* A last border that is too near the end joins it. */
  int64_t end_width = clmvi_max(low, length - high) + width;
  if (borders > 0 && first + borders * stride + width > length) {
    end_width = clmvi_max(end_width, length - first - borders * stride + width);
    borders--;
  }
  if (2 * end_width > length)
    return false;
  self->bands[self->count++] = (clmvi_bands){axis, 0, end_width, 2, length - end_width};
  if (borders > 0)
    self->bands[self->count++] =
        (clmvi_bands){axis, first + stride - width, 2 * width, borders, stride};
  return true;
}

clmvi_seams clmvi_seams_of(const clmvi_sweep *sweep, const clmvi_problem *problem, int field) {
  clmvi_seams seams = {.count = 0};
  for (int axis = 0; axis < (sweep->holds_rows ? CLMVI_X : 3); axis++) {
    /* What lies beyond a border along this axis alone is then not read. */
    if (sweep->levels > 1 ? sweep->reach[axis] == 0
                          : clmvi_array_reach(sweep, problem, field, axis) == 0)
      continue;
    int64_t width = clmvi_max(sweep->overlap[axis], (int64_t)sweep->levels * sweep->reach[axis]);
    const int64_t sectors =
        clmvi_round_up(width, SECTOR_BYTES / clmvi_array_size(&problem->arrays[field]));
    if (axis == CLMVI_X && 2 * sectors < sweep->stride[axis])
      width = sectors;
    if (!add_axis(&seams, sweep, problem, axis, width))
      return whole_grid(problem);
  }
  return seams;
}

double clmvi_seams_seconds(const clmvi_sweep *sweep, const clmvi_problem *problem,
                           const clmvi_facts *facts) {
  double seconds = 0;
  for (int field = 0; field < clmvi_count_up_to(problem, CLMVI_FIELD); field++) {
    const clmvi_seams seams = clmvi_seams_of(sweep, problem, field);
    const int64_t size = clmvi_array_size(&problem->arrays[field]);
    for (const clmvi_bands *next = seams.bands; next < seams.bands + seams.count; next++) {
      int64_t bytes_across = next->width * size;
      if (next->axis == clmvi_fastest(problem))
        bytes_across += WASTED_ROW_BYTES;
      const double lines = clmvi_cell_count(problem) / (double)problem->length[next->axis];
      seconds += CLMVI_COPY_START_SECONDS +
                 lines * (double)(next->count * bytes_across) * clmvi_copy_byte_seconds(facts);
    }
  }
  return seconds;
}

clmvi_seams clmvi_kept_bands_of(const clmvi_problem *problem, int field) {
  clmvi_seams seams = {.count = 0};
  for (int axis = 0; axis < problem->axes; axis++) {
    const clmv_rule *rules = problem->arrays[field].rule[axis];
    const int64_t length = problem->length[axis];
    const int64_t width = problem->radius[axis];
    const int sides = (rules[0] == CLMV_RULE_KEEP) + (rules[1] == CLMV_RULE_KEEP);
    if (sides == 0 || width == 0)
      continue;
    if (sides * width >= length)
      return whole_grid(problem);
    const int64_t first = rules[0] == CLMV_RULE_KEEP ? 0 : length - width;
    seams.bands[seams.count++] = (clmvi_bands){axis, first, width, sides, length - width};
  }
  return seams;
}
