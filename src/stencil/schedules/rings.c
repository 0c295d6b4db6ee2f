/* Lays out the rings of a CPU's tile, each by its array's own signed footprint. */
#include "stencil/schedules/rings.h"

#include "stencil/kernels/macros.h"
#include "stencil/sweep/model_cpu.h"

/* A level that makes several planes in a row finds more of its reads in a near cache, and its ring
 * is longer. */
static const int64_t MOST_BATCH = 4;

static void find_reaches(clmvi_rings *rings, const clmvi_sweep *sweep,
                         const clmvi_problem *problem) {
  for (int phase = 0; phase < clmvi_phase_count(problem); phase++)
    for (int axis = 0; axis < 3; axis++)
      for (int side = 0; side < 2; side++) {
        const int user_axis = sweep->axis[axis];
        const int growth = clmvi_phase_reach(problem, phase, problem->field_count, user_axis, side);
        rings->growth[axis][side] += growth;
        rings->later_growth[axis][side] += phase > 0 ? growth : 0;
        rings->reach[axis][side] =
            clmvi_max(rings->reach[axis][side],
                      clmvi_phase_reach(problem, phase, problem->array_count, user_axis, side));
      }
}

/* A phase waits for the planes that it reads above its own. It also stays behind those that the
 * phase before still reads below, so that no later one overwrites them. */
static void find_lags(clmvi_rings *rings, const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const int phases = clmvi_phase_count(problem);
  for (int phase = 0; phase < phases; phase++) {
    int64_t lag = clmvi_phase_reach(problem, phase, problem->field_count, sweep->axis[CLMVI_Z], 1);
    for (int field = 0; field < problem->field_count; field++) {
      const int use = clmvi_use(problem, (phase + phases - 1) % phases, field);
      if (!problem->writes[use].is_written)
        lag = clmvi_max(lag, clmvi_array_side_reach(sweep, problem, use, CLMVI_Z, 0));
    }
    rings->lags[phase] = lag;
    rings->step_lag += lag;
  }
}

/* Whether a phase writes a field elsewhere in its ring than where it reads it. */
static bool moves(const clmvi_rings *rings, const clmvi_problem *problem, int use) {
  return problem->writes[use].is_written && rings->partners[use % problem->array_count] < 0 &&
         (problem->later_phases == 0 || !clmvi_is_pointwise(problem, use));
}

/* How far an array moves in the first so many phases of a step. */
typedef struct movement {
  int64_t drops; /* planes */
  int64_t shifts;
} movement;

static movement moved_by(const clmvi_rings *rings, const clmvi_sweep *sweep,
                         const clmvi_problem *problem, int array, int phases) {
  movement sum = {0};
  for (int phase = 0; phase < phases; phase++) {
    const int use = clmvi_use(problem, phase, array);
    if (!moves(rings, problem, use))
      continue;
    sum.drops += clmvi_array_side_reach(sweep, problem, use, CLMVI_Z, 0);
    sum.shifts++;
  }
  return sum;
}

/* A step writes a leader where the level before its source has been, which the step before must be
 * done with. Longer chains of followers keep rings of their own. */
static void find_partners(clmvi_rings *rings, const clmvi_sweep *sweep,
                          const clmvi_problem *problem) {
  for (int array = 0; array < problem->array_count; array++)
    rings->partners[array] = -1;
  for (int field = 0; field < problem->field_count; field++) {
    const int leader = clmvi_renamed_from(problem, field);
    if (leader < 0 || clmvi_renamed_from(problem, leader) >= 0 ||
        clmvi_array_side_reach(sweep, problem, leader, CLMVI_Z, 0) > rings->growth[CLMVI_Z][1])
      continue;
    rings->partners[field] = leader;
    rings->partners[leader] = field;
  }
}

/* Whether a tile loads some array's cells beyond a side; see clmv_loads_beyond. */
static bool loads_beyond(const clmvi_problem *problem, int user_axis, int side) {
  if (clmvi_frozen(problem, user_axis, side) > 0)
    return false;
  for (int array = 0; array < problem->array_count; array++)
    if (problem->arrays[array].rule[user_axis][side] == CLMV_RULE_WRAP)
      return true;
  return false;
}

/* Places the planes along y or x, and returns their length. A tile holds no more than the grid has
 * with its ghosts. */
static int64_t plan_axis(clmvi_rings *rings, const clmvi_sweep *sweep, const clmvi_problem *problem,
                         int axis) {
  const int user_axis = sweep->axis[axis];
  const int64_t length = problem->length[user_axis];
  rings->whole[axis] = sweep->stride[axis] >= length &&
                       (!clmvi_is_part(problem) || clmvi_owned(problem, user_axis) == length);
  int64_t margins[2];
  int64_t beyond[2];
  for (int side = 0; side < 2; side++) {
    margins[side] = (sweep->depth - 1) * rings->growth[axis][side] +
                    rings->later_growth[axis][side] + rings->reach[axis][side];
    /* A row's vectors start where the region does. */
    if (axis == CLMVI_X && side == 0)
      margins[side] = clmvi_round_up(margins[side], rings->lanes);
    beyond[side] = clmvi_frozen(problem, user_axis, side) > 0 ? 0 : rings->reach[axis][side];
    if (!rings->whole[axis] && loads_beyond(problem, user_axis, side)) {
      beyond[side] = margins[side];
    } else if (axis == CLMVI_X && side == 0) {
      rings->ghost_columns = beyond[side];
      beyond[side] = 0;
    }
  }
  /* A launch for a part of a whole axis still holds all of it. */
  rings->before[axis] = rings->whole[axis] ? length + beyond[0] : margins[0];
  rings->least[axis] = -beyond[0];
  return clmvi_min(margins[0] + sweep->stride[axis] + margins[1], beyond[0] + length + beyond[1]);
}

/* How far behind its own cell a step writes, so that it overwrites nothing that it has yet to read
 * in a field's lowest plane. */
static int64_t find_shift(const clmvi_rings *rings, const clmvi_sweep *sweep,
                          const clmvi_problem *problem) {
  int64_t shift = 0;
  for (int use = clmvi_use(problem, 0, 0); use < clmvi_use_count(problem); use++) {
    if (!moves(rings, problem, use) ||
        (clmvi_footprint_of(problem, use)->star &&
         clmvi_array_side_reach(sweep, problem, use, CLMVI_Z, 0) > 0))
      continue;
    const int64_t rows = clmvi_array_side_reach(sweep, problem, use, CLMVI_Y, 0);
    const int64_t columns = clmvi_array_side_reach(sweep, problem, use, CLMVI_X, 0);
    shift = clmvi_max(shift, rows * rings->pitch + clmvi_round_up(columns, rings->lanes));
  }
  return shift;
}

static void plan_planes(clmvi_rings *rings, const clmvi_sweep *sweep,
                        const clmvi_problem *problem) {
  const int64_t line_cells = clmvi_max(CLMVI_CPU_LINE / clmvi_widest(problem), rings->lanes);
  rings->rows = plan_axis(rings, sweep, problem, CLMVI_Y);
  const int64_t columns = plan_axis(rings, sweep, problem, CLMVI_X);
  rings->pitch = clmvi_round_up(rings->ghost_columns + columns, rings->lanes);
  /* Rows and planes that are a power of two apart would share the cache's sets. */
  if (rings->rows > 1 && rings->pitch % (16 * line_cells) == 0)
    rings->pitch += line_cells;
  rings->shift = find_shift(rings, sweep, problem);
  /* The meaningless lanes of a plane's first vector read the cells before it. */
  rings->lead =
      sweep->levels * rings->shift + clmvi_round_up(rings->reach[CLMVI_X][0], rings->lanes);
  const int64_t lines = clmvi_divide_up(rings->lead + rings->rows * rings->pitch, line_cells);
  rings->plane_cells = (lines | 1) * line_cells;
}

static void plan_arrays(clmvi_rings *rings, const clmvi_sweep *sweep,
                        const clmvi_problem *problem) {
  const int64_t lag = sweep->depth * rings->step_lag - rings->lags[0];
  rings->bytes = 0;
  for (int array = 0; array < problem->array_count; array++) {
    const int partner = rings->partners[array];
    const movement step = moved_by(rings, sweep, problem, array, clmvi_phase_count(problem));
    /* A follower's ring holds its leader too. */
    const int held = partner >= 0 && clmvi_renamed_from(problem, array) >= 0 ? partner : array;
    rings->planes[array] = rings->batch + clmvi_array_side_reach(sweep, problem, held, CLMVI_Z, 1) +
                           lag + sweep->depth * step.drops;
    /* The last level reads below its plane, unless the drops have room for that. */
    if (problem->later_phases > 0 || !moves(rings, problem, array))
      rings->planes[array] += clmvi_array_side_reach(sweep, problem, held, CLMVI_Z, 0);
    rings->starts[array] = rings->bytes;
    const int64_t plane_bytes = rings->plane_cells * clmvi_array_size(&problem->arrays[array]);
    rings->bytes +=
        (clmvi_divide_up(rings->planes[array] * plane_bytes, CLMVI_CPU_LINE) | 1) * CLMVI_CPU_LINE;
  }
  /* Those of the last vector read the cells after it. */
  rings->bytes += clmvi_round_up(rings->reach[CLMVI_X][1] * clmvi_widest(problem), CLMVI_CPU_LINE);
}

void clmvi_rings_plan(clmvi_rings *rings, const clmvi_sweep *sweep, const clmvi_problem *problem) {
  *rings = (clmvi_rings){.lanes = sweep->vector_cells, .batch = 1};
  find_reaches(rings, sweep, problem);
  find_lags(rings, sweep, problem);
  find_partners(rings, sweep, problem);
  plan_planes(rings, sweep, problem);
  if (rings->rows == 1 && sweep->reach[CLMVI_Z] > 0 && sweep->levels > 1)
    rings->batch = MOST_BATCH;
  plan_arrays(rings, sweep, problem);
}

static cl_int define_three(clmvi_bytes *text, const char *name, const int64_t *values) {
  const clmvi_macro_list list = {{values[0], values[1], values[2]}, 3};
  return clmvi_define_list(text, name, &list);
}

static cl_int define_lists(clmvi_bytes *text, const clmvi_rings *rings,
                           const clmvi_problem *problem) {
  clmvi_macro_list whole = {0};
  for (int axis = 0; axis < 3; axis++)
    clmvi_macro_list_add(&whole, rings->whole[axis]);
  clmvi_macro_list starts = {0};
  clmvi_macro_list planes = {0};
  clmvi_macro_list partners = {0};
  for (int array = 0; array < problem->array_count; array++) {
    clmvi_macro_list_add(&starts, rings->starts[array]);
    clmvi_macro_list_add(&planes, rings->planes[array]);
    clmvi_macro_list_add(&partners, rings->partners[array]);
  }
  CLMVI_TRY(clmvi_define_lags(text, rings->lags, clmvi_phase_count(problem)));
  CLMVI_TRY(clmvi_define_list(text, "PARTNERS", &partners));
  CLMVI_TRY(clmvi_define_list(text, "WHOLE", &whole));
  CLMVI_TRY(define_three(text, "BEFORE", rings->before));
  CLMVI_TRY(define_three(text, "LEAST", rings->least));
  CLMVI_TRY(clmvi_define_list(text, "RING_STARTS", &starts));
  return clmvi_define_list(text, "RING_PLANES", &planes);
}

static cl_int define_movements(clmvi_bytes *text, const clmvi_rings *rings,
                               const clmvi_sweep *sweep, const clmvi_problem *problem) {
  clmvi_macro_list drops = {0};
  clmvi_macro_list shifts = {0};
  clmvi_macro_list shifted = {0};
  for (int use = 0; use < clmvi_use_count(problem); use++) {
    const int row = use / problem->array_count;
    const movement sum = moved_by(rings, sweep, problem, use % problem->array_count,
                                  row > 0 ? row - 1 : clmvi_phase_count(problem));
    clmvi_macro_list_add(&drops, sum.drops);
    clmvi_macro_list_add(&shifts, sum.shifts);
    clmvi_macro_list_add(&shifted, moves(rings, problem, use));
  }
  CLMVI_TRY(clmvi_define_by_use(text, problem, "DROPS", &drops));
  CLMVI_TRY(clmvi_define_by_use(text, problem, "SHIFTS", &shifts));
  return clmvi_define_by_use(text, problem, "ARE_SHIFTED", &shifted);
}

cl_int clmvi_rings_define(clmvi_bytes *text, const clmvi_rings *rings, const clmvi_sweep *sweep,
                          const clmvi_problem *problem) {
  CLMVI_TRY(define_movements(text, rings, sweep, problem));
  CLMVI_TRY(clmvi_define_number(text, "LANES", rings->lanes));
  CLMVI_TRY(clmvi_define_number(text, "PITCH", rings->pitch));
  CLMVI_TRY(clmvi_define_number(text, "SHIFT", rings->shift));
  CLMVI_TRY(clmvi_define_number(text, "LEAD", rings->lead));
  CLMVI_TRY(clmvi_define_number(text, "PLANE_CELLS", rings->plane_cells));
  CLMVI_TRY(clmvi_define_number(text, "BATCH", rings->batch));
  CLMVI_TRY(clmvi_define_number(text, "RING_BYTES", rings->bytes));
  return define_lists(text, rings, problem);
}
