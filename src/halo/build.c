/* Building a halo: alone, or with the ranks of a transport. */
#include "copy/plan.h"
#include "halo/geometry/effects.h"
#include "halo/run/agreement.h"

#include <limits.h>
#include <stdlib.h>

cl_int clmvi_halo_settle(clmv_halo halo, int rank, int ranks) {
  clmvi_neighbours *around = &halo->block.neighbours;
  if (around->axes == 0 && ranks > 1)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "there are %d ranks, and no Cartesian grid or named neighbours", ranks);
  if (around->on_grid && around->rank != rank)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the halo's grid gives it the rank %d", around->rank);
  around->rank = rank;
  return clmvi_block_settle(&halo->block, ranks);
}

cl_int clmvi_halo_refuse_unused(clmv_halo halo) {
  return clmvi_sticky_error_require(&halo->unused, "halo", false, false);
}

/* Both ports get the size of the largest stage, since an accumulation reverses the messages.
 * `largest` gets the longest message to or from each peer. */
static cl_int size_ports(clmv_halo halo, int64_t *largest) {
  cl_int status = CL_SUCCESS;
  for (clmv_stage stage = 0; stage <= CLMV_STAGE_LAST && status == CL_SUCCESS; stage++) {
    clmvi_post post = {.block = &halo->block, .stage = stage};
    CLMVI_TRY(clmvi_choice_read(&post.choice, &halo->block, NULL));
    status = clmvi_post_lay_out(&post);
    halo->port_bytes = clmvi_max(halo->port_bytes, post.bytes[CLMVI_SEND]);
    for (size_t i = 0; i < post.messages.count; i++) {
      const clmv_halo_message *next = &post.messages.items[i];
      int64_t *bytes = &largest[clmvi_block_peer(&halo->block, next->rank)];
      *bytes =
          clmvi_max(*bytes, clmvi_max((int64_t)next->send_bytes, (int64_t)next->receive_bytes));
    }
    free(post.messages.items);
    free(post.offsets);
  }
  return status;
}

static cl_int open_port(clmv_halo halo, clmvi_port *port) {
  clmv_context context = halo->context;
  if (halo->link == CLMVI_LINK_TRANSPORT || halo->link == CLMVI_LINK_HOST)
    CLMVI_TRY(clmvi_pinned_create(&context->device, halo->port_bytes, &port->pinned));
  const clmvi_facts *facts = &halo->anchor->script.facts;
  halo->in_place = port->pinned.host && facts->shares_host_memory && facts->maps_in_place;
  cl_int status = CL_SUCCESS;
  if (halo->in_place)
    port->buffer = clCreateBuffer(context->device.opencl, CL_MEM_USE_HOST_PTR,
                                  (size_t)halo->port_bytes, port->pinned.host, &status);
  else
    CLMVI_TRY(clmvi_buffer_create(&context->device, CL_MEM_READ_WRITE, halo->port_bytes, NULL,
                                  &port->buffer));
  CLMVI_TRY(clmvi_opencl(status, "clCreateBuffer"));
  return clmvi_buffer_commit(&context->device, port->buffer);
}

static cl_int open_ports(clmv_halo halo) {
  clmv_context context = halo->context;
  CLMVI_TRY(open_port(halo, &halo->ports[CLMVI_SEND]));
  CLMVI_TRY(open_port(halo, &halo->ports[CLMVI_RECEIVE]));
  cl_int status = CL_SUCCESS;
  if (halo->link != CLMVI_LINK_NONE)
    halo->side_queue = clCreateCommandQueue(context->device.opencl, context->device.id, 0, &status);
  return clmvi_opencl(status, "clCreateCommandQueue");
}

static cl_int reserve(clmv_halo halo, clmvi_link link, int64_t *largest) {
  halo->link = link;
  if (link != CLMVI_LINK_NONE)
    CLMVI_TRY(clmvi_block_compare(&halo->block));
  CLMVI_TRY(clmvi_block_check_supply(&halo->block));
  if (!halo->serves_stencil)
    CLMVI_TRY(clmvi_block_check_effects(&halo->block));
  CLMVI_TRY(clmv_plan_build(halo->anchor));
  CLMVI_TRY(size_ports(halo, largest));
  return halo->port_bytes > 0 ? open_ports(halo) : CL_SUCCESS;
}

static cl_int prepare_update(clmv_halo halo) {
  clmvi_exchange *update = NULL;
  return clmvi_exchange_get(halo, NULL, CLMV_STAGE_UPDATE, &update);
}

cl_int clmvi_halo_equip(clmv_halo halo, clmvi_link link) {
  CLMVI_TRY(reserve(halo, link, (int64_t[CLMVI_DIRECTIONS]){0}));
  return prepare_update(halo);
}

cl_int clmv_halo_build(clmv_halo halo) {
  CLMVI_TRY(clmvi_halo_require(halo, false));
  CLMVI_TRY(clmvi_halo_remember(halo, clmvi_block_settle(&halo->block, INT_MAX)));
  CLMVI_TRY(clmvi_halo_remember(halo, clmvi_halo_refuse_unused(halo)));
  CLMVI_TRY(clmvi_halo_remember(halo, clmvi_halo_equip(halo, CLMVI_LINK_NONE)));
  halo->built = true;
  return CL_SUCCESS;
}

static cl_int introduce(clmv_halo halo, const clmvi_transport *transport, clmvi_card **card,
                        size_t *bytes) {
  CLMVI_TRY(clmvi_halo_require(halo, false));
  if (halo->block.neighbours.axes == 0 && transport->axes > 0)
    CLMVI_TRY(clmvi_neighbours_from_grid(&halo->block.neighbours, transport->axes,
                                         transport->blocks, transport->periodic, transport->rank));
  CLMVI_TRY(clmvi_halo_settle(halo, transport->rank, transport->ranks));
  CLMVI_TRY(clmvi_block_describe(&halo->block, card, bytes));
  (*card)->address = clmvi_address_make(&halo->anchor->script.facts, halo);
  return CL_SUCCESS;
}

static cl_int open_mailboxes(clmv_halo halo, clmvi_address own, const int64_t *largest) {
  const clmvi_block *block = &halo->block;
  if (block->peer_count == 0)
    return CL_SUCCESS;
  halo->mailboxes = calloc((size_t)block->peer_count, sizeof *halo->mailboxes);
  CLMVI_TRY(clmvi_allocated(halo->mailboxes, block->peer_count * sizeof *halo->mailboxes));
  for (int peer = 0; peer < block->peer_count; peer++) {
    const int side = block->neighbours.rank > block->peers[peer];
    clmvi_address pair[2];
    pair[side] = own;
    pair[!side] = block->cards[peer]->address;
    if (block->peers[peer] != block->neighbours.rank)
      clmvi_mailbox_open(&halo->mailboxes[peer], halo->context, pair, side, largest[peer]);
  }
  return CL_SUCCESS;
}

static cl_int meet(clmv_halo halo, const clmvi_card *card, size_t bytes) {
  clmvi_block *block = &halo->block;
  void *cards[CLMVI_DIRECTIONS] = {0};
  const cl_int status = halo->transport->calls->swap(halo->transport, card, bytes,
                                                     block->peer_count, block->peers, cards);
  for (int peer = 0; peer < block->peer_count; peer++)
    block->cards[peer] = cards[peer];
  CLMVI_TRY(status);
  int64_t largest[CLMVI_DIRECTIONS] = {0};
  CLMVI_TRY(reserve(halo, CLMVI_LINK_TRANSPORT, largest));
  return open_mailboxes(halo, card->address, largest);
}

static cl_int join(clmv_halo halo, const clmvi_card *card, size_t bytes) {
  clmvi_transport *transport = halo->transport;
  enum { RULES, HAS_UNUSED, TERMS };
  clmvi_terms terms = {TERMS, .own = {[RULES] = clmvi_block_hash_rules(&halo->block),
                                      [HAS_UNUSED] = halo->unused.status != CL_SUCCESS}};
  cl_int status = transport->calls->agree(transport, meet(halo, card, bytes), &terms);
  for (int peer = 0; halo->mailboxes && peer < halo->block.peer_count; peer++)
    clmvi_mailbox_settle(&halo->mailboxes[peer], halo->context);
  CLMVI_TRY(status);
  if (!clmvi_terms_differ(&terms, RULES) || terms.least[HAS_UNUSED])
    status = clmvi_halo_refuse_unused(halo);
  return clmvi_ranks_agree(transport, status == CL_SUCCESS ? prepare_update(halo) : status);
}

cl_int clmv_impl_halo_build(clmv_halo halo, clmvi_transport *transport) {
  clmvi_card *card = NULL;
  size_t bytes = 0;
  const cl_int own = introduce(halo, transport, &card, &bytes);
  cl_int status = clmvi_ranks_agree(transport, own);
  if (status == CL_SUCCESS && own == CL_SUCCESS) {
    halo->transport = transport;
    status = join(halo, card, bytes);
    halo->built = status == CL_SUCCESS;
    if (clmvi_halo_asks_ranks(halo))
      transport->calls->allow_refusals(transport);
  } else {
    transport->calls->release(transport);
  }
  free(card);
  return clmvi_halo_remember(halo, status);
}
