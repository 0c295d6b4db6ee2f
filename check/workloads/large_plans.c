/* A table of kinds of large plan, the memories and views of each, and the check of its bytes. */
#include "check/workloads/large_plans.h"

#include "check/copy/reference.h"
#include "support/random.h"

#include <stdlib.h>
#include <string.h>

/* A move takes 2 x 2 cells. */
enum { CELL = sizeof(int32_t), MOVE_BYTES = 4 * CELL, TILES_IN_A_ROW = 300 };

/* NVIDIA's driver takes longer to create a sub-buffer the more its parent has: 0.5 ms at 20,000. */
enum { SUB_BUFFERS_IN_A_GPU_BUFFER = 1000 };

/* All but the first have a memory for each move. */
typedef enum storage { ONE_BUFFER, BUFFERS, SUB_BUFFERS, HOST_ARRAYS } storage;

/* Where the moves write. They read slices, except in a chain. */
typedef enum pattern {
  SLICES,
  TILES,
  COLUMNS,
  NESTED,    /* each around those nearer the middle, so all strides differ */
  CHAIN,     /* each move reads what the last has written */
  ONE_COLUMN /* each move writes what the last has written */
} pattern;

typedef enum action { COPY, FILL, HOST_LIST, DEVICE_LIST } action;

typedef struct kind_of_plan {
  const char *name;
  storage dst, src;
  pattern pattern;
  action action;
  bool in_order;
  clmv_transfer transfer;
} kind_of_plan;

static const kind_of_plan KINDS[] = {
    {"slices in order", .in_order = true},
    {"slices", .pattern = SLICES},
    {"tiles", .pattern = TILES},
    {"columns", .pattern = COLUMNS},
    {"nested", .pattern = NESTED},
    {"fills", .action = FILL},
    {"buffers", .dst = BUFFERS},
    {"sub-buffers", .dst = SUB_BUFFERS},
    {"uploads from host arrays", .src = HOST_ARRAYS},
    {"downloads to host arrays", .dst = HOST_ARRAYS},
    {"lists in a buffer", .action = DEVICE_LIST},
    {"host lists, to host arrays", .dst = HOST_ARRAYS, .action = HOST_LIST},
    {"a chain of kernels", .pattern = CHAIN, .in_order = true},
    {"a chain of pipelines", .src = HOST_ARRAYS, .pattern = ONE_COLUMN,
     .transfer = CLMV_TRANSFER_PIPELINE}};

/* Every list swaps two rows. */
static const int32_t INDICES[] = {1, 0};
static const int64_t ROWS[] = {1, 0};

/* A range of bytes, which is one memory or is cut into one for every `pitch` bytes. */
typedef struct pool {
  storage storage;
  size_t size, pitch, count;
  char *host;      /* the host arrays, or what the buffers started with */
  cl_mem *parents; /* of sub-buffers */
  size_t parent_size, parent_count;
  clmv_view *all; /* one byte of each memory */
  const clmv_view **pointers;
} pool;

struct large_plan {
  const device *on;
  const kind_of_plan *kind;
  int64_t moves;
  int *places;  /* by move */
  size_t pitch; /* of slices */
  pool dst, spare, src;
  clmv_view list;
};

const char *large_plan_kind(int kind) {
  return (size_t)kind < sizeof KINDS / sizeof *KINDS ? KINDS[kind].name : NULL;
}

static cl_mem new_buffer(const device *on, const pool *in, size_t offset) {
  if (in->storage != SUB_BUFFERS)
    return device_buffer(on, in->pitch, in->host + offset);
  cl_int status = CL_SUCCESS;
  cl_mem buffer =
      clCreateSubBuffer(in->parents[offset / in->parent_size], 0, CL_BUFFER_CREATE_TYPE_REGION,
                        &(cl_buffer_region){offset % in->parent_size, in->pitch}, &status);
  must_succeed(status, "clCreateSubBuffer");
  return buffer;
}

static size_t size_of_parent(const pool *self, size_t index) {
  return index + 1 < self->parent_count ? self->parent_size
                                        : self->size - index * self->parent_size;
}

static void make_parents(const device *on, pool *self) {
  self->parent_size = on->is_cpu ? self->size : SUB_BUFFERS_IN_A_GPU_BUFFER * self->pitch;
  self->parent_count = (self->size + self->parent_size - 1) / self->parent_size;
  self->parents = allocate(self->parent_count * sizeof(cl_mem));
  for (size_t i = 0; i < self->parent_count; i++)
    self->parents[i] =
        device_buffer(on, size_of_parent(self, i), self->host + i * self->parent_size);
}

static pool pool_new(const large_plan *plan, storage kept, size_t size, uint64_t seed) {
  pool self = {kept, size, kept == ONE_BUFFER ? size : plan->pitch, .host = allocate(size)};
  self.count = size / self.pitch;
  random_bytes(&seed, self.host, size);
  if (kept == SUB_BUFFERS)
    make_parents(plan->on, &self);
  self.all = allocate(self.count * sizeof *self.all);
  self.pointers = allocate(self.count * sizeof(clmv_view *));
  for (size_t i = 0; i < self.count; i++) {
    self.all[i] = (clmv_view){.struct_size = sizeof *self.all, .element_size = 1};
    if (kept == HOST_ARRAYS)
      self.all[i].host = self.host + i * self.pitch;
    else
      self.all[i].buffer = new_buffer(plan->on, &self, i * self.pitch);
    self.pointers[i] = &self.all[i];
  }
  return self;
}

static void pool_free(pool *self) {
  for (size_t i = self->count; i > 0 && self->storage != HOST_ARRAYS; i--)
    MUST(clReleaseMemObject(self->all[i - 1].buffer));
  for (size_t i = 0; i < self->parent_count; i++)
    MUST(clReleaseMemObject(self->parents[i]));
  free(self->parents);
  free(self->host);
  free(self->all);
  free(self->pointers);
}

/* Takes a view of the whole pool to its memory. */
static clmv_view in_pool(const pool *self, clmv_view view) {
  const clmv_view *memory = &self->all[view.offset / self->pitch];
  view.buffer = memory->buffer;
  view.host = memory->host;
  view.offset %= (int64_t)self->pitch;
  return view;
}

static clmv_view square(int64_t offset, int64_t row_stride, int64_t stride) {
  return (clmv_view){sizeof(clmv_view), .offset = offset, .element_size = CELL,
                     .rank = 2,         .shape = {2, 2},  .strides = {row_stride, stride}};
}

static clmv_view dst_of(const large_plan *self, int64_t move) {
  const int64_t place = self->places[move];
  const int64_t row = self->moves * CELL;
  const int64_t tile_row = TILES_IN_A_ROW * 2 * CELL;
  switch (self->kind->pattern) {
  case TILES: {
    const int64_t down = place / TILES_IN_A_ROW;
    const int64_t across = place % TILES_IN_A_ROW;
    return square(down * 2 * tile_row + across * 2 * CELL, tile_row, CELL);
  }
  case COLUMNS:
    return square(place * CELL, 2 * row, row);
  case NESTED:
    return square((self->moves - 1 - place) * 2 * CELL, (2 * place + 1) * 2 * CELL, CELL);
  case CHAIN:
    return square((place + 1) * MOVE_BYTES, 2 * CELL, CELL);
  case ONE_COLUMN:
    return square(move * 2 * CELL, 4 * CELL, 2 * CELL);
  default:
    return square(place * (int64_t)self->pitch, 2 * CELL, CELL);
  }
}

static clmv_view src_of(const large_plan *self, int64_t move) {
  return square(self->places[self->moves - 1 - move] * (int64_t)self->pitch, CELL, 2 * CELL);
}

static clmv_view link_of(int64_t move) { return square(move * MOVE_BYTES, CELL, 2 * CELL); }

large_plan *large_plan_new(const device *on, int kind, int64_t moves) {
  large_plan *self = allocate(sizeof *self);
  *self = (large_plan){on, &KINDS[kind], moves, allocate(moves * sizeof(int)), .pitch = MOVE_BYTES};
  random_permutation(&(uint64_t){0}, (int)moves, self->places);
  for (int i = 0; i < moves && self->kind->in_order; i++)
    self->places[i] = i;
  if (self->kind->dst == SUB_BUFFERS) {
    cl_uint bits = 0;
    MUST(clGetDeviceInfo(on->id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof bits, &bits, NULL));
    self->pitch = bits / 8;
  }
  const size_t slices = moves * self->pitch;
  const size_t size =
      self->kind->dst == ONE_BUFFER ? (size_t)(moves + TILES_IN_A_ROW) * MOVE_BYTES : slices;
  self->dst = pool_new(self, self->kind->dst, size, 1);
  self->spare = pool_new(self, self->kind->dst, size, 2);
  self->src = pool_new(self, self->kind->src, slices, 3);
  MUST(clmv_view_host(&self->list, INDICES, sizeof *INDICES, 1, (int64_t[]){2}, CLMV_ORDER_C));
  self->list.type = CLMV_TYPE_INT32;
  if (self->kind->action == DEVICE_LIST) {
    self->list.buffer = device_buffer(on, sizeof INDICES, INDICES);
    self->list.host = NULL;
  }
  return self;
}

void large_plan_free(large_plan *self) {
  pool_free(&self->src);
  pool_free(&self->spare);
  pool_free(&self->dst);
  if (self->list.buffer)
    MUST(clReleaseMemObject(self->list.buffer));
  free(self->places);
  free(self);
}

clmv_plan large_plan_add(const large_plan *self) {
  const kind_of_plan *kind = self->kind;
  const clmv_plan_options forced = {.struct_size = sizeof forced, .transfer = kind->transfer};
  const clmv_move_options options = {.struct_size = sizeof options,
                                     .src_indices = kind->action == COPY ? NULL : &self->list};
  clmv_plan plan = NULL;
  MUST(clmv_plan_create(self->on->context, &forced, &plan));
  for (int32_t move = 0; move < self->moves; move++) {
    const clmv_view dst = in_pool(&self->dst, dst_of(self, move));
    const clmv_view src = kind->pattern == CHAIN ? in_pool(&self->dst, link_of(move))
                                                 : in_pool(&self->src, src_of(self, move));
    if (kind->action == FILL)
      MUST(clmv_plan_add_fill(plan, &dst, &move));
    else
      MUST(clmv_plan_add_move(plan, &dst, &src, &options));
  }
  return plan;
}

void large_plan_rebind(large_plan *self, clmv_plan plan) {
  const pool old = self->dst;
  self->dst = self->spare;
  self->spare = old;
  MUST(clmv_plan_rebind(plan, old.count, self->dst.pointers, old.pointers));
}

/* Brings `host` up to date. */
static void pool_read(const device *on, pool *self) {
  for (size_t i = 0; i < self->parent_count; i++)
    device_read(on, self->parents[i], size_of_parent(self, i), self->host + i * self->parent_size);
  for (size_t i = 0; i < self->count && self->storage <= BUFFERS; i++)
    MUST(clEnqueueReadBuffer(on->queue, self->all[i].buffer, CL_FALSE, 0, self->pitch,
                             self->host + i * self->pitch, 0, NULL, NULL));
  MUST(clFinish(on->queue));
}

bool large_plan_is_right(large_plan *self, clmv_plan plan) {
  const kind_of_plan *kind = self->kind;
  char *expected = memcpy(allocate(self->dst.size), self->dst.host, self->dst.size);
  for (int32_t move = 0; move < self->moves; move++) {
    const clmv_view dst = dst_of(self, move);
    const bool chain = kind->pattern == CHAIN;
    if (kind->action == FILL)
      reference_fill(expected, &dst, &move);
    else
      reference_run(&(reference_move){expected, chain ? expected : self->src.host, dst,
                                      chain ? link_of(move) : src_of(self, move),
                                      .src_rows = kind->action == COPY ? NULL : ROWS});
  }
  MUST(clmv_enqueue_plan(plan, self->on->queue, 0, NULL, NULL));
  pool_read(self->on, &self->dst);
  const bool right = memcmp(self->dst.host, expected, self->dst.size) == 0;
  free(expected);
  return right;
}
