/* A message goes  field -(pack)- send buffer - ... - receive buffer -(unpack)- field.  Between the
 * buffers it takes a copy on the devices, or a download, the host's own way and an upload.
 *
 * Nothing overwrites a port that is in use: a round downloads only after the previous unpack, and
 * uploads only after its download has ended. Between devices, events do the same. */
#include "halo/run/traffic.h"

#include "copy/plan.h"
#include "halo/run/ports.h"

#include <string.h>

static const clmvi_round *round_of(const clmvi_traffic *traffic, size_t rank) {
  return &traffic->members[rank].exchange->rounds[traffic->round];
}

static const clmvi_port *port_of(const clmvi_traffic *traffic, int rank, clmvi_way way) {
  return &traffic->members[rank].halo->ports[way];
}

cl_int clmvi_round_run_plan(const clmvi_round *round, clmvi_way way, clmvi_chain *chain) {
  if (!round->plans[way])
    return CL_SUCCESS;
  return clmvi_plan_run(round->plans[way], chain);
}

static cl_int await(const clmvi_port *port) {
  if (!port->ready)
    return CL_SUCCESS;
  return CLMVI_CALL(clWaitForEvents, 1, &port->ready);
}

/* Whether the port has been filled, or is being filled, by a command that has not failed. */
static cl_int examine(const clmvi_port *port, bool *sound) {
  cl_int failure = CL_SUCCESS;
  if (port->ready)
    CLMVI_TRY(clmvi_event_failure(port->ready, &failure));
  *sound = port->ready && failure == CL_SUCCESS;
  return CL_SUCCESS;
}

/* Makes the next command wait for the contents of a port. */
static cl_int follow(clmvi_chain *chain, const clmvi_port *port) {
  bool sound = false;
  CLMVI_TRY(examine(port, &sound));
  if (!sound)
    return clmvi_fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                      "a command that carries the halo's messages has failed");
  return clmvi_chain_also_wait(chain, port->ready);
}

/* What the peer of a message sends to the member `rank`. */
static const clmv_halo_message *counterpart(const clmvi_traffic *traffic, size_t rank,
                                            const clmv_halo_message *message) {
  const clmv_halo_message *theirs = round_of(traffic, message->rank)->messages.items;
  while (theirs->rank != (int)rank)
    theirs++;
  return theirs;
}

/* Bytes of a port, and where the host has them. */
typedef struct range {
  size_t offset, bytes;
  char *host;
} range;

static range range_of(clmv_halo halo, const clmv_halo_message *message, clmvi_way way) {
  range found = {.offset = message->send_offset, .bytes = message->send_bytes};
  if (way == CLMVI_RECEIVE)
    found = (range){.offset = message->receive_offset, .bytes = message->receive_bytes};
  const clmvi_mailbox *mailbox = clmvi_mailbox_of(halo, message);
  if (mailbox)
    found.host = clmvi_mailbox_slot(mailbox);
  else
    found.host = halo->ports[way].pinned.host + found.offset;
  return found;
}

/* Downloads a range of the send port, or uploads one of the receive port. */
static cl_int transfer_range(clmv_halo halo, clmvi_way way, range part, clmvi_chain *chain) {
  if (part.bytes == 0)
    return CL_SUCCESS;
  cl_mem buffer = halo->ports[way].buffer;
  cl_int status = CL_SUCCESS;
  if (way == CLMVI_SEND)
    status = CLMVI_CALL(clEnqueueReadBuffer, chain->queue, buffer, CL_FALSE, part.offset,
                        part.bytes, part.host, CLMVI_LINK(chain, false));
  else
    status = CLMVI_CALL(clEnqueueWriteBuffer, chain->queue, buffer, CL_FALSE, part.offset,
                        part.bytes, part.host, CLMVI_LINK(chain, false));
  return clmvi_chain_advance(chain, status);
}

/* Messages that follow each other on the host too take one command. */
static cl_int transfer(const clmvi_traffic *traffic, size_t rank, clmvi_way way,
                       clmvi_chain *chain) {
  clmv_halo halo = traffic->members[rank].halo;
  const clmvi_message_list *messages = &round_of(traffic, rank)->messages;
  range part = {0};
  for (size_t i = 0; i < messages->count; i++) {
    const range next = range_of(halo, &messages->items[i], way);
    const bool continues =
        part.host && next.host == part.host + part.bytes && next.offset == part.offset + part.bytes;
    if (continues) {
      part.bytes += next.bytes;
    } else if (next.bytes > 0) {
      CLMVI_TRY(transfer_range(halo, way, part, chain));
      part = next;
    }
  }
  return transfer_range(halo, way, part, chain);
}

/* Copies a member's messages from its peers' send ports to its receive port, on the device. */
static cl_int fetch(const clmvi_traffic *traffic, size_t rank, clmvi_chain *chain) {
  clmv_halo halo = traffic->members[rank].halo;
  const clmvi_message_list *messages = &round_of(traffic, rank)->messages;
  /* Its own packing follows its previous unpacking, which reads the port. */
  CLMVI_TRY(follow(chain, &halo->ports[CLMVI_SEND]));
  for (size_t i = 0; i < messages->count; i++) {
    const clmv_halo_message *next = &messages->items[i];
    if (next->receive_bytes == 0)
      continue;
    const clmvi_port *source = port_of(traffic, next->rank, CLMVI_SEND);
    const size_t source_offset = counterpart(traffic, rank, next)->send_offset;
    CLMVI_TRY(follow(chain, source));
    const cl_int status = CLMVI_CALL(
        clEnqueueCopyBuffer, chain->queue, source->buffer, halo->ports[CLMVI_RECEIVE].buffer,
        source_offset, next->receive_offset, next->receive_bytes, CLMVI_LINK(chain, false));
    CLMVI_TRY(clmvi_chain_advance(chain, status));
  }
  return CL_SUCCESS;
}

static cl_int enqueue_copies(const clmvi_traffic *traffic, size_t rank, clmvi_way way,
                             clmvi_chain *chain) {
  if (traffic->members[rank].halo->link == CLMVI_LINK_DEVICE)
    return fetch(traffic, rank, chain);
  return transfer(traffic, rank, way, chain);
}

/* Takes the messages out of the send port or into the receive port, on the caller's queue or the
 * side queue, and sets the port's event. */
static cl_int serve_port(const clmvi_traffic *traffic, size_t rank, clmvi_way way) {
  clmvi_member *member = &traffic->members[rank];
  clmvi_port *port = &member->halo->ports[way];
  clmvi_chain side = {.queue = member->halo->side_queue, .in_order = true};
  clmvi_chain *chain = traffic->aside ? &side : &member->chain;
  cl_int status = CL_SUCCESS;
  if (traffic->aside && way == CLMVI_SEND)
    status = follow(chain, port);
  chain->wants_events = true;
  if (status == CL_SUCCESS)
    status = enqueue_copies(traffic, rank, way, chain);
  chain->wants_events = false;
  if (status == CL_SUCCESS)
    status = clmvi_chain_share(chain, &port->ready);
  return clmvi_chain_end(&side, status);
}

/* Posts the receives early, once the previous upload has left the port. If that has failed, it
 * reads nothing any more. */
static cl_int listen_early(clmv_halo halo, const clmvi_round *round) {
  const clmvi_port *port = &halo->ports[CLMVI_RECEIVE];
  bool sound = false;
  CLMVI_TRY(examine(port, &sound));
  if (sound)
    CLMVI_TRY(await(port));
  halo->transport->calls->listen(round->requests);
  return CL_SUCCESS;
}

/* Makes a member's packing wait until its peers have fetched the previous round from its port. */
static cl_int follow_readers(const clmvi_traffic *traffic, clmvi_member *member) {
  const clmvi_block *block = &member->halo->block;
  for (int peer = 0; peer < block->peer_count; peer++) {
    const clmvi_port *reader = port_of(traffic, block->peers[peer], CLMVI_RECEIVE);
    bool sound = false;
    CLMVI_TRY(examine(reader, &sound));
    if (sound)
      CLMVI_TRY(clmvi_chain_also_wait(&member->chain, reader->ready));
  }
  return CL_SUCCESS;
}

static cl_int pack(const clmvi_traffic *traffic, size_t rank) {
  clmvi_member *member = &traffic->members[rank];
  clmv_halo halo = member->halo;
  const clmvi_round *round = round_of(traffic, rank);
  if (round->messages.count == 0)
    return clmvi_round_run_plan(round, CLMVI_SEND, &member->chain);

  /* In place, the previous unpacking may still read what a receive would write. */
  if (round->requests && !halo->in_place)
    CLMVI_TRY(listen_early(halo, round));
  const bool direct = halo->link == CLMVI_LINK_DEVICE;
  if (direct && round->plans[CLMVI_SEND])
    CLMVI_TRY(follow_readers(traffic, member));
  const bool other_queues_read = direct || traffic->aside;
  member->chain.wants_events = other_queues_read;
  CLMVI_TRY(clmvi_round_run_plan(round, CLMVI_SEND, &member->chain));
  member->chain.wants_events = false;
  if (other_queues_read)
    CLMVI_TRY(clmvi_chain_share(&member->chain, &halo->ports[CLMVI_SEND].ready));
  if (direct)
    return CL_SUCCESS;
  return serve_port(traffic, rank, CLMVI_SEND);
}

cl_int clmvi_traffic_start(const clmvi_traffic *traffic) {
  for (size_t rank = 0; rank < traffic->count; rank++)
    CLMVI_TRY(pack(traffic, rank));
  return CL_SUCCESS;
}

/* Two ranks trade slots if their messages have met, whatever becomes of the others. */
static cl_int deliver(clmv_halo halo, const clmvi_round *round) {
  clmvi_mailbox *mailboxes[CLMVI_DIRECTIONS];
  bool met[CLMVI_DIRECTIONS] = {0};
  const size_t count = round->messages.count;
  for (size_t i = 0; i < count; i++) {
    mailboxes[i] = clmvi_mailbox_of(halo, &round->messages.items[i]);
    if (mailboxes[i])
      clmvi_mailbox_post(mailboxes[i]);
  }
  cl_int status = halo->transport->calls->deliver(round->requests, met);
  for (size_t i = 0; i < count; i++) {
    if (!mailboxes[i] || !met[i])
      continue;
    const cl_int collected = clmvi_mailbox_collect(mailboxes[i]);
    if (collected != CL_SUCCESS)
      status = collected;
  }
  return status;
}

/* Waits for the downloads, and brings the messages to the pinned side of the receive port. */
static cl_int carry_on_host(const clmvi_traffic *traffic, size_t rank) {
  clmv_halo halo = traffic->members[rank].halo;
  const clmvi_round *round = round_of(traffic, rank);
  CLMVI_TRY(await(&halo->ports[CLMVI_SEND]));
  if (round->requests)
    return deliver(halo, round);
  for (size_t i = 0; i < round->messages.count; i++) {
    const clmv_halo_message *next = &round->messages.items[i];
    const clmvi_port *source = port_of(traffic, next->rank, CLMVI_SEND);
    CLMVI_TRY(await(source));
    memcpy(halo->ports[CLMVI_RECEIVE].pinned.host + next->receive_offset,
           source->pinned.host + counterpart(traffic, rank, next)->send_offset,
           next->receive_bytes);
  }
  return CL_SUCCESS;
}

static cl_int unpack(const clmvi_traffic *traffic, size_t rank) {
  clmvi_member *member = &traffic->members[rank];
  const clmvi_round *round = round_of(traffic, rank);
  const bool direct = member->halo->link == CLMVI_LINK_DEVICE;
  if (round->messages.count > 0 && !direct)
    CLMVI_TRY(carry_on_host(traffic, rank));
  if (round->bytes[CLMVI_RECEIVE] == 0)
    return CL_SUCCESS;
  CLMVI_TRY(serve_port(traffic, rank, CLMVI_RECEIVE));
  if (traffic->aside)
    CLMVI_TRY(follow(&member->chain, &member->halo->ports[CLMVI_RECEIVE]));
  member->chain.wants_events = member->halo->in_place;
  return clmvi_round_run_plan(round, CLMVI_RECEIVE, &member->chain);
}

cl_int clmvi_traffic_finish(const clmvi_traffic *traffic) {
  for (size_t rank = 0; rank < traffic->count; rank++)
    CLMVI_TRY(unpack(traffic, rank));
  return CL_SUCCESS;
}
