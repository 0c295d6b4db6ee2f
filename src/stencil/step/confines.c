/* Finds which stages use each field. */
#include "stencil/step/confines.h"

#include "stencil/program/values.h"

#include <math.h>

static double share_of(const clmvi_problem *problem, const clmvi_region *box) {
  double share = 1;
  for (int axis = 0; axis < problem->axes; axis++)
    share *= (double)(box->high[axis] - box->low[axis]) / (double)problem->whole[axis];
  return share;
}

static uint32_t confines_of(const clmvi_problem *problem, const clmvi_recipe *recipe, int field) {
  uint32_t stages = 0;
  for (int i = 0; i < recipe->count; i++) {
    const clmvi_problem *alone = recipe->stages[i].alone;
    if (!alone->footprints[field].is_named && !alone->writes[field].is_written)
      continue;
    if (!recipe->stages[i].has_region || !clmvi_is_pointwise(alone, field))
      return 0;
    stages |= UINT32_C(1) << i;
  }
  return clmvi_is_probed(&problem->arrays[field]) ? 0 : stages;
}

void clmvi_confines_find(clmvi_problem *problem, const clmvi_recipe *recipe, int64_t unit) {
  const int fastest = clmvi_fastest(problem);
  for (int i = 0; i < recipe->count; i++) {
    clmvi_region *box = &problem->boxes[i];
    *box = recipe->stages[i].region;
    box->high[fastest] =
        clmvi_min(clmvi_round_up(box->high[fastest], unit), problem->whole[fastest]);
    box->low[fastest] -= box->low[fastest] % unit;
    /* A row may end within a unit, and a CPU would copy less than a line byte by byte. */
    if (box->high[fastest] - box->low[fastest] < unit)
      box->low[fastest] = clmvi_max(box->high[fastest] - unit, 0);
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
