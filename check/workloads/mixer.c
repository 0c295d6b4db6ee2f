/* An operation reads a random block of a source, and writes the next slot of a buffer. Nothing
 * waits for it until the slots run out, and then all are compared. */
#include "check/workloads/mixer.h"

#include "check/copy/layouts.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One more fill value than a context remembers. */
enum { SIDE = 16, SOURCE_SIDE = 256, SLOTS = 32, FILL_VALUES = 9 };

typedef float block[SIDE][SIDE];
typedef float source[SOURCE_SIDE][SOURCE_SIDE];

enum { PLAN, HALO, STENCIL, OBJECTS };

struct commons {
  const device *on;
  clmv_view arrays[OBJECTS], ones;
  clmv_plan plan;
  clmv_halo halo;
  clmv_stencil stencil;
  atomic_int runs[OBJECTS];
};

struct mixer {
  commons *shared;
  device on;
  uint64_t random;
  int64_t mixed;
  bool right;
  source numbers;
  void *pinned; /* the same numbers */
  clmv_view src, results, work[2], list;
  int turn; /* the work array that the plan writes */
  clmv_plan plan;
  clmv_halo halo;
  clmv_stencil stencil;
  block expected[SLOTS];
  int used;
};

/* What one operation works on. */
typedef struct task {
  mixer *owner;
  clmv_view dst, src;
  float (*to)[SIDE]; /* what dst should hold */
  block from;        /* what src holds */
} task;

static clmv_view matrix(cl_mem buffer, int64_t side) {
  clmv_view view;
  MUST(clmv_view_buffer(&view, buffer, sizeof(float), 2, (int64_t[]){side, side}, CLMV_ORDER_C));
  view.type = CLMV_TYPE_FLOAT;
  return view;
}

static clmv_view new_matrix(const device *on, float value) {
  block cells;
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      cells[i][j] = value;
  return matrix(device_buffer(on, sizeof cells, cells), SIDE);
}

static clmv_view on_host(void *host, clmv_view view) {
  view.buffer = NULL;
  view.host = host;
  return view;
}

static clmv_view turned(clmv_view view) {
  MUST(clmv_view_permute(&view, (int[]){1, 0}));
  return view;
}

static void move(const mixer *self, clmv_view dst, clmv_view src, clmv_move_options options) {
  options.struct_size = sizeof options;
  MUST(clmv_enqueue_move(self->on.context, self->on.queue, &dst, &src, &options, 0, NULL, NULL));
}

static void copy(const mixer *self, clmv_view dst, clmv_view src) {
  MUST(clmv_enqueue_copy(self->on.context, self->on.queue, &dst, &src, 0, NULL, NULL));
}

/* ---- Objects ---- */

/* Transposes in two halves. */
static clmv_plan new_plan(const device *on, clmv_view dst, clmv_view src) {
  clmv_plan plan = NULL;
  MUST(clmv_plan_create(on->context, NULL, &plan));
  for (int half = 0; half < 2; half++) {
    clmv_view views[2] = {dst, turned(src)};
    for (int side = 0; side < 2; side++)
      MUST(clmv_view_slice(&views[side], 0, half, SIDE / 2, 2));
    MUST(clmv_plan_add_copy(plan, &views[0], &views[1]));
  }
  MUST(clmv_plan_build(plan));
  return plan;
}

/* The first and the last row are ghosts, which wrap. */
static clmv_halo new_halo(const device *on, const clmv_view *field) {
  clmv_field_options rows = clmv_field_uniform(1, CLMV_RULE_WRAP);
  rows.grid_axes = 1;
  clmv_halo halo = NULL;
  MUST(clmv_halo_create(on->context, NULL, &halo));
  MUST(clmv_halo_add_field(halo, field, &rows));
  MUST(clmv_halo_build(halo));
  return halo;
}

static clmv_stencil new_stencil(const device *on, const clmv_view *field) {
  const clmv_field_options wrap = clmv_field_uniform(0, CLMV_RULE_WRAP);
  clmv_stencil stencil = NULL;
  MUST(clmv_stencil_create(on->context, "u_next = u(0,1) + 1;", 2, (int[]){0, 1}, NULL, &stencil));
  MUST(clmv_stencil_add_field(stencil, "u", field, &wrap));
  MUST(clmv_stencil_build(stencil));
  return stencil;
}

/* ---- Operations ---- */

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
  copy(next->owner, next->dst, turned(next->src));
  expect_transpose(next);
}

static void transpose_in_place(task *next) {
  copy(next->owner, next->dst, turned(next->dst));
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
  const clmv_view list = on_host(rows, next->owner->list);
  move(next->owner, next->dst, next->src, (clmv_move_options){.dst_indices = &list});
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      next->to[rows[i]][j] = next->from[i][j];
}

static void upload(task *next) {
  copy(next->owner, next->dst, turned(on_host(next->owner->numbers, next->src)));
  expect_transpose(next);
}

static void download_to(task *next, void *host) {
  copy(next->owner, turned(on_host(host, matrix(NULL, SIDE))), next->src);
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      next->owner->right &= ((float *)host)[j * SIDE + i] == next->from[i][j];
}

static void download(task *next) { download_to(next, (block){{0}}); }

/* It does not block, and may have an event. */
static void upload_pinned(task *next) {
  mixer *self = next->owner;
  clmv_view src = on_host(self->pinned, matrix(NULL, SIDE));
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
  copy(self, self->work[1], turned(self->work[0]));
  copy(self, next->dst, self->work[1]);
  expect_transpose(next);
}

static void run_own_plan(task *next) {
  mixer *self = next->owner;
  const clmv_view *dst = &self->work[self->turn], *src = &self->work[!self->turn];
  copy(self, *src, next->src);
  MUST(clmv_enqueue_plan(self->plan, self->on.queue, 0, NULL, NULL));
  copy(self, next->dst, *dst);
  expect_transpose(next);
  MUST(clmv_plan_rebind(self->plan, 2, (const clmv_view *[]){dst, src},
                        (const clmv_view *[]){src, dst}));
  self->turn = !self->turn;
}

static void update(task *next, clmv_halo halo) {
  mixer *self = next->owner;
  copy(self, self->work[0], next->src);
  MUST(clmv_enqueue_halo_update(halo, self->on.queue, NULL, 0, NULL, NULL));
  copy(self, next->dst, self->work[0]);
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      next->to[i][j] = next->from[1 + (i + SIDE - 3) % (SIDE - 2)][j];
}

static void run_own_halo(task *next) { update(next, next->owner->halo); }

static void advance(task *next, clmv_stencil stencil) {
  mixer *self = next->owner;
  const int64_t steps = 1 + random_below(&self->random, 3);
  copy(self, self->work[0], next->src);
  MUST(clmv_enqueue_stencil(stencil, self->on.queue, steps, 0, NULL, NULL));
  copy(self, next->dst, self->work[0]);
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      next->to[i][j] = next->from[i][(j + steps) % SIDE] + (float)steps;
}

static void run_own_stencil(task *next) { advance(next, next->owner->stencil); }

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
  copy(self, on_host(found, self->src), turned(self->src));
  for (int i = 0; i < SOURCE_SIDE * SOURCE_SIDE; i++)
    self->right &=
        found[i / SOURCE_SIDE][i % SOURCE_SIDE] == self->numbers[i % SOURCE_SIDE][i / SOURCE_SIDE];
  free(found);
}

/* These objects are released with their work in flight. */
static void run_new_plan(task *next) {
  clmv_plan plan = new_plan(&next->owner->on, next->dst, next->src);
  MUST(clmv_enqueue_plan(plan, next->owner->on.queue, 0, NULL, NULL));
  MUST(clmv_plan_release(plan));
  expect_transpose(next);
}

static void run_new_halo(task *next) {
  clmv_halo halo = new_halo(&next->owner->on, &next->owner->work[0]);
  update(next, halo);
  MUST(clmv_halo_release(halo));
}

static void run_new_stencil(task *next) {
  clmv_stencil stencil = new_stencil(&next->owner->on, &next->owner->work[0]);
  advance(next, stencil);
  MUST(clmv_stencil_release(stencil));
}

static void use_new_pinned(task *next) {
  mixer *self = next->owner;
  void *host = NULL;
  MUST(clmv_host_alloc(self->on.context, sizeof(block), &host));
  download_to(next, host);
  copy(self, next->dst, on_host(host, matrix(NULL, SIDE)));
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

static cl_command_queue new_queue(const device *on) {
  cl_int status = CL_SUCCESS;
  cl_command_queue queue = clCreateCommandQueue(on->opencl, on->id, 0, &status);
  must_succeed(status, "clCreateCommandQueue");
  return queue;
}

static void change_queue(task *next) {
  device *on = &next->owner->on;
  queue_close(on->queue);
  on->queue = new_queue(on);
}

/* In the mix, a kind with a period comes once in so many operations, unless a later one is due. The
 * others share the rest. */
static const struct {
  void (*run)(task *);
  int period;
} KINDS[] = {{copy_rows, 0},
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
             {transpose_in_place, 101},
             {scatter_by_host_list, 103},
             {run_new_plan, 107},
             {describe_shared, 499},
             {run_new_halo, 503},
             {download_all, 997},
             {use_new_pinned, 1009},
             {change_queue, 4999},
             {run_new_stencil, 49999},
             {use_new_context, 50021}};

int mixer_kinds(void) { return sizeof KINDS / sizeof *KINDS; }

bool mixer_check(mixer *self) {
  block found[SLOTS];
  device_read(&self->on, self->results.buffer, sizeof found, found);
  for (int slot = 0; slot < SLOTS; slot++)
    for (int i = 0; i < SIDE; i++)
      for (int j = 0; j < SIDE; j++)
        self->right &= found[slot][i][j] == self->expected[slot][i][j];
  self->used = 0;
  return self->right;
}

void mixer_run(mixer *self, int kind) {
  if (self->used == SLOTS)
    mixer_check(self);
  const int64_t row = random_below(&self->random, SOURCE_SIDE - SIDE),
                column = random_below(&self->random, SOURCE_SIDE - SIDE);
  task next = {self, self->results, self->src, .to = self->expected[self->used]};
  next.dst.offset = self->used++ * (int64_t)sizeof(block);
  MUST(clmv_view_slice(&next.src, 0, row, SIDE, 1));
  MUST(clmv_view_slice(&next.src, 1, column, SIDE, 1));
  for (int i = 0; i < SIDE; i++)
    memcpy(next.from[i], &self->numbers[row + i][column], sizeof *next.from);
  KINDS[kind].run(&next);
}

void mixer_run_mix(mixer *self, int64_t count) {
  for (const int64_t end = self->mixed + count; self->mixed < end;) {
    int kind = mixer_kinds() - 1;
    self->mixed++;
    while (KINDS[kind].period > 0 && self->mixed % KINDS[kind].period != 0)
      kind--;
    mixer_run(self, KINDS[kind].period > 0 ? kind : (int)random_below(&self->random, kind + 1));
  }
}

mixer *mixer_new(commons *shared, uint64_t seed) {
  mixer *self = allocate(sizeof *self);
  const device *on = &self->on;
  self->shared = shared;
  self->on = *shared->on;
  self->on.queue = new_queue(on);
  self->random = seed;
  self->right = true;
  /* Whole numbers, so that sums are exact. */
  for (int i = 0; i < SOURCE_SIDE * SOURCE_SIDE; i++)
    self->numbers[i / SOURCE_SIDE][i % SOURCE_SIDE] = (float)random_below(&self->random, 4096);
  MUST(clmv_host_alloc(on->context, sizeof(source), &self->pinned));
  memcpy(self->pinned, self->numbers, sizeof(source));
  self->src = matrix(device_buffer(on, sizeof(source), self->numbers), SOURCE_SIDE);
  self->results = matrix(device_buffer(on, sizeof self->expected, self->expected), SIDE);
  int rows[SIDE];
  for (int i = 0; i < SIDE; i++)
    rows[i] = SIDE - 1 - i;
  MUST(clmv_view_buffer(&self->list, device_buffer(on, sizeof rows, rows), sizeof *rows, 1,
                        (int64_t[]){SIDE}, CLMV_ORDER_C));
  self->list.type = CLMV_TYPE_INT32;
  for (int i = 0; i < 2; i++)
    self->work[i] = new_matrix(on, 0);
  self->plan = new_plan(on, self->work[0], self->work[1]);
  self->halo = new_halo(on, &self->work[0]);
  self->stencil = new_stencil(on, &self->work[0]);
  return self;
}

bool mixer_free(mixer *self) {
  const bool right = mixer_check(self);
  MUST(clmv_plan_release(self->plan));
  MUST(clmv_halo_release(self->halo));
  MUST(clmv_stencil_release(self->stencil));
  MUST(clmv_host_free(self->on.context, self->pinned));
  const clmv_view *views[] = {&self->src, &self->results, &self->list, self->work, self->work + 1};
  for (size_t i = 0; i < sizeof views / sizeof(clmv_view *); i++)
    MUST(clReleaseMemObject(views[i]->buffer));
  MUST(clReleaseCommandQueue(self->on.queue));
  free(self);
  return right;
}

commons *commons_new(const device *on) {
  commons *self = allocate(sizeof *self);
  self->on = on;
  self->ones = new_matrix(on, 1);
  for (int i = 0; i < OBJECTS; i++) {
    self->arrays[i] = new_matrix(on, 1);
    atomic_init(&self->runs[i], 0);
  }
  const clmv_move_options sum = {.struct_size = sizeof sum, .operation = CLMV_OPERATION_ADD};
  MUST(clmv_plan_create(on->context, NULL, &self->plan));
  MUST(clmv_plan_add_move(self->plan, &self->arrays[PLAN], &self->ones, &sum));
  MUST(clmv_plan_build(self->plan));
  self->halo = new_halo(on, &self->arrays[HALO]);
  self->stencil = new_stencil(on, &self->arrays[STENCIL]);
  return self;
}

bool commons_free(commons *self) {
  MUST(clmv_plan_release(self->plan));
  MUST(clmv_halo_release(self->halo));
  MUST(clmv_stencil_release(self->stencil));
  bool right = true;
  for (int object = 0; object < OBJECTS; object++) {
    block found;
    device_read(self->on, self->arrays[object].buffer, sizeof found, found);
    /* An accumulation adds the ghosts to the rows beside them. */
    for (int i = 0; i < SIDE; i++)
      for (int j = 0; j < SIDE; j++) {
        const bool counts = object != HALO || i == 1 || i == SIDE - 2;
        right &= found[i][j] == (float)(1 + counts * atomic_load(&self->runs[object]));
      }
    MUST(clReleaseMemObject(self->arrays[object].buffer));
  }
  MUST(clReleaseMemObject(self->ones.buffer));
  free(self);
  return right;
}
