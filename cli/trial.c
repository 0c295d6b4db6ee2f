#include "trial.h"

#include "layouts.h"
#include "reference.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MEMORIES = 8, MAX_MOVES = 7, FILL = -1, MAX_ELEMENT = 128 };

typedef struct move {
  clmv_view dst, src;
  int dst_memory, src_memory;
  char value[MAX_ELEMENT];
} move;

typedef struct memory {
  int64_t size;
  char *expected, *host;
  bool pinned;
  cl_mem buffer;
  const device *on;
} memory;

typedef struct trial {
  uint64_t random;
  move moves[MAX_MOVES];
  int count;
  memory memories[MEMORIES];
} trial;

static void need(trial *self, int index, int64_t size) {
  if (self->memories[index].size < size)
    self->memories[index].size = size;
}

/* Independent moves each have a destination of their own; the others meet by chance. */
static void invent_moves(trial *self, int64_t bytes) {
  uint64_t *random = &self->random;
  const bool independent = !random_one_in(random, 3);
  self->count = random_one_in(random, 2) ? 1 : 1 + (int)random_below(random, 4);
  for (int i = 0; i < self->count; i++) {
    move *next = &self->moves[i];
    next->dst = next->src = random_shape(random, bytes / self->count);
    next->dst_memory = independent ? 1 + i : (int)random_below(random, 3);
    next->src_memory = independent ? 0 : (int)random_below(random, 3);
    need(self, next->dst_memory, random_layout(random, &next->dst, false));
    if (random_one_in(random, 10)) {
      next->src_memory = FILL;
      random_bytes(random, next->value, sizeof next->value);
    } else {
      need(self, next->src_memory, random_layout(random, &next->src, true));
    }
  }
}

/* The fields of an array of records in memory 0, to or from an array each. */
static void invent_records(trial *self, int64_t bytes) {
  uint64_t *random = &self->random;
  const bool pack = random_one_in(random, 2), gaps = random_one_in(random, 3);
  const int64_t unit = INT64_C(1) << random_below(random, 5);
  int64_t positions[MAX_MOVES] = {0}, sizes[MAX_MOVES] = {0};
  clmv_view records = {.struct_size = sizeof records, .rank = 2};
  self->count = 2 + (int)random_below(random, MAX_MOVES - 1);
  for (int i = 0; i < self->count; i++) {
    positions[i] = (int64_t)records.element_size;
    sizes[i] = unit * (1 + random_below(random, 4));
    records.element_size += sizes[i] + (gaps ? unit * random_below(random, 2) : 0);
  }
  records.shape[0] = random_one_in(random, 3) ? 3 : 1;
  records.shape[1] =
      1 + random_below(random, 1 + bytes / (1 + (int64_t)records.element_size) / records.shape[0]);
  need(self, 0, random_layout(random, &records, false));
  for (int i = 0; i < self->count; i++) {
    clmv_view field = records;
    field.offset += positions[i];
    field.element_size = (size_t)sizes[i];
    clmv_view array = field;
    need(self, 1 + i, random_layout(random, &array, pack));
    self->moves[i] = pack ? (move){field, array, 0, 1 + i, ""} : (move){array, field, 1 + i, 0, ""};
  }
}

static void make_memory(const device *on, const trial_options *options, uint64_t *random,
                        memory *self) {
  static const cl_mem_flags restrictions[] = {CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY,
                                              CL_MEM_HOST_NO_ACCESS};
  /* Half of the memories end with their last element, where a checker sees any access beyond. */
  self->size += random_one_in(random, 2) ? 0 : 1 + random_below(random, 64);
  self->expected = allocate(self->size);
  random_bytes(random, self->expected, self->size);
  self->on = options->other && random_one_in(random, 2) ? options->other : on;
  if (options->host && random_one_in(random, 2)) {
    self->pinned = random_one_in(random, 3);
    void *host = self->pinned ? NULL : allocate(self->size);
    if (self->pinned)
      MUST(clmv_host_alloc(self->on->context, self->size, &host));
    self->host = memcpy(host, self->expected, self->size);
    return;
  }
  const cl_mem_flags flags = restrictions[options->flags ? random_below(random, 3) : 0];
  self->buffer = device_buffer_with_flags(self->on, self->size, self->expected, flags);
}

static void bind(clmv_view *view, const memory *to) {
  view->buffer = to->buffer;
  view->host = to->host;
  view->host_size = to->host ? to->size : 0;
}

static void run_reference(trial *self) {
  for (move *next = self->moves; next < self->moves + self->count; next++) {
    const memory *dst = &self->memories[next->dst_memory];
    bind(&next->dst, dst);
    if (next->src_memory == FILL) {
      reference_fill(dst->expected, &next->dst, next->value);
    } else {
      bind(&next->src, &self->memories[next->src_memory]);
      reference_copy(dst->expected, &next->dst, self->memories[next->src_memory].expected,
                     &next->src);
    }
  }
}

static cl_event run_one_shots(const trial *self, const device *on, cl_command_queue queue) {
  cl_event event = NULL;
  for (const move *next = self->moves; next < self->moves + self->count; next++) {
    cl_event before = event;
    const cl_event *wait_list = before ? &before : NULL;
    if (next->src_memory == FILL)
      MUST(clmv_enqueue_fill(on->context, queue, &next->dst, next->value, before != NULL, wait_list,
                             &event));
    else
      MUST(clmv_enqueue_copy(on->context, queue, &next->dst, &next->src, before != NULL, wait_list,
                             &event));
    if (before)
      MUST(clReleaseEvent(before));
  }
  return event;
}

static void run_across(const trial *self) {
  for (const move *next = self->moves; next < self->moves + self->count; next++) {
    const device *to = self->memories[next->dst_memory].on;
    if (next->src_memory == FILL) {
      MUST(clmv_enqueue_fill(to->context, to->queue, &next->dst, next->value, 0, NULL, NULL));
    } else {
      const device *from = self->memories[next->src_memory].on;
      MUST(clmv_copy_across(to->context, to->queue, &next->dst, from->context, from->queue,
                            &next->src, 0, NULL));
    }
  }
}

static clmv_plan make_plan(const trial *self, const device *on, const trial_options *options) {
  clmv_plan plan = NULL;
  const clmv_plan_options forced = {sizeof forced, options->route, options->shape,
                                    options->transfer, options->staging_bytes};
  MUST(clmv_plan_create(on->context, &forced, &plan));
  for (const move *next = self->moves; next < self->moves + self->count; next++)
    if (next->src_memory == FILL)
      MUST(clmv_plan_add_fill(plan, &next->dst, next->value));
    else
      MUST(clmv_plan_add_copy(plan, &next->dst, &next->src));
  MUST(clmv_plan_build(plan));
  return plan;
}

/* The first byte that is wrong, or -1. */
static int64_t compare(const memory *self) {
  char *found = self->host ? self->host : allocate(self->size);
  if (self->buffer) {
    device_read_closed(self->on, self->buffer, self->size, found);
    MUST(clReleaseMemObject(self->buffer));
  }
  const int64_t at = first_difference(found, self->expected, self->size);
  if (self->pinned)
    MUST(clmv_host_free(self->on->context, found));
  else
    free(found);
  free(self->expected);
  return at;
}

static void print_view(const char *name, int index, const clmv_view *view) {
  fprintf(stderr, "  %s: %s %d, offset %" PRId64 ", element %zu, (length, stride)", name,
          view->host ? "host" : "buffer", index, view->offset, view->element_size);
  for (int axis = 0; axis < view->rank; axis++)
    fprintf(stderr, " (%" PRId64 ", %" PRId64 ")", view->shape[axis], view->strides[axis]);
  fputc('\n', stderr);
}

static void print_trial(const trial *self, clmv_plan plan) {
  for (const move *next = self->moves; next < self->moves + self->count; next++) {
    print_view("dst", next->dst_memory, &next->dst);
    if (next->src_memory != FILL)
      print_view("src", next->src_memory, &next->src);
  }
  const char *text = "one-shot calls\n";
  if (plan)
    MUST(clmv_plan_explain(plan, &text));
  fputs(text, stderr);
}

bool trial_run(const device *on, const trial_options *options, uint64_t seed,
               trial_coverage *covered) {
  trial self = {.random = seed};
  if (random_one_in(&self.random, options->route == CLMV_ROUTE_RECORDS ? 2
                                  : options->host                      ? 4
                                                                       : 10))
    invent_records(&self, options->bytes);
  else
    invent_moves(&self, options->bytes);
  for (int i = 0; i < MEMORIES; i++)
    if (self.memories[i].size > 0)
      make_memory(on, options, &self.random, &self.memories[i]);
  run_reference(&self);

  cl_command_queue queue = options->queue ? options->queue : on->queue;
  clmv_plan plan = options->one_shot ? NULL : make_plan(&self, on, options);
  cl_event done = NULL;
  if (plan) {
    clmv_plan_info info = {.struct_size = sizeof info};
    MUST(clmv_plan_get_info(plan, &info));
    covered->routes |= info.routes;
    covered->transfer_kinds |= info.transfer_kinds;
    MUST(clmv_enqueue_plan(plan, queue, 0, NULL, &done));
  } else if (options->other) {
    run_across(&self);
  } else {
    done = run_one_shots(&self, on, queue);
  }
  if (done) {
    MUST(clWaitForEvents(1, &done));
    MUST(clReleaseEvent(done));
  }

  bool right = true;
  for (int i = 0; i < MEMORIES; i++) {
    const int64_t wrong = self.memories[i].size > 0 ? compare(&self.memories[i]) : -1;
    if (wrong >= 0)
      fprintf(stderr,
              "seed %" PRIu64 ", moves of %" PRId64 " bytes: byte %" PRId64
              " of memory %d is wrong\n",
              seed, options->bytes, wrong, i);
    right = right && wrong < 0;
  }
  if (!right)
    print_trial(&self, plan);
  MUST(clmv_plan_release(plan));
  return right;
}
