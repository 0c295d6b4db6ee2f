/* Turns a problem into one whose two fastest axes are one. */
#include "stencil/program/channels.h"

#include <string.h>

static int pixel_axis(const clmvi_problem *written) { return written->order[written->axes - 2]; }

/* How far an array's reads along the channels can lead from a cell, once the rules have brought
 * them back into its pixel. A kernel reads there for every channel, and drops what it need not
 * have.
 */
static int reach_in_pixel(const clmvi_problem *written, int use) {
  const int axis = clmvi_fastest(written);
  const int reach = clmvi_reach_of(clmvi_footprint_of(written, use), axis);
  const int farthest = (int)written->length[axis] - 1;
  if (reach > 0 && clmvi_array_of(written, use)->rule[axis][0] == CLMV_RULE_WRAP)
    return farthest;
  return (int)clmvi_min(reach, farthest);
}

/* Widens an array's footprint along the pixels to one in cells. */
static void count_in_cells(clmvi_footprint *footprint, int axis, int channels, int in_pixel) {
  footprint->low[axis] *= channels;
  footprint->high[axis] *= channels;
  if (in_pixel == 0)
    return;
  const int low = (int)clmvi_min(footprint->low[axis], 0);
  const int high = (int)clmvi_max(footprint->high[axis], 0);
  /* A star moves by pixels or by channels, and never by both. */
  footprint->low[axis] = footprint->star ? (int)clmvi_min(low, -in_pixel) : low - in_pixel;
  footprint->high[axis] = footprint->star ? (int)clmvi_max(high, in_pixel) : high + in_pixel;
}

static int merged_reach(const clmvi_problem *written) {
  const int axis = pixel_axis(written);
  int reach = 0;
  for (int i = 0; i < written->array_count; i++) {
    clmvi_footprint footprint = *clmvi_footprint_of(written, i);
    count_in_cells(&footprint, axis, (int)written->length[clmvi_fastest(written)],
                   reach_in_pixel(written, i));
    reach = (int)clmvi_max(reach, clmvi_reach_of(&footprint, axis));
  }
  return reach;
}

bool clmvi_channels_can_merge(const clmvi_problem *written) {
  if (written->axes < 2 || clmvi_has_points(written))
    return false;
  for (int i = 0; i < written->array_count; i++)
    if (written->arrays[i].components.dimensions > 0)
      return false;
  const int axis = pixel_axis(written);
  const int64_t channels = written->length[clmvi_fastest(written)];
  const int64_t pixels = written->length[axis];
  const int reach = merged_reach(written);
  /* Layers that are narrower than the reach are not frozen: the body runs there, and is ignored.
   * So it must not be able to fault, or to report a read. */
  const bool may_object = written->guarded || written->may_stray || clmvi_table_count(written) > 0;
  for (int side = 0; side < 2 && may_object; side++) {
    const int frozen = clmvi_frozen(written, axis, side);
    if (frozen > 0 && frozen * channels < reach)
      return false;
  }
  /* One fold must bring any read back into the row. */
  return pixels > clmvi_divide_up(reach, channels) && pixels * channels <= CLMV_MAX_STENCIL_LENGTH;
}

/* The later entries of a table by axis move up. Its last stands for an axis that the grid lacks. */
#define DROP_AXIS(table, axis)                                                                     \
  memmove(&(table)[axis], &(table)[(axis) + 1], (size_t)(CLMVI_NO_AXIS - (axis)) * sizeof *(table))

static void drop_axis(clmvi_problem *problem, int axis) {
  for (int i = 0; i < problem->array_count; i++) {
    DROP_AXIS(problem->arrays[i].rule, axis);
    DROP_AXIS(problem->arrays[i].negates, axis);
    DROP_AXIS(problem->arrays[i].constant, axis);
  }
  for (int use = 0; use < clmvi_use_count(problem); use++) {
    DROP_AXIS(problem->footprints[use].low, axis);
    DROP_AXIS(problem->footprints[use].high, axis);
  }
  DROP_AXIS(problem->radius, axis);
  DROP_AXIS(problem->reach, axis);
  DROP_AXIS(problem->sure_reach, axis);
  DROP_AXIS(problem->length, axis);
  DROP_AXIS(problem->owned.low, axis);
  DROP_AXIS(problem->owned.high, axis);
  DROP_AXIS(problem->origin, axis);
  DROP_AXIS(problem->whole, axis);
  problem->axes--;
  for (int i = 0; i < problem->axes; i++)
    problem->order[i] -= problem->order[i] > axis;
}

void clmvi_channels_merge(clmvi_problem *merged, const clmvi_problem *written) {
  const int short_axis = clmvi_fastest(written);
  const int axis = pixel_axis(written);
  const int channels = (int)written->length[short_axis];
  *merged = *written;
  merged->written = written;
  merged->lanewise = written->lanewise && written->reach[short_axis] == 0;
  for (int use = 0; use < clmvi_use_count(written); use++)
    count_in_cells(&merged->footprints[use], axis, channels, reach_in_pixel(written, use));
  /* To a schedule, a kept channel is a path that does not assign its field. */
  for (int use = 0; use < clmvi_use_count(written); use++) {
    const clmv_rule *rules = clmvi_array_of(written, use)->rule[short_axis];
    if (written->writes[use].is_written && written->radius[short_axis] > 0 &&
        (rules[0] == CLMV_RULE_KEEP || rules[1] == CLMV_RULE_KEEP)) {
      merged->writes[use].is_certain = merged->writes[use].is_copy = false;
      merged->lanewise = false;
    }
  }
  merged->reach[axis] = merged_reach(written);
  merged->radius[axis] *= channels;
  merged->length[axis] *= channels;
  merged->owned.high[axis] *= channels;
  merged->whole[axis] *= channels;
  drop_axis(merged, short_axis);
}
