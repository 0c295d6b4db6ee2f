/* A call locks its halos, admits each, lets the ranks agree, runs the rounds and hands out the
 * events. Nothing is written until all have been admitted and have agreed. */
#include "halo/run/call.h"

#include "halo/run/agreement.h"
#include "halo/run/exchanges.h"
#include "halo/run/recovery.h"

static bool carries_messages(clmvi_call_kind call) {
  return call != CLMVI_CALL_PACK && call != CLMVI_CALL_UNPACK;
}

static cl_int check_turn(clmv_halo halo, clmvi_call_kind call) {
  if (call == CLMVI_CALL_END && !halo->begun)
    return clmvi_fail(CLMV_ERROR_STATE, "no update has begun");
  if (call != CLMVI_CALL_END && halo->begun)
    return clmvi_fail(CLMV_ERROR_STATE, "an update has begun, and has not ended");
  if (carries_messages(call) && halo->link == CLMVI_LINK_NONE && halo->port_bytes > 0)
    return clmvi_fail(CLMV_ERROR_STATE,
                      "the halo has neighbours and no transport: pack, carry the messages and "
                      "unpack, or build it in a group or over MPI");
  return CL_SUCCESS;
}

static bool has_member_in(const clmvi_members *members, cl_context opencl) {
  for (size_t rank = 0; rank < members->count; rank++)
    if (members->items[rank].halo->context->device.opencl == opencl)
      return true;
  return false;
}

/* With several cl_contexts, a member waits for the events of its own. */
static cl_int take_own_events(const clmvi_call *call, const clmvi_members *members,
                              clmvi_member *member) {
  const clmvi_device *device = &member->halo->context->device;
  if ((call->wait_count > 0) != (call->wait_list != NULL))
    return clmvi_wait_list_check(device, device, call->wait_count, call->wait_list);
  for (cl_uint i = 0; i < call->wait_count; i++) {
    cl_context owner = NULL;
    if (call->wait_list[i])
      CLMVI_TRY(CLMVI_CALL(clGetEventInfo, call->wait_list[i], CL_EVENT_CONTEXT, sizeof(cl_context),
                           &owner, NULL));
    if (!has_member_in(members, owner))
      return clmvi_fail(CLMV_ERROR_FOREIGN, "wait_list[%u] is no event of a halo's cl_context", i);
    if (owner != device->opencl)
      continue;
    CLMVI_TRY(clmvi_wait_event_check(call->wait_list, i));
    CLMVI_TRY(clmvi_chain_also_wait(&member->chain, call->wait_list[i]));
  }
  return CL_SUCCESS;
}

static cl_int begin_chain(const clmvi_call *call, const clmvi_members *members, size_t rank) {
  clmvi_member *member = &members->items[rank];
  clmv_halo halo = member->halo;
  const clmvi_device *device = &halo->context->device;
  cl_command_queue queue = call->queues[rank];
  cl_event *event = call->events ? &call->events[rank] : NULL;
  if (halo->link != CLMVI_LINK_HOST)
    return clmvi_chain_begin(&member->chain, device, &halo->calls, queue, call->wait_count,
                             call->wait_list, event);
  CLMVI_TRY(clmvi_chain_begin(&member->chain, device, &halo->calls, queue, 0, NULL, event));
  return take_own_events(call, members, member);
}

/* Checks the call for one member, and gives that its exchange and its chain. */
static cl_int admit(const clmvi_call *call, const clmvi_members *members, size_t rank) {
  clmvi_member *member = &members->items[rank];
  clmv_halo halo = member->halo;
  CLMVI_TRY(check_turn(halo, call->kind));
  if (!halo->serves_stencil && call->kind != CLMVI_CALL_END)
    CLMVI_TRY(clmvi_ledger_poll(halo->context->ledger));
  member->exchange = halo->begun;
  if (!halo->begun)
    CLMVI_TRY(clmvi_exchange_get(halo, call->selection, call->round, &member->exchange));
  return begin_chain(call, members, rank);
}

static cl_int flush(const clmvi_members *members) {
  for (size_t rank = 0; rank < members->count; rank++)
    CLMVI_TRY(CLMVI_CALL(clFlush, members->items[rank].chain.queue));
  return CL_SUCCESS;
}

static cl_int admit_all(const clmvi_call *call, clmvi_members *members) {
  for (size_t rank = 0; rank < members->count; rank++) {
    const cl_int status = admit(call, members, rank);
    if (status != CL_SUCCESS && members->count > 1)
      clmvi_say_first("rank %zu: ", rank);
    CLMVI_TRY(status);
  }
  if (members->count > 1) {
    CLMVI_TRY(clmvi_writers_check_apart(&members->writers, members->items, members->count));
    CLMVI_TRY(clmvi_writers_check_queues(&members->writers, call->queues));
  }
  /* What the caller has enqueued since the begin runs while the end waits. */
  if (call->kind == CLMVI_CALL_END)
    return flush(members);
  return CL_SUCCESS;
}

static cl_int run_rounds(const clmvi_call *call, const clmvi_members *members) {
  clmvi_member *first = &members->items[0];
  if (!carries_messages(call->kind)) {
    const clmvi_way way = call->kind == CLMVI_CALL_PACK ? CLMVI_SEND : CLMVI_RECEIVE;
    return clmvi_round_run_plan(clmvi_round_of(first->exchange, call->round), way, &first->chain);
  }
  clmvi_traffic traffic = {.members = members->items,
                           .count = members->count,
                           .aside = call->kind == CLMVI_CALL_BEGIN || call->kind == CLMVI_CALL_END};
  for (; traffic.round < first->exchange->count; traffic.round++) {
    if (call->kind != CLMVI_CALL_END)
      CLMVI_TRY(clmvi_traffic_start(&traffic));
    if (call->kind == CLMVI_CALL_BEGIN)
      CLMVI_TRY(flush(members));
    else
      CLMVI_TRY(clmvi_traffic_finish(&traffic));
  }
  return CL_SUCCESS;
}

/* All that can still fail, so that the members get their events together or not at all. */
static cl_int seal(clmvi_member *member) {
  /* A dense transfer of a pinned field has not blocked by itself. */
  if (clmvi_halo_has_host_fields(member->halo))
    CLMVI_TRY(clmvi_chain_wait(&member->chain, true));
  if (member->halo->in_place)
    CLMVI_TRY(clmvi_chain_share(&member->chain, &member->halo->latest));
  return clmvi_chain_seal(&member->chain);
}

static cl_int perform(const clmvi_call *call, const clmvi_members *members) {
  CLMVI_TRY(run_rounds(call, members));
  for (size_t rank = 0; rank < members->count; rank++)
    CLMVI_TRY(seal(&members->items[rank]));
  return CL_SUCCESS;
}

/* After a call that was admitted has failed. The other ranks have agreed to it unless it is a
 * begin, and wait for the rounds that are left. */
static void tell_ranks(const clmvi_member *member, clmvi_call_kind call, cl_int status) {
  clmv_halo halo = member->halo;
  if (call == CLMVI_CALL_BEGIN) {
    clmvi_halo_stop_listening(halo, member->exchange);
    clmvi_halo_agree(halo, call, NULL, status);
  } else {
    clmvi_halo_give_up_rounds(halo, member->exchange);
    halo->transport->calls->keep_failure(halo->transport, status);
  }
}

static cl_int run_locked(const clmvi_call *call, clmvi_members *members) {
  const clmvi_member *first = &members->items[0];
  const bool is_collective = carries_messages(call->kind) && clmvi_halo_asks_ranks(first->halo);
  cl_int status = admit_all(call, members);
  if (is_collective)
    status = clmvi_halo_agree(first->halo, call->kind, first->exchange, status);
  const bool admitted = status == CL_SUCCESS;
  if (admitted)
    status = perform(call, members);
  for (size_t rank = 0; rank < members->count; rank++) {
    clmvi_member *member = &members->items[rank];
    if (status == CL_SUCCESS)
      member->halo->begun = call->kind == CLMVI_CALL_BEGIN ? member->exchange : NULL;
    else if (admitted)
      clmvi_member_abort(member, call->kind);
    clmvi_chain_end(&member->chain, status);
  }
  if (is_collective && admitted && status != CL_SUCCESS)
    tell_ranks(first, call->kind, status);
  return status;
}

cl_int clmvi_call_run(const clmvi_call *call, clmvi_members *members) {
  for (size_t rank = 0; rank < members->count; rank++) {
    clmvi_member *member = &members->items[rank];
    clmvi_mutex_lock(&member->halo->lock);
    member->exchange = NULL;
    member->chain = (clmvi_chain){0};
  }
  const cl_int status = run_locked(call, members);
  for (size_t rank = 0; rank < members->count; rank++)
    clmvi_mutex_unlock(&members->items[rank].halo->lock);
  return status;
}
