/* Builds a halo for each block of a random grid, makes some calls on them in the trial's way, and
 * compares each with the padded global grid. */
#include "check/halo/trial.h"

#include "check/copy/layouts.h"
#include "check/copy/reference.h"
#include "check/halo/padded.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CALLS = 4 };

typedef enum call { UPDATE, IN_HALVES, ACCUMULATE } call;

typedef struct trial {
  const halo_trial *how;
  uint64_t seed, random;
  grid grid;
  int first, end; /* the ranks of this process */
  clmv_halo halos[MAX_BLOCKS];
  clmv_halo_group group;
  cl_command_queue queues[MAX_BLOCKS];
  bool on_host[MAX_GRID_FIELDS];
  char *expected[MAX_GRID_FIELDS][MAX_BLOCKS];
  size_t chosen[MAX_GRID_FIELDS];
  clmv_halo_selection selection;
} trial;

#define EACH_RANK for (int rank = self->first; rank < self->end; rank++)
#define EACH_FIELD for (int field = 0; field < self->grid.field_count; field++)

static const device *device_of(const trial *self, int rank) {
  return &self->how->devices[rank % self->how->device_count];
}

static void give_memory(trial *self, int field, int rank) {
  clmv_view *view = &self->grid.fields[field].blocks[rank];
  const size_t size = (size_t)self->grid.fields[field].sizes[rank];
  if (self->on_host[field])
    view->host = allocate(size);
  else
    view->buffer = device_buffer(device_of(self, rank), size, NULL);
}

static void free_memory(const clmv_view *view) {
  free(view->host);
  if (view->buffer)
    MUST(clReleaseMemObject(view->buffer));
}

/* The rank of the block in a direction, or -1 beyond a side that is not periodic. */
static int neighbour_of(const grid *blocks, int rank, const int *direction) {
  int neighbour = 0;
  for (int axis = 0; axis < blocks->axes; axis++) {
    const int count = blocks->blocks[axis];
    const int at = grid_place(blocks, rank, axis) + direction[axis];
    if (!blocks->periodic[axis] && (at < 0 || at >= count))
      return -1;
    neighbour = neighbour * count + (at + count) % count;
  }
  return neighbour;
}

static void name_neighbours(const trial *self, int rank) {
  const grid *blocks = &self->grid;
  int directions = 1;
  for (int axis = 0; axis < blocks->axes; axis++)
    directions *= 3;
  for (int number = 0; number < directions; number++) {
    int direction[CLMV_MAX_GRID_AXES] = {0};
    int axes_moved = 0;
    for (int axis = 0, digits = number; axis < blocks->axes; axis++, digits /= 3) {
      direction[axis] = digits % 3 - 1;
      axes_moved += direction[axis] != 0;
    }
    if (axes_moved == 1 || (axes_moved > 1 && !blocks->faces_only))
      MUST(clmv_halo_set_neighbour(self->halos[rank], blocks->axes, direction,
                                   neighbour_of(blocks, rank, direction)));
  }
}

static void build(trial *self) {
  const halo_trial *how = self->how;
  const grid *blocks = &self->grid;
  /* By hand, a named block is not known to be its own neighbour, and must supply itself. */
  const bool named =
      random_one_in(&self->random, 3) && how->way != HALO_BY_HAND && how->way != HALO_ALONE;
  const bool placed = named || how->way == HALO_GROUP || how->way == HALO_BY_HAND;
  EACH_FIELD self->on_host[field] = how->host && random_one_in(&self->random, 3);
  EACH_RANK {
    const clmv_halo_options options = {.struct_size = sizeof options,
                                       .faces_only = blocks->faces_only};
    self->queues[rank] = device_of(self, rank)->queue;
    MUST(clmv_halo_create(device_of(self, rank)->context, &options, &self->halos[rank]));
    EACH_FIELD {
      give_memory(self, field, rank);
      MUST(clmv_halo_add_field(self->halos[rank], &blocks->fields[field].blocks[rank],
                               &blocks->fields[field].options));
    }
    if (named)
      name_neighbours(self, rank);
    else if (placed)
      MUST(clmv_halo_set_grid(self->halos[rank], blocks->axes, blocks->blocks, blocks->periodic,
                              rank));
    if (how->way != HALO_GROUP)
      MUST(how->build ? how->build(self->halos[rank], blocks, placed)
                      : clmv_halo_build(self->halos[rank]));
  }
  if (how->way == HALO_GROUP)
    MUST(clmv_halo_group_create((size_t)how->ranks, self->halos, &self->group));
}

static void rebind(trial *self, int moved) {
  EACH_RANK {
    const clmv_view *views[MAX_GRID_FIELDS] = {0};
    views[moved] = &self->grid.fields[moved].blocks[rank];
    const clmv_view old = *views[moved];
    give_memory(self, moved, rank);
    MUST(clmv_halo_rebind(self->halos[rank], (size_t)self->grid.field_count, views));
    free_memory(&old);
  }
}

static clmv_halo_message message_between(const trial *self, clmv_stage stage, int rank, int other) {
  clmv_halo_message message = {.struct_size = sizeof message, .rank = -1};
  for (size_t i = 0; message.rank != other; i++)
    MUST(clmv_halo_get_message(self->halos[rank], &self->selection, stage, i, &message));
  return message;
}

static void carry(const trial *self, clmv_stage stage, int rank) {
  clmv_halo_info ours = {.struct_size = sizeof ours}, theirs = ours;
  MUST(clmv_halo_get_info(self->halos[rank], &self->selection, stage, &ours));
  for (size_t i = 0; i < ours.messages; i++) {
    clmv_halo_message sent = {.struct_size = sizeof sent};
    MUST(clmv_halo_get_message(self->halos[rank], &self->selection, stage, i, &sent));
    MUST(clmv_halo_get_info(self->halos[sent.rank], &self->selection, stage, &theirs));
    const clmv_halo_message received = message_between(self, stage, sent.rank, rank);
    if (sent.send_bytes != received.receive_bytes)
      die("seed %" PRIu64 ": the ends of a message differ in size", self->seed);
    if (sent.send_bytes > 0)
      MUST(clEnqueueCopyBuffer(self->queues[rank], ours.send_buffer, theirs.receive_buffer,
                               sent.send_offset, received.receive_offset, sent.send_bytes, 0, NULL,
                               NULL));
  }
}

/* All the blocks have one in-order queue. */
static void call_by_hand(const trial *self, call kind, cl_event *events) {
  const clmv_stage first = kind == ACCUMULATE ? CLMV_STAGE_ACCUMULATE : CLMV_STAGE_UPDATE;
  const clmv_stage last = kind == ACCUMULATE ? CLMV_STAGE_LAST : first;
  for (clmv_stage stage = first; stage <= last; stage++) {
    EACH_RANK MUST(clmv_enqueue_halo_pack(self->halos[rank], self->queues[rank], &self->selection,
                                          stage, 0, NULL, NULL));
    EACH_RANK carry(self, stage, rank);
    EACH_RANK MUST(clmv_enqueue_halo_unpack(self->halos[rank], self->queues[rank], &self->selection,
                                            stage, 0, NULL, stage == last ? &events[rank] : NULL));
  }
}

static void call_group(const trial *self, call kind, cl_event *events) {
  if (kind == IN_HALVES) {
    MUST(clmv_enqueue_halo_group_begin(self->group, self->queues, &self->selection, 0, NULL, NULL));
    MUST(clmv_enqueue_halo_group_end(self->group, self->queues, 0, NULL, events));
  } else if (kind == UPDATE) {
    MUST(clmv_enqueue_halo_group_update(self->group, self->queues, &self->selection, 0, NULL,
                                        events));
  } else {
    MUST(clmv_enqueue_halo_group_accumulate(self->group, self->queues, &self->selection, 0, NULL,
                                            events));
  }
}

static void call_one(const trial *self, call kind, cl_event *events) {
  clmv_halo halo = self->halos[self->first];
  cl_command_queue queue = self->queues[self->first];
  if (kind == IN_HALVES) {
    MUST(clmv_enqueue_halo_begin(halo, queue, &self->selection, 0, NULL, NULL));
    MUST(clmv_enqueue_halo_end(halo, queue, 0, NULL, &events[self->first]));
  } else if (kind == UPDATE) {
    MUST(clmv_enqueue_halo_update(halo, queue, &self->selection, 0, NULL, &events[self->first]));
  } else {
    MUST(
        clmv_enqueue_halo_accumulate(halo, queue, &self->selection, 0, NULL, &events[self->first]));
  }
}

/* Returns the depth. */
static int64_t select_some(trial *self, call kind) {
  const bool all = random_one_in(&self->random, 2);
  int64_t widest = 0;
  self->selection =
      (clmv_halo_selection){.struct_size = sizeof self->selection, .fields = self->chosen};
  EACH_FIELD {
    const grid_field *next = &self->grid.fields[field];
    if ((all || random_one_in(&self->random, 2)) && (kind != ACCUMULATE || next->whole.type))
      self->chosen[self->selection.field_count++] = (size_t)field;
    for (int axis = 0; axis < self->grid.axes; axis++)
      for (int side = 0; side < 2; side++)
        if (next->options.width[axis][side] > widest)
          widest = next->options.width[axis][side];
  }
  const int64_t depth = all ? widest : random_below(&self->random, widest + 1);
  /* A depth of 0 selects all ghosts. */
  if (!all)
    self->selection.depth = depth > 0 ? depth : CLMV_NO_GHOSTS;
  return depth;
}

/* A blocking write may return before it is complete, which an out-of-order queue does not hide. */
static void load(const trial *self, int field, int rank) {
  const clmv_view *view = &self->grid.fields[field].blocks[rank];
  const size_t size = (size_t)self->grid.fields[field].sizes[rank];
  if (view->host) {
    memcpy(view->host, self->expected[field][rank], size);
    return;
  }
  cl_event written = NULL;
  MUST(clEnqueueWriteBuffer(self->queues[rank], view->buffer, CL_FALSE, 0, size,
                            self->expected[field][rank], 0, NULL, &written));
  MUST(clWaitForEvents(1, &written));
  MUST(clReleaseEvent(written));
}

static bool is_right(const trial *self, call kind, int field, int rank) {
  const clmv_view *view = &self->grid.fields[field].blocks[rank];
  const int64_t size = self->grid.fields[field].sizes[rank];
  char *found = allocate((size_t)size);
  if (view->buffer)
    device_read(device_of(self, rank), view->buffer, (size_t)size, found);
  const int64_t wrong =
      first_difference(view->host ? view->host : found, self->expected[field][rank], size);
  free(found);
  if (wrong < 0)
    return true;
  const char *text = "";
  MUST(clmv_halo_explain(self->halos[rank], &text));
  fprintf(stderr,
          "seed %" PRIu64 ", %s: byte %" PRId64 " of field %d on rank %d of %d is wrong\n%s",
          self->seed, kind == ACCUMULATE ? "accumulate" : "update", wrong, field, rank,
          self->grid.ranks, text);
  return false;
}

static bool try_call(trial *self) {
  const call kind = (call)random_below(&self->random, 3);
  reference_halo reference = {.grid = &self->grid, .depth = select_some(self, kind)};
  if (random_one_in(&self->random, 3))
    rebind(self, (int)random_below(&self->random, self->grid.field_count));
  size_t next = 0;
  EACH_FIELD {
    reference.field = &self->grid.fields[field];
    reference.memories = self->expected[field];
    reference_scramble(&reference, &self->random, kind != ACCUMULATE);
    EACH_RANK load(self, field, rank);
    if (next < self->selection.field_count && self->chosen[next] == (size_t)field) {
      if (kind == ACCUMULATE)
        reference_accumulate(&reference);
      else
        reference_update(&reference);
      next++;
    }
  }
  cl_event events[MAX_BLOCKS] = {0};
  if (self->group)
    call_group(self, kind, events);
  else if (self->how->way == HALO_BY_HAND)
    call_by_hand(self, kind, events);
  else
    call_one(self, kind, events);
  bool right = true;
  EACH_RANK {
    MUST(clWaitForEvents(1, &events[rank]));
    MUST(clReleaseEvent(events[rank]));
    EACH_FIELD right = right && is_right(self, kind, field, rank);
  }
  return right;
}

bool halo_trial_run(const halo_trial *how, uint64_t seed) {
  trial *self = allocate(sizeof *self);
  self->how = how;
  self->seed = self->random = seed;
  self->first = how->way == HALO_ONE_RANK ? how->rank : 0;
  self->end = how->way == HALO_ONE_RANK ? how->rank + 1 : how->ranks;
  random_grid(&self->random, how->ranks, how->way == HALO_BY_HAND, &self->grid);
  EACH_FIELD for (int rank = 0; rank < how->ranks; rank++) {
    const size_t size = (size_t)self->grid.fields[field].sizes[rank];
    self->expected[field][rank] = allocate(size);
    random_bytes(&self->random, self->expected[field][rank], size);
  }
  build(self);
  /* A rank that has found a fault goes on, since the others would wait for it. */
  bool right = true;
  for (int i = 0; i < CALLS; i++)
    right &= try_call(self);

  MUST(clmv_halo_group_release(self->group));
  EACH_RANK MUST(clmv_halo_release(self->halos[rank]));
  EACH_FIELD for (int rank = 0; rank < how->ranks; rank++) {
    free_memory(&self->grid.fields[field].blocks[rank]);
    free(self->expected[field][rank]);
  }
  free(self);
  return right;
}
