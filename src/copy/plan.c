/* The public calls on a plan, which is a script with a lock and its own kernels. */
#include "copy/plan.h"

#include "copy/explain.h"
#include "copy/moves/draft.h"
#include "copy/moves/moves.h"
#include "copy/planner/planner.h"
#include "copy/run/bad_indices.h"
#include "copy/run/reserve.h"

#include <stdlib.h>

cl_int clmvi_plan_require(clmv_plan plan, bool built) {
  CLMVI_TRY(clmvi_require(plan, "plan"));
  return clmvi_sticky_error_require(&plan->sticky_error, "plan", plan->built, built);
}

cl_int clmv_plan_create(clmv_context context, const clmv_plan_options *options, clmv_plan *plan) {
  CLMVI_TRY(clmvi_require(plan, "plan"));
  *plan = NULL;
  CLMVI_TRY(clmvi_require(context, "context"));
  clmv_plan_options chosen = {0};
  if (options)
    CLMVI_TRY(clmvi_sized_read(&chosen, sizeof chosen, options, "options"));
  clmvi_facts facts = context->device.facts;
  CLMVI_TRY(clmvi_facts_force(&facts, &chosen));

  clmv_plan made = calloc(1, sizeof *made);
  CLMVI_TRY(clmvi_allocated(made, sizeof *made));
  made->context = context;
  clmvi_context_retain(context);
  clmvi_mutex_init(&made->lock);
  const cl_int status = clmvi_script_init(&made->script, &facts);
  if (status == CL_SUCCESS)
    *plan = made;
  else
    clmv_plan_release(made);
  return status;
}

void clmvi_script_discard(clmvi_script *script) {
  clmvi_script_unreserve(script);
  clmvi_script_free(script);
}

void clmvi_script_retain_buffers(const clmvi_script *script, size_t first) {
  for (size_t i = first; i < script->memories.count; i++)
    if (script->memories.items[i].buffer.handle)
      clRetainMemObject(script->memories.items[i].buffer.handle);
}

void clmvi_script_release_buffers(const clmvi_script *script) {
  for (size_t i = CLMVI_OWN_MEMORIES; i < script->memories.count; i++)
    if (script->memories.items[i].buffer.handle)
      clReleaseMemObject(script->memories.items[i].buffer.handle);
}

static cl_int add(clmv_plan plan, const clmv_view *dst, const clmv_view *src, const void *value,
                  const clmv_move_options *given) {
  clmvi_script *script = &plan->script;
  const size_t known = script->memories.count;
  clmv_move_options options;
  CLMVI_TRY(clmvi_move_options_read(&options, given));
  CLMVI_TRY(clmvi_script_add(script, plan->context, dst, src, value, &options));
  clmvi_script_retain_buffers(script, known);
  return CL_SUCCESS;
}

/* A plan that lacked a move would give wrong bytes to a caller who checks only the build. */
static cl_int remember(clmv_plan plan, cl_int status) {
  clmvi_sticky_error_keep(&plan->sticky_error, status);
  return status;
}

cl_int clmv_plan_add_move(clmv_plan plan, const clmv_view *dst, const clmv_view *src,
                          const clmv_move_options *options) {
  CLMVI_TRY(clmvi_plan_require(plan, false));
  CLMVI_TRY(remember(plan, clmvi_require(src, "src")));
  return remember(plan, add(plan, dst, src, NULL, options));
}

cl_int clmv_plan_add_copy(clmv_plan plan, const clmv_view *dst, const clmv_view *src) {
  return clmv_plan_add_move(plan, dst, src, NULL);
}

cl_int clmv_plan_add_fill(clmv_plan plan, const clmv_view *dst, const void *value) {
  CLMVI_TRY(clmvi_plan_require(plan, false));
  CLMVI_TRY(remember(plan, clmvi_require(value, "value")));
  return remember(plan, add(plan, dst, NULL, value, NULL));
}

cl_int clmv_plan_build(clmv_plan plan) {
  CLMVI_TRY(clmvi_plan_require(plan, false));
  CLMVI_TRY(clmvi_script_plan(&plan->script));
  const cl_int status = clmvi_script_reserve(&plan->script, plan->context);
  if (status != CL_SUCCESS)
    clmvi_script_unreserve(&plan->script);
  plan->built = status == CL_SUCCESS;
  return status;
}

static cl_int check_pinned(clmv_plan plan) {
  for (size_t i = CLMVI_OWN_MEMORIES; i < plan->script.memories.count; i++) {
    const clmvi_memory *memory = &plan->script.memories.items[i];
    if (memory->pinned && !clmvi_is_pinned(plan->context, memory->host, memory->used))
      return clmvi_fail(CLMV_ERROR_STATE, "the plan's pinned memory has been freed");
  }
  return CL_SUCCESS;
}

cl_int clmvi_plan_run(clmv_plan plan, clmvi_chain *chain) {
  CLMVI_TRY(check_pinned(plan));
  return clmvi_script_run(&plan->script, plan->context, chain);
}

cl_int clmv_enqueue_plan(clmv_plan plan, cl_command_queue queue, cl_uint wait_count,
                         const cl_event *wait_list, cl_event *event) {
  CLMVI_TRY(clmvi_plan_require(plan, true));
  clmvi_chain chain;
  clmvi_mutex_lock(&plan->lock);
  cl_int status = clmvi_chain_begin(&chain, &plan->context->device, &plan->runs, queue, wait_count,
                                    wait_list, event);
  if (status == CL_SUCCESS)
    status = check_pinned(plan);
  if (status == CL_SUCCESS)
    status = clmvi_script_run_checked(&plan->script, plan->context, &chain);
  status = clmvi_chain_end(&chain, status);
  clmvi_mutex_unlock(&plan->lock);
  return status;
}

cl_int clmv_plan_get_info(clmv_plan plan, clmv_plan_info *info) {
  CLMVI_TRY(clmvi_plan_require(plan, true));
  clmvi_mutex_lock(&plan->lock);
  const clmv_plan_info ours = clmvi_script_info(&plan->script);
  clmvi_mutex_unlock(&plan->lock);
  return clmvi_sized_write(info, &ours, sizeof ours, "info");
}

cl_int clmv_plan_explain(clmv_plan plan, const char **text) {
  CLMVI_TRY(clmvi_plan_require(plan, true));
  CLMVI_TRY(clmvi_require(text, "text"));
  clmvi_mutex_lock(&plan->lock);
  cl_int status = CL_SUCCESS;
  if (plan->explanation.count == 0)
    status = clmvi_script_explain(&plan->script, &plan->explanation);
  if (status == CL_SUCCESS)
    *text = plan->explanation.items;
  else
    plan->explanation.count = 0;
  clmvi_mutex_unlock(&plan->lock);
  return status;
}

void clmvi_plan_drop_spares(clmv_plan plan) {
  while (plan->spare_count > 0)
    clmvi_script_discard(&plan->spares[--plan->spare_count]);
}

cl_int clmv_plan_release(clmv_plan plan) {
  if (!plan)
    return CL_SUCCESS;
  clmvi_sequence_release(&plan->runs);
  clmvi_plan_drop_spares(plan);
  clmvi_script_release_buffers(&plan->script);
  clmvi_script_discard(&plan->script);
  clmv_context_release(plan->context);
  clmvi_mutex_destroy(&plan->lock);
  free(plan->explanation.items);
  free(plan->sticky_error.sentence);
  free(plan);
  return CL_SUCCESS;
}
