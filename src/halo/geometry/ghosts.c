/* Finds the moves of a round. A region of ghosts is one segment of each axis, and takes one move.
 * An accumulation makes the moves of an update in reverse. */
#include "halo/geometry/ghosts.h"

#include "halo/geometry/segments.h"

#include <stdlib.h>
#include <string.h>

typedef struct finder {
  const clmvi_message_layout *layout;
  const cl_mem *buffers;
  clmvi_ghost_moves *moves;
  size_t regions; /* so far, with those that need no move */
  size_t index;   /* of the field */
  const clmvi_halo_field *field;
  clmvi_segments segments[CLMV_MAX_GRID_AXES];
  const clmvi_segment *region[CLMV_MAX_GRID_AXES]; /* one of each axis */
} finder;

static cl_int add(finder *self, clmvi_ghost_move *move) {
  move->field = self->index;
  move->number = self->moves->count;
  if (clmvi_view_is_empty(&move->dst))
    return CL_SUCCESS;
  return CLMVI_APPEND(self->moves, *move);
}

static clmv_view section_of(const finder *self, clmvi_way way, int direction) {
  clmv_view section = clmvi_messages_section(self->layout, way, direction, self->index);
  section.buffer = self->buffers[way];
  return section;
}

static void narrow(clmv_view *view, int axis, int64_t start, int64_t count, int stride) {
  view->offset += start * view->strides[axis];
  view->strides[axis] *= stride;
  view->shape[axis] = count;
}

/* Makes an update's move the one that adds its dst to its src. The first to reach a message is a
 * copy, and covers its whole section. */
static void reverse(const finder *self, clmvi_ghost_move *move) {
  const clmv_view ghosts = move->dst;
  bool first = true;
  for (int axis = 0; axis < self->field->outline.axes; axis++) {
    move->wave[axis] = self->region[axis]->layer;
    first = first && move->wave[axis] == 0;
  }
  move->way = CLMVI_SEND;
  move->dst = move->src;
  move->src = ghosts;
  if (!first)
    move->operation =
        move->operation == CLMV_OPERATION_NEGATE ? CLMV_OPERATION_SUBTRACT : CLMV_OPERATION_ADD;
}

/* Where the ghosts of a region come from. */
typedef struct source {
  bool is_kept;      /* from nowhere: they stay as they are */
  const void *value; /* a constant, or NULL */
  int direction;     /* or else the cells of this neighbour, or CLMVI_HERE */
  bool negated;
} source;

/* The highest axis folds first, and the first constant or kept side that it meets decides. */
static source source_of_region(const finder *self) {
  source found = {.direction = CLMVI_HERE};
  for (int axis = self->field->outline.axes - 1; axis >= 0; axis--) {
    const clmvi_segment *segment = self->region[axis];
    if (segment->origin == CLMVI_FROM_NOTHING)
      return (source){.is_kept = true};
    found.negated ^= segment->negated;
    if (segment->origin == CLMVI_FROM_CONSTANT) {
      const int side = segment->towards > 0;
      return (source){.value =
                          clmvi_boundary_value(&self->field->boundary, axis, side, found.negated)};
    }
    found.direction += segment->towards * clmvi_direction_stride(axis);
  }
  return found;
}

/* Narrows the field's view, or a section of a message, to the cells that the region reads. */
static void narrow_to_sources(const finder *self, clmv_view *view, bool is_message) {
  for (int axis = 0; axis < self->field->outline.axes; axis++) {
    const clmvi_segment *segment = self->region[axis];
    int64_t from = segment->from;
    /* A message has no ghosts along its other axes. */
    if (is_message && segment->towards == 0)
      from -= self->field->outline.width[axis][CLMVI_LOW];
    narrow(view, axis, from, segment->count, segment->stride);
  }
}

static cl_int add_region(finder *self) {
  const bool is_update = self->layout->kind == CLMV_STAGE_UPDATE;
  const source from = source_of_region(self);
  if (from.is_kept || (from.value && !is_update))
    return CL_SUCCESS;
  clmvi_ghost_move move = {
      .way = CLMVI_SEND, .dst = self->field->view, .src = self->field->view, .value = from.value};
  for (int axis = 0; axis < self->field->outline.axes; axis++) {
    const clmvi_segment *segment = self->region[axis];
    narrow(&move.dst, axis, segment->start, segment->count, segment->outwards);
  }
  if (from.value)
    return add(self, &move);

  const bool is_message = from.direction != CLMVI_HERE;
  if (is_message) {
    move.way = is_update ? CLMVI_RECEIVE : CLMVI_SEND;
    move.src = section_of(self, move.way, from.direction);
  }
  narrow_to_sources(self, &move.src, is_message);
  if (from.negated)
    move.operation = CLMV_OPERATION_NEGATE;
  if (!is_update)
    reverse(self, &move);
  return add(self, &move);
}

/* Tries each segment of the axes from `axis` on. The earlier ones are ghosts if `outside`. */
static cl_int add_regions(finder *self, int axis, bool outside) {
  if (axis == self->field->outline.axes) {
    if (++self->regions > CLMV_MAX_HALO_BOXES)
      return clmvi_too_many_regions();
    return outside ? add_region(self) : CL_SUCCESS;
  }
  /* Segment 0 is the owned cells. */
  const bool stays_inside = outside && self->layout->block->faces_only;
  const size_t count = stays_inside ? 1 : self->segments[axis].count;
  for (size_t i = 0; i < count; i++) {
    self->region[axis] = &self->segments[axis].items[i];
    CLMVI_TRY(add_regions(self, axis + 1, outside || i > 0));
  }
  return CL_SUCCESS;
}

static cl_int add_ghosts(finder *self) {
  const clmvi_message_layout *layout = self->layout;
  /* One move cannot add several ghosts to the same cell. */
  const bool singly = layout->kind != CLMV_STAGE_UPDATE;
  for (int axis = 0; axis < self->field->outline.axes; axis++)
    CLMVI_TRY(clmvi_segments_find(layout->block, self->index, axis, layout->selection.depth, singly,
                                  &self->segments[axis]));
  return add_regions(self, 0, false);
}

/* Owned cells go out in an update, and take sums in an accumulation. Shared points do both. */
static cl_int add_owned(finder *self, int direction) {
  const clmvi_round_kind kind = self->layout->kind;
  const clmv_view cells = clmvi_messages_cells(self->layout, direction, self->index);
  if (kind != CLMV_STAGE_ACCUMULATE)
    CLMVI_TRY(add(self, &(clmvi_ghost_move){.way = CLMVI_SEND,
                                            .dst = section_of(self, CLMVI_SEND, direction),
                                            .src = cells}));
  if (kind == CLMV_STAGE_UPDATE)
    return CL_SUCCESS;
  return add(self, &(clmvi_ghost_move){.way = CLMVI_RECEIVE,
                                       .dst = cells,
                                       .src = section_of(self, CLMVI_RECEIVE, direction),
                                       .operation = CLMV_OPERATION_ADD,
                                       .wave = {(int)clmvi_direction_axes(direction)}});
}

/* A block that wraps holds both ends of a shared point itself. */
static cl_int join_ends(finder *self, int axis) {
  if (axis >= self->field->outline.axes ||
      self->field->boundary.rule[axis][CLMVI_LOW] != CLMV_RULE_WRAP ||
      clmvi_has_neighbour(&self->layout->block->neighbours, axis, CLMVI_LOW))
    return CL_SUCCESS;
  const clmv_view low =
      clmvi_messages_cells(self->layout, clmvi_face(axis, CLMVI_LOW), self->index);
  const clmv_view high =
      clmvi_messages_cells(self->layout, clmvi_face(axis, CLMVI_HIGH), self->index);
  CLMVI_TRY(
      add(self, &(clmvi_ghost_move){.dst = low, .src = high, .operation = CLMV_OPERATION_ADD}));
  return add(self, &(clmvi_ghost_move){.dst = high, .src = low, .wave = {1}});
}

static cl_int add_field(finder *self) {
  const clmvi_round_kind kind = self->layout->kind;
  if (kind != CLMV_STAGE_UPDATE && !self->field->view.type)
    return clmvi_fail(CLMV_ERROR_TYPE, "cannot accumulate: field %zu has no number type",
                      self->index);
  if (clmvi_view_is_empty(&self->field->view))
    return CL_SUCCESS;
  for (int direction = 0; direction < CLMVI_DIRECTIONS; direction++)
    if (self->layout->block->neighbours.towards[direction] != CLMVI_NOBODY)
      CLMVI_TRY(add_owned(self, direction));
  if (clmvi_sums_shared_points(kind))
    return join_ends(self, clmvi_shared_axis(kind));
  return add_ghosts(self);
}

static int by_wave(const void *left, const void *right) {
  const clmvi_ghost_move *a = left;
  const clmvi_ghost_move *b = right;
  for (int i = 0; i < CLMV_MAX_GRID_AXES; i++)
    if (a->wave[i] != b->wave[i])
      return a->wave[i] - b->wave[i];
  return (a->number > b->number) - (a->number < b->number);
}

cl_int clmvi_ghost_moves_find(const clmvi_message_layout *layout, const cl_mem buffers[2],
                              clmvi_ghost_moves *moves) {
  finder self = {.layout = layout, .buffers = buffers, .moves = moves};
  cl_int status = CL_SUCCESS;
  for (; self.index < layout->block->fields.count && status == CL_SUCCESS; self.index++) {
    self.field = &layout->block->fields.items[self.index];
    if (clmvi_field_set_has(&layout->selection.fields, self.index))
      status = add_field(&self);
  }
  for (int axis = 0; axis < CLMV_MAX_GRID_AXES; axis++)
    free(self.segments[axis].items);
  if (status == CL_SUCCESS && layout->kind != CLMV_STAGE_UPDATE && moves->count > 1)
    qsort(moves->items, moves->count, sizeof *moves->items, by_wave);
  return status;
}
