/* Each rank adds up its own terms. The ranks merge their totals, and only then are those rounded,
 * so the result does not depend on the split. An agreement comes before each merge, and before dst
 * is written. Terms that come in parts are merged likewise. */
#include "reduce/ranks.h"

#include "copy/one_shot.h"
#include "reduce/reducer.h"

#include <stdlib.h>

typedef struct sharer {
  clmvi_reducer reducer;
  clmvi_transport *transport; /* or NULL */
  const clmvi_total *earlier; /* likewise */
  int64_t *words;
} sharer;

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

static cl_int agree_on_call(const sharer *self, cl_int status) {
  const clmvi_reduce_request *request = &self->reducer.request;
  const bool has_terms = request->terms > 0 || (self->earlier && self->earlier->words);
  if (!self->transport)
    return status == CL_SUCCESS ? clmvi_reduce_check_terms(request, has_terms) : status;
  static const char *const SUBJECTS[] = {"the reduction", "the type of the source",
                                         "the type of dst", "the numbers in an element",
                                         "the shape of dst"};
  const clmv_view *dst = &request->dst;
  clmvi_terms terms = {TERM_COUNT, .own = {[OPERATION] = request->operation,
                                           [WORK_TYPE] = request->work_type,
                                           [DST_TYPE] = dst->type,
                                           [NUMBERS] = request->numbers,
                                           [HAS_TERMS] = has_terms}};
  for (int i = 0; i < CLMV_MAX_AXES && status == CL_SUCCESS; i++)
    terms.own[FIRST_LENGTH + i] = i < dst->rank ? dst->shape[dst->rank - 1 - i] : 1;
  CLMVI_TRY(self->transport->calls->agree(self->transport, status, &terms));
  for (int term = 0; term < HAS_TERMS; term++)
    if (clmvi_terms_differ(&terms, term))
      return clmvi_fail(CLMV_ERROR_MISMATCH, "the ranks differ in %s",
                        SUBJECTS[clmvi_min(term, FIRST_LENGTH)]);
  return clmvi_reduce_check_terms(request, terms.most[HAS_TERMS]);
}

/* ---- A batch of outputs ---- */

/* The totals of a batch, in the workspace and at `words`. */
typedef struct totals_views {
  clmv_view on_device;
  clmv_view on_host;
} totals_views;

static totals_views views_of_totals(const clmvi_reducer *self, int64_t first, int64_t *words) {
  const clmv_view layout = {.struct_size = sizeof layout,
                            .element_size = sizeof *words,
                            .rank = 1,
                            .shape = {clmvi_reducer_outputs(self, first) * self->plan.words},
                            .strides = {sizeof *words}};
  totals_views both = {layout, layout};
  both.on_host.host = words;
  both.on_device.buffer = self->workspace->buffer;
  both.on_device.offset = self->plan.totals_offset;
  return both;
}

static cl_int fetch_totals(clmvi_reducer *self, int64_t first, const totals_views *both) {
  CLMVI_TRY(clmvi_reducer_add(self, first, CLMVI_TO_TOTALS));
  return clmvi_copy_in_chain(self->context, &both->on_host, &both->on_device, false, &self->chain);
}

static cl_int round_totals(clmvi_reducer *self, int64_t first, const totals_views *both) {
  CLMVI_TRY(
      clmvi_copy_in_chain(self->context, &both->on_device, &both->on_host, false, &self->chain));
  return clmvi_reducer_round(self, first);
}

static void merge_earlier(const clmvi_reducer *self, int64_t *words, const clmvi_total *earlier) {
  for (int64_t i = 0; words && earlier && earlier->words && i < self->plan.words; i++)
    words[i] = clmvi_merge_words(words[i], earlier->words[i], clmvi_reduce_is_sum(&self->request));
}

/* Starts with this rank's status of the batch before. After a success, `status` is that of this
 * one, which the other ranks do not know yet. */
static cl_int share_batch(sharer *self, int64_t first, cl_int *status) {
  clmvi_reducer *reducer = &self->reducer;
  const totals_views both = views_of_totals(reducer, first, self->words);
  if (*status == CL_SUCCESS)
    *status = fetch_totals(reducer, first, &both);
  CLMVI_TRY(clmvi_ranks_agree(self->transport, *status));
  merge_earlier(reducer, self->words, self->earlier);
  if (self->transport)
    *status =
        self->transport->calls->merge(self->transport, self->words, (int)both.on_host.shape[0],
                                      clmvi_reduce_is_sum(&reducer->request));
  if (*status == CL_SUCCESS)
    *status = round_totals(reducer, first, &both);
  return CL_SUCCESS;
}

/* ---- The whole ---- */

static cl_int deliver(clmvi_reducer *self) {
  const clmv_view results = clmvi_reducer_results(self);
  CLMVI_TRY(clmvi_copy_in_chain(self->context, &self->request.dst, &results, true, &self->chain));
  return clmvi_chain_wait(&self->chain, true);
}

static cl_int share_all(sharer *self) {
  const clmvi_reducer *reducer = &self->reducer;
  cl_int status = CL_SUCCESS;
  for (int64_t first = 0; first < reducer->request.outputs; first += reducer->plan.batch)
    CLMVI_TRY(share_batch(self, first, &status));
  return clmvi_ranks_agree(self->transport, status);
}

static cl_int abandon(clmvi_reducer *reducer, cl_int status) {
  clmvi_chain_drain(&reducer->chain);
  return clmvi_reducer_end(reducer, status);
}

cl_int clmvi_reduce_all(clmv_context context, cl_command_queue queue, const clmvi_reduce_call *call,
                        const clmvi_total *earlier, clmvi_transport *transport) {
  sharer self = {.reducer.context = context, .transport = transport, .earlier = earlier};
  cl_int status = agree_on_call(&self, prepare(&self.reducer, queue, call, &self.words));
  if (status == CL_SUCCESS)
    status = share_all(&self);
  if (status == CL_SUCCESS)
    status = clmvi_ranks_agree(transport, clmvi_reducer_end(&self.reducer, deliver(&self.reducer)));
  else
    abandon(&self.reducer, status);
  free(self.words);
  return status;
}

cl_int clmv_impl_reduce(clmv_context context, cl_command_queue queue, const clmvi_reduce_call *call,
                        clmvi_transport *transport) {
  return clmvi_reduce_all(context, queue, call, NULL, transport);
}

cl_int clmvi_reduce_part(clmv_context context, cl_command_queue queue,
                         const clmvi_reduce_call *call, clmvi_total *total) {
  clmvi_reducer reducer = {.context = context};
  int64_t *words = NULL;
  cl_int status = prepare(&reducer, queue, call, &words);
  if (status == CL_SUCCESS) {
    const totals_views both = views_of_totals(&reducer, 0, words);
    status = fetch_totals(&reducer, 0, &both);
  }
  if (status != CL_SUCCESS) {
    free(words);
    return abandon(&reducer, status);
  }
  merge_earlier(&reducer, words, total);
  free(total->words);
  total->words = words;
  return clmvi_reducer_end(&reducer, status);
}
