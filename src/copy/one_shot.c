/* A one-shot call is a script of one move that lives for the length of the call. */
#include "copy/one_shot.h"

#include "copy/moves/draft.h"
#include "copy/moves/moves.h"
#include "copy/one_shot_cache.h"
#include "copy/planner/planner.h"
#include "copy/run/bad_indices.h"
#include "copy/run/reserve.h"
#include "runtime/workspace.h"

static cl_int plan(clmvi_script *script, clmv_context context, const clmvi_request *request) {
  CLMVI_TRY(clmvi_script_init(script, &context->device.facts));
  script->one_shot = true;
  CLMVI_TRY(clmvi_script_add(script, context, request->dst, request->src, request->value,
                             &request->options));
  return clmvi_script_plan(script);
}

/* Where a call goes among the caller's commands. */
typedef struct placement {
  cl_command_queue queue;
  cl_uint wait_count;
  const cl_event *wait_list;
  cl_event *event;
  bool inner; /* it is part of another call, which raises the bad indices */
} placement;

static cl_int begin(clmvi_chain *chain, clmv_context context, placement where) {
  return clmvi_chain_begin(chain, &context->device, NULL, where.queue, where.wait_count,
                           where.wait_list, where.event);
}

static cl_int run_commands(clmvi_script *script, clmv_context context, clmvi_chain *chain,
                           placement where) {
  if (where.inner)
    return clmvi_script_run(script, context, chain);
  return clmvi_script_run_checked(script, context, chain);
}

static cl_int run_in_workspace(clmvi_script *script, clmv_context context, clmvi_chain *chain,
                               placement where) {
  if (script->workspace_bytes == 0)
    return run_commands(script, context, chain, where);
  clmvi_workspace *workspace = NULL;
  CLMVI_TRY(clmvi_workspace_take(&context->workspaces, chain, script->workspace_bytes, &workspace));
  cl_mem *handle = &script->memories.items[CLMVI_WORKSPACE].buffer.handle;
  *handle = workspace->buffer;
  const cl_int status = run_commands(script, context, chain, where);
  *handle = NULL;
  if (status == CL_SUCCESS)
    return clmvi_workspace_leave(&context->workspaces, chain, workspace);
  clmvi_workspace_release(workspace);
  return status;
}

static cl_int run(clmvi_script *script, clmv_context context, const clmvi_request *request,
                  placement where) {
  clmvi_chain chain;
  cl_int status = begin(&chain, context, where);
  if (status == CL_SUCCESS)
    status = clmvi_script_reserve(script, context);
  if (status == CL_SUCCESS)
    status = clmvi_one_shot_cache_keep(context, request, script);
  if (status == CL_SUCCESS)
    status = run_in_workspace(script, context, &chain, where);
  clmvi_script_unreserve(script);
  return clmvi_chain_end(&chain, status);
}

static cl_int run_again(clmvi_replay *replay, clmv_context context, placement where) {
  clmvi_script script = {.one_shot = true,
                         .memories = {replay->memories, replay->memory_count, 0},
                         .has_device_lists = replay->has_device_lists,
                         .commands = {&replay->command, 1, 0}};
  clmvi_chain chain;
  cl_int status = begin(&chain, context, where);
  if (status == CL_SUCCESS)
    status = run_commands(&script, context, &chain, where);
  return clmvi_chain_end(&chain, status);
}

/* Planning reads a list on the host, which an earlier command may still be writing. */
static cl_int await_host_lists(clmv_context context, const clmv_move_options *options,
                               placement where) {
  if (!(options->dst_indices && options->dst_indices->host) &&
      !(options->src_indices && options->src_indices->host))
    return CL_SUCCESS;
  where.event = NULL;
  clmvi_chain chain;
  cl_int status = begin(&chain, context, where);
  if (status == CL_SUCCESS)
    status = clmvi_chain_wait(&chain, true);
  return clmvi_chain_end(&chain, status);
}

static cl_int enqueue(clmv_context context, const clmvi_request *request, placement where) {
  CLMVI_TRY(clmvi_require(context, "context"));
  clmvi_replay replay;
  bool found = false;
  CLMVI_TRY(clmvi_one_shot_cache_find(context, request, &replay, &found));
  if (found)
    return run_again(&replay, context, where);
  CLMVI_TRY(await_host_lists(context, &request->options, where));
  clmvi_script script;
  cl_int status = plan(&script, context, request);
  if (status == CL_SUCCESS)
    status = run(&script, context, request, where);
  clmvi_script_free(&script);
  return status;
}

cl_int clmv_enqueue_move(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                         const clmv_view *src, const clmv_move_options *options, cl_uint wait_count,
                         const cl_event *wait_list, cl_event *event) {
  CLMVI_TRY(clmvi_require(src, "src"));
  clmvi_request request = {.dst = dst, .src = src};
  CLMVI_TRY(clmvi_move_options_read(&request.options, options));
  return enqueue(context, &request, (placement){queue, wait_count, wait_list, event, false});
}

cl_int clmv_enqueue_copy(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                         const clmv_view *src, cl_uint wait_count, const cl_event *wait_list,
                         cl_event *event) {
  return clmv_enqueue_move(context, queue, dst, src, NULL, wait_count, wait_list, event);
}

cl_int clmvi_copy_enqueue(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                          const clmv_view *src, cl_uint wait_count, const cl_event *wait_list,
                          cl_event *event) {
  return enqueue(context, &(clmvi_request){.dst = dst, .src = src},
                 (placement){queue, wait_count, wait_list, event, true});
}

cl_int clmvi_copy_in_chain(clmv_context context, const clmv_view *dst, const clmv_view *src,
                           bool last, clmvi_chain *chain) {
  CLMVI_TRY(clmvi_chain_advance(
      chain, clmvi_copy_enqueue(context, chain->queue, dst, src, CLMVI_LINK(chain, last))));
  /* A dense transfer of pinned memory has not blocked by itself. */
  if (dst->host || src->host)
    return clmvi_chain_wait(chain, true);
  return CL_SUCCESS;
}

cl_int clmvi_copy_prepare(clmv_context context, const clmv_view *dst, const clmv_view *src) {
  clmvi_script script;
  cl_int status = plan(&script, context, &(clmvi_request){.dst = dst, .src = src});
  if (status == CL_SUCCESS) {
    status = clmvi_script_reserve(&script, context);
    clmvi_script_unreserve(&script);
  }
  clmvi_script_free(&script);
  return status;
}

cl_int clmv_enqueue_fill(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                         const void *value, cl_uint wait_count, const cl_event *wait_list,
                         cl_event *event) {
  CLMVI_TRY(clmvi_require(value, "value"));
  return enqueue(context, &(clmvi_request){.dst = dst, .value = value},
                 (placement){queue, wait_count, wait_list, event, false});
}
