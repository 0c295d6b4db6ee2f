/* A one-shot call is a schedule of one move that lives for the length of the call. */
#include "copy/one_shot.h"

#include "copy/draft.h"
#include "copy/execute.h"

static cl_int plan(clmvi_schedule *schedule, clmv_context context, const clmv_view *dst,
                   const clmv_view *src, const void *value, const clmv_move_options *options) {
  CLMVI_TRY(clmvi_schedule_init(schedule, &context->facts));
  schedule->one_shot = true;
  CLMVI_TRY(clmvi_schedule_add(schedule, context, dst, src, value, options));
  return clmvi_schedule_plan(schedule);
}

static cl_int run(clmvi_schedule *schedule, clmv_context context, cl_command_queue queue,
                  cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
  clmvi_chain chain;
  cl_int status = clmvi_chain_begin(&chain, context, NULL, queue, wait_count, wait_list, event);
  if (status == CL_SUCCESS)
    status = clmvi_schedule_reserve(schedule, context);
  if (status == CL_SUCCESS)
    status = clmvi_schedule_run(schedule, context, &chain);
  clmvi_schedule_unreserve(schedule);
  return clmvi_chain_end(&chain, status);
}

/* Planning reads a list on the host, which an earlier command may still be writing. */
static cl_int await_host_lists(clmv_context context, cl_command_queue queue,
                               const clmv_move_options *given, cl_uint wait_count,
                               const cl_event *wait_list) {
  clmv_move_options options;
  CLMVI_TRY(clmvi_move_options_read(&options, given));
  if (!(options.dst_indices && options.dst_indices->host) &&
      !(options.src_indices && options.src_indices->host))
    return CL_SUCCESS;
  clmvi_chain chain;
  cl_int status = clmvi_chain_begin(&chain, context, NULL, queue, wait_count, wait_list, NULL);
  if (status == CL_SUCCESS)
    status = clmvi_chain_wait(&chain, true);
  return clmvi_chain_end(&chain, status);
}

static cl_int enqueue(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                      const clmv_view *src, const void *value, const clmv_move_options *options,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
  CLMVI_TRY(clmvi_require(context, "context"));
  CLMVI_TRY(await_host_lists(context, queue, options, wait_count, wait_list));
  clmvi_schedule schedule;
  cl_int status = plan(&schedule, context, dst, src, value, options);
  if (status == CL_SUCCESS)
    status = run(&schedule, context, queue, wait_count, wait_list, event);
  clmvi_schedule_free(&schedule);
  return status;
}

cl_int clmv_enqueue_move(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                         const clmv_view *src, const clmv_move_options *options, cl_uint wait_count,
                         const cl_event *wait_list, cl_event *event) {
  CLMVI_TRY(clmvi_require(src, "src"));
  return enqueue(context, queue, dst, src, NULL, options, wait_count, wait_list, event);
}

cl_int clmv_enqueue_copy(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                         const clmv_view *src, cl_uint wait_count, const cl_event *wait_list,
                         cl_event *event) {
  return clmv_enqueue_move(context, queue, dst, src, NULL, wait_count, wait_list, event);
}

cl_int clmvi_copy_prepare(clmv_context context, const clmv_view *dst, const clmv_view *src) {
  clmvi_schedule schedule;
  cl_int status = plan(&schedule, context, dst, src, NULL, NULL);
  if (status == CL_SUCCESS) {
    status = clmvi_schedule_reserve(&schedule, context);
    clmvi_schedule_unreserve(&schedule);
  }
  clmvi_schedule_free(&schedule);
  return status;
}

cl_int clmv_enqueue_fill(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                         const void *value, cl_uint wait_count, const cl_event *wait_list,
                         cl_event *event) {
  CLMVI_TRY(clmvi_require(value, "value"));
  return enqueue(context, queue, dst, NULL, value, NULL, wait_count, wait_list, event);
}
