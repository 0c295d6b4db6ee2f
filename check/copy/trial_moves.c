/* Draws the moves of a trial: their shapes, layouts, number types and index lists. */
#include "check/copy/trial_moves.h"

#include "check/copy/layouts.h"
#include "check/copy/reference.h"
#include "check/copy/reference_numbers.h"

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

/* The shape of a move's lists, for about `count` entries. `room` is the most axes it may have. */
static clmv_view invent_positions(uint64_t *random, int64_t count, int room) {
  clmv_view shape = {sizeof shape, .rank = 1, .shape = {count}};
  if (count == 1 && random_one_in(random, 2))
    shape.rank = 0;
  while (count > 0 && shape.rank > 0 && shape.rank < room && random_one_in(random, 4)) {
    const int64_t length = 1 + random_below(random, shape.shape[0] < 4 ? shape.shape[0] : 4);
    shape.shape[0] /= length;
    shape.shape[shape.rank++] = length;
  }
  return shape;
}

/* Puts the axes of the positions in place of a side's first. */
static void spread(clmv_view *side, const clmv_view *positions) {
  const size_t size = sizeof *side->shape;
  memmove(side->shape + positions->rank, side->shape + 1, (side->rank - 1) * size);
  memcpy(side->shape, positions->shape, positions->rank * size);
  side->rank += positions->rank - 1;
}

static void lay_out_list(trial *self, clmv_view *view) {
  uint64_t *random = &self->random;
  const bool narrow = random_one_in(random, 4);
  view->type = (clmv_type)((narrow ? CLMV_TYPE_INT8 : CLMV_TYPE_INT32) + random_below(random, 4));
  view->swapped = random_one_in(random, 10);
  view->element_size = clmv_type_size(view->type);
  const int64_t start = (self->memories[LISTS].size + 7) / 8 * 8;
  const int64_t size = random_layout(random, view, false);
  view->offset += start;
  need(self, LISTS, start + size);
}

/* Gives a side more or fewer rows, and a list of the shape `positions`. */
static void invent_list(trial *self, move *next, clmv_view *side, list *made,
                        const clmv_view *positions) {
  uint64_t *random = &self->random;
  const int64_t count = reference_count(positions);
  made->on_host = random_one_in(random, 2);
  made->view = *positions;
  lay_out_list(self, &made->view);
  const bool distinct = side == &next->dst && random_one_in(random, 2);
  const int64_t most[] = {3 * count, count, 2};
  const int64_t most_extra = RANDOM_PICK(random, most);
  int64_t rows = 1 + (distinct ? count : 0) + random_below(random, 1 + most_extra);
  /* A type must be able to name every row from both ends, and a bad one. */
  const int64_t limit = (INT64_C(1) << (made->view.element_size == 1 ? 7 : 15)) - 2;
  if (made->view.element_size < 4 && rows > limit)
    rows = limit;
  side->shape[0] = rows;
  int *shuffled = allocate(rows * sizeof *shuffled);
  random_permutation(random, (int)rows, shuffled);
  made->count = count;
  made->rows = allocate(count * sizeof *made->rows);
  const bool has_bad = !made->on_host && random_one_in(random, 3);
  for (int64_t i = 0; i < count; i++) {
    made->rows[i] = distinct ? shuffled[i % rows] : random_below(random, rows);
    if (has_bad && random_one_in(random, 8))
      made->rows[i] = -1;
  }
  free(shuffled);
  if (!distinct || count > rows)
    return;
  next->unique = random_one_in(random, 2);
  /* One repeat is the hardest to find. */
  if (!next->unique && count > 0 && random_one_in(random, 2)) {
    const int64_t repeated = made->rows[random_below(random, count)];
    made->rows[random_below(random, count)] = repeated;
  }
}

static void invent_job(trial *self, move *next) {
  uint64_t *random = &self->random;
  const bool listed = next->dst.rank > 0 && random_one_in(random, 2);
  if (!listed || !random_one_in(random, 3))
    invent_numbers(self, next);
  if (!listed)
    return;
  /* Half of the lists are long, with rows of one element. */
  if (random_one_in(random, 2)) {
    next->dst.shape[0] = next->src.shape[0] = reference_count(&next->dst);
    next->dst.rank = next->src.rank = 1;
  }
  enum { DST_HAS_LIST = 1, SRC_HAS_LIST = 2 };
  const int64_t sides = 1 + random_below(random, 3);
  const clmv_view positions =
      invent_positions(random, next->dst.shape[0], CLMV_MAX_AXES + 1 - next->dst.rank);
  next->negative_indices = random_one_in(random, 2);
  if (sides & DST_HAS_LIST)
    invent_list(self, next, &next->dst, &next->dst_list, &positions);
  else
    spread(&next->dst, &positions);
  if (sides & SRC_HAS_LIST)
    invent_list(self, next, &next->src, &next->src_list, &positions);
  else
    spread(&next->src, &positions);
}

static void write_list(trial *self, const move *next, const clmv_view *side, const list *entries) {
  const clmv_view *view = &entries->view;
  const int64_t length = side->shape[0];
  const bool is_signed = (view->type - CLMV_TYPE_INT8) % 2 == 0;
  const bool wraps = next->negative_indices && is_signed;
  /* Just beyond each end, and so far that it would be good if its top bits were dropped. */
  const int64_t far = view->element_size == 8 ? INT64_C(1) << 32 : INT32_MIN;
  const int64_t bad[] = {length, wraps ? -length - 1 : -1, view->element_size < 4 ? length : far};
  for (int64_t i = 0; i < entries->count; i++) {
    int64_t index = entries->rows[i];
    if (index < 0)
      index = RANDOM_PICK(&self->random, bad);
    else if (wraps && random_one_in(&self->random, 2))
      index -= length;
    reference_element(self->memories[LISTS].expected + reference_offset(view, i), view, &index,
                      &(clmv_view){.element_size = sizeof index, .type = CLMV_TYPE_INT64},
                      CLMV_OPERATION_COPY);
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
  const bool pack = random_one_in(random, 2);
  const bool gaps = random_one_in(random, 3);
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
  const int64_t most_records = bytes / (1 + (int64_t)records.element_size);
  records.shape[1] = 1 + random_below(random, 1 + most_records / records.shape[0]);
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
