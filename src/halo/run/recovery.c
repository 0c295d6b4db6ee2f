/* Waits for what a failed call has left running, and takes back or gives up its messages. */
#include "halo/run/recovery.h"

#include "halo/run/exchanges.h"

static void finish_side_queue(clmv_halo halo) {
  if (halo->side_queue)
    clmvi_queue_finish(halo->side_queue);
}

void clmvi_member_abort(const clmvi_member *member, clmvi_call_kind call) {
  clmv_halo halo = member->halo;
  const bool on_host = halo->ports[CLMVI_SEND].pinned.host || clmvi_halo_has_host_fields(halo);
  halo->begun = NULL;
  if (on_host)
    clmvi_chain_drain(&member->chain);
  if (on_host || call == CLMVI_CALL_END)
    finish_side_queue(halo);
}

void clmvi_halo_stop_listening(clmv_halo halo, const clmvi_exchange *update) {
  if (update->rounds[0].requests)
    halo->transport->calls->cancel(update->rounds[0].requests);
}

void clmvi_halo_cancel(clmv_halo halo) {
  clmvi_halo_stop_listening(halo, halo->begun);
  halo->begun = NULL;
  finish_side_queue(halo);
}

static void give_up_round(clmv_halo halo, const clmvi_round *round) {
  /* The neighbours' messages still come, and an earlier call may read where they go. */
  cl_event reader = halo->in_place ? halo->latest : halo->ports[CLMVI_RECEIVE].ready;
  if (reader)
    clmvi_event_wait(reader);
  halo->transport->calls->give_up(round->requests);
}

void clmvi_halo_give_up_rounds(clmv_halo halo, const clmvi_exchange *exchange) {
  int64_t delivered = halo->transport->rounds;
  for (int i = 0; i < exchange->count; i++) {
    const clmvi_round *round = &exchange->rounds[i];
    if (!round->requests)
      continue;
    if (delivered > 0)
      delivered--;
    else
      give_up_round(halo, round);
  }
}

void clmvi_halo_give_up(clmv_halo halo, const clmv_halo_selection *selection) {
  clmvi_mutex_lock(&halo->lock);
  halo->begun = NULL;
  finish_side_queue(halo);
  clmvi_exchange *update = NULL;
  const cl_int status = clmvi_exchange_get(halo, selection, CLMV_STAGE_UPDATE, &update);
  if (status == CL_SUCCESS && update->rounds[0].requests)
    give_up_round(halo, &update->rounds[0]);
  clmvi_mutex_unlock(&halo->lock);
}
