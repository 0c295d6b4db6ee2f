/* What a built halo tells about its messages and plans. */
#include "halo/run/state.h"

#include "copy/plan.h"

static size_t launches_of(clmv_plan plan) {
  return plan ? clmvi_script_info(&plan->script).launches : 0;
}

/* `message` may be NULL. */
static cl_int describe(clmv_halo halo, const clmvi_round *round, clmv_halo_info *info, size_t index,
                       clmv_halo_message *message) {
  const size_t held = 2 * (size_t)halo->port_bytes;
  *info = (clmv_halo_info){.pack_launches = launches_of(round->plans[CLMVI_SEND]),
                           .unpack_launches = launches_of(round->plans[CLMVI_RECEIVE]),
                           .messages = round->messages.count,
                           .send_buffer = halo->ports[CLMVI_SEND].buffer,
                           .receive_buffer = halo->ports[CLMVI_RECEIVE].buffer,
                           .send_bytes = (size_t)round->bytes[CLMVI_SEND],
                           .receive_bytes = (size_t)round->bytes[CLMVI_RECEIVE],
                           .device_bytes = halo->in_place ? 0 : held,
                           .pinned_bytes = halo->ports[CLMVI_SEND].pinned.host ? held : 0};
  for (size_t i = 0; i < round->messages.count; i++)
    info->mailboxes += clmvi_halo_mailbox(halo, &round->messages.items[i]) != NULL;
  for (int peer = 0; halo->mailboxes && peer < halo->block.peer_count; peer++)
    info->pinned_bytes += (size_t)halo->mailboxes[peer].slots.size;
  if (!message)
    return CL_SUCCESS;
  if (index >= round->messages.count)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "index is %zu, and the stage has %zu messages", index,
                      round->messages.count);
  return clmvi_sized_write(message, &round->messages.items[index], sizeof *message, "message");
}

static cl_int query(clmv_halo halo, const clmv_halo_selection *selection, clmv_stage stage,
                    clmv_halo_info *info, size_t index, clmv_halo_message *message) {
  CLMVI_TRY(clmvi_halo_require(halo, true));
  clmvi_exchange *exchange = NULL;
  pthread_mutex_lock(&halo->lock);
  cl_int status = clmvi_exchange_get(halo, selection, stage, &exchange);
  if (status == CL_SUCCESS)
    status = describe(halo, clmvi_round_of(exchange, stage), info, index, message);
  pthread_mutex_unlock(&halo->lock);
  return status;
}

cl_int clmv_halo_prepare(clmv_halo halo, const clmv_halo_selection *selection, clmv_stage stage) {
  clmv_halo_info unused;
  return query(halo, selection, stage, &unused, 0, NULL);
}

cl_int clmv_halo_get_info(clmv_halo halo, const clmv_halo_selection *selection, clmv_stage stage,
                          clmv_halo_info *info) {
  clmv_halo_info ours;
  CLMVI_TRY(query(halo, selection, stage, &ours, 0, NULL));
  return clmvi_sized_write(info, &ours, sizeof ours, "info");
}

cl_int clmv_halo_get_message(clmv_halo halo, const clmv_halo_selection *selection, clmv_stage stage,
                             size_t index, clmv_halo_message *message) {
  CLMVI_TRY(clmvi_require(message, "message"));
  clmv_halo_info unused;
  return query(halo, selection, stage, &unused, index, message);
}

static cl_int explain_plan(clmvi_bytes *text, const char *name, clmv_plan plan) {
  const char *steps = NULL;
  if (!plan)
    return CL_SUCCESS;
  CLMVI_TRY(clmv_plan_explain(plan, &steps));
  return clmvi_bytes_print(text, "%s: %s", name, steps);
}

static cl_int explain(clmv_halo halo, clmvi_bytes *text) {
  static const char *const links[] = {"by the caller", "over MPI", "through the host",
                                      "from device to device"};
  clmvi_exchange *update = NULL;
  CLMVI_TRY(clmvi_exchange_get(halo, NULL, CLMV_STAGE_UPDATE, &update));
  const clmvi_round *round = update->rounds;
  const size_t fields = halo->block.fields.count, count = round->messages.count;
  CLMVI_TRY(clmvi_bytes_print(text, "%zu field%s, %zu message%s\n", fields, fields == 1 ? "" : "s",
                              count, count == 1 ? "" : "s"));
  CLMVI_TRY(explain_plan(text, count ? "pack" : "fill", round->plans[CLMVI_SEND]));
  for (const clmv_halo_message *next = round->messages.items;
       count > 0 && next < round->messages.items + count; next++)
    CLMVI_TRY(clmvi_bytes_print(text, "rank %d: %zu bytes out and %zu in, %s\n", next->rank,
                                next->send_bytes, next->receive_bytes,
                                clmvi_halo_mailbox(halo, next) ? "through shared memory"
                                                               : links[halo->link]));
  return explain_plan(text, "unpack", round->plans[CLMVI_RECEIVE]);
}

cl_int clmv_halo_explain(clmv_halo halo, const char **text) {
  CLMVI_TRY(clmvi_halo_require(halo, true));
  CLMVI_TRY(clmvi_require(text, "text"));
  pthread_mutex_lock(&halo->lock);
  const cl_int status = halo->explanation.count ? CL_SUCCESS : explain(halo, &halo->explanation);
  if (status == CL_SUCCESS)
    *text = halo->explanation.items;
  else
    halo->explanation.count = 0;
  pthread_mutex_unlock(&halo->lock);
  return status;
}
