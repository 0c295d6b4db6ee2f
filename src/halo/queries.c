/* What a built halo tells about the messages and the plans of a round. */
#include "copy/explain.h"
#include "copy/plan.h"
#include "halo/run/exchanges.h"
#include "halo/run/ports.h"

static size_t launches_of(clmv_plan plan) {
  return plan ? clmvi_script_info(&plan->script).launches : 0;
}

static clmv_halo_info info_of(clmv_halo halo, const clmvi_round *round) {
  clmv_halo_info info = {.pack_launches = launches_of(round->plans[CLMVI_SEND]),
                         .unpack_launches = launches_of(round->plans[CLMVI_RECEIVE]),
                         .messages = round->messages.count,
                         .send_buffer = halo->ports[CLMVI_SEND].buffer,
                         .receive_buffer = halo->ports[CLMVI_RECEIVE].buffer,
                         .send_bytes = (size_t)round->bytes[CLMVI_SEND],
                         .receive_bytes = (size_t)round->bytes[CLMVI_RECEIVE]};
  const size_t both_ports = 2 * (size_t)halo->port_bytes;
  if (!halo->in_place)
    info.device_bytes = both_ports;
  if (halo->ports[CLMVI_SEND].pinned.host)
    info.pinned_bytes = both_ports;
  for (int peer = 0; halo->mailboxes && peer < halo->block.peer_count; peer++)
    info.pinned_bytes += (size_t)halo->mailboxes[peer].slots.size;
  for (size_t i = 0; i < round->messages.count; i++)
    info.mailboxes += clmvi_mailbox_of(halo, &round->messages.items[i]) != NULL;
  return info;
}

/* Builds the round if need be. After a success the caller holds the halo's lock. */
static cl_int lock_round(clmv_halo halo, const clmv_halo_selection *selection,
                         clmvi_round_kind kind, const clmvi_round **round) {
  CLMVI_TRY(clmvi_halo_require(halo, true));
  clmvi_exchange *exchange = NULL;
  clmvi_mutex_lock(&halo->lock);
  const cl_int status = clmvi_exchange_get(halo, selection, kind, &exchange);
  if (status == CL_SUCCESS)
    *round = clmvi_round_of(exchange, kind);
  else
    clmvi_mutex_unlock(&halo->lock);
  return status;
}

cl_int clmv_halo_prepare(clmv_halo halo, const clmv_halo_selection *selection, clmv_stage stage) {
  const clmvi_round *round = NULL;
  CLMVI_TRY(lock_round(halo, selection, stage, &round));
  clmvi_mutex_unlock(&halo->lock);
  return CL_SUCCESS;
}

cl_int clmv_halo_get_info(clmv_halo halo, const clmv_halo_selection *selection, clmv_stage stage,
                          clmv_halo_info *info) {
  const clmvi_round *round = NULL;
  CLMVI_TRY(lock_round(halo, selection, stage, &round));
  const clmv_halo_info ours = info_of(halo, round);
  clmvi_mutex_unlock(&halo->lock);
  return clmvi_sized_write(info, &ours, sizeof ours, "info");
}

static cl_int copy_message(const clmvi_message_list *messages, size_t index,
                           clmv_halo_message *message) {
  if (index >= messages->count)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "index is %zu, and the stage has %zu messages", index,
                      messages->count);
  return clmvi_sized_write(message, &messages->items[index], sizeof *message, "message");
}

cl_int clmv_halo_get_message(clmv_halo halo, const clmv_halo_selection *selection, clmv_stage stage,
                             size_t index, clmv_halo_message *message) {
  CLMVI_TRY(clmvi_require(message, "message"));
  const clmvi_round *round = NULL;
  CLMVI_TRY(lock_round(halo, selection, stage, &round));
  const cl_int status = copy_message(&round->messages, index, message);
  clmvi_mutex_unlock(&halo->lock);
  return status;
}
