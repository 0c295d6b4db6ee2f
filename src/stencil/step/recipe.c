/* Keeps, reads and places the stages. */
#include "stencil/step/recipe.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* This bounds the time that reading a text takes. */
static const size_t MAX_TEXT_BYTES = 1 << 20;

static cl_int keep_text(char **kept, const char *text, const char *name) {
  CLMVI_TRY(clmvi_require(text, name));
  const size_t length = strnlen(text, MAX_TEXT_BYTES + 1);
  if (length > MAX_TEXT_BYTES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the %s has more than %zu bytes", name, MAX_TEXT_BYTES);
  *kept = malloc(length + 1);
  CLMVI_TRY(clmvi_allocated(*kept, length + 1));
  memcpy(*kept, text, length + 1);
  return CL_SUCCESS;
}

cl_int clmvi_recipe_add_stage(clmvi_recipe *recipe, const char *body, int axes, const int64_t *low,
                              const int64_t *high) {
  if (recipe->count == CLMV_MAX_STENCIL_STAGES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "a stencil has at most %d stages",
                      CLMV_MAX_STENCIL_STAGES);
  clmvi_stage *stage = &recipe->stages[recipe->count];
  CLMVI_TRY(keep_text(&stage->body, body, "body"));
  recipe->count++;
  for (int axis = 0; axis < axes; axis++) {
    stage->given.low[axis] = low ? low[axis] : 0;
    stage->given.high[axis] = high ? high[axis] : CLMV_TO_END;
    stage->has_region |= stage->given.low[axis] != 0 || stage->given.high[axis] != CLMV_TO_END;
  }
  return CL_SUCCESS;
}

cl_int clmvi_recipe_set_functions(clmvi_recipe *recipe, const char *functions) {
  if (recipe->functions)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the stencil has its functions already");
  return keep_text(&recipe->functions, functions, "text of the functions");
}

/* ---- Reading ---- */

void clmvi_recipe_blame(const clmvi_recipe *recipe, int stage) {
  if (recipe->count > 1)
    clmvi_say_first("stage %d: ", stage);
}

void clmvi_recipe_blame_functions(void) { clmvi_say_first("functions: "); }

static cl_int read_stage(clmvi_recipe *recipe, clmvi_stage *stage, const clmvi_problem *written,
                         const clmvi_texts *texts) {
  stage->alone = malloc(sizeof *stage->alone);
  CLMVI_TRY(clmvi_allocated(stage->alone, sizeof *stage->alone));
  *stage->alone = *written;
  stage->alone->later_phases = 0;
  CLMVI_TRY(clmvi_body_read(&stage->reading, stage->alone, texts));
  stage->alone->checks |= recipe->prelude.checks;
  stage->alone->may_stray |= recipe->prelude.may_stray;
  return CL_SUCCESS;
}

cl_int clmvi_recipe_read(clmvi_recipe *recipe, const clmvi_problem *written,
                         clmvi_branch_finder *find_branches, void *closure) {
  clmvi_texts texts = {
      .functions = recipe->functions, .find_branches = find_branches, .closure = closure};
  if (recipe->functions) {
    const cl_int status = clmvi_functions_read(&recipe->prelude, written, &texts);
    if (status != CL_SUCCESS)
      clmvi_recipe_blame_functions();
    CLMVI_TRY(status);
  }
  for (int i = 0; i < recipe->count; i++) {
    texts.body = recipe->stages[i].body;
    const cl_int status = read_stage(recipe, &recipe->stages[i], written, &texts);
    if (status != CL_SUCCESS)
      clmvi_recipe_blame(recipe, i);
    CLMVI_TRY(status);
  }
  return CL_SUCCESS;
}

/* ---- Regions ---- */

static int64_t resolve(int64_t index, int64_t length) {
  if (index == CLMV_TO_END)
    return length;
  return index < 0 ? index + length : index;
}

cl_int clmvi_recipe_place(clmvi_recipe *recipe, int axes, const int64_t *whole) {
  for (int i = 0; i < recipe->count; i++) {
    clmvi_stage *stage = &recipe->stages[i];
    for (int axis = axes; axis < CLMVI_AXIS_SLOTS; axis++)
      stage->region.high[axis] = 1;
    for (int axis = 0; axis < axes; axis++) {
      const int64_t low = stage->region.low[axis] = resolve(stage->given.low[axis], whole[axis]);
      const int64_t high = stage->region.high[axis] = resolve(stage->given.high[axis], whole[axis]);
      if (low < 0 || low > high || high > whole[axis])
        return clmvi_fail(
            CLMV_ERROR_INDEX,
            "the region of stage %d does not fit: counted from 0, it goes from %" PRId64
            " to before %" PRId64 " on axis %d, which has %" PRId64 " cells",
            i, low, high, axis, whole[axis]);
    }
  }
  return CL_SUCCESS;
}

/* ---- The end ---- */

void clmvi_recipe_forget(clmvi_recipe *recipe) {
  recipe->prelude = (clmvi_reading){0};
  for (int i = 0; i < recipe->count; i++) {
    recipe->stages[i].alone = NULL;
    recipe->stages[i].reading = (clmvi_reading){0};
  }
}

void clmvi_recipe_release_readings(clmvi_recipe *recipe) {
  clmvi_reading_release(&recipe->prelude);
  for (int i = 0; i < recipe->count; i++) {
    free(recipe->stages[i].alone);
    clmvi_reading_release(&recipe->stages[i].reading);
  }
  clmvi_recipe_forget(recipe);
}

void clmvi_recipe_release(clmvi_recipe *recipe) {
  clmvi_recipe_release_readings(recipe);
  free(recipe->functions);
  for (int i = 0; i < recipe->count; i++)
    free(recipe->stages[i].body);
}
