/* What a step means, cell by cell. */
#include "check/copy/reference_numbers.h"
#include "check/stencil/updates.h"
#include "support/fatal.h"

#include <stdlib.h>
#include <string.h>

/* One cell in one step. */
typedef struct site {
  const update *update;
  char *const *arrays;
  int64_t step, index[CLMV_MAX_STENCIL_AXES];
} site;

static void convert(void *to, clmv_type to_type, const void *from, clmv_type from_type,
                    bool negated) {
  reference_element(to, &(clmv_view){.element_size = clmv_type_size(to_type), .type = to_type},
                    from,
                    &(clmv_view){.element_size = clmv_type_size(from_type), .type = from_type},
                    negated ? CLMV_OPERATION_NEGATE : CLMV_OPERATION_COPY);
}

/* Folds an index until it is inside, or meets a constant. Beyond a side that keeps is its edge. */
static int64_t fold(const clmv_field_options *rules, int axis, int64_t at, int64_t length,
                    const void **constant, bool *negated) {
  while (!*constant && (at < 0 || at >= length)) {
    const int side = at >= 0;
    const clmv_rule rule = rules->rule[axis][side];
    if (rule == CLMV_RULE_CONSTANT) {
      *constant = rules->value[axis][side];
    } else if (rule == CLMV_RULE_WRAP) {
      at += side ? -length : length;
    } else if (rule == CLMV_RULE_SYMMETRIC || (rule == CLMV_RULE_REFLECT && length > 1)) {
      const int repeated = rule == CLMV_RULE_SYMMETRIC;
      at = side ? 2 * (length - 1) + repeated - at : -repeated - at;
      *negated ^= rules->sign[axis][side] < 0;
    } else {
      at = side ? length - 1 : 0;
    }
  }
  return at;
}

static void read_cell(const site *here, const term *next, void *to, clmv_type type) {
  const update *self = here->update;
  const update_array *array = &self->arrays[next->array];
  const void *constant = NULL;
  const bool turned = next->kind == TERM_VARYING && (here->step ^ self->param) & 1;
  bool negated = false;
  int64_t offset = 0;
  int64_t stride = (int64_t)clmv_type_size(array->type);
  for (int axis = self->axes - 1; axis >= 0; axis--) {
    const int64_t at = here->index[axis] + (turned ? -next->offsets[axis] : next->offsets[axis]);
    offset += stride * fold(&array->boundary, axis, at, self->shape[axis], &constant, &negated);
    stride *= self->shape[axis];
  }
  uint64_t cell = 0;
  convert(&cell, array->type, constant ? constant : here->arrays[next->array] + offset, array->type,
          negated);
  convert(to, type, &cell, array->type, false);
}

static bool reads_real(const site *here, const term *next) {
  return next->kind <= TERM_LOOKUP && here->update->arrays[next->array].type >= CLMV_TYPE_HALF;
}

static int64_t integer_of(const site *here, const term *next) {
  if (next->kind == TERM_PARAM)
    return here->update->param;
  if (next->kind == TERM_INDEX)
    return here->index[next->array] + 3 * here->step;
  int64_t integer = 0;
  double real = 0;
  if (reads_real(here, next))
    read_cell(here, next, &real, CLMV_TYPE_DOUBLE);
  else
    read_cell(here, next, &integer, CLMV_TYPE_INT64);
  integer += (int64_t)(real * 4096);
  return next->kind == TERM_LOOKUP ? here->update->table[integer & 15] : integer;
}

static double real_of(const site *here, const term *next) {
  double real = 0;
  if (!reads_real(here, next) || next->kind == TERM_LOOKUP)
    return (double)(integer_of(here, next) & 15) / 16;
  read_cell(here, next, &real, CLMV_TYPE_DOUBLE);
  return real;
}

static void update_integer(const site *here, const update_array *field, void *cell) {
  uint64_t sum = 0;
  for (const term *next = field->terms; next < field->terms + field->term_count; next++)
    sum = sum * 3 + (uint64_t)(int64_t)next->weight * (uint64_t)integer_of(here, next);
  if (field->type == CLMV_TYPE_BOOL)
    sum = sum % 7 & 1;
  convert(cell, field->type, &sum, CLMV_TYPE_UINT64, false);
}

/* A field of halves is summed in floats. */
static void update_real(const site *here, const update_array *field, void *cell) {
  double wide = 0;
  float narrow = 0;
  for (const term *next = field->terms; next < field->terms + field->term_count; next++) {
    const double real = real_of(here, next);
    /* In statements of their own, which no compiler contracts. */
    const double wide_product = next->weight / 1024.0 * real;
    const float narrow_product = (float)next->weight / 1024 * (float)real;
    wide += wide_product;
    narrow += narrow_product;
  }
  const double sum = field->type == CLMV_TYPE_DOUBLE ? wide : narrow;
  convert(cell, field->type, &sum, CLMV_TYPE_DOUBLE, false);
}

static bool is_kept(const site *here, const update_array *field) {
  const update *self = here->update;
  for (int axis = 0; axis < self->axes; axis++) {
    const int64_t distances[] = {here->index[axis], self->shape[axis] - 1 - here->index[axis]};
    for (int side = 0; side < 2; side++)
      if (field->boundary.rule[axis][side] == CLMV_RULE_KEEP &&
          distances[side] < self->radius[axis])
        return true;
  }
  return false;
}

static void update_cell(const site *here, const update_array *field, void *cell) {
  if (field->has_condition && (integer_of(here, &field->condition) & 3) == 0)
    return;
  if (field->copied >= 0)
    read_cell(here, &(term){.kind = TERM_READ, .array = field->copied}, cell, field->type);
  else if (field->type >= CLMV_TYPE_HALF)
    update_real(here, field, cell);
  else
    update_integer(here, field, cell);
}

int64_t update_cells(const update *self) {
  int64_t cells = 1;
  for (int axis = 0; axis < self->axes; axis++)
    cells *= self->shape[axis];
  return cells;
}

void reference_step(const update *self, char *const *arrays, int64_t step) {
  const int64_t cells = update_cells(self);
  char *next[MAX_ARRAYS];
  for (int field = 0; field < self->field_count; field++) {
    const size_t size = clmv_type_size(self->arrays[field].type);
    next[field] = memcpy(allocate(cells * size), arrays[field], cells * size);
    for (int64_t cell = 0; cell < cells; cell++) {
      site here = {self, arrays, step, {0}};
      int64_t rest = cell;
      for (int axis = self->axes - 1; axis >= 0; axis--) {
        here.index[axis] = rest % self->shape[axis];
        rest /= self->shape[axis];
      }
      if (!is_kept(&here, &self->arrays[field]))
        update_cell(&here, &self->arrays[field], next[field] + cell * size);
    }
  }
  for (int field = 0; field < self->field_count; field++) {
    memcpy(arrays[field], next[field], cells * clmv_type_size(self->arrays[field].type));
    free(next[field]);
  }
}
