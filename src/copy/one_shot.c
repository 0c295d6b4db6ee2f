/* A one-shot call is a schedule of one move that lives for the length of the call. */
#include "copy/execute.h"

static cl_int plan_and_run(clmvi_schedule *schedule, clmv_context context, clmvi_chain *chain,
                           const clmv_view *dst, const clmv_view *src, const void *value) {
  CLMVI_TRY(clmvi_schedule_init(schedule, &context->facts));
  schedule->one_shot = true;
  CLMVI_TRY(clmvi_schedule_add(schedule, context, dst, src, value));
  CLMVI_TRY(clmvi_schedule_plan(schedule));
  CLMVI_TRY(clmvi_schedule_reserve(schedule, context));
  return clmvi_schedule_run(schedule, chain);
}

static cl_int enqueue(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                      const clmv_view *src, const void *value, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *event) {
  CLMVI_TRY(clmvi_require(context, "context"));
  clmvi_chain chain;
  clmvi_schedule schedule = {0};
  cl_int status = clmvi_chain_begin(&chain, context, NULL, queue, wait_count, wait_list, event);
  if (status == CL_SUCCESS)
    status = plan_and_run(&schedule, context, &chain, dst, src, value);
  clmvi_schedule_unreserve(&schedule);
  clmvi_schedule_free(&schedule);
  return clmvi_chain_end(&chain, status);
}

cl_int clmv_enqueue_copy(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                         const clmv_view *src, cl_uint wait_count, const cl_event *wait_list,
                         cl_event *event) {
  CLMVI_TRY(clmvi_require(src, "src"));
  return enqueue(context, queue, dst, src, NULL, wait_count, wait_list, event);
}

cl_int clmv_enqueue_fill(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                         const void *value, cl_uint wait_count, const cl_event *wait_list,
                         cl_event *event) {
  CLMVI_TRY(clmvi_require(value, "value"));
  return enqueue(context, queue, dst, NULL, value, wait_count, wait_list, event);
}
