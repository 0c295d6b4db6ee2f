/* Finds which stages use each field. */
#include "stencil/program/confines.h"

#include "stencil/program/values.h"

#include <math.h>

/* A region's operations count for so many times its cells, since those beside it wait. With
 * several phases they count everywhere: their registers slow the whole kernel. */
static const double IDLE_FACTOR = 2;

static double share_of(const clmvi_problem *problem, const clmvi_region *box) {
  double share = 1;
  for (int axis = 0; axis < problem->axes; axis++)
    share *= (double)(box->high[axis] - box->low[axis]) / (double)problem->whole[axis];
  return share;
}

static uint32_t confines_of(const clmvi_problem *problem, const clmvi_recipe *recipe, int field) {
  const int number = problem->arrays[field].number;
  uint32_t stages = 0;
  for (int i = 0; i < problem->stage_count; i++) {
    const clmvi_stage *stage = &recipe->stages[problem->first_stage + i];
    if (!clmvi_stage_uses(stage, number))
      continue;
    if (!stage->has_region || !clmvi_is_pointwise(stage->alone, number))
      return 0;
    stages |= UINT32_C(1) << i;
  }
  return clmvi_is_probed(&problem->arrays[field]) ? 0 : stages;
}

bool clmvi_can_confine(const clmvi_problem *problem, const clmvi_facts *facts) {
  return !clmvi_is_cpu(facts) && !problem->written && !problem->has_neighbours &&
         !clmvi_region_is_empty(&problem->owned);
}

void clmvi_confines_find(clmvi_problem *problem, const clmvi_recipe *recipe) {
  const int fastest = clmvi_fastest(problem);
  for (int i = 0; i < problem->stage_count; i++) {
    const clmvi_stage *stage = &recipe->stages[problem->first_stage + i];
    clmvi_region *box = &problem->boxes[i];
    *box = stage->region;
    box->low[fastest] -= box->low[fastest] % problem->vector_cells;
    box->high[fastest] = clmvi_round_up(box->high[fastest], problem->vector_cells);
    const double spared = 1 - fmin(IDLE_FACTOR * share_of(problem, box), 1);
    if (problem->later_phases == 0)
      problem->operations -= (int64_t)(spared * (double)stage->alone->operations);
  }
  for (int field = 0; field < clmvi_count_up_to(problem, CLMVI_FIELD); field++)
    problem->arrays[field].confines = confines_of(problem, recipe, field);
}

double clmvi_moved_share(const clmvi_problem *problem, int array) {
  const uint32_t stages = problem->arrays[array].confines;
  double share = stages == 0;
  for (int i = 0; i < problem->stage_count && stages != 0; i++)
    if (stages >> i & 1)
      share += share_of(problem, &problem->boxes[i]);
  return fmin(share, 1);
}
