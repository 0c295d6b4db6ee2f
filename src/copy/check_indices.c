/* The calls with which a caller asks for bad indices, and does not wait to be told. */
#include "copy/plan.h"

static cl_int report(const clmv_bad_index *found, clmv_bad_index *first) {
  return first ? clmvi_sized_write(first, found, sizeof *found, "first") : CL_SUCCESS;
}

static cl_int finish(clmv_context context, cl_command_queue queue) {
  clmvi_chain chain;
  CLMVI_TRY(clmvi_chain_end(
      &chain, clmvi_chain_begin(&chain, &context->device, NULL, queue, 0, NULL, NULL)));
  return CLMVI_CALL(clFinish, queue);
}

cl_int clmv_context_check_indices(clmv_context context, cl_command_queue queue,
                                  clmv_bad_index *first) {
  CLMVI_TRY(clmvi_require(context, "context"));
  clmv_bad_index found = {0};
  CLMVI_TRY(report(&found, first));
  if (queue)
    CLMVI_TRY(finish(context, queue));
  const cl_int status = clmvi_ledger_read(context->ledger, &found);
  CLMVI_TRY(report(&found, first));
  return status;
}

cl_int clmv_plan_check_indices(clmv_plan plan, clmv_bad_index *first) {
  CLMVI_TRY(clmvi_plan_require(plan, true));
  clmv_bad_index found = {0};
  CLMVI_TRY(report(&found, first));
  clmvi_mutex_lock(&plan->lock);
  cl_int status = clmvi_sequence_finish(&plan->runs);
  if (status == CL_SUCCESS && plan->script.bad_indices)
    status = clmvi_bad_indices_read(plan->script.bad_indices, &found);
  clmvi_mutex_unlock(&plan->lock);
  CLMVI_TRY(report(&found, first));
  return status;
}
