/* Swaps a plan's memories, if every assumption that planning made about them still holds. A
 * rebinding that changes an offset goes to replan.c. */
#include "copy/moves/hazards.h"
#include "copy/moves/memories.h"
#include "copy/plan.h"
#include "copy/planner/coherence.h"
#include "copy/replan.h"
#include "copy/run/reserve.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct binding {
  clmvi_memory memory;
  bool named; /* by a pair */
} binding;

static cl_int check_place(const clmvi_memory *old, const clmvi_memory *new, size_t pair) {
  if (new->buffer.alignment < old->buffer.alignment)
    return CLMVI_REFUSE_PAIR("the alignment falls from %" PRId64 " to %" PRId64 " bytes", pair,
                             old->buffer.alignment, new->buffer.alignment);
  if (old->through_root && old->buffer.origin != new->buffer.origin)
    return CLMVI_REFUSE_PAIR(
        "the old buffer overlaps another of the plan's, and the new one starts "
        "elsewhere in its parent",
        pair);
  return CL_SUCCESS;
}

static cl_int bind_pair(clmv_plan plan, const clmvi_pairs *pairs, size_t number,
                        binding *bindings) {
  const clmvi_script *script = &plan->script;
  clmvi_pair pair;
  CLMVI_TRY(clmvi_pair_read(&pair, script, plan->context, pairs, number));
  if (pair.old < 0)
    return CL_SUCCESS;
  const clmvi_memory *old = &script->memories.items[pair.old];
  CLMVI_TRY(clmvi_pair_check_room(&pair, script, plan->context, old->used));
  CLMVI_TRY(check_place(old, &pair.new, number));
  binding *target = &bindings[pair.old];
  if (target->named && !clmvi_memories_are_same(&target->memory, &pair.new))
    return CLMVI_REFUSE_PAIR("the aliasing changes: views that shared one memory would have two",
                             number);
  target->memory.buffer = pair.new.buffer;
  target->memory.host = pair.new.host;
  target->named = true;
  /* The plan keeps to the flags and the alignment that it was made for. */
  target->memory.buffer.flags = old->buffer.flags;
  target->memory.buffer.alignment = old->buffer.alignment;
  return CL_SUCCESS;
}

static void exchange(clmvi_script *script, binding *bindings) {
  for (size_t i = CLMVI_OWN_MEMORIES; i < script->memories.count; i++) {
    const clmvi_memory old = script->memories.items[i];
    script->memories.items[i] = bindings[i].memory;
    bindings[i].memory = old;
  }
  clmvi_memories_reindex(script);
}

/* Fills `bindings` with the memories that the plan would have. */
static cl_int read_pairs(clmv_plan plan, const clmvi_pairs *pairs, binding *bindings) {
  const clmvi_script *script = &plan->script;
  CLMVI_TRY(clmvi_allocated(bindings, script->memories.count * sizeof *bindings));
  for (size_t i = 0; i < script->memories.count; i++)
    bindings[i] = (binding){script->memories.items[i], false};
  for (size_t pair = 0; pair < pairs->count; pair++)
    CLMVI_TRY(bind_pair(plan, pairs, pair, bindings));
  return CL_SUCCESS;
}

static cl_int swap_in(clmvi_script *script, binding *bindings, clmvi_last_word *last_word,
                      void *owner) {
  const size_t memories = script->memories.count;
  exchange(script, bindings);
  cl_int status = clmvi_memories_recheck_aliases(script);
  if (status == CL_SUCCESS)
    status = clmvi_hazards_recheck_host(script);
  if (status == CL_SUCCESS)
    status = clmvi_coherence_check(script);
  if (status == CL_SUCCESS)
    status = clmvi_script_bind(script);
  status = last_word(owner, status);
  if (status != CL_SUCCESS) {
    exchange(script, bindings);
    clmvi_script_bind(script);
    return status;
  }
  /* In two passes, since the plan may hold the last reference to a buffer that only changes places.
   */
  for (size_t i = CLMVI_OWN_MEMORIES; i < memories; i++)
    if (bindings[i].named && bindings[i].memory.buffer.handle)
      clRetainMemObject(script->memories.items[i].buffer.handle);
  for (size_t i = CLMVI_OWN_MEMORIES; i < memories; i++)
    if (bindings[i].named && bindings[i].memory.buffer.handle)
      clReleaseMemObject(bindings[i].memory.buffer.handle);
  return CL_SUCCESS;
}

static cl_int swap_memories(clmv_plan plan, const clmvi_pairs *pairs, clmvi_last_word *last_word,
                            void *owner) {
  binding *bindings = calloc(plan->script.memories.count, sizeof *bindings);
  cl_int status = read_pairs(plan, pairs, bindings);
  if (status == CL_SUCCESS)
    status = swap_in(&plan->script, bindings, last_word, owner);
  else
    status = last_word(owner, status);
  if (status == CL_SUCCESS)
    clmvi_plan_drop_spares(plan);
  free(bindings);
  return status;
}

cl_int clmvi_plan_rebind_if(clmv_plan plan, size_t count, const clmv_view *const *to,
                            const clmv_view *const *from, clmvi_last_word *last_word, void *owner) {
  const clmvi_pairs pairs = {count, to, from};
  clmvi_mutex_lock(&plan->lock);
  const cl_int status = clmvi_pairs_shift(&pairs)
                            ? clmvi_plan_replan(plan, &pairs, last_word, owner)
                            : swap_memories(plan, &pairs, last_word, owner);
  clmvi_mutex_unlock(&plan->lock);
  return status;
}

static cl_int pass_on(void *owner, cl_int status) {
  (void)owner;
  return status;
}

cl_int clmv_plan_rebind(clmv_plan plan, size_t count, const clmv_view *const *to,
                        const clmv_view *const *from) {
  CLMVI_TRY(clmvi_plan_require(plan, true));
  if (count == 0)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_require(to, "to"));
  CLMVI_TRY(clmvi_require(from, "from"));
  return clmvi_plan_rebind_if(plan, count, to, from, pass_on, NULL);
}
