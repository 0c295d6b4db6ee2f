/* Draws a grid of blocks, and fields whose widths and rules a halo accepts on it. */
#include "check/halo/grids.h"

#include "check/copy/layouts.h"
#include "check/copy/reference.h"
#include "check/copy/reference_numbers.h"

#include <string.h>

/* Blocks with more numbers, or more bytes of opaque elements, would each build a kernel. */
static const int64_t MAX_NUMBERS = 300;

int grid_place(const grid *self, int rank, int axis) {
  for (int inner = self->axes - 1; inner > axis; inner--)
    rank /= self->blocks[inner];
  return rank % self->blocks[axis];
}

void random_element(uint64_t *state, const clmv_view *view, void *element) {
  const size_t size = clmv_type_size(view->type);
  random_bytes(state, element, view->element_size);
  for (size_t at = 0; size > 0 && at < view->element_size; at += size) {
    const int64_t magnitude = 1 + random_below(state, 60);
    const int8_t value = (int8_t)(random_one_in(state, 2) ? magnitude : -magnitude);
    const clmv_view number = {.element_size = size, .type = view->type, .swapped = view->swapped};
    reference_element((char *)element + at, &number, &value,
                      &(clmv_view){.element_size = 1, .type = CLMV_TYPE_INT8}, CLMV_OPERATION_COPY);
  }
}

static bool is_mirror(clmv_rule rule) {
  return rule == CLMV_RULE_SYMMETRIC || rule == CLMV_RULE_REFLECT;
}

/* A halo refuses a value or a sign that has no effect. */
static void drop_unused(grid_field *field, int axis, int side) {
  clmv_field_options *options = &field->options;
  const clmv_rule *rule = options->rule[axis];
  const int64_t *width = options->width[axis];
  const bool crossed = width[side] > 0 || (width[!side] > 0 && is_mirror(rule[!side]));
  if (!crossed || rule[side] != CLMV_RULE_CONSTANT)
    memset(field->values[axis][side], 0, MAX_ELEMENT);
  if (!crossed || !is_mirror(rule[side]))
    options->sign[axis][side] = 1;
}

static int axes_with_ghosts(const clmv_field_options *options) {
  int count = 0;
  for (int axis = 0; axis < options->grid_axes; axis++)
    count += options->width[axis][0] + options->width[axis][1] > 0;
  return count;
}

static void random_side(uint64_t *state, const grid *self, grid_field *field, int axis, int side) {
  static const clmv_rule rules[] = {CLMV_RULE_CONSTANT, CLMV_RULE_EDGE,    CLMV_RULE_SYMMETRIC,
                                    CLMV_RULE_REFLECT,  CLMV_RULE_REFLECT, CLMV_RULE_SYMMETRIC,
                                    CLMV_RULE_KEEP};
  clmv_field_options *options = &field->options;
  options->width[axis][side] = random_below(state, random_one_in(state, 4) ? 8 : 3);
  options->rule[axis][side] = self->periodic[axis] ? CLMV_RULE_WRAP : RANDOM_PICK(state, rules);
  options->sign[axis][side] = field->whole.type && random_one_in(state, 2) ? -1 : 1;
  random_element(state, &field->whole, field->values[axis][side]);
  options->value[axis][side] = field->values[axis][side];
}

/* Blocks are often just as wide as their neighbours need. */
static void random_axis(uint64_t *state, const grid *self, grid_field *field, int axis) {
  const clmv_field_options *options = &field->options;
  const bool shared = random_one_in(state, 3);
  field->options.shared[axis] = shared;
  int64_t least = 1;
  for (int side = 0; side < 2; side++)
    random_side(state, self, field, axis, side);
  for (int side = 0; side < 2; side++)
    drop_unused(field, axis, side);
  for (int side = 0; side < 2 && self->blocks[axis] > 1; side++) {
    /* A reflection skips the last cell, which no ghost on the other side stands in for. */
    const bool reaches_further = options->rule[axis][side] == CLMV_RULE_REFLECT && !shared &&
                                 options->width[axis][!side] == 0;
    const int64_t needed = options->width[axis][side] + reaches_further;
    least = needed > least ? needed : least;
  }
  int64_t *starts = field->starts[axis];
  starts[0] = 0;
  for (int i = 0; i < self->blocks[axis]; i++)
    starts[i + 1] = starts[i] + least + (random_one_in(state, 2) ? 0 : random_below(state, 4));
  field->whole.shape[axis] = starts[self->blocks[axis]] + shared;
}

/* Returns whether the field is small enough. */
static bool try_field(uint64_t *state, const grid *self, bool alike, grid_field *field) {
  static const clmv_type types[] = {CLMV_TYPE_OPAQUE, CLMV_TYPE_INT8,  CLMV_TYPE_UINT16,
                                    CLMV_TYPE_INT32,  CLMV_TYPE_INT64, CLMV_TYPE_FLOAT};
  clmv_view *whole = &field->whole;
  *field = (grid_field){.options = {.struct_size = sizeof field->options, .grid_axes = self->axes}};
  whole->type = RANDOM_PICK(state, types);
  const size_t number = whole->type ? clmv_type_size(whole->type) : 1;
  const int64_t numbers = whole->type ? 1 + random_one_in(state, 5) : 1 + random_below(state, 12);
  whole->struct_size = sizeof *whole;
  whole->element_size = number * (size_t)numbers;
  whole->swapped = whole->type && random_one_in(state, 8);
  for (int axis = 0; axis < self->axes; axis++)
    random_axis(state, self, field, axis);
  /* Up to two axes of components follow those of the grid. */
  whole->rank = self->axes;
  while (whole->rank < self->axes + 2 && random_one_in(state, 3))
    whole->shape[whole->rank++] = 1 + random_below(state, 3);
  int64_t stride = (int64_t)whole->element_size;
  for (int axis = whole->rank - 1; axis >= 0; axis--) {
    whole->strides[axis] = stride;
    stride *= whole->shape[axis];
  }

  const uint64_t seed = random_next(state);
  for (int rank = 0; rank < self->ranks; rank++) {
    clmv_view *block = &field->blocks[rank];
    *block = *whole;
    for (int axis = 0; axis < self->axes; axis++) {
      const int64_t *starts = &field->starts[axis][grid_place(self, rank, axis)];
      block->shape[axis] = starts[1] - starts[0] + field->options.shared[axis] +
                           field->options.width[axis][0] + field->options.width[axis][1];
    }
    if (reference_count(block) * numbers > MAX_NUMBERS)
      return false;
    uint64_t layout_state = alike ? seed : seed + rank;
    field->sizes[rank] = random_layout(&layout_state, block, false) + 8;
  }
  return true;
}

void random_grid(uint64_t *state, int ranks, bool alike, grid *made) {
  *made = (grid){.ranks = ranks, .blocks = {1, 1, 1, 1}};
  made->axes = 1 + (int)random_below(state, CLMV_MAX_GRID_AXES);
  made->faces_only = random_one_in(state, 4);
  for (int factor = 2; factor <= ranks; factor++)
    for (; ranks % factor == 0; ranks /= factor)
      made->blocks[random_below(state, made->axes)] *= factor;
  for (int axis = 0; axis < made->axes; axis++)
    made->periodic[axis] = random_one_in(state, 3);
  made->field_count = 1 + (int)random_below(state, MAX_GRID_FIELDS);
  for (int i = 0; i < made->field_count; i++)
    while (!try_field(state, made, alike, &made->fields[i]) ||
           (i == 0 && axes_with_ghosts(&made->fields->options) == 0))
      continue;
  made->faces_only = made->faces_only && axes_with_ghosts(&made->fields->options) > 1;
}
