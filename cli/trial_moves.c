#include "trial_moves.h"

#include "layouts.h"
#include "reference_numbers.h"

#include <stdlib.h>
#include <string.h>

static void need(trial *self, int index, int64_t size) {
  if (self->memories[index].size < size)
    self->memories[index].size = size;
}

static clmv_type random_type(uint64_t *random) {
  return (clmv_type)(CLMV_TYPE_BOOL + random_below(random, CLMV_TYPE_DOUBLE));
}

static void give_type(uint64_t *random, clmv_view *view, clmv_type type, size_t lanes) {
  view->type = type;
  view->swapped = random_one_in(random, 8);
  view->element_size = lanes * clmv_type_size(type);
}

static void draw_numbers(uint64_t *random, move *next, size_t lanes) {
  const bool alike = random_one_in(random, 4);
  give_type(random, &next->dst, random_type(random), lanes);
  give_type(random, &next->src, alike ? next->dst.type : random_type(random), lanes);
  next->operation =
      (clmv_operation)(random_one_in(random, 3) ? CLMV_OPERATION_COPY : random_below(random, 4));
  if (next->src.type == CLMV_TYPE_BOOL && next->operation != CLMV_OPERATION_COPY)
    next->operation = CLMV_OPERATION_ADD;
}

static void invent_numbers(trial *self, move *next) {
  uint64_t *random = &self->random;
  const size_t lanes = next->dst.element_size > 16 ? 2 + (size_t)random_below(random, 3) : 1;
  do
    draw_numbers(random, next, lanes);
  while (!self->has_double &&
         reference_needs_doubles(next->dst.type, next->src.type, next->operation));
}

/* Gives a side more or fewer rows, and a list with as many entries as it had. */
static void invent_list(trial *self, move *next, clmv_view *side, list *made) {
  uint64_t *random = &self->random;
  const int64_t count = side->shape[0];
  const bool adds = next->operation >= CLMV_OPERATION_ADD;
  made->on_host = random_one_in(random, 2);
  const bool unique = side == &next->dst && !(adds && made->on_host);
  side->shape[0] = (unique ? count : 0) + 1 +
                   random_below(random, 1 + (random_one_in(random, 2) ? 3 * count : count));
  int *shuffled = allocate(side->shape[0] * sizeof *shuffled);
  random_permutation(random, (int)side->shape[0], shuffled);
  made->count = count;
  made->rows = allocate(count * sizeof *made->rows);
  const bool has_bad = !made->on_host && random_one_in(random, 3);
  for (int64_t i = 0; i < count; i++)
    made->rows[i] = has_bad && random_one_in(random, 8) ? -1
                    : unique                            ? shuffled[i]
                                                        : random_below(random, side->shape[0]);
  free(shuffled);

  const clmv_type type = (clmv_type)(CLMV_TYPE_INT32 + random_below(random, 4));
  const int64_t size = (int64_t)clmv_type_size(type),
                step = random_one_in(random, 4) ? -2 * size : size;
  const int64_t start = (self->memories[LISTS].size + 7) / 8 * 8,
                reach = count * (step < 0 ? -step : step);
  made->view = (clmv_view){sizeof made->view,
                           .offset = start + (step < 0 ? reach : 0),
                           .element_size = (size_t)size,
                           .rank = 1,
                           .shape = {count},
                           .strides = {step},
                           .type = type};
  need(self, LISTS, start + reach + size);
}

static void invent_job(trial *self, move *next) {
  uint64_t *random = &self->random;
  const bool listed = next->dst.rank > 0 && random_one_in(random, 2);
  if (!listed || !random_one_in(random, 3))
    invent_numbers(self, next);
  const int64_t sides = listed ? 1 + random_below(random, 3) : 0;
  next->negative_indices = random_one_in(random, 2);
  if (sides & 1)
    invent_list(self, next, &next->dst, &next->dst_list);
  if (sides & 2)
    invent_list(self, next, &next->src, &next->src_list);
}

static void write_list(trial *self, const move *next, const clmv_view *side, const list *entries) {
  const clmv_view *view = &entries->view;
  const int64_t length = side->shape[0];
  const bool wraps =
      next->negative_indices && (view->type == CLMV_TYPE_INT32 || view->type == CLMV_TYPE_INT64);
  const int64_t bad[] = {length, wraps ? -length - 1 : -1,
                         view->element_size == 8 ? INT64_C(1) << 32 : INT32_MIN};
  for (int64_t i = 0; i < view->shape[0]; i++) {
    const int64_t row = entries->rows[i];
    const int64_t index = row < 0 ? bad[random_below(&self->random, 3)]
                          : wraps && random_one_in(&self->random, 2) ? row - length
                                                                     : row;
    const int32_t narrow = (int32_t)index;
    memcpy(self->memories[LISTS].expected + view->offset + i * view->strides[0],
           view->element_size == 8 ? (const void *)&index : &narrow, view->element_size);
  }
}

void write_lists(trial *self) {
  for (const move *next = self->moves; next < self->moves + self->count; next++) {
    write_list(self, next, &next->dst, &next->dst_list);
    write_list(self, next, &next->src, &next->src_list);
  }
}

/* Independent moves each have a destination of their own; the others meet by chance. */
void invent_moves(trial *self, int64_t bytes, bool jobs) {
  uint64_t *random = &self->random;
  const bool independent = !random_one_in(random, 3);
  self->count = random_one_in(random, 2) ? 1 : 1 + (int)random_below(random, 4);
  for (int i = 0; i < self->count; i++) {
    move *next = &self->moves[i];
    next->dst = next->src = random_shape(random, bytes / self->count);
    next->dst_memory = independent ? 1 + i : (int)random_below(random, 3);
    next->src_memory = independent ? 0 : (int)random_below(random, 3);
    const bool job = jobs && !random_one_in(random, 5);
    if (job)
      invent_job(self, next);
    need(self, next->dst_memory, random_layout(random, &next->dst, false));
    self->memories[next->dst_memory].read_back |= next->operation >= CLMV_OPERATION_ADD;
    if (!job && random_one_in(random, 10)) {
      next->src_memory = FILL;
      random_bytes(random, next->value, sizeof next->value);
    } else {
      need(self, next->src_memory, random_layout(random, &next->src, true));
    }
  }
}

void invent_records(trial *self, int64_t bytes) {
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
    self->moves[i] = pack ? (move){field, array, 0, .src_memory = 1 + i}
                          : (move){array, field, 1 + i, .src_memory = 0};
  }
}
