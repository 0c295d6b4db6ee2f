/* Each kind of operation of the mixer: it calls the library, and says what its slot should then
 * hold. */
#include "check/workloads/mixer_state.h"
#include "support/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One more than a context remembers. */
enum { FILL_VALUES = 9 };

static void move(const mixer *self, clmv_view dst, clmv_view src, clmv_move_options options) {
  options.struct_size = sizeof options;
  MUST(clmv_enqueue_move(self->on.context, self->on.queue, &dst, &src, &options, 0, NULL, NULL));
}

static void copy(const mixer *self, clmv_view dst, clmv_view src) {
  MUST(clmv_enqueue_copy(self->on.context, self->on.queue, &dst, &src, 0, NULL, NULL));
}

static void expect_copy(task *next) { memcpy(next->to, next->from, sizeof(block)); }

static void expect_transpose(task *next) {
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      next->to[i][j] = next->from[j][i];
}

static void copy_rows(task *next) {
  copy(next->owner, next->dst, next->src);
  expect_copy(next);
}

static void transpose(task *next) {
  copy(next->owner, next->dst, mixer_turned(next->src));
  expect_transpose(next);
}

static void transpose_in_place(task *next) {
  copy(next->owner, next->dst, mixer_turned(next->dst));
  memcpy(next->from, next->to, sizeof(block));
  expect_transpose(next);
}

static void fill(task *next) {
  mixer *self = next->owner;
  const float value = (float)random_below(&self->random, FILL_VALUES);
  MUST(clmv_enqueue_fill(self->on.context, self->on.queue, &next->dst, &value, 0, NULL, NULL));
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      next->to[i][j] = value;
}

static void add(task *next) {
  move(next->owner, next->dst, next->src, (clmv_move_options){.operation = CLMV_OPERATION_ADD});
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      next->to[i][j] += next->from[i][j];
}

static void gather(task *next) {
  move(next->owner, next->dst, next->src, (clmv_move_options){.src_indices = &next->owner->list});
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      next->to[i][j] = next->from[SIDE - 1 - i][j];
}

static void scatter_by_host_list(task *next) {
  int rows[SIDE];
  random_permutation(&next->owner->random, SIDE, rows);
  const clmv_view list = mixer_on_host(rows, next->owner->list);
  move(next->owner, next->dst, next->src, (clmv_move_options){.dst_indices = &list});
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      next->to[rows[i]][j] = next->from[i][j];
}

static void upload(task *next) {
  copy(next->owner, next->dst, mixer_turned(mixer_on_host(next->owner->numbers, next->src)));
  expect_transpose(next);
}

static void download_to(task *next, void *host) {
  copy(next->owner, mixer_turned(mixer_on_host(host, mixer_matrix(NULL, SIDE))), next->src);
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      next->owner->right &= ((float *)host)[j * SIDE + i] == next->from[i][j];
}

static void download(task *next) { download_to(next, (block){{0}}); }

/* It does not block, and may have an event. */
static void upload_pinned(task *next) {
  mixer *self = next->owner;
  clmv_view src = mixer_on_host(self->pinned, mixer_matrix(NULL, SIDE));
  src.offset = next->src.offset;
  cl_event event = NULL;
  MUST(clmv_enqueue_copy(self->on.context, self->on.queue, &next->dst, &src, 0, NULL,
                         random_one_in(&self->random, 2) ? &event : NULL));
  if (event)
    MUST(clReleaseEvent(event));
  memcpy(next->to, (char *)self->numbers + src.offset, sizeof(block));
}

/* The context remembers recent calls, so the one in the middle is often planned already. */
static void repeat_call(task *next) {
  mixer *self = next->owner;
  copy(self, self->work[0], next->src);
  copy(self, self->work[1], mixer_turned(self->work[0]));
  copy(self, next->dst, self->work[1]);
  expect_transpose(next);
}

static void run_own_plan(task *next) {
  mixer *self = next->owner;
  const clmv_view *dst = &self->work[self->turn];
  const clmv_view *src = &self->work[!self->turn];
  copy(self, *src, next->src);
  MUST(clmv_enqueue_plan(self->plan, self->on.queue, 0, NULL, NULL));
  copy(self, next->dst, *dst);
  expect_transpose(next);
  MUST(clmv_plan_rebind(self->plan, 2, (const clmv_view *[]){dst, src},
                        (const clmv_view *[]){src, dst}));
  self->turn = !self->turn;
}

static void run_roamer(task *next) {
  mixer *self = next->owner;
  MUST(clmv_plan_rebind(self->roamer, 2, (const clmv_view *[]){&next->dst, &next->src},
                        (const clmv_view *[]){self->roamed, self->roamed + 1}));
  self->roamed[0] = next->dst;
  self->roamed[1] = next->src;
  MUST(clmv_enqueue_plan(self->roamer, self->on.queue, 0, NULL, NULL));
  expect_transpose(next);
}

/* Into the first row. */
static void sum_columns(task *next) {
  mixer *self = next->owner;
  MUST(clmv_view_slice(&next->dst, 0, 0, 1, 1));
  MUST(clmv_enqueue_reduce(self->on.context, self->on.queue, &next->dst, &next->src,
                           CLMV_REDUCTION_SUM, 0, NULL, NULL));
  memset(next->to[0], 0, sizeof *next->to);
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      next->to[0][j] += next->from[i][j];
}

static void run_own_loop(task *next) {
  mixer *self = next->owner;
  const int64_t cell[] = {random_below(&self->random, SIDE), random_below(&self->random, SIDE)};
  mixer_aim_loop(&self->loop, cell);
  copy(self, self->work[0], next->src);
  MUST(clmv_enqueue_stencil(self->loop.stencil, self->on.queue, 1, 0, NULL, NULL));
  copy(self, next->dst, self->work[0]);
  float sum = 0;
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++) {
      sum += next->from[i][j];
      next->to[i][j] = i > 0 ? 2 * next->from[i][j] : 0;
    }
  next->to[cell[0]][cell[1]] += 1;
  self->right &= self->loop.sum == sum && self->loop.trace == next->to[cell[0]][cell[1]];
}

static void update(task *next, clmv_halo halo) {
  mixer *self = next->owner;
  copy(self, self->work[0], next->src);
  MUST(clmv_enqueue_halo_update(halo, self->on.queue, NULL, 0, NULL, NULL));
  copy(self, next->dst, self->work[0]);
  expect_copy(next);
  memcpy(next->to[0], next->from[SIDE - 2], sizeof *next->to);
  memcpy(next->to[SIDE - 1], next->from[1], sizeof *next->to);
}

static void run_own_halo(task *next) { update(next, next->owner->halo); }

static void run_own_ring(task *next) {
  mixer *self = next->owner;
  const cl_command_queue queues[] = {self->on.queue, self->on.queue};
  copy(self, self->work[0], next->src);
  MUST(clmv_enqueue_halo_group_update(self->scale.ring, queues, NULL, 0, NULL, NULL));
  copy(self, next->dst, self->work[0]);
  expect_copy(next);
  for (int first = 0; first < SIDE; first += SIDE / 2) {
    const int neighbour = SIDE / 2 - first;
    memcpy(next->to[first], next->from[neighbour + SIDE / 2 - 2], sizeof *next->to);
    memcpy(next->to[first + SIDE / 2 - 1], next->from[neighbour + 1], sizeof *next->to);
  }
}

static void advance(task *next, clmv_stencil stencil, clmv_view field) {
  mixer *self = next->owner;
  const int64_t steps = 1 + random_below(&self->random, 3);
  copy(self, field, next->src);
  MUST(clmv_enqueue_stencil(stencil, self->on.queue, steps, 0, NULL, NULL));
  copy(self, next->dst, field);
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      next->to[i][j] = next->from[(i + steps) % SIDE][(j + steps) % SIDE] + (float)steps;
}

static void run_own_stencil(task *next) {
  advance(next, next->owner->stencil, next->owner->work[0]);
}

static void run_own_slabs(task *next) {
  mixer_scale *scale = &next->owner->scale;
  advance(next, scale->slabs, mixer_on_host(scale->cells, next->owner->work[0]));
}

static void run_own_team(task *next) {
  mixer_scale *scale = &next->owner->scale;
  advance(next, scale->team, mixer_on_host(scale->cells, next->owner->work[0]));
}

static void run_shared(task *next) {
  mixer *self = next->owner;
  commons *shared = self->shared;
  const int64_t object = random_below(&self->random, OBJECTS);
  if (object == PLAN)
    MUST(clmv_enqueue_plan(shared->plan, self->on.queue, 0, NULL, NULL));
  else if (object == HALO)
    MUST(clmv_enqueue_halo_accumulate(shared->halo, self->on.queue, NULL, 0, NULL, NULL));
  else
    MUST(clmv_enqueue_stencil(shared->stencil, self->on.queue, 1, 0, NULL, NULL));
  atomic_fetch_add(&shared->runs[object], 1);
}

static void describe_shared(task *next) {
  mixer *self = next->owner;
  const char *texts[OBJECTS] = {NULL};
  clmv_context_info info = {.struct_size = sizeof info};
  MUST(clmv_plan_explain(self->shared->plan, &texts[PLAN]));
  MUST(clmv_halo_explain(self->shared->halo, &texts[HALO]));
  MUST(clmv_stencil_explain(self->shared->stencil, &texts[STENCIL]));
  MUST(clmv_context_get_info(self->on.context, &info));
  MUST(clmv_context_check_indices(self->on.context, self->on.queue, NULL));
  self->right &= *texts[PLAN] && *texts[HALO] && *texts[STENCIL] && info.programs_built > 0;
}

/* The sentence must be this thread's own. */
static void refuse(task *next) {
  mixer *self = next->owner;
  char words[32];
  next->dst.offset = -1 - random_below(&self->random, 1000000);
  snprintf(words, sizeof words, "byte %d ", (int)next->dst.offset);
  self->right &= clmv_enqueue_copy(self->on.context, self->on.queue, &next->dst, &next->src, 0,
                                   NULL, NULL) == CLMV_ERROR_OUT_OF_BOUNDS &&
                 strstr(clmv_last_error(), words);
}

/* Large enough for the host's threads. */
static void download_all(task *next) {
  mixer *self = next->owner;
  float(*found)[SOURCE_SIDE] = allocate(sizeof(source));
  copy(self, mixer_on_host(found, self->src), mixer_turned(self->src));
  for (int i = 0; i < SOURCE_SIDE; i++)
    for (int j = 0; j < SOURCE_SIDE; j++)
      self->right &= found[i][j] == self->numbers[j][i];
  free(found);
}

/* These objects are released with their work in flight. */
static void run_new_plan(task *next) {
  clmv_plan plan = mixer_make_plan(&next->owner->on, next->dst, next->src);
  MUST(clmv_enqueue_plan(plan, next->owner->on.queue, 0, NULL, NULL));
  MUST(clmv_plan_release(plan));
  expect_transpose(next);
}

static void run_new_halo(task *next) {
  clmv_halo halo = mixer_make_halo(&next->owner->on, &next->owner->work[0]);
  update(next, halo);
  MUST(clmv_halo_release(halo));
}

static void run_new_stencil(task *next) {
  clmv_stencil stencil = mixer_make_stencil(&next->owner->on, &next->owner->work[0]);
  advance(next, stencil, next->owner->work[0]);
  MUST(clmv_stencil_release(stencil));
}

static void use_new_pinned(task *next) {
  mixer *self = next->owner;
  void *host = NULL;
  MUST(clmv_host_alloc(self->on.context, sizeof(block), &host));
  download_to(next, host);
  copy(self, next->dst, mixer_on_host(host, mixer_matrix(NULL, SIDE)));
  MUST(clmv_host_free(self->on.context, host));
  expect_transpose(next);
}

static void use_new_context(task *next) {
  const device *on = &next->owner->on;
  clmv_context other = NULL;
  MUST(clmv_context_create(on->opencl, on->id, NULL, &other));
  MUST(clmv_copy_across(other, on->queue, &next->dst, on->context, on->queue, &next->src, 0, NULL));
  MUST(clmv_context_release(other));
  expect_copy(next);
}

static void change_queue(task *next) {
  device *on = &next->owner->on;
  queue_close(on->queue);
  on->queue = mixer_make_queue(on);
}

/* The periods are primes, so that they seldom coincide. */
const operation_kind MIXER_KINDS[] = {{copy_rows, 0},
                                      {transpose, 0},
                                      {fill, 0},
                                      {add, 0},
                                      {gather, 0},
                                      {upload, 0},
                                      {download, 0},
                                      {upload_pinned, 0},
                                      {run_shared, 0},
                                      {refuse, 0},
                                      {repeat_call, 0},
                                      {run_own_plan, 29},
                                      {run_own_halo, 31},
                                      {run_own_stencil, 37},
                                      {sum_columns, 41},
                                      {run_roamer, 43},
                                      {run_own_ring, 47},
                                      {run_own_loop, 97},
                                      {transpose_in_place, 101},
                                      {scatter_by_host_list, 103},
                                      {run_new_plan, 107},
                                      {run_own_team, 211},
                                      {run_own_slabs, 223},
                                      {describe_shared, 499},
                                      {run_new_halo, 503},
                                      {download_all, 997},
                                      {use_new_pinned, 1009},
                                      {change_queue, 4999},
                                      {run_new_stencil, 49999},
                                      {use_new_context, 50021}};

int mixer_kinds(void) { return sizeof MIXER_KINDS / sizeof *MIXER_KINDS; }
