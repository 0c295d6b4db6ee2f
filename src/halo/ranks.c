/* Builds a halo with the ranks of a transport. They agree after each part, so that all make the
 * same collective calls whatever fails. */
#include "halo/build.h"
#include "halo/geometry/effects.h"
#include "halo/geometry/handshake.h"
#include "halo/run/agreement.h"
#include "halo/run/ports.h"

#include <stdlib.h>

static cl_int introduce(clmv_halo halo, const clmvi_transport *transport,
                        clmvi_handshake **handshake, size_t *bytes) {
  CLMVI_TRY(clmvi_halo_require(halo, false));
  if (halo->block.neighbours.axes == 0 && transport->axes > 0)
    CLMVI_TRY(clmvi_neighbours_from_grid(&halo->block.neighbours, transport->axes,
                                         transport->blocks, transport->periodic, transport->rank));
  CLMVI_TRY(clmvi_halo_settle(halo, transport->rank, transport->ranks));
  CLMVI_TRY(clmvi_handshake_make(&halo->block, handshake, bytes));
  (*handshake)->address = clmvi_address_make(clmvi_halo_facts(halo), halo);
  return CL_SUCCESS;
}

static cl_int meet_neighbours(clmv_halo halo, const clmvi_handshake *handshake, size_t bytes) {
  clmvi_block *block = &halo->block;
  void *handshakes[CLMVI_DIRECTIONS] = {0};
  const cl_int status = halo->transport->calls->shake_hands(
      halo->transport, handshake, bytes, block->peer_count, block->peers, handshakes);
  for (int peer = 0; peer < block->peer_count; peer++)
    block->handshakes[peer] = handshakes[peer];
  CLMVI_TRY(status);
  int64_t longest[CLMVI_DIRECTIONS] = {0};
  CLMVI_TRY(clmvi_halo_reserve(halo, CLMVI_LINK_TRANSPORT, longest));
  return clmvi_ports_open_mailboxes(halo, handshake->address, longest);
}

static cl_int join(clmv_halo halo, const clmvi_handshake *handshake, size_t bytes) {
  clmvi_transport *transport = halo->transport;
  enum { RULES, HAS_UNUSED, TERMS };
  clmvi_terms terms = {TERMS, .own = {[RULES] = clmvi_block_hash_rules(&halo->block),
                                      [HAS_UNUSED] = halo->unused.status != CL_SUCCESS}};
  cl_int status =
      transport->calls->agree(transport, meet_neighbours(halo, handshake, bytes), &terms);
  clmvi_ports_settle_mailboxes(halo);
  CLMVI_TRY(status);
  /* A setting may be meant for another block, unless all have the same rules or none uses it. */
  if (!clmvi_terms_differ(&terms, RULES) || terms.least[HAS_UNUSED])
    status = clmvi_halo_refuse_unused(halo);
  if (status == CL_SUCCESS)
    status = clmvi_halo_prepare_update(halo);
  return clmvi_ranks_agree(transport, status);
}

cl_int clmv_impl_halo_build(clmv_halo halo, clmvi_transport *transport) {
  clmvi_handshake *handshake = NULL;
  size_t bytes = 0;
  const cl_int own = introduce(halo, transport, &handshake, &bytes);
  cl_int status = clmvi_ranks_agree(transport, own);
  if (status == CL_SUCCESS && own == CL_SUCCESS) {
    halo->transport = transport;
    status = join(halo, handshake, bytes);
    halo->built = status == CL_SUCCESS;
    if (clmvi_halo_asks_ranks(halo))
      transport->calls->allow_refusals(transport);
  } else {
    transport->calls->release(transport);
  }
  free(handshake);
  return clmvi_halo_remember(halo, status);
}
