/* Gathers the reads of a body into a footprint for each array, and demands on each table. */
#include "stencil/body/trace/footprints.h"

#include "stencil/body/text/diagnostics.h"

#include <inttypes.h>

/* The host tests so many before each run, and leaves any others to the kernel. */
static const size_t MAX_DEMANDS = 256;

void clmvi_footprints_clear(clmvi_problem *problem) {
  for (int i = 0; i < problem->array_count; i++) {
    problem->footprints[i] = (clmvi_footprint){.star = true};
    problem->writes[i] = (clmvi_write){0};
  }
  for (int i = 0; i < problem->param_count; i++)
    problem->params[i].assumed = 0;
  memset(problem->sure_reach, 0, sizeof problem->sure_reach);
  problem->may_stray = false;
}

static cl_int refuse_offset(const clmvi_problem *problem, const char *body, const clmvi_node *read,
                            clmvi_range offset, bool is_sure) {
  const char *name = problem->arrays[read->index].name;
  const int line = read->token->line;
  if (problem->has_radius)
    return clmvi_diagnose(body, line, "an offset of %s is beyond the radius", name);
  if (is_sure)
    return clmvi_diagnose(body, line, "an offset of %s is %" PRId64 ", and a radius is at most %d",
                          name, offset.low, CLMV_MAX_STENCIL_RADIUS);
  if (read->kind != CLMVI_NODE_READ_AT)
    return clmvi_diagnose(body, line,
                          "an offset of %s is no constant that the body shows. Offsets count from "
                          "the cell itself, as -1 and 0 do. Those that vary go to %s_at, and the "
                          "radius must be given for any without a bound",
                          name, name);
  return clmvi_diagnose(
      body, line,
      "an offset of %s has no bound within %d that the body shows, so radius must "
      "be given",
      name, CLMV_MAX_STENCIL_RADIUS);
}

cl_int clmvi_note_read(clmvi_problem *problem, const char *body, const clmvi_node *read,
                       int component, const clmvi_range *offsets, bool certain) {
  clmvi_range within[CLMV_MAX_STENCIL_AXES];
  bool can_fit = true;
  for (int axis = 0; axis < problem->axes; axis++) {
    const int radius = problem->has_radius ? problem->radius[axis] : CLMV_MAX_STENCIL_RADIUS;
    const clmvi_range offset = offsets[axis];
    const bool strays = offset.low < -radius || offset.high > radius;
    const bool is_sure = certain && clmvi_is_known(offset);
    if (strays && (is_sure || !problem->has_radius))
      return refuse_offset(problem, body, read, offset, is_sure);
    within[axis] = clmvi_between(clmvi_max(offset.low, -radius), clmvi_min(offset.high, radius));
    can_fit = can_fit && within[axis].low <= within[axis].high;
    problem->may_stray = problem->may_stray || (strays && read->kind == CLMVI_NODE_READ_AT);
  }
  if (!can_fit)
    return CL_SUCCESS;
  clmvi_footprint *footprint = &problem->footprints[read->index + component];
  int moving_axes = 0;
  for (int axis = 0; axis < problem->axes; axis++) {
    if (!footprint->is_read || within[axis].low < footprint->low[axis])
      footprint->low[axis] = (int)within[axis].low;
    if (!footprint->is_read || within[axis].high > footprint->high[axis])
      footprint->high[axis] = (int)within[axis].high;
    if (clmvi_is_known(within[axis]))
      problem->sure_reach[axis] =
          (int)clmvi_max(problem->sure_reach[axis], clmvi_abs(within[axis].low));
    moving_axes += within[axis].low != 0 || within[axis].high != 0;
  }
  footprint->is_read = true;
  footprint->star = footprint->star && moving_axes <= 1;
  return CL_SUCCESS;
}

static cl_int demand(clmvi_demands *demands, int param, clmvi_range entry) {
  for (size_t i = 0; i < demands->count; i++) {
    clmvi_range *entries = &demands->items[i].entries;
    if (demands->items[i].param == param &&
        memcmp(entries->slope, entry.slope, sizeof entry.slope) == 0) {
      *entries = clmvi_union(*entries, entry, CLMV_TYPE_INT64);
      return CL_SUCCESS;
    }
  }
  const clmvi_demand next = {param, entry};
  if (demands->count < MAX_DEMANDS)
    CLMVI_TRY(CLMVI_APPEND(demands, next));
  return CL_SUCCESS;
}

cl_int clmvi_note_entry(clmvi_problem *problem, const char *body, const clmvi_node *read,
                        clmvi_integer entry, bool certain, clmvi_demands *demands) {
  const int param = clmvi_table_subscripted(read)->index;
  clmvi_param *table = &problem->params[param];
  const clmvi_range flat = clmvi_flatten(entry);
  if (flat.low >= 0 && flat.high < table->entries)
    table->assumed = clmvi_max(table->assumed, flat.high + 1);
  else if (certain && clmvi_is_known(flat))
    return clmvi_diagnose(body, read->token->line,
                          "it reads entry %" PRId64 " of the table %s, which has %" PRId64,
                          flat.low, table->name, table->entries);
  else
    problem->may_stray = true;
  if (certain && entry.range.low == entry.range.high)
    CLMVI_TRY(demand(demands, param, entry.range));
  return CL_SUCCESS;
}

static bool keeps(const clmvi_problem *problem, int axis) {
  for (int field = 0; field < problem->field_count; field++)
    for (int side = 0; side < 2; side++)
      if (problem->arrays[field].rule[axis][side] == CLMV_RULE_KEEP)
        return true;
  return false;
}

cl_int clmvi_footprints_close(clmvi_problem *problem, const char *body) {
  for (int axis = 0; axis < problem->axes; axis++) {
    problem->reach[axis] = 0;
    for (int i = 0; i < problem->array_count; i++) {
      const int reach = clmvi_reach_of(clmvi_footprint_of(problem, i), axis);
      problem->reach[axis] = (int)clmvi_max(problem->reach[axis], reach);
    }
    if (problem->has_radius)
      continue;
    problem->radius[axis] = (int)clmvi_max(problem->reach[axis], 1);
    /* A bound may be wider than the offsets, and that must not decide which cells are updated. */
    if (keeps(problem, axis) && problem->radius[axis] > clmvi_max(problem->sure_reach[axis], 1))
      return clmvi_diagnose(
          body, 0,
          "the offsets on axis %d depend on data, and radius must be given to say "
          "how many layers keep keeps; %d is enough",
          axis, problem->radius[axis]);
  }
  problem->has_radius = true;
  return CL_SUCCESS;
}
