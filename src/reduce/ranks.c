/* Each rank adds up its own terms. The ranks merge their totals, and only then are those rounded,
 * so the result does not depend on the split. An agreement comes before each merge, and before dst
 * is written. */
#include "reduce/ranks.h"

#include "copy/one_shot.h"
#include "reduce/reducer.h"

#include <stdlib.h>

/* ---- Before any terms are added ---- */

/* `words` gets host memory for the totals of a batch. */
static cl_int prepare(clmvi_reducer *self, cl_command_queue queue, const clmvi_reduce_call *call,
                      int64_t **words) {
  CLMVI_TRY(clmvi_require(self->context, "context"));
  const clmvi_device *device = &self->context->device;
  CLMVI_TRY(clmvi_chain_begin(&self->chain, device, NULL, queue, 0, NULL, NULL));
  CLMVI_TRY(clmvi_reduce_request_read(&self->request, call, device->facts.has_double));
  /* The call has no wait list, so it keeps the order on any queue by itself. */
  CLMVI_TRY(CLMVI_CALL(clFinish, queue));
  CLMVI_TRY(clmvi_ledger_read(self->context->ledger, NULL));
  CLMVI_TRY(clmvi_reducer_prepare(self, true));
  const clmv_view results = clmvi_reducer_results(self);
  CLMVI_TRY(clmvi_copy_prepare(self->context, &self->request.dst, &results));
  if (self->request.outputs == 0)
    return CL_SUCCESS;
  const size_t bytes = (size_t)(self->plan.batch * self->plan.words) * sizeof **words;
  *words = malloc(bytes);
  return clmvi_allocated(*words, bytes);
}

/* What the ranks compare. The lengths of dst follow, from its last axis on. */
enum { OPERATION, WORK_TYPE, DST_TYPE, NUMBERS, FIRST_LENGTH };
enum { HAS_TERMS = FIRST_LENGTH + CLMV_MAX_AXES, TERM_COUNT };

static cl_int agree_on_call(const clmvi_reduce_request *request, clmvi_transport *transport,
                            cl_int status) {
  static const char *const SUBJECTS[] = {"the reduction", "the type of the source",
                                         "the type of dst", "the numbers in an element",
                                         "the shape of dst"};
  const clmv_view *dst = &request->dst;
  clmvi_terms terms = {TERM_COUNT, .own = {[OPERATION] = request->operation,
                                           [WORK_TYPE] = request->work_type,
                                           [DST_TYPE] = dst->type,
                                           [NUMBERS] = request->numbers,
                                           [HAS_TERMS] = request->terms > 0}};
  for (int i = 0; i < CLMV_MAX_AXES && status == CL_SUCCESS; i++)
    terms.own[FIRST_LENGTH + i] = i < dst->rank ? dst->shape[dst->rank - 1 - i] : 1;
  CLMVI_TRY(transport->calls->agree(transport, status, &terms));
  for (int term = 0; term < HAS_TERMS; term++)
    if (clmvi_terms_differ(&terms, term))
      return clmvi_fail(CLMV_ERROR_MISMATCH, "the ranks differ in %s",
                        SUBJECTS[clmvi_min(term, FIRST_LENGTH)]);
  return clmvi_reduce_check_terms(request, terms.most[HAS_TERMS]);
}

/* ---- A batch of outputs ---- */

/* Starts with this rank's status of the batch before. After a success, `status` is that of this
 * one, which the other ranks do not know yet. */
static cl_int share_batch(clmvi_reducer *self, clmvi_transport *transport, int64_t first,
                          int64_t *words, cl_int *status) {
  const int64_t count = clmvi_reducer_outputs(self, first) * self->plan.words;
  const clmv_view layout = {.struct_size = sizeof layout,
                            .element_size = sizeof *words,
                            .rank = 1,
                            .shape = {count},
                            .strides = {sizeof *words}};
  clmv_view on_host = layout;
  on_host.host = words;
  clmv_view on_device = layout;
  on_device.buffer = self->workspace->buffer;
  on_device.offset = self->plan.totals_offset;

  if (*status == CL_SUCCESS)
    *status = clmvi_reducer_add(self, first, CLMVI_TO_TOTALS);
  if (*status == CL_SUCCESS)
    *status = clmvi_copy_in_chain(self->context, &on_host, &on_device, false, &self->chain);
  CLMVI_TRY(clmvi_ranks_agree(transport, *status));
  *status =
      transport->calls->merge(transport, words, (int)count, clmvi_reduce_is_sum(&self->request));
  if (*status == CL_SUCCESS)
    *status = clmvi_copy_in_chain(self->context, &on_device, &on_host, false, &self->chain);
  if (*status == CL_SUCCESS)
    *status = clmvi_reducer_round(self, first);
  return CL_SUCCESS;
}

/* ---- The whole ---- */

static cl_int deliver(clmvi_reducer *self) {
  const clmv_view results = clmvi_reducer_results(self);
  CLMVI_TRY(clmvi_copy_in_chain(self->context, &self->request.dst, &results, true, &self->chain));
  return clmvi_chain_wait(&self->chain, true);
}

static cl_int share_all(clmvi_reducer *self, clmvi_transport *transport, int64_t *words) {
  cl_int status = CL_SUCCESS;
  for (int64_t first = 0; first < self->request.outputs; first += self->plan.batch)
    CLMVI_TRY(share_batch(self, transport, first, words, &status));
  return clmvi_ranks_agree(transport, status);
}

cl_int clmv_impl_reduce(clmv_context context, cl_command_queue queue, const clmvi_reduce_call *call,
                        clmvi_transport *transport) {
  clmvi_reducer self = {.context = context};
  int64_t *words = NULL;
  cl_int status = prepare(&self, queue, call, &words);
  status = agree_on_call(&self.request, transport, status);
  if (status == CL_SUCCESS)
    status = share_all(&self, transport, words);
  if (status == CL_SUCCESS) {
    status = clmvi_ranks_agree(transport, clmvi_reducer_end(&self, deliver(&self)));
  } else {
    clmvi_chain_drain(&self.chain);
    clmvi_reducer_end(&self, status);
  }
  free(words);
  return status;
}
