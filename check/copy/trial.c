/* Gives the invented moves their memories, runs them both ways, and compares the results. */
#include "check/copy/trial.h"

#include "check/copy/layouts.h"
#include "check/copy/reference.h"
#include "check/copy/trial_moves.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Room for the name of a bad index. */
enum { WORDS = 48 };

static void make_memory(trial *whole, const device *on, const trial_options *options, int index) {
  uint64_t *random = &whole->random;
  memory *self = &whole->memories[index];
  static const cl_mem_flags restrictions[] = {CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY,
                                              CL_MEM_HOST_NO_ACCESS};
  /* Half of the memories end with their last element, where a checker sees any access beyond. */
  self->size += random_one_in(random, 2) ? 0 : 1 + random_below(random, 64);
  self->expected = allocate(self->size);
  random_bytes(random, self->expected, self->size);
  self->on = options->other && random_one_in(random, 2) ? options->other : on;
  if (index == LISTS)
    write_lists(whole);
  if (options->host && index != LISTS && random_one_in(random, 2)) {
    self->pinned = random_one_in(random, 3);
    void *host = self->pinned ? NULL : allocate(self->size);
    if (self->pinned)
      MUST(clmv_host_alloc(self->on->context, self->size, &host));
    self->host = memcpy(host, self->expected, self->size);
    return;
  }
  cl_mem_flags flags = restrictions[options->flags ? random_below(random, 3) : 0];
  if (flags == CL_MEM_WRITE_ONLY && (self->read_back || index == LISTS))
    flags = index == LISTS ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
  self->buffer = device_buffer_with_flags(self->on, self->size, self->expected, flags);
}

static void bind(clmv_view *view, const memory *to) {
  view->buffer = to->buffer;
  view->host = to->host;
  view->host_size = to->host ? to->size : 0;
}

static const clmv_view *bind_list(const trial *self, list *entries) {
  if (entries->on_host)
    entries->view.host = self->memories[LISTS].expected;
  else
    entries->view.buffer = self->memories[LISTS].buffer;
  return entries->rows ? &entries->view : NULL;
}

static void run_reference(trial *self) {
  for (move *next = self->moves; next < self->moves + self->count; next++) {
    const memory *dst = &self->memories[next->dst_memory];
    bind(&next->dst, dst);
    if (next->src_memory == FILL) {
      reference_fill(dst->expected, &next->dst, next->value);
    } else {
      bind(&next->src, &self->memories[next->src_memory]);
      next->options = (clmv_move_options){sizeof next->options,
                                          next->operation,
                                          bind_list(self, &next->dst_list),
                                          bind_list(self, &next->src_list),
                                          next->negative_indices,
                                          next->unique};
      reference_run(&(reference_move){dst->expected, self->memories[next->src_memory].expected,
                                      next->dst, next->src, next->operation, next->dst_list.rows,
                                      next->src_list.rows, next->dst_list.count});
    }
  }
}

/* Words for the first bad index of a move, as the library says them. False if it has none. */
static bool name_bad_index(const move *next, char words[WORDS]) {
  const list *const lists[2] = {&next->dst_list, &next->src_list};
  for (int side = 0; side < 2 && reference_count(&next->dst) > 0; side++)
    for (int64_t i = 0; i < lists[side]->count; i++)
      if (lists[side]->rows[i] < 0) {
        (void)snprintf(words, WORDS, "%s_indices[%" PRId64 "]", side ? "src" : "dst", i);
        return true;
      }
  return false;
}

static bool is_raised(cl_int status, const char *words) {
  return status == CLMV_ERROR_INDEX && strstr(clmv_last_error(), words);
}

/* Returns whether each bad index was raised, by its own call or else by the check after it. */
static bool run_one_shots(const trial *self, const device *on, cl_command_queue queue,
                          cl_event *event) {
  bool right = true;
  for (const move *next = self->moves; next < self->moves + self->count; next++) {
    cl_event before = *event;
    const cl_event *wait_list = before ? &before : NULL;
    *event = NULL;
    cl_int status = next->src_memory == FILL
                        ? clmv_enqueue_fill(on->context, queue, &next->dst, next->value,
                                            before != NULL, wait_list, event)
                        : clmv_enqueue_move(on->context, queue, &next->dst, &next->src,
                                            &next->options, before != NULL, wait_list, event);
    char words[WORDS];
    if (name_bad_index(next, words)) {
      if (status == CL_SUCCESS)
        status = clmv_context_check_indices(on->context, queue, NULL);
      right = right && is_raised(status, words);
    } else {
      MUST(status);
    }
    if (before)
      MUST(clReleaseEvent(before));
  }
  return right;
}

/* Returns whether the first bad index was raised, by the run or else by the check after it. */
static bool run_plan(const trial *self, clmv_plan plan, cl_command_queue queue, cl_event *event) {
  const cl_int status = clmv_enqueue_plan(plan, queue, 0, NULL, event);
  for (int i = 0; i < self->count; i++) {
    char entry[WORDS], words[2 * WORDS];
    if (!name_bad_index(&self->moves[i], entry))
      continue;
    (void)snprintf(words, sizeof words, "move %d: %s", i, entry);
    return is_raised(status == CL_SUCCESS ? clmv_plan_check_indices(plan, NULL) : status, words);
  }
  MUST(status);
  return true;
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
      MUST(clmv_plan_add_move(plan, &next->dst, &next->src, &next->options));
  MUST(clmv_plan_build(plan));
  return plan;
}

/* The first byte that is wrong, or -1. */
static int64_t compare_and_free(const memory *self) {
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
  fprintf(stderr, "  %s: %s %d, offset %" PRId64 ", element %zu, %s%s, (length, stride)", name,
          view->host ? "host" : "buffer", index, view->offset, view->element_size,
          view->swapped ? "swapped " : "", clmv_type_name(view->type));
  for (int axis = 0; axis < view->rank; axis++)
    fprintf(stderr, " (%" PRId64 ", %" PRId64 ")", view->shape[axis], view->strides[axis]);
  fputc('\n', stderr);
}

static void print_trial(const trial *self, clmv_plan plan) {
  for (const move *next = self->moves; next < self->moves + self->count; next++) {
    fprintf(stderr, "%s:\n", clmv_operation_name(next->operation));
    print_view("dst", next->dst_memory, &next->dst);
    if (next->dst_list.rows)
      print_view("dst_indices", LISTS, &next->dst_list.view);
    if (next->src_list.rows)
      print_view("src_indices", LISTS, &next->src_list.view);
    if (next->src_memory != FILL)
      print_view("src", next->src_memory, &next->src);
  }
  const char *text = "one-shot calls\n";
  if (plan)
    MUST(clmv_plan_explain(plan, &text));
  fputs(text, stderr);
}

/* Records are drawn more often where they have code of their own. */
static void invent(trial *self, const trial_options *options) {
  int odds_of_records = 10;
  if (options->route == CLMV_ROUTE_RECORDS)
    odds_of_records = 2;
  else if (options->host)
    odds_of_records = 4;
  if (!options->jobs && random_one_in(&self->random, odds_of_records))
    invent_records(self, options->bytes);
  else
    invent_moves(self, options->bytes, options->jobs);
}

/* Runs the plan, or else one-shot calls, to their end. Returns whether the bad indices were raised
 * as they should be. */
static bool run_library(const trial *self, const device *on, const trial_options *options,
                        clmv_plan plan) {
  cl_command_queue queue = options->queue ? options->queue : on->queue;
  cl_event done = NULL;
  bool right = true;
  if (plan)
    right = run_plan(self, plan, queue, &done);
  else if (options->other)
    run_across(self);
  else
    right = run_one_shots(self, on, queue, &done);
  if (done) {
    MUST(clWaitForEvents(1, &done));
    MUST(clReleaseEvent(done));
  }
  if (options->jobs && clmv_context_check_indices(on->context, queue, NULL) != CL_SUCCESS)
    return false;
  return right;
}

bool trial_run(const device *on, const trial_options *options, uint64_t seed,
               trial_coverage *covered) {
  clmv_context_info facts = {.struct_size = sizeof facts};
  MUST(clmv_context_get_info(on->context, &facts));
  trial self = {.random = seed, .has_double = facts.has_double};
  invent(&self, options);
  for (int i = 0; i < MEMORIES; i++)
    if (self.memories[i].size > 0)
      make_memory(&self, on, options, i);
  run_reference(&self);

  clmv_plan plan = options->one_shot ? NULL : make_plan(&self, on, options);
  if (plan) {
    clmv_plan_info info = {.struct_size = sizeof info};
    MUST(clmv_plan_get_info(plan, &info));
    covered->routes |= info.routes;
    covered->transfer_kinds |= info.transfer_kinds;
  }
  bool right = run_library(&self, on, options, plan);
  if (!right)
    fprintf(stderr, "seed %" PRIu64 ": the report of bad indices is wrong\n", seed);
  for (int i = 0; i < MEMORIES; i++) {
    const int64_t wrong = self.memories[i].size > 0 ? compare_and_free(&self.memories[i]) : -1;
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
  for (int i = 0; i < self.count; i++) {
    free(self.moves[i].dst_list.rows);
    free(self.moves[i].src_list.rows);
  }
  return right;
}
