#include "halo/geometry/ghosts.h"

#include "halo/geometry/segments.h"

#include <stdlib.h>
#include <string.h>

typedef struct finder {
  const clmvi_post *post;
  const cl_mem *buffers;
  clmvi_ghost_moves *moves;
  size_t boxes; /* so far, with those that need no move */
  size_t index;
  const clmvi_halo_field *field;
  clmvi_stretches stretches[CLMV_MAX_GRID_AXES];
  const clmvi_stretch *box[CLMV_MAX_GRID_AXES]; /* one of each axis */
} finder;

static cl_int add(finder *self, clmvi_ghost_move *move) {
  move->field = self->index;
  move->number = self->moves->count;
  return clmvi_view_is_empty(&move->dst) ? CL_SUCCESS : CLMVI_APPEND(self->moves, *move);
}

static clmv_view region_of(const finder *self, clmvi_way way, int direction) {
  clmv_view region = clmvi_post_region(self->post, way, direction, self->index);
  region.buffer = self->buffers[way];
  return region;
}

static void narrow(clmv_view *view, int axis, int64_t start, int64_t count, int step) {
  view->offset += start * view->strides[axis];
  view->strides[axis] *= step;
  view->shape[axis] = count;
}

/* Makes an update's move the one that adds its dst to its src. The first to reach a message is a
 * copy, and covers its whole region. */
static void reverse(const finder *self, clmvi_ghost_move *move) {
  const clmv_view ghosts = move->dst;
  bool first = true;
  for (int axis = 0; axis < self->field->outline.axes; axis++) {
    move->wave[axis] = self->box[axis]->layer;
    first = first && move->wave[axis] == 0;
  }
  move->way = CLMVI_SEND;
  move->dst = move->src;
  move->src = ghosts;
  if (!first)
    move->operation =
        move->operation == CLMV_OPERATION_NEGATE ? CLMV_OPERATION_SUBTRACT : CLMV_OPERATION_ADD;
}

static cl_int add_box(finder *self) {
  const int axes = self->field->outline.axes;
  const bool forwards = self->post->stage == CLMV_STAGE_UPDATE;
  clmvi_ghost_move move = {.way = CLMVI_SEND, .dst = self->field->view, .src = self->field->view};
  int direction = CLMVI_HERE;
  bool negated = false;
  for (int axis = axes - 1; axis >= 0; axis--) {
    const clmvi_stretch *next = self->box[axis];
    narrow(&move.dst, axis, next->start, next->count, next->outwards);
    if (move.value)
      continue;
    if (next->origin == CLMVI_FROM_NOTHING)
      return CL_SUCCESS;
    negated ^= next->negated;
    direction += next->towards * clmvi_direction_step(axis);
    if (next->origin == CLMVI_FROM_CONSTANT)
      move.value = clmvi_boundary_value(&self->field->boundary, axis, next->towards > 0, negated);
  }
  if (move.value)
    return forwards ? add(self, &move) : CL_SUCCESS;

  if (direction != CLMVI_HERE) {
    move.way = forwards ? CLMVI_RECEIVE : CLMVI_SEND;
    move.src = region_of(self, move.way, direction);
  }
  for (int axis = 0; axis < axes; axis++) {
    const clmvi_stretch *next = self->box[axis];
    /* A message has no ghosts along its other axes. */
    const int64_t skipped = direction != CLMVI_HERE && next->towards == 0
                                ? self->field->outline.width[axis][CLMVI_LOW]
                                : 0;
    narrow(&move.src, axis, next->from - skipped, next->count, next->step);
  }
  move.operation = negated ? CLMV_OPERATION_NEGATE : CLMV_OPERATION_COPY;
  if (!forwards)
    reverse(self, &move);
  return add(self, &move);
}

/* Tries each stretch of the axes from `axis` on. The earlier ones are ghosts if `outside`. */
static cl_int add_boxes(finder *self, int axis, bool outside) {
  if (axis == self->field->outline.axes) {
    if (++self->boxes > CLMV_MAX_HALO_BOXES)
      return clmvi_too_many_boxes();
    return outside ? add_box(self) : CL_SUCCESS;
  }
  const size_t count = outside && self->post->block->faces_only ? 1 : self->stretches[axis].count;
  for (size_t i = 0; i < count; i++) {
    self->box[axis] = &self->stretches[axis].items[i];
    CLMVI_TRY(add_boxes(self, axis + 1, outside || i > 0));
  }
  return CL_SUCCESS;
}

static cl_int add_ghosts(finder *self) {
  const clmvi_post *post = self->post;
  for (int axis = 0; axis < self->field->outline.axes; axis++)
    CLMVI_TRY(clmvi_fold_axis(post->block, self->index, axis, post->choice.depth,
                              post->stage != CLMV_STAGE_UPDATE, &self->stretches[axis]));
  return add_boxes(self, 0, false);
}

/* Owned cells go out in an update, and take sums in an accumulation. Shared points do both. */
static cl_int add_owned(finder *self, int direction) {
  const clmv_stage stage = self->post->stage;
  const clmv_view cells = clmvi_post_cells(self->post, direction, self->index);
  if (stage != CLMV_STAGE_ACCUMULATE)
    CLMVI_TRY(add(self, &(clmvi_ghost_move){.way = CLMVI_SEND,
                                            .dst = region_of(self, CLMVI_SEND, direction),
                                            .src = cells}));
  if (stage == CLMV_STAGE_UPDATE)
    return CL_SUCCESS;
  return add(self, &(clmvi_ghost_move){.way = CLMVI_RECEIVE,
                                       .dst = cells,
                                       .src = region_of(self, CLMVI_RECEIVE, direction),
                                       .operation = CLMV_OPERATION_ADD,
                                       .wave = {(int)clmvi_direction_axes(direction)}});
}

/* A block that wraps holds both ends of a shared point itself. */
static cl_int join_ends(finder *self, int axis) {
  if (axis >= self->field->outline.axes ||
      self->field->boundary.rule[axis][CLMVI_LOW] != CLMV_RULE_WRAP ||
      clmvi_has_neighbour(&self->post->block->neighbours, axis, CLMVI_LOW))
    return CL_SUCCESS;
  const clmv_view low = clmvi_post_cells(self->post, clmvi_face(axis, CLMVI_LOW), self->index),
                  high = clmvi_post_cells(self->post, clmvi_face(axis, CLMVI_HIGH), self->index);
  CLMVI_TRY(
      add(self, &(clmvi_ghost_move){.dst = low, .src = high, .operation = CLMV_OPERATION_ADD}));
  return add(self, &(clmvi_ghost_move){.dst = high, .src = low, .wave = {1}});
}

static cl_int add_field(finder *self) {
  const clmv_stage stage = self->post->stage;
  if (stage != CLMV_STAGE_UPDATE && !self->field->view.type)
    return clmvi_fail(CLMV_ERROR_TYPE, "cannot accumulate: field %zu has no number type",
                      self->index);
  if (clmvi_view_is_empty(&self->field->view))
    return CL_SUCCESS;
  for (int direction = 0; direction < CLMVI_DIRECTIONS; direction++)
    if (self->post->block->neighbours.in[direction] != CLMVI_NOBODY)
      CLMVI_TRY(add_owned(self, direction));
  return stage < CLMV_STAGE_SHARED ? add_ghosts(self)
                                   : join_ends(self, (int)stage - CLMV_STAGE_SHARED);
}

static int by_wave(const void *left, const void *right) {
  const clmvi_ghost_move *a = left, *b = right;
  for (int i = 0; i < CLMV_MAX_GRID_AXES; i++)
    if (a->wave[i] != b->wave[i])
      return a->wave[i] - b->wave[i];
  return (a->number > b->number) - (a->number < b->number);
}

cl_int clmvi_ghost_moves_find(const clmvi_post *post, const cl_mem buffers[2],
                              clmvi_ghost_moves *moves) {
  finder self = {.post = post, .buffers = buffers, .moves = moves};
  cl_int status = CL_SUCCESS;
  for (; self.index < post->block->fields.count && status == CL_SUCCESS; self.index++) {
    self.field = &post->block->fields.items[self.index];
    if (clmvi_is_chosen(&post->choice, self.index))
      status = add_field(&self);
  }
  for (int axis = 0; axis < CLMV_MAX_GRID_AXES; axis++)
    free(self.stretches[axis].items);
  if (status == CL_SUCCESS && post->stage != CLMV_STAGE_UPDATE && moves->count > 1)
    qsort(moves->items, moves->count, sizeof *moves->items, by_wave);
  return status;
}
