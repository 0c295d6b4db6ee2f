/* Describes a halo's update for people to read. */
#include "halo/run/exchanges.h"
#include "halo/run/ports.h"

static cl_int explain_plan(clmvi_bytes *text, const char *name, clmv_plan plan) {
  const char *commands = NULL;
  if (!plan)
    return CL_SUCCESS;
  CLMVI_TRY(clmv_plan_explain(plan, &commands));
  return clmvi_bytes_print(text, "%s: %s", name, commands);
}

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static const char *way_of(clmv_halo halo, const clmv_halo_message *message) {
  static const char *const links[] = {[CLMVI_LINK_NONE] = "by the caller",
                                      [CLMVI_LINK_TRANSPORT] = "over MPI",
                                      [CLMVI_LINK_HOST] = "through the host",
                                      [CLMVI_LINK_DEVICE] = "from device to device"};
  if (clmvi_mailbox_of(halo, message))
    return "through shared memory";
  return links[halo->link];
}

static cl_int explain(clmv_halo halo, clmvi_bytes *text) {
  clmvi_exchange *update = NULL;
  CLMVI_TRY(clmvi_exchange_get(halo, NULL, CLMV_STAGE_UPDATE, &update));
  const clmvi_round *round = &update->rounds[0];
  const size_t fields = halo->block.fields.count;
  const size_t messages = round->messages.count;
  CLMVI_TRY(clmvi_bytes_print(text, "%zu field%s, %zu message%s\n", fields, plural(fields),
                              messages, plural(messages)));
  CLMVI_TRY(explain_plan(text, messages > 0 ? "pack" : "fill", round->plans[CLMVI_SEND]));
  for (size_t i = 0; i < messages; i++) {
    const clmv_halo_message *next = &round->messages.items[i];
    CLMVI_TRY(clmvi_bytes_print(text, "rank %d: %zu bytes out and %zu in, %s\n", next->rank,
                                next->send_bytes, next->receive_bytes, way_of(halo, next)));
  }
  return explain_plan(text, "unpack", round->plans[CLMVI_RECEIVE]);
}

cl_int clmv_halo_explain(clmv_halo halo, const char **text) {
  CLMVI_TRY(clmvi_halo_require(halo, true));
  CLMVI_TRY(clmvi_require(text, "text"));
  clmvi_mutex_lock(&halo->lock);
  cl_int status = CL_SUCCESS;
  if (halo->explanation.count == 0)
    status = explain(halo, &halo->explanation);
  if (status == CL_SUCCESS)
    *text = halo->explanation.items;
  else
    halo->explanation.count = 0;
  clmvi_mutex_unlock(&halo->lock);
  return status;
}
