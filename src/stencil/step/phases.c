/* Follows the arrays through the stages of a step. */
#include "stencil/step/phases.h"

#include "stencil/body/text/diagnostics.h"
#include "stencil/program/values.h"

#include <string.h>

/* A test of one bound of a region. */
static const int64_t BOUND_OPERATIONS = 2;

/* ---- The order of the stages ---- */

static bool writes_any(const clmvi_problem *alone) {
  for (int i = 0; i < alone->field_count; i++)
    if (alone->writes[i].is_written)
      return true;
  return false;
}

/* Marks the first and the last write of an array. */
static cl_int follow_array(const clmvi_problem *problem, clmvi_recipe *recipe, int array) {
  const clmvi_array *followed = &problem->arrays[array];
  const bool lasts = followed->role == CLMVI_FIELD;
  clmvi_write *latest = NULL;
  for (int i = 0; i < recipe->count; i++) {
    clmvi_problem *alone = recipe->stages[i].alone;
    if (followed->role == CLMVI_TERMS && alone->footprints[array].is_named)
      return clmvi_fail(CL_BUILD_PROGRAM_FAILURE,
                        "stage %d reads the reduction %s, which has a value only after the run", i,
                        followed->name);
    if (!lasts && !latest && alone->footprints[array].is_named)
      return clmvi_fail(CL_BUILD_PROGRAM_FAILURE,
                        "stage %d reads the %s %s before any stage has written it", i,
                        clmvi_role_name(followed->role), followed->name);
    if (!alone->writes[array].is_written)
      continue;
    alone->writes[array].is_fresh = !lasts && !latest;
    latest = &alone->writes[array];
  }
  if (!latest && recipe->count > 1)
    return clmvi_fail(CL_BUILD_PROGRAM_FAILURE, "%s_next is never assigned, by any stage",
                      followed->name);
  if (!latest)
    return clmvi_diagnose(recipe->stages->body, 0, "%s_next is never assigned", followed->name);
  latest->is_last = true;
  return CL_SUCCESS;
}

static cl_int check_order(const clmvi_problem *problem, clmvi_recipe *recipe) {
  for (int array = 0; array < problem->field_count; array++)
    CLMVI_TRY(follow_array(problem, recipe, array));
  for (int i = 0; i < recipe->count; i++)
    if (!writes_any(recipe->stages[i].alone))
      return clmvi_fail(
          CL_BUILD_PROGRAM_FAILURE,
          "stage %d assigns no NAME_next of a field, a temporary, an output or a "
          "reduction that the stencil was given; a new NAME must be listed as one of those",
          i);
  return CL_SUCCESS;
}

/* ---- The terms of reductions ---- */

/* Whether a stage leaves a side alone: it writes more than terms, and all of that keeps the side.
 */
static bool keeps_side(const clmvi_problem *alone, int axis, int side) {
  bool keeps = false;
  for (int i = 0; i < alone->field_count; i++) {
    if (!alone->writes[i].is_written || alone->arrays[i].role == CLMVI_TERMS)
      continue;
    if (alone->arrays[i].rule[axis][side] != CLMV_RULE_KEEP)
      return false;
    keeps = true;
  }
  return keeps;
}

/* Nothing reads terms, so they take the rule that changes a kernel least. The layers that they keep
 * hold no term, and are left out of the reduction. */
static clmv_rule rule_of_terms(const clmvi_problem *problem, const clmvi_recipe *recipe, int terms,
                               int axis, int side) {
  bool all_wrap = true;
  for (int i = 0; i < problem->array_count; i++)
    all_wrap &= problem->arrays[i].role == CLMVI_TERMS ||
                problem->arrays[i].rule[axis][side] == CLMV_RULE_WRAP;
  if (all_wrap)
    return CLMV_RULE_WRAP;
  for (int i = 0; i < recipe->count; i++) {
    const clmvi_problem *alone = recipe->stages[i].alone;
    if (alone->writes[terms].is_written && !keeps_side(alone, axis, side))
      return CLMV_RULE_EDGE;
  }
  return CLMV_RULE_KEEP;
}

static void give_rules(clmvi_problem *problem, clmvi_recipe *recipe, int terms) {
  for (int axis = 0; axis < problem->axes; axis++)
    for (int side = 0; side < 2; side++)
      problem->arrays[terms].rule[axis][side] = rule_of_terms(problem, recipe, terms, axis, side);
  for (int i = 0; i < recipe->count; i++)
    recipe->stages[i].alone->arrays[terms] = problem->arrays[terms];
}

/* ---- Cutting ---- */

/* Whether a stage needs more of an earlier one than its results for the same cell. Sources are
 * added between phases. */
static bool waits_for(const clmvi_problem *later, const clmvi_problem *earlier) {
  for (int i = 0; i < earlier->field_count; i++) {
    const clmvi_write *write = &earlier->writes[i];
    const bool gets_sources = write->is_last && earlier->arrays[i].has_sources;
    if (write->is_written && later->footprints[i].is_read &&
        (gets_sources || !clmvi_is_pointwise(later, i)))
      return true;
  }
  return false;
}

/* Returns the number of the last phase. */
static int cut(clmvi_recipe *recipe) {
  int phase = 0;
  int first = 0;
  for (int i = 0; i < recipe->count; i++) {
    for (int earlier = first; earlier < i && first < i; earlier++)
      if (waits_for(recipe->stages[i].alone, recipe->stages[earlier].alone)) {
        phase++;
        first = i;
      }
    recipe->stages[i].phase = phase;
  }
  return phase;
}

uint64_t clmvi_made_before(const clmvi_problem *problem, const clmvi_recipe *recipe, int stage) {
  uint64_t made = 0;
  for (int earlier = problem->first_stage; earlier < stage; earlier++)
    for (int i = 0; i < problem->field_count; i++)
      if (recipe->stages[earlier].phase == recipe->stages[stage].phase &&
          recipe->stages[earlier].alone->writes[problem->arrays[i].number].is_written)
        made |= UINT64_C(1) << i;
  return made;
}

/* ---- Joining ---- */

static void join_footprint(clmvi_footprint *all, const clmvi_footprint *more) {
  all->is_named |= more->is_named;
  if (!more->is_read)
    return;
  for (int axis = 0; axis < CLMVI_AXIS_SLOTS; axis++) {
    all->low[axis] = (int)clmvi_min(more->low[axis], all->is_read ? all->low[axis] : INT32_MAX);
    all->high[axis] = (int)clmvi_max(more->high[axis], all->is_read ? all->high[axis] : INT32_MIN);
  }
  all->is_read = true;
  all->star &= more->star;
}

static bool keeps_any_side(const clmvi_problem *alone) {
  for (int axis = 0; axis < alone->axes; axis++)
    if (keeps_side(alone, axis, 0) || keeps_side(alone, axis, 1))
      return true;
  return false;
}

/* Outside its region a stage leaves the old value, and in the layers that its fields keep the old
 * term. */
static clmvi_write write_of(const clmvi_stage *stage, int array) {
  clmvi_write write = stage->alone->writes[array];
  const bool leaves_terms =
      stage->alone->arrays[array].role == CLMVI_TERMS && keeps_any_side(stage->alone);
  write.is_certain = write.is_fresh || (write.is_certain && !stage->has_region && !leaves_terms);
  write.is_copy &= !stage->has_region && !write.is_fresh;
  return write;
}

static void join_write(clmvi_write *all, clmvi_write more) {
  if (!more.is_written)
    return;
  if (!all->is_written) {
    *all = more;
    return;
  }
  all->is_copy = false;
  all->is_last = more.is_last;
}

/* `made` are the arrays that the stage finds in the update's own results. */
static void join_uses(clmvi_problem *problem, int first_use, const clmvi_stage *stage,
                      uint64_t made) {
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_array *array = &problem->arrays[i];
    if (!(made >> i & 1))
      join_footprint(&problem->footprints[first_use + i], &stage->alone->footprints[array->number]);
    clmvi_write write = write_of(stage, array->number);
    /* A follower has no cells of its own for points to meet. */
    write.is_copy = write.is_copy && !problem->is_solo && !(made >> write.source & 1) &&
                    problem->later_phases == 0 && array->role == CLMVI_FIELD &&
                    !array->has_sources && !array->has_receivers;
    join_write(&problem->writes[first_use + i], write);
  }
}

static void join_costs(clmvi_problem *problem, const clmvi_stage *stage) {
  const clmvi_problem *alone = stage->alone;
  for (int axis = 0; axis < problem->axes; axis++) {
    problem->reach[axis] = (int)clmvi_max(problem->reach[axis], alone->reach[axis]);
    problem->radius[axis] = (int)clmvi_max(problem->radius[axis], alone->radius[axis]);
    problem->operations += BOUND_OPERATIONS * ((stage->given.low[axis] != 0) +
                                               (stage->given.high[axis] != CLMV_TO_END));
  }
  for (int i = 0; i < problem->param_count; i++)
    problem->params[i].assumed = clmvi_max(problem->params[i].assumed, alone->params[i].assumed);
  problem->region_count += stage->has_region;
  problem->operations += alone->operations;
  problem->reads += alone->reads;
  problem->compiled_reads += alone->compiled_reads;
  problem->divides |= alone->divides;
  problem->checks |= alone->checks;
  problem->may_stray |= alone->may_stray;
  problem->has_loops |= alone->has_loops;
  problem->guarded |= alone->guarded;
  problem->lanewise = problem->stage_count == 1 && alone->lanewise && !stage->has_region;
}

/* Sets all that a problem with its arrays has from some stages. */
static void join(clmvi_problem *problem, const clmvi_recipe *recipe, clmvi_stages stages,
                 int later_phases) {
  problem->first_stage = stages.first;
  problem->stage_count = stages.end - stages.first;
  problem->first_phase = recipe->stages[stages.first].phase;
  problem->region_count = 0;
  problem->later_phases = later_phases;
  for (int use = 0; use < clmvi_use_count(problem); use++) {
    problem->footprints[use] = (clmvi_footprint){.star = true};
    problem->writes[use] = (clmvi_write){0};
  }
  for (int i = 0; i < problem->param_count; i++)
    problem->params[i].assumed = 0;
  memset(problem->reach, 0, sizeof problem->reach);
  problem->operations = problem->reads = problem->compiled_reads = 0;
  problem->divides = problem->checks = problem->may_stray = false;
  problem->has_loops = problem->guarded = false;
  for (int i = stages.first; i < stages.end; i++) {
    const clmvi_stage *stage = &recipe->stages[i];
    const uint64_t made = clmvi_made_before(problem, recipe, i);
    join_uses(problem, 0, stage, made);
    if (later_phases > 0)
      join_uses(problem, clmvi_use(problem, stage->phase - problem->first_phase, 0), stage, made);
    join_costs(problem, stage);
  }
}

static bool uses_fit(int later_phases, int arrays) {
  return later_phases == 0 || (later_phases + 2) * arrays <= CLMVI_MAX_USES;
}

cl_int clmvi_phases_compose(clmvi_problem *problem, clmvi_recipe *recipe, bool *fit) {
  CLMVI_TRY(check_order(problem, recipe));
  for (int i = 0; i < problem->field_count; i++)
    if (problem->arrays[i].role == CLMVI_TERMS)
      give_rules(problem, recipe, i);
  const int last = cut(recipe);
  *fit = uses_fit(last, problem->array_count);
  join(problem, recipe, (clmvi_stages){0, recipe->count}, *fit ? last : 0);
  problem->has_radius = true;
  return CL_SUCCESS;
}

/* ---- Some of the stages ---- */

/* What they do with an array. */
typedef struct usage {
  bool is_named;
  clmvi_write write;
} usage;

static usage usage_of(const clmvi_recipe *recipe, clmvi_stages stages, int array) {
  usage found = {0};
  for (int i = stages.first; i < stages.end; i++) {
    found.is_named |= recipe->stages[i].alone->footprints[array].is_named;
    join_write(&found.write, recipe->stages[i].alone->writes[array]);
  }
  found.is_named |= found.write.is_written;
  return found;
}

/* All components of an array have one role. */
static bool any_component_is_probed(const clmvi_problem *whole, int array) {
  const clmvi_components *components = &whole->arrays[array].components;
  const clmvi_array *first = &whole->arrays[array - components->place];
  bool is_probed = clmvi_is_probed(first);
  for (int i = 1; i < components->count; i++)
    is_probed |= clmvi_is_probed(first + i);
  return is_probed;
}

static clmvi_array_role role_in(const clmvi_problem *whole, const clmvi_recipe *recipe,
                                clmvi_stages stages, int array) {
  const clmvi_write write = usage_of(recipe, stages, array).write;
  if (!write.is_written)
    return CLMVI_INPUT;
  if (!write.is_fresh)
    return CLMVI_FIELD;
  const bool is_needed =
      any_component_is_probed(whole, array) ||
      usage_of(recipe, (clmvi_stages){stages.end, recipe->count}, array).is_named;
  return is_needed ? CLMVI_OUTPUT : whole->arrays[array].role;
}

static int later_phases_of(const clmvi_recipe *recipe, clmvi_stages stages) {
  return recipe->stages[stages.end - 1].phase - recipe->stages[stages.first].phase;
}

/* An array's sources follow the launch with its last write. */
bool clmvi_stages_can_share(const clmvi_problem *whole, const clmvi_recipe *recipe,
                            clmvi_stages stages) {
  int arrays = 0;
  for (int array = 0; array < whole->array_count; array++) {
    arrays += usage_of(recipe, stages, array).is_named;
    for (int i = stages.first; i < stages.end && whole->arrays[array].has_sources; i++)
      if (recipe->stages[i].alone->writes[array].is_last &&
          usage_of(recipe, (clmvi_stages){i + 1, stages.end}, array).is_named)
        return false;
  }
  return uses_fit(later_phases_of(recipe, stages), arrays);
}

void clmvi_problem_of_stages(clmvi_problem *solo, const clmvi_problem *whole,
                             const clmvi_recipe *recipe, clmvi_stages stages) {
  *solo = *whole;
  solo->is_solo = true;
  solo->array_count = solo->field_count = 0;
  for (clmvi_array_role role = CLMVI_FIELD; role <= CLMVI_INPUT; role++)
    for (int i = 0; i < whole->array_count; i++) {
      if (!usage_of(recipe, stages, i).is_named || role_in(whole, recipe, stages, i) != role)
        continue;
      clmvi_array *array = &solo->arrays[solo->array_count++];
      solo->field_count += role != CLMVI_INPUT;
      *array = whole->arrays[i];
      array->role = role;
      array->confines = 0;
      array->has_sources = array->has_receivers = false;
    }
  join(solo, recipe, stages, later_phases_of(recipe, stages));
}

clmvi_region clmvi_stage_updated(const clmvi_stage *stage, const int *radius,
                                 const int64_t *whole) {
  const clmvi_problem *alone = stage->alone;
  clmvi_region updated = stage->region;
  for (int axis = 0; axis < alone->axes; axis++) {
    if (keeps_side(alone, axis, 0))
      updated.low[axis] = clmvi_max(updated.low[axis], radius[axis]);
    if (keeps_side(alone, axis, 1))
      updated.high[axis] = clmvi_min(updated.high[axis], whole[axis] - radius[axis]);
  }
  return updated;
}
