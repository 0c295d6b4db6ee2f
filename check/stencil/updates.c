/* Draws an update: its arrays with their types and rules, and the terms that each field sums. */
#include "check/stencil/updates.h"

#include "check/copy/layouts.h"
#include "check/copy/reference_numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How an array is read. */
typedef enum reading { ANYWHERE, ONE_SIDED, ONE_OFFSET, OWN_CELL, NEVER, READINGS } reading;

/* An update while it is drawn. */
typedef struct draft {
  uint64_t *state;
  const update_limits *limits;
  update *made;
  int reach[CLMV_MAX_STENCIL_AXES]; /* no offset is farther */
  bool star;                        /* a read that is free to choose moves along one axis only */
  bool only_reads;                  /* every term is a TERM_READ */
  bool keeps_alike;                 /* all arrays keep the same sides */
  reading readings[MAX_ARRAYS];
  int corners[MAX_ARRAYS][CLMV_MAX_STENCIL_AXES]; /* the one offset, or the farthest on its side */
} draft;

const char *update_family_name(update_family family) {
  static const char *const names[] = {"any",  "general", "renamed", "lattice",
                                      "many", "wide",    "pixels",  NULL};
  return names[family];
}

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

static int between(const draft *self, int least, int most) {
  return (int)random_between(self->state, least, most);
}

static bool one_in(const draft *self, int n) { return random_one_in(self->state, n); }

/* ---- The outline ---- */

/* The families that take long to compile are rare. */
static update_family random_family(uint64_t *state, const update_limits *limits) {
  static const update_family families[] = {
      FAMILY_GENERAL, FAMILY_GENERAL, FAMILY_GENERAL, FAMILY_GENERAL,
      FAMILY_GENERAL, FAMILY_RENAMED, FAMILY_RENAMED, FAMILY_RENAMED,
      FAMILY_RENAMED, FAMILY_LATTICE, FAMILY_LATTICE, FAMILY_LATTICE,
      FAMILY_PIXELS,  FAMILY_PIXELS,  FAMILY_WIDE,    FAMILY_MANY};
  const update_family family = RANDOM_PICK(state, families);
  if (limits->light && (family == FAMILY_WIDE || family == FAMILY_MANY))
    return FAMILY_GENERAL;
  return family == FAMILY_PIXELS && limits->axes == 1 ? FAMILY_GENERAL : family;
}

static void draw_reach(draft *self) {
  const update *made = self->made;
  int widest = made->axes < 3 ? 2 : 1;
  if (made->family != FAMILY_MANY && made->family != FAMILY_LATTICE && one_in(self, 4))
    widest = made->axes < 3 || one_in(self, 4) ? 8 : 3;
  if (self->limits->light && widest > 4 - made->axes)
    widest = 4 - made->axes;
  for (int axis = 0; axis < made->axes; axis++)
    self->reach[axis] = one_in(self, 10) ? 0 : between(self, 1, widest);
  if (made->family == FAMILY_WIDE) {
    const int most = CLMV_MAX_STENCIL_RADIUS;
    const int reach = one_in(self, 2) ? most : between(self, most / 4, most);
    const int along = between(self, 0, made->axes - 1);
    for (int axis = 0; axis < made->axes; axis++)
      if (axis == along || one_in(self, 3))
        self->reach[axis] = reach;
  }
  if (made->family == FAMILY_PIXELS && one_in(self, 2))
    self->reach[made->axes - 1] = 0;
}

static void draw_counts(draft *self) {
  update *made = self->made;
  int inputs = one_in(self, 3);
  if (made->family == FAMILY_MANY) {
    const int arrays = one_in(self, 2) ? MAX_ARRAYS : between(self, 12, MAX_ARRAYS);
    inputs = one_in(self, 2) ? 0 : between(self, 0, arrays - 1);
    made->field_count = arrays - inputs;
  } else if (made->family == FAMILY_LATTICE) {
    made->field_count = between(self, 2, 5);
  } else if (made->family == FAMILY_RENAMED) {
    made->field_count = one_in(self, 2) ? 2 : between(self, 3, 4);
  } else {
    made->field_count = one_in(self, 2) ? 1 : between(self, 1, 3);
  }
  if (self->limits->light && made->field_count > 2) {
    made->field_count = 2 + one_in(self, 4);
    inputs = 0;
  }
  made->array_count = made->field_count + inputs;
}

/* ---- Arrays ---- */

static clmv_type random_type(const draft *self) {
  clmv_type type = CLMV_TYPE_FLOAT;
  if (one_in(self, 2))
    type = (clmv_type)between(self, CLMV_TYPE_BOOL, CLMV_TYPE_DOUBLE);
  else if (one_in(self, 3))
    type = CLMV_TYPE_DOUBLE;
  return type == CLMV_TYPE_DOUBLE && !self->limits->doubles ? CLMV_TYPE_FLOAT : type;
}

static reading random_reading(const draft *self, int index) {
  const update *made = self->made;
  if (made->family == FAMILY_LATTICE && !one_in(self, 6))
    return index < made->field_count ? ONE_OFFSET : OWN_CELL;
  if (index == 0)
    return one_in(self, 4) ? ONE_SIDED : ANYWHERE;
  return (reading)between(self, ANYWHERE, READINGS - 1);
}

static void draw_array(draft *self, int index) {
  update *made = self->made;
  update_array *array = &made->arrays[index];
  snprintf(array->name, sizeof array->name, "%c", "uxip"[index % 4]);
  if (index >= 4)
    snprintf(array->name + 1, sizeof array->name - 1, "%d", index / 4);
  const bool is_like_first = index > 0 && !one_in(self, made->family == FAMILY_LATTICE ? 6 : 2);
  array->type = is_like_first ? made->arrays->type : random_type(self);
  array->copied = -1;
  self->readings[index] = random_reading(self, index);
  for (int axis = 0; axis < made->axes; axis++) {
    const int reach = self->reach[axis];
    self->corners[index][axis] = one_in(self, 2) ? reach : between(self, 0, reach);
    if (one_in(self, 2))
      self->corners[index][axis] *= -1;
  }
}

/* Makes chains of time levels, in any order of the fields. Now and then a copy only looks like a
 * renaming: it has another type, is read around its cell, shares its source, or closes a cycle. */
static void draw_copies(draft *self) {
  update *made = self->made;
  int order[MAX_ARRAYS];
  random_permutation(self->state, made->field_count, order);
  self->readings[order[0]] = one_in(self, 6) ? (reading)between(self, ANYWHERE, NEVER) : ANYWHERE;
  for (int i = 1; i < made->field_count; i++) {
    if (i > 1 && one_in(self, 3))
      continue;
    update_array *copy = &made->arrays[order[i]];
    copy->copied = order[one_in(self, 8) ? 0 : i - 1];
    if (!one_in(self, 12))
      copy->type = made->arrays[copy->copied].type;
    if (!one_in(self, 12))
      self->readings[order[i]] = one_in(self, 6) ? NEVER : OWN_CELL;
  }
  if (one_in(self, 24))
    made->arrays[order[0]].copied = order[1];
}

/* ---- Terms ---- */

/* Any array that may be read; the first always may, unless it is a copy. */
static int random_source(const draft *self) {
  const int count = self->made->array_count;
  const int start = between(self, 0, count - 1);
  for (int i = 0; i < count; i++)
    if (self->readings[(start + i) % count] != NEVER)
      return (start + i) % count;
  return start;
}

static int random_offset(const draft *self, int array, int axis, bool moves) {
  const int corner = self->corners[array][axis];
  switch (self->readings[array]) {
  case ANYWHERE:
    return moves ? between(self, -self->reach[axis], self->reach[axis]) : 0;
  case ONE_SIDED:
    if (!moves)
      return 0;
    return corner < 0 ? between(self, corner, 0) : between(self, 0, corner);
  case ONE_OFFSET:
    return corner;
  default:
    return 0;
  }
}

static term random_read(const draft *self, int array) {
  term next = {.kind = TERM_READ, .array = array};
  const int along = between(self, 0, self->made->axes - 1);
  for (int axis = 0; axis < self->made->axes; axis++)
    next.offsets[axis] = random_offset(self, array, axis, !self->star || axis == along);
  return next;
}

static term random_term(const draft *self) {
  term next = random_read(self, random_source(self));
  if (self->only_reads)
    return next;
  next.kind = (term_kind)between(self, TERM_READ, TERM_PARAM);
  if (next.kind == TERM_INDEX)
    next.array %= self->made->axes;
  /* Turning the signs would make a footprint symmetric. */
  if (next.kind == TERM_VARYING && self->readings[next.array] != ANYWHERE)
    next.kind = TERM_READ;
  return next;
}

/* Reads an array as far as it may be read, along every axis. */
static void add_farthest_reads(const draft *self, update_array *field, int array) {
  for (int axis = 0; axis < self->made->axes; axis++)
    for (int sign = -1; sign <= 1; sign += 2) {
      const bool is_other_side = sign * self->corners[array][axis] <= 0;
      if (self->readings[array] == ONE_SIDED && is_other_side)
        continue;
      term *next = &field->terms[field->term_count++];
      *next = random_read(self, array);
      if (self->star)
        memset(next->offsets, 0, sizeof next->offsets);
      next->offsets[axis] = sign * self->reach[axis];
    }
}

/* Their sizes add up to at most 1, so that reals stay bounded. */
static void draw_weights(const draft *self, update_array *field) {
  const int share = 1024 / field->term_count;
  for (term *next = field->terms; next < field->terms + field->term_count; next++) {
    next->weight = share - between(self, 0, share / 4);
    if (one_in(self, 4))
      next->weight = -next->weight;
  }
}

static void draw_sum(const draft *self, int index, bool is_first) {
  update *made = self->made;
  update_array *field = &made->arrays[index];
  if (is_first && self->readings[index] <= ONE_SIDED)
    add_farthest_reads(self, field, index);
  /* So that a wrong cell of a copy, or of a lattice's field, spreads. */
  for (int other = 0; other < made->field_count; other++) {
    const bool is_near =
        made->arrays[other].copied >= 0 || (other == index && made->field_count > 1);
    if (is_near && self->readings[other] != NEVER && made->family != FAMILY_MANY)
      field->terms[field->term_count++] = random_read(self, other);
  }
  for (int more = between(self, 1, made->field_count > 3 ? 2 : 5); more > 0; more--)
    field->terms[field->term_count++] = random_term(self);
  draw_weights(self, field);
}

static void draw_assignments(const draft *self) {
  bool is_first = true;
  for (int index = 0; index < self->made->field_count; index++) {
    update_array *field = &self->made->arrays[index];
    if (field->copied < 0) {
      draw_sum(self, index, is_first);
      is_first = false;
    }
    field->has_condition = one_in(self, field->copied < 0 ? 5 : 16);
    field->condition = random_term(self);
  }
}

/* ---- The radius ---- */

/* Widens `all` to a term's offsets, and `constant` too if they are. */
static void note_offsets(const update *made, const term *next, int *all, int *constant) {
  for (int axis = 0; axis < made->axes && next->kind <= TERM_LOOKUP; axis++) {
    const int distance = abs(next->offsets[axis]);
    if (distance > all[axis])
      all[axis] = distance;
    if (distance > constant[axis] && next->kind != TERM_VARYING)
      constant[axis] = distance;
  }
}

/* Half of the updates leave the radius to the library, where they can. Of the others, some have a
 * wider one than they need. */
static void draw_radius(const draft *self) {
  update *made = self->made;
  int constant[CLMV_MAX_STENCIL_AXES] = {0};
  for (const update_array *field = made->arrays; field < made->arrays + made->field_count;
       field++) {
    for (int i = 0; i < field->term_count; i++)
      note_offsets(made, &field->terms[i], made->radius, constant);
    if (field->has_condition)
      note_offsets(made, &field->condition, made->radius, constant);
  }
  made->implies_radius = one_in(self, 2);
  for (int axis = 0; axis < made->axes; axis++)
    made->implies_radius = made->implies_radius && constant[axis] == made->radius[axis];
  for (int axis = 0; axis < made->axes; axis++) {
    if (made->implies_radius)
      made->radius[axis] += made->radius[axis] == 0;
    else
      made->radius[axis] += made->radius[axis] < CLMV_MAX_STENCIL_RADIUS && one_in(self, 4);
  }
}

/* ---- Boundaries ---- */

static clmv_rule random_rule(const draft *self, int index, int axis, int side) {
  static const clmv_rule others[] = {CLMV_RULE_CONSTANT, CLMV_RULE_EDGE, CLMV_RULE_SYMMETRIC,
                                     CLMV_RULE_REFLECT};
  const update *made = self->made;
  /* On a short axis, kept layers would leave little to update. */
  const bool is_short = made->family == FAMILY_PIXELS && axis == made->axes - 1;
  bool keeps = one_in(self, self->keeps_alike ? 2 : 5) && (!is_short || one_in(self, 8));
  if (index > 0 && self->keeps_alike)
    keeps = made->arrays->boundary.rule[axis][side] == CLMV_RULE_KEEP;
  return keeps ? CLMV_RULE_KEEP : RANDOM_PICK(self->state, others);
}

/* A stencil refuses a value or a sign that has no effect. */
static void draw_settings(const draft *self, update_array *array, int axis, int side) {
  const clmv_rule rule = array->boundary.rule[axis][side];
  const bool is_read = self->made->radius[axis] > 0;
  const bool mirrors = rule == CLMV_RULE_SYMMETRIC || rule == CLMV_RULE_REFLECT;
  const bool negates = array->type != CLMV_TYPE_BOOL && one_in(self, 2);
  array->boundary.sign[axis][side] = negates && is_read && mirrors ? -1 : 1;
  if (is_read && rule == CLMV_RULE_CONSTANT)
    random_cell(self->state, array->type, &array->values[axis][side]);
  array->boundary.value[axis][side] = &array->values[axis][side];
}

/* An array often has the rules of the first along an axis. */
static void draw_boundary(const draft *self, int index) {
  update *made = self->made;
  update_array *array = &made->arrays[index];
  array->boundary.struct_size = sizeof array->boundary;
  for (int axis = 0; axis < made->axes; axis++) {
    const clmv_rule *first = made->arrays->boundary.rule[axis];
    clmv_rule *rules = array->boundary.rule[axis];
    const bool follows = index > 0 && one_in(self, 2);
    const bool may_differ =
        index == 0 || (!self->limits->alike && one_in(self, 6 * made->array_count));
    const bool wraps = may_differ ? one_in(self, 4) : first[0] == CLMV_RULE_WRAP;
    for (int side = 0; side < 2; side++) {
      if (follows)
        rules[side] = first[side];
      else
        rules[side] = wraps ? CLMV_RULE_WRAP : random_rule(self, index, axis, side);
      draw_settings(self, array, axis, side);
    }
  }
}

void random_update(uint64_t *state, const update_limits *limits, update *made) {
  memset(made, 0, sizeof *made);
  made->axes = limits->axes;
  made->family = limits->family ? limits->family : random_family(state, limits);
  draft self = {.state = state, .limits = limits, .made = made};
  self.star = one_in(&self, 2);
  self.only_reads = one_in(&self, 2);
  self.keeps_alike = made->family == FAMILY_RENAMED ? !one_in(&self, 6) : one_in(&self, 4);
  draw_reach(&self);
  draw_counts(&self);
  for (int i = 0; i < made->array_count; i++)
    draw_array(&self, i);
  const bool may_copy = made->family == FAMILY_MANY && made->field_count > 1;
  if (made->family == FAMILY_RENAMED || (may_copy && one_in(&self, 4)))
    draw_copies(&self);
  draw_assignments(&self);
  draw_radius(&self);
  for (int i = 0; i < made->array_count; i++)
    draw_boundary(&self, i);
  random_bytes(state, &made->param, sizeof made->param);
  random_bytes(state, made->table, sizeof made->table);
  update_print_body(made);
}
