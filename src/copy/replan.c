/* Gives a plan a new script for other offsets, or the spare one that it had for them before. */
#include "copy/replan.h"

#include "copy/moves/memories.h"
#include "copy/moves/shift.h"
#include "copy/planner/planner.h"
#include "copy/run/reserve.h"

#include <string.h>

static bool have_same_memories(const clmvi_script *a, const clmvi_script *b) {
  if (a->memories.count != b->memories.count)
    return false;
  for (size_t i = CLMVI_OWN_MEMORIES; i < a->memories.count; i++)
    if (clmvi_memories_find(b, &a->memories.items[i]) < 0)
      return false;
  return true;
}

/* Of two scripts of one plan, without lists in buffers. */
static bool have_same_places(const clmvi_script *a, const clmvi_script *b) {
  for (size_t i = 0; i < a->moves.count; i++)
    for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++) {
      const clmvi_move *first = &a->moves.items[i];
      const clmvi_move *second = &b->moves.items[i];
      if (first->memory[side] != CLMVI_CONSTANTS &&
          (first->views[side].offset != second->views[side].offset ||
           !clmvi_memories_are_same(&a->memories.items[first->memory[side]],
                                    &b->memories.items[second->memory[side]])))
        return false;
    }
  return true;
}

/* The index of the spare that has the moves of a script, or -1. */
static int find_spare(clmv_plan plan, const clmvi_script *script) {
  for (int i = 0; i < plan->spare_count; i++)
    if (have_same_memories(&plan->spares[i], script) && have_same_places(&plan->spares[i], script))
      return i;
  return -1;
}

/* A spare holds tables and kernels, and nothing that grows with the arrays. */
static bool is_worth_keeping(const clmvi_script *script) {
  return !script->has_device_lists && !clmvi_script_uses_host(script) &&
         script->scratch_bytes == 0 && script->workspace_bytes == 0;
}

static clmvi_script take_spare(clmv_plan plan, int index) {
  const clmvi_script taken = plan->spares[index];
  plan->spare_count--;
  memmove(&plan->spares[index], &plan->spares[index + 1],
          (size_t)(plan->spare_count - index) * sizeof taken);
  return taken;
}

/* Takes over the script that the plan has had until now. */
static void retire(clmv_plan plan, clmvi_script *old) {
  const bool same_memories = have_same_memories(old, &plan->script);
  if (!same_memories)
    clmvi_plan_drop_spares(plan);
  if (!same_memories || !is_worth_keeping(old)) {
    clmvi_script_discard(old);
    return;
  }
  if (plan->spare_count == CLMVI_MAX_SPARES) {
    clmvi_script oldest = take_spare(plan, 0);
    clmvi_script_discard(&oldest);
  }
  plan->spares[plan->spare_count++] = *old;
}

static void adopt(clmv_plan plan, const clmvi_script *new) {
  clmvi_script old = plan->script;
  plan->script = *new;
  plan->explanation.count = 0;
  old.bad_indices = NULL;
  clmvi_script_retain_buffers(new, CLMVI_OWN_MEMORIES);
  clmvi_script_release_buffers(&old);
  retire(plan, &old);
}

static cl_int build(clmv_plan plan, clmvi_script *new) {
  CLMVI_TRY(clmvi_script_plan(new));
  /* They are shared, since earlier runs may have reported some that nobody has asked for yet. */
  new->bad_indices = plan->script.bad_indices;
  return clmvi_script_reserve(new, plan->context);
}

cl_int clmvi_plan_replan(clmv_plan plan, const clmvi_pairs *pairs, clmvi_last_word *last_word,
                         void *owner) {
  clmvi_script new;
  cl_int status = clmvi_script_init(&new, &plan->script.facts);
  if (status == CL_SUCCESS)
    status = clmvi_script_shift(&new, &plan->script, plan->context, pairs);
  const int spare = status == CL_SUCCESS ? find_spare(plan, &new) : -1;
  if (status == CL_SUCCESS && spare < 0)
    status = build(plan, &new);
  status = last_word(owner, status);
  if (status != CL_SUCCESS) {
    new.bad_indices = NULL;
    clmvi_script_discard(&new);
    return status;
  }
  if (spare >= 0) {
    clmvi_script_discard(&new);
    new = take_spare(plan, spare);
  }
  adopt(plan, &new);
  return CL_SUCCESS;
}
