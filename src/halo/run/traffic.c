/* A message goes  field -(pack)- send buffer - ... - receive buffer -(unpack)- field.  Between the
 * buffers it takes a copy on the devices, or a download, the host's own way and an upload.
 *
 * Nothing overwrites a port that is in use: a round downloads only after the previous unpack, and
 * uploads only after its download has ended. Between devices, events do the same. */
#include "halo/run/traffic.h"

#include "copy/plan.h"

#include <string.h>

static clmvi_round *round_of(const clmvi_member *member, clmv_stage stage) {
  return clmvi_round_of(member->exchange, stage);
}

static cl_int run(clmv_plan plan, clmvi_chain *chain) {
  return plan ? clmvi_plan_run(plan, chain) : CL_SUCCESS;
}

static cl_int await(const clmvi_port *port) {
  return port->ready ? CLMVI_CALL(clWaitForEvents, 1, &port->ready) : CL_SUCCESS;
}

/* Whether the port has been filled, or is being filled, by a command that has not failed. */
static cl_int examine(const clmvi_port *port, bool *sound) {
  cl_int failure = CL_SUCCESS;
  CLMVI_TRY(port->ready ? clmvi_event_failure(port->ready, &failure) : CL_SUCCESS);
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
static const clmv_halo_message *counterpart(const clmvi_party *party, clmv_stage stage, size_t rank,
                                            const clmv_halo_message *message) {
  const clmv_halo_message *theirs = round_of(&party->members[message->rank], stage)->messages.items;
  while (theirs->rank != (int)rank)
    theirs++;
  return theirs;
}

/* The commands that fill one port. */
typedef cl_int filler(const clmvi_party *party, size_t rank, clmv_stage stage, clmvi_chain *chain);

/* Bytes of a port, and where the host has them. */
typedef struct range {
  size_t offset, bytes;
  char *host;
} range;

static range range_of(clmv_halo halo, const clmv_halo_message *message, clmvi_way way) {
  const clmvi_mailbox *mailbox = clmvi_halo_mailbox(halo, message);
  const size_t offset = way == CLMVI_SEND ? message->send_offset : message->receive_offset;
  return (range){offset, way == CLMVI_SEND ? message->send_bytes : message->receive_bytes,
                 mailbox ? clmvi_mailbox_slot(mailbox) : halo->ports[way].pinned.host + offset};
}

static cl_int cross_link(clmv_halo halo, clmvi_way way, range part, clmvi_chain *chain) {
  cl_mem buffer = halo->ports[way].buffer;
  if (part.bytes == 0)
    return CL_SUCCESS;
  return clmvi_chain_advance(
      chain, way == CLMVI_SEND
                 ? CLMVI_CALL(clEnqueueReadBuffer, chain->queue, buffer, CL_FALSE, part.offset,
                              part.bytes, part.host, CLMVI_LINK(chain, false))
                 : CLMVI_CALL(clEnqueueWriteBuffer, chain->queue, buffer, CL_FALSE, part.offset,
                              part.bytes, part.host, CLMVI_LINK(chain, false)));
}

/* Messages that follow each other on the host too take one command. */
static cl_int transfer(const clmvi_member *member, clmv_stage stage, clmvi_way way,
                       clmvi_chain *chain) {
  const clmvi_message_list *messages = &round_of(member, stage)->messages;
  range part = {0};
  for (size_t i = 0; i < messages->count; i++) {
    const range next = range_of(member->halo, &messages->items[i], way);
    if (part.host && next.host == part.host + part.bytes &&
        next.offset == part.offset + part.bytes) {
      part.bytes += next.bytes;
    } else if (next.bytes > 0) {
      CLMVI_TRY(cross_link(member->halo, way, part, chain));
      part = next;
    }
  }
  return cross_link(member->halo, way, part, chain);
}

static cl_int download(const clmvi_party *party, size_t rank, clmv_stage stage,
                       clmvi_chain *chain) {
  return transfer(&party->members[rank], stage, CLMVI_SEND, chain);
}

static cl_int upload(const clmvi_party *party, size_t rank, clmv_stage stage, clmvi_chain *chain) {
  return transfer(&party->members[rank], stage, CLMVI_RECEIVE, chain);
}

static cl_int fetch(const clmvi_party *party, size_t rank, clmv_stage stage, clmvi_chain *chain) {
  const clmvi_member *member = &party->members[rank];
  const clmvi_message_list *messages = &round_of(member, stage)->messages;
  CLMVI_TRY(follow(chain, &member->halo->ports[CLMVI_SEND]));
  for (size_t i = 0; i < messages->count; i++) {
    const clmv_halo_message *next = &messages->items[i];
    const clmvi_port *source = &party->members[next->rank].halo->ports[CLMVI_SEND];
    if (next->receive_bytes == 0)
      continue;
    CLMVI_TRY(follow(chain, source));
    CLMVI_TRY(clmvi_chain_advance(
        chain, CLMVI_CALL(clEnqueueCopyBuffer, chain->queue, source->buffer,
                          member->halo->ports[CLMVI_RECEIVE].buffer,
                          counterpart(party, stage, rank, next)->send_offset, next->receive_offset,
                          next->receive_bytes, CLMVI_LINK(chain, false))));
  }
  return CL_SUCCESS;
}

/* Fills a port on the caller's queue or the side queue, and sets its event. */
static cl_int fill_port(const clmvi_party *party, size_t rank, clmv_stage stage, clmvi_way way,
                        filler *fill) {
  clmvi_member *member = &party->members[rank];
  clmvi_port *port = &member->halo->ports[way];
  clmvi_chain side = {.queue = member->halo->side_queue, .in_order = true};
  clmvi_chain *chain = party->aside ? &side : &member->chain;
  cl_int status = party->aside && way == CLMVI_SEND ? follow(chain, port) : CL_SUCCESS;
  chain->wants_events = true;
  if (status == CL_SUCCESS)
    status = fill(party, rank, stage, chain);
  chain->wants_events = false;
  if (status == CL_SUCCESS)
    status = clmvi_chain_share(chain, &port->ready);
  return clmvi_chain_end(&side, status);
}

static cl_int pack(const clmvi_party *party, size_t rank, clmv_stage stage) {
  clmvi_member *member = &party->members[rank];
  clmv_halo halo = member->halo;
  const clmvi_round *round = round_of(member, stage);
  if (round->messages.count == 0)
    return run(round->plans[CLMVI_SEND], &member->chain);

  /* A command of the previous round that has failed reads nothing any more. */
  bool sound = false;
  /* In place, the previous unpack may still read what a receive would write, so that comes later.
   */
  if (round->requests && !halo->in_place) {
    CLMVI_TRY(examine(&halo->ports[CLMVI_RECEIVE], &sound));
    CLMVI_TRY(sound ? await(&halo->ports[CLMVI_RECEIVE]) : CL_SUCCESS);
    halo->transport->calls->listen(round->requests);
  }
  const bool direct = halo->link == CLMVI_LINK_DEVICE;
  for (int peer = 0; direct && round->plans[CLMVI_SEND] && peer < halo->block.peer_count; peer++) {
    const clmvi_port *reader = &party->members[halo->block.peers[peer]].halo->ports[CLMVI_RECEIVE];
    CLMVI_TRY(examine(reader, &sound));
    CLMVI_TRY(sound ? clmvi_chain_also_wait(&member->chain, reader->ready) : CL_SUCCESS);
  }
  member->chain.wants_events = direct || party->aside;
  CLMVI_TRY(run(round->plans[CLMVI_SEND], &member->chain));
  member->chain.wants_events = false;
  if (direct || party->aside)
    CLMVI_TRY(clmvi_chain_share(&member->chain, &halo->ports[CLMVI_SEND].ready));
  return direct ? CL_SUCCESS : fill_port(party, rank, stage, CLMVI_SEND, download);
}

cl_int clmvi_traffic_start(const clmvi_party *party, clmv_stage stage) {
  for (size_t rank = 0; rank < party->count; rank++)
    CLMVI_TRY(pack(party, rank, stage));
  return CL_SUCCESS;
}

/* Two ranks trade slots if their messages have met, whatever becomes of the others. */
static cl_int deliver(clmv_halo halo, const clmvi_round *round) {
  clmvi_mailbox *mailboxes[CLMVI_DIRECTIONS];
  bool met[CLMVI_DIRECTIONS] = {0};
  const size_t count = round->messages.count;
  for (size_t i = 0; i < count; i++) {
    mailboxes[i] = clmvi_halo_mailbox(halo, &round->messages.items[i]);
    if (mailboxes[i])
      clmvi_mailbox_post(mailboxes[i]);
  }
  cl_int status = halo->transport->calls->deliver(round->requests, met);
  for (size_t i = 0; i < count; i++) {
    const cl_int latest = mailboxes[i] && met[i] ? clmvi_mailbox_collect(mailboxes[i]) : CL_SUCCESS;
    status = latest == CL_SUCCESS ? status : latest;
  }
  return status;
}

void clmvi_traffic_give_up(clmv_halo halo, const clmvi_round *round) {
  /* The neighbours' messages still come, and an earlier call may read where they go. */
  cl_event reader = halo->in_place ? halo->latest : halo->ports[CLMVI_RECEIVE].ready;
  if (reader)
    clmvi_event_wait(reader);
  halo->transport->calls->give_up(round->requests);
}

static cl_int carry_on_host(const clmvi_party *party, size_t rank, clmv_stage stage) {
  clmv_halo halo = party->members[rank].halo;
  const clmvi_round *round = round_of(&party->members[rank], stage);
  CLMVI_TRY(await(&halo->ports[CLMVI_SEND]));
  if (round->requests)
    return deliver(halo, round);
  for (size_t i = 0; i < round->messages.count; i++) {
    const clmv_halo_message *next = &round->messages.items[i];
    const clmvi_port *source = &party->members[next->rank].halo->ports[CLMVI_SEND];
    CLMVI_TRY(await(source));
    memcpy(halo->ports[CLMVI_RECEIVE].pinned.host + next->receive_offset,
           source->pinned.host + counterpart(party, stage, rank, next)->send_offset,
           next->receive_bytes);
  }
  return CL_SUCCESS;
}

static cl_int unpack(const clmvi_party *party, size_t rank, clmv_stage stage) {
  clmvi_member *member = &party->members[rank];
  const clmvi_round *round = round_of(member, stage);
  const bool direct = member->halo->link == CLMVI_LINK_DEVICE;
  if (round->messages.count > 0 && !direct)
    CLMVI_TRY(carry_on_host(party, rank, stage));
  if (round->bytes[CLMVI_RECEIVE] == 0)
    return CL_SUCCESS;
  CLMVI_TRY(fill_port(party, rank, stage, CLMVI_RECEIVE, direct ? fetch : upload));
  if (party->aside)
    CLMVI_TRY(follow(&member->chain, &member->halo->ports[CLMVI_RECEIVE]));
  member->chain.wants_events = member->halo->in_place;
  return run(round->plans[CLMVI_RECEIVE], &member->chain);
}

cl_int clmvi_traffic_finish(const clmvi_party *party, clmv_stage stage) {
  for (size_t rank = 0; rank < party->count; rank++)
    CLMVI_TRY(unpack(party, rank, stage));
  return CL_SUCCESS;
}
