/* Finds the sources of ghost after ghost by a walk over the owned cells. It starts outwards, turns
 * at a mirror and jumps at a wrap, and each straight piece is a segment. */
#include "halo/geometry/segments.h"

#include <inttypes.h>

typedef struct walk {
  const clmvi_block *block;
  const clmvi_halo_field *field;
  int axis;
  int64_t depth;
  bool singly;
  int side;     /* that the walk is about to cross */
  int64_t left; /* ghosts */
  clmvi_segment next;
} walk;

cl_int clmvi_too_many_regions(void) {
  return clmvi_fail(CLMV_ERROR_ARGUMENT,
                    "the ghosts fall into more than %d boxes: the halo is too wide for its block",
                    CLMV_MAX_HALO_BOXES);
}

static cl_int cross_to_neighbour(walk *self) {
  clmvi_segment *next = &self->next;
  const int64_t layers = clmvi_min(self->field->outline.width[self->axis][self->side], self->depth);
  if (self->left > layers)
    return clmvi_fail(CLMV_ERROR_MISMATCH,
                      "the halo is wider than this block: a mirror on axis %d reaches rank %d, "
                      "which sends no cells for a width of %" PRId64,
                      self->axis,
                      self->block->neighbours.towards[clmvi_face(self->axis, self->side)], layers);
  next->towards = next->stride;
  next->from = self->side == CLMVI_LOW ? layers - 1 : 0;
  if (next->layer == 1)
    next->layer = 0;
  return CL_SUCCESS;
}

/* The index in the view of the owned cell at a side. */
static int64_t end_cell(const walk *self, int side) {
  const clmvi_outline *outline = &self->field->outline;
  const int64_t first = outline->width[self->axis][CLMVI_LOW];
  return side == CLMVI_LOW ? first : first + outline->shape[self->axis] - 1;
}

/* Goes over the owned cells towards the side that is crossed next, leaving out the first few. */
static void traverse(walk *self, int skipped) {
  clmvi_segment *next = &self->next;
  next->from = end_cell(self, !self->side) + skipped * next->stride;
  next->count = clmvi_min(self->left, self->field->outline.shape[self->axis] - skipped);
}

static clmv_rule rule_ahead(const walk *self) {
  const clmv_rule rule = self->field->boundary.rule[self->axis][self->side];
  const bool is_one_cell = self->field->outline.shape[self->axis] == 1 &&
                           !clmvi_has_neighbour(&self->block->neighbours, self->axis, !self->side);
  return rule == CLMV_RULE_REFLECT && is_one_cell ? CLMV_RULE_EDGE : rule;
}

static void cross_by_rule(walk *self) {
  clmvi_segment *next = &self->next;
  const clmv_rule rule = rule_ahead(self);
  switch (rule) {
  case CLMV_RULE_CONSTANT:
    next->origin = CLMVI_FROM_CONSTANT;
    next->towards = next->stride;
    break;
  case CLMV_RULE_KEEP:
    next->origin = CLMVI_FROM_NOTHING;
    next->towards = next->stride;
    break;
  case CLMV_RULE_EDGE:
    next->from = end_cell(self, self->side);
    next->stride = 0;
    if (self->singly)
      next->count = 1;
    break;
  case CLMV_RULE_WRAP:
    traverse(self, self->field->outline.shared[self->axis]);
    break;
  case CLMV_RULE_SYMMETRIC:
  case CLMV_RULE_REFLECT:
    next->negated ^= self->field->boundary.negates[self->axis][self->side];
    next->stride = -next->stride;
    self->side = !self->side;
    traverse(self, rule == CLMV_RULE_REFLECT);
    break;
  }
}

static cl_int walk_side(walk self, clmvi_segments *segments) {
  clmvi_segment *next = &self.next;
  next->outwards = clmvi_outwards(self.side);
  next->start = end_cell(&self, self.side) + next->outwards;
  self.left = clmvi_min(self.field->outline.width[self.axis][self.side], self.depth);
  while (self.left > 0) {
    if (segments->count >= CLMV_MAX_HALO_BOXES)
      return clmvi_too_many_regions();
    next->layer++;
    next->count = self.left;
    next->stride = clmvi_outwards(self.side);
    if (clmvi_has_neighbour(&self.block->neighbours, self.axis, self.side))
      CLMVI_TRY(cross_to_neighbour(&self));
    else
      cross_by_rule(&self);
    if (next->count > 0)
      CLMVI_TRY(CLMVI_APPEND(segments, *next));
    next->start += next->count * next->outwards;
    self.left -= next->count;
  }
  return CL_SUCCESS;
}

cl_int clmvi_segments_find(const clmvi_block *block, size_t field, int axis, int64_t depth,
                           bool singly, clmvi_segments *segments) {
  walk self = {.block = block,
               .field = &block->fields.items[field],
               .axis = axis,
               .depth = depth,
               .singly = singly};
  const int64_t first = self.field->outline.width[axis][CLMVI_LOW];
  const clmvi_segment owned = {.start = first,
                               .count = self.field->outline.shape[axis],
                               .from = first,
                               .outwards = 1,
                               .stride = 1};
  segments->count = 0;
  CLMVI_TRY(CLMVI_APPEND(segments, owned));
  for (self.side = CLMVI_LOW; self.side <= CLMVI_HIGH; self.side++)
    if (self.field->boundary.rule[axis][self.side] != CLMV_RULE_KEEP ||
        clmvi_has_neighbour(&block->neighbours, axis, self.side))
      CLMVI_TRY(walk_side(self, segments));
  return CL_SUCCESS;
}
