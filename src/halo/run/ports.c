/* Sizes, reserves and releases a halo's ports, its side queue and its mailboxes. */
#include "halo/run/ports.h"

#include "halo/geometry/handshake.h"

#include <stdlib.h>

static cl_int make_room_for(clmv_halo halo, clmvi_round_kind kind, int64_t *longest) {
  clmvi_message_layout layout = {.block = &halo->block, .kind = kind};
  CLMVI_TRY(clmvi_selection_read(&layout.selection, &halo->block, NULL));
  const cl_int status = clmvi_messages_lay_out(&layout);
  /* An accumulation sends what an update receives, so what is sent bounds both ports. */
  halo->port_bytes = clmvi_max(halo->port_bytes, layout.bytes[CLMVI_SEND]);
  for (size_t i = 0; i < layout.messages.count; i++) {
    const clmv_halo_message *message = &layout.messages.items[i];
    const int peer = clmvi_block_peer(&halo->block, message->rank);
    longest[peer] = clmvi_max(longest[peer], clmvi_message_bytes(message));
  }
  free(layout.messages.items);
  free(layout.offsets);
  return status;
}

static cl_int create_buffer(clmv_halo halo, clmvi_port *port) {
  const clmvi_device *device = &halo->context->device;
  if (!halo->in_place)
    return clmvi_buffer_create(device, CL_MEM_READ_WRITE, halo->port_bytes, NULL, &port->buffer);
  cl_int status = CL_SUCCESS;
  port->buffer = clCreateBuffer(device->opencl, CL_MEM_USE_HOST_PTR, (size_t)halo->port_bytes,
                                port->pinned.host, &status);
  return clmvi_opencl(status, "clCreateBuffer");
}

cl_int clmvi_ports_open(clmv_halo halo, int64_t longest[CLMVI_DIRECTIONS]) {
  for (clmvi_round_kind kind = CLMV_STAGE_UPDATE; kind <= CLMV_STAGE_LAST; kind++)
    CLMVI_TRY(make_room_for(halo, kind, longest));
  if (halo->port_bytes == 0)
    return CL_SUCCESS;

  clmvi_device *device = &halo->context->device;
  const clmvi_facts *facts = clmvi_halo_facts(halo);
  const bool through_host = halo->link == CLMVI_LINK_TRANSPORT || halo->link == CLMVI_LINK_HOST;
  halo->in_place = through_host && facts->shares_host_memory && facts->maps_in_place;
  for (clmvi_way way = CLMVI_SEND; way <= CLMVI_RECEIVE; way++) {
    clmvi_port *port = &halo->ports[way];
    if (through_host)
      CLMVI_TRY(clmvi_pinned_create(device, halo->port_bytes, &port->pinned));
    CLMVI_TRY(create_buffer(halo, port));
    CLMVI_TRY(clmvi_buffer_commit(device, port->buffer));
  }
  cl_int status = CL_SUCCESS;
  if (halo->link != CLMVI_LINK_NONE)
    halo->side_queue = clCreateCommandQueue(device->opencl, device->id, 0, &status);
  return clmvi_opencl(status, "clCreateCommandQueue");
}

cl_int clmvi_ports_open_mailboxes(clmv_halo halo, clmvi_address own, const int64_t *longest) {
  const clmvi_block *block = &halo->block;
  if (block->peer_count == 0)
    return CL_SUCCESS;
  halo->mailboxes = calloc((size_t)block->peer_count, sizeof *halo->mailboxes);
  CLMVI_TRY(clmvi_allocated(halo->mailboxes, block->peer_count * sizeof *halo->mailboxes));
  for (int peer = 0; peer < block->peer_count; peer++) {
    if (block->peers[peer] == block->neighbours.rank)
      continue;
    const int side = block->neighbours.rank > block->peers[peer];
    clmvi_address pair[2];
    pair[side] = own;
    pair[!side] = block->handshakes[peer]->address;
    clmvi_mailbox_open(&halo->mailboxes[peer], &halo->context->device, pair, side, longest[peer]);
  }
  return CL_SUCCESS;
}

void clmvi_ports_settle_mailboxes(clmv_halo halo) {
  for (int peer = 0; halo->mailboxes && peer < halo->block.peer_count; peer++)
    clmvi_mailbox_settle(&halo->mailboxes[peer], &halo->context->device);
}

static void release_port(clmvi_device *device, clmvi_port *port) {
  if (port->ready && port->pinned.host)
    clmvi_event_wait(port->ready);
  if (port->ready)
    clReleaseEvent(port->ready);
  if (port->buffer)
    clReleaseMemObject(port->buffer);
  clmvi_pinned_release(device, &port->pinned);
}

void clmvi_ports_release(clmv_halo halo) {
  clmvi_device *device = &halo->context->device;
  release_port(device, &halo->ports[CLMVI_SEND]);
  release_port(device, &halo->ports[CLMVI_RECEIVE]);
  for (int peer = 0; halo->mailboxes && peer < halo->block.peer_count; peer++)
    clmvi_mailbox_close(&halo->mailboxes[peer], device);
  free(halo->mailboxes);
  if (halo->side_queue)
    clReleaseCommandQueue(halo->side_queue);
}

clmvi_mailbox *clmvi_mailbox_of(clmv_halo halo, const clmv_halo_message *message) {
  if (!halo->mailboxes)
    return NULL;
  clmvi_mailbox *mailbox = &halo->mailboxes[clmvi_block_peer(&halo->block, message->rank)];
  return clmvi_mailbox_takes(mailbox, clmvi_message_bytes(message)) ? mailbox : NULL;
}
