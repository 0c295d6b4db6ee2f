/* Halos alone and in groups. A failure before the end of a build is final, so the scenario starts
 * again with new halos. */
#include "scenarios.h"

static const clmv_field_options WRAPS = {sizeof WRAPS, .width = BOTH(1),
                                         .rule = BOTH(CLMV_RULE_WRAP)};
static const clmv_field_options NO_GHOSTS = {sizeof NO_GHOSTS, .rule = BOTH(CLMV_RULE_WRAP),
                                             .shared = {1}};

static clmv_halo build_alone(const memory *a, const memory *b) {
  const clmv_field_options sevens = FIELD(.width = BOTH(2), .value = BOTH(&(int32_t){7}));
  clmv_halo halo = NULL;
  while (FAILS(clmv_halo_create(on.context, NULL, &halo)) ||
         FAILS(clmv_halo_add_field(halo, &a->view, &WRAPS)) ||
         FAILS(clmv_halo_add_field(halo, &b->view, &sevens)) || FAILS(clmv_halo_build(halo))) {
    assert_int_not_equal(clmv_halo_build(halo), CL_SUCCESS);
    OK(clmv_halo_release(halo));
  }
  return halo;
}

enum { BUILD, HALVES, SELECTION, ACCUMULATION, REBINDING, QUERIES, GATED, IDLE };

static void query(clmv_halo halo) {
  int64_t start = 0, count = 0;
  ENDURES(clmv_halo_get_interior(halo, 0, &start, &count));
  assert_true(start == 2 && count == 1);
  ENDURES(clmv_halo_get_rim(halo, 0, 0, 1, &start, &count));
  assert_true(start == 3 && count == 1);
  RETRY(clmv_halo_prepare(halo, SELECT(.depth = 1), CLMV_STAGE_UPDATE));
  const char *text = NULL;
  RETRY(clmv_halo_explain(halo, &text));
  assert_ptr_equal(strstr(text, "2 fields, 0 messages\nfill: "), text);
  assert_null(strstr(text + 1, "2 fields"));
}

/* After a failed begin no update has begun. One whose end was refused still has. */
static void update_in_halves(clmv_halo halo) {
  RETRY(clmv_enqueue_halo_begin(halo, queue, NULL, LINK));
  if (!FAILS(clmv_enqueue_halo_end(halo, queue, LINK)))
    return;
  clmv_enqueue_halo_end(halo, queue, 0, NULL, NULL);
  RETRY(clmv_enqueue_halo_update(halo, queue, NULL, LINK));
}

static void play_alone(const scenario *what) {
  memory *a = new_line(what->dst, LINE(9, 1, 2, 3, 8)),
         *b = new_line(what->dst, LINE(0, 0, 5, 0, 0));
  const memory *first = what->variant == REBINDING ? new_line(what->dst, LINE(0, 4, 5, 6, 0)) : a;
  spared = what->variant != BUILD;
  clmv_halo halo = build_alone(first, b);
  spared = false;
  if (what->variant == ACCUMULATION) {
    while (FAILS(clmv_enqueue_halo_accumulate(halo, queue, NULL, LINK)))
      restore(a);
    expect_line(a, LINE(9, 9, 2, 12, 8));
  } else if (what->variant == SELECTION) {
    RETRY(clmv_enqueue_halo_update(halo, queue, SELECT(1, (size_t[]){1}, .depth = 1), LINK));
    expect_line(b, LINE(0, 7, 5, 7, 0));
  } else {
    if (what->variant == QUERIES)
      query(halo);
    /* It makes again whatever it cannot rebind. */
    resourceful = true;
    if (what->variant == REBINDING)
      RETRY(clmv_halo_rebind(halo, 2, (const clmv_view *[]){&a->view, NULL}));
    resourceful = false;
    if (what->variant == HALVES)
      update_in_halves(halo);
    else
      RETRY(clmv_enqueue_halo_update(halo, queue, NULL, LINK));
    expect_line(a, LINE(3, 1, 2, 3, 1));
    expect_line(b, LINE(7, 7, 5, 7, 7));
  }
  ENDURES(clmv_halo_release(halo));
}

/* The one neighbour is on both sides, and the caller hands the message straight back. */
static void play_own_transport(const scenario *what) {
  memory *a = new_line(what->dst, LINE(0, 1, 2, 3, 0));
  clmv_halo halo = NULL;
  while (FAILS(clmv_halo_create(on.context, NULL, &halo)) ||
         FAILS(clmv_halo_add_field(halo, &a->view, &WRAPS)) ||
         FAILS(clmv_halo_set_neighbour(halo, 1, (int[]){-1}, 1)) ||
         FAILS(clmv_halo_set_neighbour(halo, 1, (int[]){1}, 1)) || FAILS(clmv_halo_build(halo)))
    OK(clmv_halo_release(halo));
  clmv_halo_info info = {.struct_size = sizeof info};
  clmv_halo_message message = {.struct_size = sizeof message};
  RETRY(clmv_halo_get_info(halo, NULL, CLMV_STAGE_UPDATE, &info));
  RETRY(clmv_halo_get_message(halo, NULL, CLMV_STAGE_UPDATE, 0, &message));
  RETRY(clmv_enqueue_halo_pack(halo, queue, NULL, CLMV_STAGE_UPDATE, LINK));
  await_calls();
  OK(clEnqueueCopyBuffer(on.queue, info.send_buffer, info.receive_buffer, message.send_offset,
                         message.receive_offset, message.send_bytes, 0, NULL, NULL));
  OK(clFinish(on.queue));
  RETRY(clmv_enqueue_halo_unpack(halo, queue, NULL, CLMV_STAGE_UPDATE, LINK));
  ENDURES(clmv_halo_release(halo));
  expect_line(a, LINE(3, 1, 2, 3, 1));
}

typedef struct ring {
  memory *blocks[2];
  clmv_halo_group group;
  cl_command_queue queues[2];
  cl_event events[2], *wanted;
  bool is_idle; /* so that markers stand for its calls */
} ring;

static bool fails_to_describe(const ring *self, int rank, clmv_halo *halo) {
  const memory *block = self->blocks[rank];
  const clmv_field_options *options = self->is_idle ? &NO_GHOSTS : &WRAPS;
  const int blocks[] = {2};
  const cl_bool wraps[] = {CL_TRUE};
  return FAILS(
             clmv_halo_create((block->where == ELSEWHERE ? elsewhere : on).context, NULL, halo)) ||
         FAILS(clmv_halo_add_field(*halo, &block->view, options)) ||
         FAILS(rank ? clmv_halo_set_grid(*halo, 1, blocks, wraps, rank)
                    : clmv_halo_set_grid_in_order(*halo, 1, blocks, wraps, CLMV_ORDER_F, rank));
}

static void build_ring(ring *self) {
  for (bool failed = true; failed;) {
    clmv_halo halos[2] = {NULL, NULL};
    failed = fails_to_describe(self, 0, &halos[0]) || fails_to_describe(self, 1, &halos[1]) ||
             FAILS(clmv_halo_group_create(2, halos, &self->group));
    assert_true(failed == !self->group);
    OK(clmv_halo_release(halos[0]));
    OK(clmv_halo_release(halos[1]));
  }
}

/* A call gives all its events or none. */
static bool take_events(ring *self, bool failed) {
  for (int rank = 0; rank < 2; rank++) {
    assert_true((self->events[rank] != NULL) == (self->wanted && !failed));
    if (self->events[rank])
      OK(clReleaseEvent(self->events[rank]));
    self->events[rank] = NULL;
  }
  return failed;
}

#define GROUP_FAILS(function, ...)                                                                 \
  take_events(self, FAILS(function(self->group, self->queues, __VA_ARGS__, self->wanted)))

static void exchange(ring *self, int variant) {
  if (variant == ACCUMULATION) {
    while (GROUP_FAILS(clmv_enqueue_halo_group_accumulate, NULL, WAITS)) {
      restore(self->blocks[0]);
      restore(self->blocks[1]);
    }
    expect_line(self->blocks[0], LINE(10, 41, 2, 33, 20));
    expect_line(self->blocks[1], LINE(30, 24, 5, 16, 40));
    return;
  }
  if (variant == HALVES)
    while (GROUP_FAILS(clmv_enqueue_halo_group_begin, NULL, WAITS) ||
           (GROUP_FAILS(clmv_enqueue_halo_group_end, WAITS) &&
            clmv_enqueue_halo_group_end(self->group, self->queues, 0, NULL, NULL) != CL_SUCCESS))
      ;
  /* An update waits for what the one before has left. */
  spared = variant == BUILD;
  while (GROUP_FAILS(clmv_enqueue_halo_group_update, NULL, WAITS))
    ;
  spared = false;
  if (self->is_idle)
    return;
  expect_line(self->blocks[0], LINE(6, 1, 2, 3, 4));
  expect_line(self->blocks[1], LINE(3, 4, 5, 6, 1));
}

static void play_group(const scenario *what) {
  ring self = {.blocks = {new_line(what->dst, LINE(10, 1, 2, 3, 20)),
                          new_line(what->src, LINE(30, 4, 5, 6, 40))},
               .queues = {queue, what->src == ELSEWHERE ? elsewhere.queue : second_queue}};
  self.wanted = sweep_wait_count() ? self.events : NULL;
  self.is_idle = what->variant == IDLE;
  spared = what->variant != BUILD;
  build_ring(&self);
  spared = false;
  cl_event gate = what->variant == GATED ? close_gate() : NULL;
  exchange(&self, what->variant);
  if (gate)
    open_gate(gate);
  ENDURES(clmv_halo_group_release(self.group));
  OK(clFinish(self.queues[0]));
  OK(clFinish(self.queues[1]));
}

const scenario HALO_SCENARIOS[] = {
    {.name = "halo", play_alone, BUFFER, .variant = BUILD},
    {.name = "halo on the host", play_alone, PAGEABLE, .variant = BUILD},
    {.name = "halo in two halves", play_alone, BUFFER, .variant = HALVES},
    {.name = "halo on the host in two halves", play_alone, PAGEABLE, .variant = HALVES},
    {.name = "halo with a selection", play_alone, BUFFER, .variant = SELECTION},
    {.name = "halo that accumulates", play_alone, BUFFER, .variant = ACCUMULATION},
    {.name = "halo that is rebound", play_alone, BUFFER, .variant = REBINDING},
    {.name = "halo that is queried", play_alone, BUFFER, .variant = QUERIES},
    {.name = "halo that the caller carries", play_own_transport, BUFFER},

    {.name = "group in one context", play_group, BUFFER, BUFFER, BUILD},
    {.name = "group in one context, in halves", play_group, BUFFER, BUFFER, HALVES},
    {.name = "group behind a closed gate", play_group, BUFFER, BUFFER, GATED},
    {.name = "group without ghosts", play_group, BUFFER, BUFFER, IDLE},
    {.name = "group of pinned arrays, in halves", play_group, PINNED, PINNED, HALVES},
    {.name = "group in one context that accumulates", play_group, BUFFER, BUFFER, ACCUMULATION},
    {.name = "group of two contexts", play_group, BUFFER, ELSEWHERE, BUILD},
    {.name = "group of two contexts, in halves", play_group, BUFFER, ELSEWHERE, HALVES},
    {.name = "group of two GPUs, in halves", play_group, BUFFER, ELSEWHERE, HALVES, {GPU_SHAPE}},
    {.name = "group of two contexts that accumulates", play_group, BUFFER, ELSEWHERE, ACCUMULATION},
    {0}};
