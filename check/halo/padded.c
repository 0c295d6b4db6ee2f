/* The naive halo. Each call passes through one global array, in which every cell of every block,
 * owned or ghost, finds its place by the rules. */
#include "check/halo/padded.h"

#include "check/copy/reference.h"
#include "check/copy/reference_numbers.h"
#include "src/system/compiler.h"
#include "support/fatal.h"

#include <stdlib.h>
#include <string.h>

/* A cell of a block, and where its value comes from. */
typedef struct cell {
  char *own;
  const char *constant; /* or else it is the global array's */
  char *global;
  bool ghost, untouched, negated;
} cell;

/* Folds a global index until it is inside, or the cell needs none. */
static int64_t fold(const grid_field *field, int axis, int64_t at, cell *found) {
  const clmv_field_options *options = &field->options;
  const int64_t length = field->whole.shape[axis];
  const int64_t period = length - options->shared[axis];
  while (!found->untouched && !found->constant && (at < 0 || at >= length)) {
    const int side = at >= 0;
    const clmv_rule rule = options->rule[axis][side];
    if (rule == CLMV_RULE_KEEP) {
      found->untouched = true;
    } else if (rule == CLMV_RULE_CONSTANT) {
      found->constant = field->values[axis][side];
    } else if (rule == CLMV_RULE_EDGE || (rule == CLMV_RULE_REFLECT && length == 1)) {
      at = side ? length - 1 : 0;
    } else if (rule == CLMV_RULE_WRAP) {
      at += side ? -period : period;
    } else {
      const int repeated = rule == CLMV_RULE_SYMMETRIC;
      at = side ? 2 * (length - 1) + repeated - at : -repeated - at;
      found->negated ^= options->sign[axis][side] < 0;
    }
  }
  /* Both ends of a shared axis that wraps are one point. */
  return options->rule[axis][0] == CLMV_RULE_WRAP && at == period ? 0 : at;
}

static cell cell_of(const reference_halo *self, char *global, int rank, int64_t number) {
  const grid_field *field = self->field;
  const clmv_view *block = &field->blocks[rank];
  cell found = {.own = self->memories[rank] + reference_offset(block, number)};
  int64_t index[CLMV_MAX_AXES] = {0};
  for (int axis = block->rank - 1; axis >= 0; axis--) {
    index[axis] = number % block->shape[axis];
    number /= block->shape[axis];
  }
  /* From an index in the block to one in the global grid. */
  for (int axis = 0; axis < self->grid->axes; axis++) {
    /* How many cells it lies before the first owned one, and after the last. */
    const int64_t *width = field->options.width[axis];
    const int64_t below = width[0] - index[axis];
    const int64_t above = index[axis] + 1 + width[1] - block->shape[axis];
    index[axis] = field->starts[axis][grid_place(self->grid, rank, axis)] - below;

    const bool outside_block = below > 0 || above > 0;
    const bool outside_grid = index[axis] < 0 || index[axis] >= field->whole.shape[axis];
    const bool too_deep = below > self->depth || above > self->depth;
    const bool skipped_corner = outside_block && found.ghost && self->grid->faces_only;
    const bool kept = outside_grid && field->options.rule[axis][above > 0] == CLMV_RULE_KEEP;
    found.untouched |= too_deep || skipped_corner || kept;
    found.ghost |= outside_block;
  }
  int64_t offset = 0;
  for (int axis = block->rank - 1; axis >= 0; axis--) {
    if (axis < self->grid->axes)
      index[axis] = fold(field, axis, index[axis], &found);
    offset += index[axis] * field->whole.strides[axis];
  }
  found.global = found.untouched || found.constant ? NULL : global + offset;
  return found;
}

typedef void visitor(const clmv_view *view, cell next, uint64_t *state);

static void visit(const reference_halo *self, char *global, visitor *each, uint64_t *state) {
  for (int rank = 0; rank < self->grid->ranks; rank++)
    for (int64_t i = reference_count(&self->field->blocks[rank]) - 1; i >= 0; i--)
      each(&self->field->whole, cell_of(self, global, rank, i), state);
}

/* Two visits, with a global array that starts as zeros between them. */
static void visit_twice(const reference_halo *self, visitor *first, visitor *second,
                        uint64_t *state) {
  const clmv_view *whole = &self->field->whole;
  char *global = allocate((size_t)reference_count(whole) * whole->element_size);
  visit(self, global, first, state);
  if (second)
    visit(self, global, second, state);
  free(global);
}

#define VISITOR(name)                                                                              \
  static void name(const clmv_view *view, cell next, uint64_t *state CLMVI_UNUSED)

VISITOR(gather) {
  if (!next.ghost && next.global)
    memcpy(next.global, next.own, view->element_size);
}

VISITOR(scatter) {
  if (!next.ghost && next.global)
    memcpy(next.own, next.global, view->element_size);
}

VISITOR(scramble) {
  random_element(state, view, next.own);
  gather(view, next, state);
}

VISITOR(fill) {
  if (next.ghost && !next.untouched)
    reference_element(next.own, view, next.constant ? next.constant : next.global, view,
                      next.negated ? CLMV_OPERATION_NEGATE : CLMV_OPERATION_COPY);
}

VISITOR(add) {
  if (next.global)
    reference_element(next.global, view, next.own, view,
                      next.negated ? CLMV_OPERATION_SUBTRACT : CLMV_OPERATION_ADD);
}

void reference_scramble(const reference_halo *self, uint64_t *state, bool consistent) {
  visit_twice(self, scramble, consistent ? scatter : NULL, state);
}

void reference_update(const reference_halo *self) { visit_twice(self, gather, fill, NULL); }

void reference_accumulate(const reference_halo *self) { visit_twice(self, add, scatter, NULL); }
