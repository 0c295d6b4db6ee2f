/* Draws an update: its arrays with their types and rules, and the terms that each field sums. */
#include "check/stencil/updates.h"

#include "check/copy/layouts.h"
#include "check/copy/reference_numbers.h"

#include <string.h>

void random_cell(uint64_t *state, clmv_type type, void *cell) {
  const size_t size = clmv_type_size(type);
  const double real = (double)random_below(state, INT64_C(1) << 53) / 0x1p52 - 1;
  random_bytes(state, cell, size);
  if (type >= CLMV_TYPE_HALF)
    reference_element(cell, &(clmv_view){.element_size = size, .type = type}, &real,
                      &(clmv_view){.element_size = 8, .type = CLMV_TYPE_DOUBLE},
                      CLMV_OPERATION_COPY);
  if (type == CLMV_TYPE_BOOL)
    *(char *)cell &= 1;
}

static clmv_type random_type(uint64_t *state, bool doubles) {
  clmv_type type = CLMV_TYPE_FLOAT;
  if (random_one_in(state, 2))
    type = CLMV_TYPE_BOOL + (int)random_below(state, CLMV_TYPE_DOUBLE);
  else if (random_one_in(state, 3))
    type = CLMV_TYPE_DOUBLE;
  return type == CLMV_TYPE_DOUBLE && !doubles ? CLMV_TYPE_FLOAT : type;
}

/* An array often has the rules of the first along an axis. */
static void random_boundary(uint64_t *state, const update_limits *limits, update *self, int index) {
  static const clmv_rule rules[] = {CLMV_RULE_CONSTANT, CLMV_RULE_EDGE, CLMV_RULE_SYMMETRIC,
                                    CLMV_RULE_REFLECT, CLMV_RULE_KEEP};
  update_array *array = &self->arrays[index];
  clmv_field_options *options = &array->boundary;
  options->struct_size = sizeof *options;
  for (int axis = 0; axis < self->axes; axis++) {
    const clmv_rule *first = self->arrays->boundary.rule[axis];
    const bool follows = index > 0 && random_one_in(state, 2);
    const bool may_differ = index == 0 || (!limits->alike && random_one_in(state, 12));
    const bool wraps = may_differ ? random_one_in(state, 4) : first[0] == CLMV_RULE_WRAP;
    for (int side = 0; side < 2; side++) {
      if (follows)
        options->rule[axis][side] = first[side];
      else
        options->rule[axis][side] = wraps ? CLMV_RULE_WRAP : RANDOM_PICK(state, rules);
      const clmv_rule rule = options->rule[axis][side];
      const bool negates = array->type != CLMV_TYPE_BOOL && random_one_in(state, 2);
      random_cell(state, array->type, &array->values[axis][side]);
      /* A stencil refuses a value or a sign that has no effect. */
      const bool is_read = self->radius[axis] > 0;
      const bool mirrors = rule == CLMV_RULE_SYMMETRIC || rule == CLMV_RULE_REFLECT;
      options->sign[axis][side] = negates && is_read && mirrors ? -1 : 1;
      if (!is_read || rule != CLMV_RULE_CONSTANT)
        memset(&array->values[axis][side], 0, sizeof array->values[axis][side]);
      options->value[axis][side] = &array->values[axis][side];
    }
  }
}

static term random_read(uint64_t *state, const update *self, bool star) {
  term next = {TERM_READ, (int)random_below(state, self->array_count), {0}, 0};
  const int64_t along = random_below(state, self->axes);
  for (int axis = 0; axis < self->axes; axis++)
    if (!star || axis == along)
      next.offsets[axis] =
          (int)random_below(state, 2 * self->radius[axis] + 1) - self->radius[axis];
  return next;
}

/* The first field reads as far as it may along every axis. */
static void random_terms(uint64_t *state, update *self, int field, bool star, bool plain) {
  update_array *array = &self->arrays[field];
  const int ends = field == 0 ? 2 * self->axes : 0;
  array->term_count = ends + 1 + (int)random_below(state, 5);
  for (int i = 0; i < array->term_count; i++) {
    term *next = &array->terms[i];
    *next = random_read(state, self, star);
    if (i < ends) {
      const int axis = i / 2;
      const bool is_high_end = i % 2;
      if (star)
        memset(next->offsets, 0, sizeof next->offsets);
      next->offsets[axis] = is_high_end ? self->radius[axis] : -self->radius[axis];
    } else if (!plain) {
      next->kind = (term_kind)random_below(state, TERM_PARAM + 1);
      if (next->kind == TERM_INDEX)
        next->array %= self->axes;
    }
    /* The sizes of the weights add up to at most 1, so that reals stay bounded. */
    const int share = 1024 / array->term_count;
    next->weight = share - (int)random_below(state, share / 4);
    if (random_one_in(state, 4))
      next->weight = -next->weight;
  }
}

void random_update(uint64_t *state, const update_limits *limits, update *made) {
  memset(made, 0, sizeof *made);
  made->axes = limits->axes;
  const int usual = made->axes < 3 ? 2 : 1;
  const int widest = random_one_in(state, 4) ? limits->radius : usual;
  for (int axis = 0; axis < made->axes; axis++)
    made->radius[axis] = random_one_in(state, 10) ? 0 : 1 + (int)random_below(state, widest);
  made->field_count = random_one_in(state, 2) ? 1 : 1 + (int)random_below(state, MAX_ARRAYS - 1);
  made->array_count = made->field_count + random_one_in(state, 3);
  for (int i = 0; i < made->array_count; i++) {
    made->arrays[i].name[0] = "uxip"[i];
    made->arrays[i].type =
        i > 0 && random_one_in(state, 2) ? made->arrays->type : random_type(state, limits->doubles);
    random_boundary(state, limits, made, i);
  }
  const bool star = random_one_in(state, 2);
  const bool plain = random_one_in(state, 2);
  for (int field = 0; field < made->field_count; field++)
    random_terms(state, made, field, star, plain);
  /* A body need not read as far as it may. */
  made->implies_radius = true;
  for (int axis = 0; axis < made->axes; axis++) {
    const bool widens = random_one_in(state, 5) && made->radius[axis] < limits->radius;
    made->radius[axis] += widens;
    made->implies_radius = made->implies_radius && !widens && made->radius[axis] > 0;
  }
  random_bytes(state, &made->param, sizeof made->param);
  random_bytes(state, made->table, sizeof made->table);
  update_print_body(made);
}
