/* The reductions of one process. */
#include "reduce/calls.h"

#include "copy/one_shot.h"
#include "reduce/reducer.h"

static bool touches_host(const clmvi_reduce_request *request) {
  return request->dst.host || request->sources[0].host || request->sources[1].host;
}

static cl_int run(clmvi_reducer *self, const clmvi_reduce_call *call) {
  const clmvi_reduce_request *request = &self->request;
  CLMVI_TRY(
      clmvi_reduce_request_read(&self->request, call, self->context->device.facts.has_double));
  CLMVI_TRY(clmvi_reduce_check_terms(request, request->terms > 0));
  if (!touches_host(request))
    CLMVI_TRY(clmvi_ledger_poll(self->context->ledger));
  CLMVI_TRY(clmvi_reducer_prepare(self, false));
  if (request->outputs > 0)
    CLMVI_TRY(clmvi_reducer_add(self, 0, CLMVI_TO_RESULTS));
  const clmv_view results = clmvi_reducer_results(self);
  CLMVI_TRY(clmvi_copy_in_chain(self->context, &request->dst, &results, true, &self->chain));
  return request->dst.host ? clmvi_ledger_read(self->context->ledger, NULL) : CL_SUCCESS;
}

cl_int clmvi_reduce_enqueue(clmv_context context, cl_command_queue queue,
                            const clmvi_reduce_call *call, cl_uint wait_count,
                            const cl_event *wait_list, cl_event *event) {
  CLMVI_TRY(clmvi_require(context, "context"));
  clmvi_reducer self = {.context = context};
  cl_int status =
      clmvi_chain_begin(&self.chain, &context->device, NULL, queue, wait_count, wait_list, event);
  if (status == CL_SUCCESS)
    status = run(&self, call);
  return clmvi_reducer_end(&self, status);
}

cl_int clmv_enqueue_reduce(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                           const clmv_view *src, clmv_reduction reduction, cl_uint wait_count,
                           const cl_event *wait_list, cl_event *event) {
  const clmvi_reduce_call call = {
      .dst = dst, .sources = {src}, .source_count = 1, .reduction = reduction};
  return clmvi_reduce_enqueue(context, queue, &call, wait_count, wait_list, event);
}

cl_int clmv_enqueue_dot(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                        const clmv_view *a, const clmv_view *b, cl_uint wait_count,
                        const cl_event *wait_list, cl_event *event) {
  const clmvi_reduce_call call = {.dst = dst, .sources = {a, b}, .source_count = 2};
  return clmvi_reduce_enqueue(context, queue, &call, wait_count, wait_list, event);
}
