/* Makes views, lists and moves of the fuzzer's bytes. */
#include "moves.h"

#include "check/copy/layouts.h"
#include "check/copy/reference.h"
#include "check/copy/reference_numbers.h"

#include <string.h>

/* Of all moves together: this trades the size of plans for their number in a second. */
static const int64_t MAX_PLAN_BYTES = 12 << 10;

/* Some plans keep to the starts of a few regions, so that their moves often meet. */
static struct {
  int64_t first, regions, offsets;
} habit;

bool is_inside(const operand *self) {
  if (!self->in || reference_count(&self->view) == 0)
    return true;
  const clmvi_span span = clmvi_view_span(&self->view);
  return span.low >= 0 && span.high <= self->in->size;
}

static void take_shape(input *from, clmv_view *view) {
  static const size_t sizes[] = {4, 1, 2, 8, 16, 3, 12, 40};
  static const int ranks[] = {1, 2, 2, 1, 3, 0, 2, 3, 4, 1, 2, 9, 2, 1, 3, CLMV_MAX_AXES};
  static const int64_t limits[] = {4, 8, 32, 4, 8, 16, 4, 1024};
  *view = (clmv_view){.struct_size = sizeof *view, .element_size = TAKE_FROM(from, sizes)};
  view->rank = TAKE_FROM(from, ranks);
  int64_t room = BLOCK_BYTES / 4 / (int64_t)view->element_size;
  for (int axis = 0; axis < view->rank; axis++) {
    const int64_t limit = view->rank > 4 ? 2 : TAKE_FROM(from, limits);
    view->shape[axis] = clmvi_min(room, limit - take_below(from, limit));
    room /= view->shape[axis];
  }
  if (view->rank > 0 && take_one_in(from, 64))
    view->shape[view->rank - 1] = 0;
}

/* Returns whether the elements may overlap. */
static bool take_strides(input *from, clmv_view *view, bool is_source) {
  int order[CLMV_MAX_AXES] = {0};
  take_permutation(from, view->rank, order);
  bool irregular = false;
  int64_t stride = (int64_t)view->element_size;
  for (int i = view->rank - 1; i >= 0; i--) {
    int64_t *chosen = &view->strides[order[i]];
    const int64_t kind = take_below(from, 16), length = view->shape[order[i]];
    if (kind == 8)
      stride *= 2;
    else if (kind == 9)
      stride += take_below(from, 32);
    else if (kind == 10)
      stride *= 4;
    *chosen = kind == 11 || kind == 12 ? -stride : stride;
    if (kind == 13 && is_source) {
      *chosen = 0;
    } else if (kind == 14) {
      *chosen = length == 1 ? take_wild(from, 2) : take_below(from, 256) - 128;
      irregular = true;
    } else {
      stride *= length;
    }
  }
  return irregular;
}

static void take_place(input *from, operand *self) {
  static const int64_t units[] = {16, 4, 1, 256};
  self->in = &regions[take_one_in(from, 8) ? take_below(from, MAX_REGIONS)
                                           : habit.first + take_below(from, habit.regions)];
  if (reference_count(&self->view) == 0)
    return;
  self->view.offset = 0;
  const clmvi_span span = clmvi_view_span(&self->view);
  const int64_t unit = TAKE_FROM(from, units), room = self->in->size - (span.high - span.low);
  self->view.offset = unit * take_below(from, clmvi_min(room / unit + 1, habit.offsets)) - span.low;
}

static void take_numbers(input *from, move *self) {
  const size_t lanes = take_one_in(from, 4) ? 2 + (size_t)take_below(from, 3) : 1;
  for (int side = 0; side < 2; side++) {
    clmv_view *view = &self->operands[side].view;
    view->type = (clmv_type)(CLMV_TYPE_BOOL + take_below(from, CLMV_TYPE_DOUBLE));
    view->swapped = take_one_in(from, 8);
    view->element_size = lanes * clmv_type_size(view->type);
  }
  self->operation = (clmv_operation)take_below(from, CLMV_OPERATION_SUBTRACT + 1);
}

/* The shape of a move's lists, in place of the first axis of `side`. */
static clmv_view take_positions(input *from, const clmv_view *side) {
  clmv_view shape = {sizeof shape, .rank = 1, .shape = {side->shape[0]}};
  if (shape.shape[0] == 1 && take_one_in(from, 2))
    shape.rank = 0;
  while (shape.rank > 0 && shape.rank + side->rank <= CLMV_MAX_AXES && take_one_in(from, 4)) {
    const int64_t length = 1 + take_below(from, 3);
    shape.shape[0] /= length;
    shape.shape[shape.rank++] = length;
  }
  return shape;
}

static void spread(clmv_view *side, const clmv_view *positions) {
  const size_t size = sizeof *side->shape;
  memmove(side->shape + positions->rank, side->shape + 1, (size_t)(side->rank - 1) * size);
  memcpy(side->shape, positions->shape, (size_t)positions->rank * size);
  side->rank += positions->rank - 1;
}

/* Gives a side another number of rows, and a list of the shape `positions`. */
static void take_list(input *from, clmv_view *side, operand *list, const clmv_view *positions) {
  const int64_t count = reference_count(positions);
  side->shape[0] = 1 + take_below(from, 2 * count + 2);
  list->view = *positions;
  list->view.type = (clmv_type)(CLMV_TYPE_UINT64 - take_below(from, take_one_in(from, 4) ? 8 : 4));
  list->view.swapped = take_one_in(from, 16);
  list->view.element_size = clmv_type_size(list->view.type);
  take_strides(from, &list->view, true);
  take_place(from, list);
  const int64_t first = take_below(from, side->shape[0]), step = 1 + take_below(from, 4);
  const bool chosen = take_one_in(from, 2);
  for (int64_t i = 0; i < count && is_inside(list); i++) {
    const int64_t index =
        chosen ? take_wild(from, side->shape[0]) : (first + i * step) % side->shape[0];
    reference_element(
        blocks[list->in->block].bytes + list->in->origin + reference_offset(&list->view, i),
        &list->view, &index, &(clmv_view){.element_size = sizeof index, .type = CLMV_TYPE_INT64},
        CLMV_OPERATION_COPY);
  }
}

static move take_move(input *from) {
  enum { COPY, FILL = 3, NUMBERS, LISTS, BOTH, KINDS };
  const int64_t kind = take_below(from, KINDS);
  move self = {0};
  operand *sides = self.operands;
  take_shape(from, &sides[CLMVI_DST].view);
  const bool listed = kind >= LISTS && sides->view.rank > 0;
  if (listed)
    sides->view.shape[0] = clmvi_min(sides->view.shape[0], MAX_ENTRIES);
  sides[CLMVI_SRC].view = sides[CLMVI_DST].view;
  if (kind == NUMBERS || kind == BOTH)
    take_numbers(from, &self);
  const int64_t lists = listed ? 1 + take_below(from, 3) : 0;
  self.wraps = listed && take_one_in(from, 2);
  self.unique = lists & 1 && take_one_in(from, 4);
  const clmv_view positions = listed ? take_positions(from, &sides->view) : (clmv_view){0};
  if (kind == FILL)
    random_bytes(&(uint64_t){take_below(from, 4)}, self.value, sizeof self.value);
  for (int side = 0; side < (kind == FILL ? 1 : 2); side++) {
    if (lists >> side & 1)
      take_list(from, &sides[side].view, &self.operands[FIRST_LIST + side], &positions);
    else if (listed)
      spread(&sides[side].view, &positions);
    self.irregular |= take_strides(from, &sides[side].view, side == CLMVI_SRC) && side == CLMVI_DST;
    take_place(from, &sides[side]);
  }
  return self;
}

/* Appends variations of a move, each a step further: fields of records, columns, chains, or moves
 * among many memories. */
static int take_series(input *from, move *moves, int count, int64_t *room) {
  move next = moves[count - 1 - take_below(from, count)];
  operand *sides = next.operands;
  if (take_one_in(from, 4) && sides[CLMVI_SRC].in && !sides[FIRST_LIST].in &&
      !sides[FIRST_LIST + 1].in) {
    const operand dst = sides[CLMVI_DST];
    sides[CLMVI_DST] = sides[CLMVI_SRC];
    sides[CLMVI_SRC] = dst;
    next.irregular = true;
  }
  int64_t steps[2], hops[2];
  for (int side = 0; side < 2; side++) {
    const int64_t size = (int64_t)sides[side].view.element_size;
    const int64_t choices[] = {size, size * reference_count(&sides[side].view), 0, -size,
                               take_below(from, 256) - 128};
    steps[side] = TAKE_FROM(from, choices);
    hops[side] = sides[side].in && take_one_in(from, 4);
  }
  for (int64_t more = 1 + take_below(from, take_one_in(from, 4) ? MAX_REGIONS : 4);
       more > 0 && count < MAX_MOVES && *room > 0; more--) {
    moves[count++] = next;
    for (int side = 0; side < 2; side++) {
      operand *changed = &moves[count - 1].operands[side];
      if (hops[side])
        changed->in = &regions[(changed->in - regions + 1) % MAX_REGIONS];
      else
        changed->view.offset += steps[side];
    }
    next = moves[count - 1];
    *room -= reference_count(&sides->view) * (int64_t)sides->view.element_size;
  }
  return count;
}

int take_moves(input *from, move moves[MAX_MOVES]) {
  int count = 0;
  int64_t room = MAX_PLAN_BYTES;
  habit.first = take_one_in(from, 2) ? take_below(from, BLOCKS) : 0;
  habit.regions = BLOCKS + 2 - habit.first;
  habit.offsets = take_one_in(from, 2) ? 4 : 256;
  do {
    if (count > 0 && take_one_in(from, 3)) {
      count = take_series(from, moves, count, &room);
    } else {
      moves[count] = take_move(from);
      const clmv_view *dst = &moves[count++].operands[CLMVI_DST].view;
      room -= reference_count(dst) * (int64_t)dst->element_size;
    }
  } while (count < MAX_MOVES && room > 0 && from->size > 0 && !take_one_in(from, 8));
  return count;
}
