/* The enqueue calls: their checks, their order, and the stages that each runs. */
#include "copy/plan.h"
#include "halo/run/agreement.h"

#include <stdlib.h>

static cl_int check_turn(clmv_halo halo, clmvi_call call) {
  if (call == CLMVI_CALL_END && !halo->begun)
    return clmvi_fail(CLMV_ERROR_STATE, "no update has begun");
  if (call != CLMVI_CALL_END && halo->begun)
    return clmvi_fail(CLMV_ERROR_STATE, "an update has begun, and has not ended");
  if (call < CLMVI_CALL_PACK && halo->link == CLMVI_LINK_NONE && halo->port_bytes > 0)
    return clmvi_fail(CLMV_ERROR_STATE,
                      "the halo has neighbours and no transport: pack, carry the messages and "
                      "unpack, or build it in a group or over MPI");
  return CL_SUCCESS;
}

/* With several cl_contexts, a member waits for the events of its own. */
static cl_int take_events(const clmvi_party *party, size_t rank, const clmvi_request *request) {
  clmvi_member *member = &party->members[rank];
  clmv_context context = member->halo->context;
  if ((request->wait_count > 0) != (request->wait_list != NULL))
    return clmvi_wait_list_check(&context->device, &context->device, request->wait_count,
                                 request->wait_list);
  for (cl_uint i = 0; i < request->wait_count; i++) {
    cl_context owner = NULL;
    if (request->wait_list[i])
      CLMVI_TRY(CLMVI_CALL(clGetEventInfo, request->wait_list[i], CL_EVENT_CONTEXT,
                           sizeof(cl_context), &owner, NULL));
    size_t first = 0;
    while (first < party->count && party->members[first].halo->context->device.opencl != owner)
      first++;
    if (first == party->count)
      return clmvi_fail(CLMV_ERROR_FOREIGN, "wait_list[%u] is no event of a halo's cl_context", i);
    if (owner != context->device.opencl)
      continue;
    CLMVI_TRY(clmvi_wait_event_check(request->wait_list, i));
    CLMVI_TRY(clmvi_chain_also_wait(&member->chain, request->wait_list[i]));
  }
  return CL_SUCCESS;
}

static cl_int admit(const clmvi_party *party, size_t rank, const clmvi_request *request) {
  clmvi_member *member = &party->members[rank];
  clmv_halo halo = member->halo;
  const bool mixed = halo->link == CLMVI_LINK_HOST;
  CLMVI_TRY(check_turn(halo, request->call));
  if (!halo->serves_stencil && request->call != CLMVI_CALL_END)
    CLMVI_TRY(clmvi_ledger_poll(halo->context->ledger));
  member->exchange = halo->begun;
  if (!halo->begun)
    CLMVI_TRY(clmvi_exchange_get(halo, request->selection, request->stage, &member->exchange));
  CLMVI_TRY(clmvi_chain_begin(&member->chain, &halo->context->device, &halo->calls,
                              request->queues[rank], mixed ? 0 : request->wait_count,
                              mixed ? NULL : request->wait_list,
                              request->events ? &request->events[rank] : NULL));
  return mixed ? take_events(party, rank, request) : CL_SUCCESS;
}

static cl_int flush(const clmvi_party *party) {
  for (size_t rank = 0; rank < party->count; rank++)
    CLMVI_TRY(CLMVI_CALL(clFlush, party->members[rank].chain.queue));
  return CL_SUCCESS;
}

static cl_int perform(clmvi_party *party, const clmvi_request *request) {
  const clmvi_call call = request->call;
  clmvi_member *first = party->members;
  if (call == CLMVI_CALL_PACK || call == CLMVI_CALL_UNPACK) {
    clmv_plan plan = clmvi_round_of(first->exchange, request->stage)
                         ->plans[call == CLMVI_CALL_PACK ? CLMVI_SEND : CLMVI_RECEIVE];
    return plan ? clmvi_plan_run(plan, &first->chain) : CL_SUCCESS;
  }
  party->aside = call == CLMVI_CALL_BEGIN || call == CLMVI_CALL_END;
  for (int i = 0; i < first->exchange->count; i++) {
    const clmv_stage stage = first->exchange->rounds[i].stage;
    if (call != CLMVI_CALL_END)
      CLMVI_TRY(clmvi_traffic_start(party, stage));
    CLMVI_TRY(call == CLMVI_CALL_BEGIN ? flush(party) : clmvi_traffic_finish(party, stage));
  }
  return CL_SUCCESS;
}

/* After a failure no update has begun, and no command is left that touches host memory or that is
 * on the side queue. */
static void abort_call(clmvi_member *member, clmvi_call call) {
  clmv_halo halo = member->halo;
  const bool on_host =
      halo->ports[CLMVI_SEND].pinned.host || clmvi_script_uses_host(&halo->anchor->script);
  halo->begun = NULL;
  if (on_host)
    clmvi_chain_drain(&member->chain);
  if (halo->side_queue && (on_host || call == CLMVI_CALL_END))
    clmvi_queue_finish(halo->side_queue);
}

static void stop_listening(clmv_halo halo, const clmvi_exchange *update) {
  if (update->rounds->requests)
    halo->transport->calls->cancel(update->rounds->requests);
}

/* After a call that was admitted has failed. The other ranks have agreed to it unless it is a
 * begin, and wait for the rounds that are left. */
static void tell_ranks(const clmvi_member *member, clmvi_call call, cl_int status) {
  clmv_halo halo = member->halo;
  if (call == CLMVI_CALL_BEGIN) {
    stop_listening(halo, member->exchange);
    clmvi_halo_consent(halo, call, NULL, status);
    return;
  }
  int64_t delivered = halo->transport->rounds;
  for (int i = 0; i < member->exchange->count; i++) {
    const clmvi_round *round = &member->exchange->rounds[i];
    if (round->requests && delivered-- <= 0)
      clmvi_traffic_give_up(halo, round);
  }
  halo->transport->calls->keep_failure(halo->transport, status);
}

static cl_int seal(clmvi_member *member) {
  /* A dense transfer of a pinned field has not blocked by itself. */
  if (clmvi_script_uses_host(&member->halo->anchor->script))
    CLMVI_TRY(clmvi_chain_wait(&member->chain, true));
  if (member->halo->in_place)
    CLMVI_TRY(clmvi_chain_share(&member->chain, &member->halo->latest));
  return clmvi_chain_seal(&member->chain);
}

static cl_int admit_all(const clmvi_party *party, const clmvi_request *request) {
  for (size_t rank = 0; rank < party->count; rank++) {
    const cl_int status = admit(party, rank, request);
    if (status != CL_SUCCESS && party->count > 1)
      clmvi_say_first("rank %zu: ", rank);
    CLMVI_TRY(status);
  }
  CLMVI_TRY(clmvi_party_check_writers(party, request->queues));
  /* What the caller has enqueued since the begin runs while the end waits. */
  return request->call == CLMVI_CALL_END ? flush(party) : CL_SUCCESS;
}

cl_int clmvi_party_call(clmvi_party *party, const clmvi_request *request) {
  const clmvi_call call = request->call;
  const clmvi_member *first = party->members;
  const bool collective = call < CLMVI_CALL_PACK && clmvi_halo_asks_ranks(first->halo);
  for (size_t rank = 0; rank < party->count; rank++)
    pthread_mutex_lock(&party->members[rank].halo->lock);
  cl_int status = admit_all(party, request);
  if (collective)
    status = clmvi_halo_consent(first->halo, call, first->exchange, status);
  const bool admitted = status == CL_SUCCESS;
  if (admitted)
    status = perform(party, request);
  for (size_t rank = 0; rank < party->count && status == CL_SUCCESS; rank++)
    status = seal(&party->members[rank]);
  for (size_t rank = 0; rank < party->count; rank++) {
    clmvi_member *member = &party->members[rank];
    if (status == CL_SUCCESS)
      member->halo->begun = call == CLMVI_CALL_BEGIN ? member->exchange : NULL;
    else if (admitted)
      abort_call(member, call);
    clmvi_chain_end(&member->chain, status);
  }
  if (collective && admitted && status != CL_SUCCESS)
    tell_ranks(first, call, status);
  for (size_t rank = 0; rank < party->count; rank++)
    pthread_mutex_unlock(&party->members[rank].halo->lock);
  return status;
}

void clmvi_halo_cancel(clmv_halo halo) {
  stop_listening(halo, halo->begun);
  abort_call(&(clmvi_member){.halo = halo}, CLMVI_CALL_END);
}

void clmvi_halo_give_up(clmv_halo halo, const clmv_halo_selection *selection) {
  pthread_mutex_lock(&halo->lock);
  abort_call(&(clmvi_member){.halo = halo}, CLMVI_CALL_END);
  clmvi_exchange *update = NULL;
  if (clmvi_exchange_get(halo, selection, CLMV_STAGE_UPDATE, &update) == CL_SUCCESS &&
      update->rounds->requests)
    clmvi_traffic_give_up(halo, update->rounds);
  pthread_mutex_unlock(&halo->lock);
}

static cl_int call_alone(clmv_halo halo, clmvi_request request) {
  CLMVI_TRY(clmvi_halo_require(halo, true));
  if (halo->link >= CLMVI_LINK_HOST)
    return clmvi_fail(CLMV_ERROR_STATE, "the halo is in a group: enqueue the group's calls");
  clmvi_member member = {.halo = halo};
  return clmvi_party_call(&(clmvi_party){.members = &member, .count = 1}, &request);
}

cl_int clmv_enqueue_halo_update(clmv_halo halo, cl_command_queue queue,
                                const clmv_halo_selection *selection, cl_uint wait_count,
                                const cl_event *wait_list, cl_event *event) {
  return call_alone(halo, (clmvi_request){CLMVI_CALL_UPDATE, CLMV_STAGE_UPDATE, &queue, selection,
                                          wait_count, wait_list, event});
}

cl_int clmv_enqueue_halo_begin(clmv_halo halo, cl_command_queue queue,
                               const clmv_halo_selection *selection, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event) {
  return call_alone(halo, (clmvi_request){CLMVI_CALL_BEGIN, CLMV_STAGE_UPDATE, &queue, selection,
                                          wait_count, wait_list, event});
}

cl_int clmv_enqueue_halo_end(clmv_halo halo, cl_command_queue queue, cl_uint wait_count,
                             const cl_event *wait_list, cl_event *event) {
  return call_alone(halo, (clmvi_request){CLMVI_CALL_END, CLMV_STAGE_UPDATE, &queue, NULL,
                                          wait_count, wait_list, event});
}

cl_int clmv_enqueue_halo_accumulate(clmv_halo halo, cl_command_queue queue,
                                    const clmv_halo_selection *selection, cl_uint wait_count,
                                    const cl_event *wait_list, cl_event *event) {
  return call_alone(halo, (clmvi_request){CLMVI_CALL_ACCUMULATE, CLMV_STAGE_ACCUMULATE, &queue,
                                          selection, wait_count, wait_list, event});
}

cl_int clmv_enqueue_halo_pack(clmv_halo halo, cl_command_queue queue,
                              const clmv_halo_selection *selection, clmv_stage stage,
                              cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
  return call_alone(halo, (clmvi_request){CLMVI_CALL_PACK, stage, &queue, selection, wait_count,
                                          wait_list, event});
}

cl_int clmv_enqueue_halo_unpack(clmv_halo halo, cl_command_queue queue,
                                const clmv_halo_selection *selection, clmv_stage stage,
                                cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
  return call_alone(halo, (clmvi_request){CLMVI_CALL_UNPACK, stage, &queue, selection, wait_count,
                                          wait_list, event});
}
