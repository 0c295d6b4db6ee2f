/* A chunk that leaves is copied to a slot, and then posted. One that arrives is posted, and then
 * copied from its slot. Each lane takes its chunks through those two legs in order, and one loop
 * advances both lanes. A rank that has failed goes on without copying, and posts bad messages. */
#include "redistribute/ferry.h"

#include "redistribute/lanes.h"
#include "system/threads.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct chunk {
  const clmvi_piece *piece;
  int64_t number;
  cl_event copied; /* or NULL, if no copy is under way */
} chunk;

typedef struct stream {
  int side;
  const clmvi_lane *lane;
  clmvi_chain *chain;
  chunk next;
  const clmvi_piece *end;
  /* The chunks that have begun their first leg, that have begun their second, and that are through.
   */
  int64_t entered;
  int64_t halfway;
  int64_t done;
  chunk slots[CLMVI_LANE_SLOTS];
} stream;

struct clmvi_ferry {
  clmv_redistribution owner;
  cl_event ready;
  clmvi_chain chains[2];
  stream streams[2];
  bool is_under_way; /* it has started, and its commands may not have ended */
  cl_int status;     /* the first failure */
  char sentence[CLMVI_SENTENCE_BYTES];
};

static void note(clmvi_ferry *self, cl_int status) {
  if (status == CL_SUCCESS || self->status != CL_SUCCESS)
    return;
  self->status = status;
  (void)snprintf(self->sentence, sizeof self->sentence, "%s", clmv_last_error());
  /* Its commands may still be at a slot that is to be used again. */
  for (int side = 0; side < 2; side++)
    clmvi_queue_finish(self->chains[side].queue);
}

/* ---- The legs ---- */

static int slot_of(const stream *way, int64_t count) { return (int)(count % way->lane->slots); }

static char *memory_of(const stream *way, int slot) {
  return way->lane->host + slot * way->lane->slot_bytes;
}

static void start_copy(clmvi_ferry *self, stream *way, int slot) {
  chunk *held = &way->slots[slot];
  if (self->status == CL_SUCCESS)
    note(self, clmvi_chunk_carry(self->owner, way->side, held->piece, held->number,
                                 memory_of(way, slot), way->chain));
  if (self->status == CL_SUCCESS && clmvi_is_staged(self->owner, &self->owner->blocks, way->side))
    note(self, clmvi_chain_share(way->chain, &held->copied));
}

/* Returns whether the copy of a slot has ended, which it has if it `waits`. */
static bool end_copy(clmvi_ferry *self, stream *way, int slot, bool waits) {
  cl_event *copied = &way->slots[slot].copied;
  if (!*copied)
    return true;
  if (!waits && !clmvi_event_has_ended(*copied))
    return false;
  note(self, clmvi_opencl(clmvi_event_wait(*copied), "clWaitForEvents"));
  clReleaseEvent(*copied);
  *copied = NULL;
  return true;
}

static int post_of(const stream *way, int slot) { return way->side * CLMVI_LANE_SLOTS + slot; }

static void start_message(const clmvi_ferry *self, const stream *way, int slot) {
  clmvi_transport *transport = self->owner->transport;
  const chunk *held = &way->slots[slot];
  const clmvi_post post = {
      .sends = way->side == CLMVI_ORIGIN,
      .is_bad = self->status != CL_SUCCESS,
      .rank = held->piece->rank,
      .host = memory_of(way, slot),
      .bytes = (size_t)clmvi_chunk_bytes(&self->owner->itinerary, held->piece, held->number)};
  transport->calls->post(transport, post_of(way, slot), &post);
}

/* ---- The streams ---- */

static bool can_enter(const stream *way) {
  return way->next.piece != way->end && way->entered - way->done < way->lane->slots;
}

/* Gives the next chunk its slot. */
static int enter(stream *way) {
  const int slot = slot_of(way, way->entered++);
  way->slots[slot] = way->next;
  if (++way->next.number == way->next.piece->chunks)
    way->next = (chunk){way->next.piece + 1, 0, NULL};
  return slot;
}

static cl_int advance_sends(clmvi_ferry *self, bool waits) {
  clmvi_transport *transport = self->owner->transport;
  stream *way = &self->streams[CLMVI_ORIGIN];
  if (can_enter(way))
    start_copy(self, way, enter(way));
  if (way->halfway < way->entered && end_copy(self, way, slot_of(way, way->halfway), waits))
    start_message(self, way, slot_of(way, way->halfway++));
  bool has_ended = false;
  bool is_bad = false;
  if (way->done < way->halfway)
    CLMVI_TRY(transport->calls->test(transport, post_of(way, slot_of(way, way->done)), &has_ended,
                                     &is_bad));
  way->done += has_ended;
  return CL_SUCCESS;
}

/* The sender of a bad message tells all ranks why. */
static cl_int advance_receives(clmvi_ferry *self, bool waits) {
  clmvi_transport *transport = self->owner->transport;
  stream *way = &self->streams[CLMVI_TARGET];
  while (can_enter(way))
    start_message(self, way, enter(way));
  bool has_ended = false;
  bool is_bad = false;
  if (way->halfway < way->entered)
    CLMVI_TRY(transport->calls->test(transport, post_of(way, slot_of(way, way->halfway)),
                                     &has_ended, &is_bad));
  if (has_ended && !is_bad)
    start_copy(self, way, slot_of(way, way->halfway));
  way->halfway += has_ended;
  if (way->done < way->halfway && end_copy(self, way, slot_of(way, way->done), waits))
    way->done++;
  return CL_SUCCESS;
}

static bool is_through(const stream *way) {
  return way->next.piece == way->end && way->done == way->entered;
}

static int64_t count_progress(const clmvi_ferry *self) {
  int64_t count = 0;
  for (const stream *way = self->streams; way < self->streams + 2; way++)
    count += way->entered + way->halfway + way->done;
  return count;
}

/* A driver need not say that a command has ended until someone waits for it. */
static cl_int carry_chunks(clmvi_ferry *self) {
  enum { PATIENT_TURNS = 1000 };
  for (int idle = 0; !is_through(&self->streams[0]) || !is_through(&self->streams[1]);) {
    const int64_t before = count_progress(self);
    const bool waits = idle >= PATIENT_TURNS;
    CLMVI_TRY(advance_receives(self, waits));
    CLMVI_TRY(advance_sends(self, waits));
    idle = count_progress(self) == before && !waits ? idle + 1 : 0;
    if (idle > 0)
      clmvi_yield();
  }
  return CL_SUCCESS;
}

/* ---- The whole ---- */

cl_int clmvi_ferry_create(clmv_redistribution owner, cl_event ready, clmvi_ferry **ferry) {
  clmvi_ferry *self = *ferry = calloc(1, sizeof *self);
  CLMVI_TRY(clmvi_allocated(self, sizeof *self));
  self->owner = owner;
  self->ready = ready;
  clRetainEvent(ready);
  /* OpenCL lets only one queue use a buffer that is being written. */
  const bool has_one_queue = owner->blocks.share_buffer || owner->blocks.overlap;
  for (int side = 0; side < 2; side++) {
    const clmvi_pieces *pieces = &owner->itinerary.foreign[side];
    self->chains[side] = (clmvi_chain){.queue = owner->lanes[side].queue,
                                       .in_order = true,
                                       .wait_count = 1,
                                       .wait_list = &self->ready};
    self->streams[side] =
        (stream){.side = side,
                 .lane = &owner->lanes[side],
                 .chain = &self->chains[has_one_queue ? 0 : side],
                 .next.piece = pieces->items,
                 .end = pieces->count > 0 ? pieces->items + pieces->count : pieces->items};
  }
  return CL_SUCCESS;
}

static bool copies_own_last(clmv_redistribution owner) {
  return owner->blocks.overlap && owner->blocks.snapshot.element_size == 0 &&
         owner->itinerary.foreign[CLMVI_ORIGIN].count > 0;
}

static void copy_own(clmvi_ferry *self) {
  if (self->status == CL_SUCCESS)
    note(self, clmvi_own_pieces_copy(self->owner, self->streams[CLMVI_TARGET].chain));
}

static void start(clmvi_ferry *self) {
  stream *sends = &self->streams[CLMVI_ORIGIN];
  self->is_under_way = true;
  note(self, clmvi_snapshot_take(self->owner, sends->chain));
  while (clmvi_is_staged(self->owner, &self->owner->blocks, CLMVI_ORIGIN) && can_enter(sends))
    start_copy(self, sends, enter(sends));
  if (!copies_own_last(self->owner))
    copy_own(self);
  note(self, CLMVI_CALL(clFlush, self->streams[CLMVI_TARGET].chain->queue));
}

void clmvi_ferry_begin(clmvi_ferry *self) {
  const clmv_view *views = self->owner->blocks.views;
  if (!views[CLMVI_TARGET].host && !views[CLMVI_ORIGIN].host)
    start(self);
}

cl_int clmvi_ferry_end(clmvi_ferry *self) {
  if (!self->is_under_way)
    start(self);
  CLMVI_TRY(carry_chunks(self));
  if (copies_own_last(self->owner))
    copy_own(self);
  for (int side = 0; side < 2; side++)
    note(self, clmvi_chain_wait(&self->chains[side], true));
  if (self->status != CL_SUCCESS)
    return clmvi_fail(self->status, "%s", self->sentence);
  self->is_under_way = false;
  return CL_SUCCESS;
}

void clmvi_ferry_release(clmvi_ferry *self) {
  if (!self)
    return;
  for (int side = 0; side < 2; side++) {
    if (self->is_under_way)
      clmvi_chain_drain(&self->chains[side]);
    for (const chunk *held = self->streams[side].slots;
         held < self->streams[side].slots + CLMVI_LANE_SLOTS; held++)
      if (held->copied)
        clReleaseEvent(held->copied);
    if (self->chains[side].latest)
      clReleaseEvent(self->chains[side].latest);
  }
  clReleaseEvent(self->ready);
  free(self);
}
