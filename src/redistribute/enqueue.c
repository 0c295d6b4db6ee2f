/* The calls that run a redistribution. Each begins with an agreement, and a run ends with one. */
#include "base/for_python.h"
#include "halo/transport/intents.h"
#include "redistribute/ferry.h"
#include "runtime/chain.h"

static cl_int agree(clmv_redistribution self, clmvi_intent intent, cl_int status) {
  return clmvi_intents_compare(self->transport, status,
                               &(clmvi_terms){.count = 1, .own = {intent}});
}

static cl_int check_turn(clmv_redistribution self, clmvi_intent intent) {
  if (intent == CLMVI_TO_FINISH && !self->begun)
    return clmvi_fail(CLMV_ERROR_STATE, "no run has begun");
  if (intent != CLMVI_TO_FINISH && self->begun)
    return clmvi_fail(CLMV_ERROR_STATE, "a run has begun, and has not ended");
  return CL_SUCCESS;
}

static cl_int make_ferry(clmv_redistribution self, clmvi_chain *chain, clmvi_ferry **ferry) {
  CLMVI_TRY(clmvi_ledger_poll(self->context->ledger));
  cl_event ready = NULL;
  cl_int status = clmvi_chain_share(chain, &ready);
  if (status == CL_SUCCESS)
    status = clmvi_ferry_create(self, ready, ferry);
  if (ready)
    clReleaseEvent(ready);
  return status;
}

/* What the caller has enqueued since the begin runs meanwhile. */
static cl_int admit(clmv_redistribution self, clmvi_intent intent, clmvi_chain *chain,
                    clmvi_ferry **ferry) {
  CLMVI_TRY(check_turn(self, intent));
  if (intent != CLMVI_TO_FINISH)
    return make_ferry(self, chain, ferry);
  CLMVI_TRY(CLMVI_CALL(clFlush, chain->queue));
  return clmvi_chain_wait(chain, false);
}

/* The cells have left their context, and so could escape its later calls. */
static cl_int finish(clmv_redistribution self, clmvi_chain *chain) {
  cl_int status = clmvi_ferry_end(self->begun);
  clmvi_ferry_release(self->begun);
  self->begun = NULL;
  if (status == CL_SUCCESS)
    status = clmvi_ledger_read(self->context->ledger, NULL);
  if (status == CL_SUCCESS)
    status = clmvi_chain_seal(chain);
  return clmvi_ranks_agree(self->transport, status);
}

static cl_int call(clmv_redistribution self, clmvi_intent intent, cl_command_queue queue,
                   cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
  CLMVI_TRY(clmvi_require(self, "redistribution"));
  clmvi_chain chain;
  clmvi_ferry *ferry = NULL;
  clmvi_mutex_lock(&self->lock);
  cl_int status =
      clmvi_chain_begin(&chain, &self->context->device, NULL, queue, wait_count, wait_list, event);
  if (status == CL_SUCCESS)
    status = admit(self, intent, &chain, &ferry);
  status = agree(self, intent, status);
  if (status != CL_SUCCESS)
    clmvi_ferry_release(ferry);
  else if (ferry)
    self->begun = ferry;
  if (status == CL_SUCCESS && intent == CLMVI_TO_BEGIN)
    clmvi_ferry_begin(ferry);
  else if (status == CL_SUCCESS)
    status = finish(self, &chain);
  clmvi_mutex_unlock(&self->lock);
  return clmvi_chain_end(&chain, status);
}

cl_int clmv_enqueue_redistribution(clmv_redistribution redistribution, cl_command_queue queue,
                                   cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
  return call(redistribution, CLMVI_TO_RUN, queue, wait_count, wait_list, event);
}

cl_int clmv_enqueue_redistribution_begin(clmv_redistribution redistribution, cl_command_queue queue,
                                         cl_uint wait_count, const cl_event *wait_list,
                                         cl_event *event) {
  return call(redistribution, CLMVI_TO_BEGIN, queue, wait_count, wait_list, event);
}

cl_int clmv_enqueue_redistribution_end(clmv_redistribution redistribution, cl_command_queue queue,
                                       cl_uint wait_count, const cl_event *wait_list,
                                       cl_event *event) {
  return call(redistribution, CLMVI_TO_FINISH, queue, wait_count, wait_list, event);
}

cl_int clmv_impl_redistribution_refuse(clmv_redistribution self, cl_int status,
                                       const char *sentence) {
  CLMVI_TRY(clmvi_require(self, "redistribution"));
  clmvi_say("%s", sentence);
  clmvi_mutex_lock(&self->lock);
  status = agree(self, CLMVI_TO_RUN, status);
  clmvi_mutex_unlock(&self->lock);
  return status;
}
