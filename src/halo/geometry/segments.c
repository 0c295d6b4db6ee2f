/* Folding ghost after ghost is a walk that starts outwards and turns at each mirror. */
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
  clmvi_stretch next;
} walk;

cl_int clmvi_too_many_boxes(void) {
  return clmvi_fail(CLMV_ERROR_ARGUMENT,
                    "the ghosts fall into more than %d boxes: the halo is too wide for its block",
                    CLMV_MAX_HALO_BOXES);
}

static cl_int cross_to_neighbour(walk *self) {
  clmvi_stretch *next = &self->next;
  const int64_t layers = clmvi_min(self->field->outline.width[self->axis][self->side], self->depth);
  if (self->left > layers)
    return clmvi_fail(CLMV_ERROR_MISMATCH,
                      "the halo is wider than this block: a mirror on axis %d reaches rank %d, "
                      "which sends no cells for a width of %" PRId64,
                      self->axis, self->block->neighbours.in[clmvi_face(self->axis, self->side)],
                      layers);
  next->towards = next->step;
  next->from = self->side == CLMVI_LOW ? layers - 1 : 0;
  next->layer -= next->layer == 1;
  return CL_SUCCESS;
}

static void cross_by_rule(walk *self) {
  const clmvi_outline *outline = &self->field->outline;
  const int axis = self->axis, side = self->side;
  const int64_t length = outline->shape[axis], first = outline->width[axis][CLMVI_LOW];
  const int64_t ends[2] = {first, first + length - 1};
  clmvi_stretch *next = &self->next;
  clmv_rule rule = self->field->boundary.rule[axis][side];
  if (rule == CLMV_RULE_REFLECT && length == 1 &&
      !clmvi_has_neighbour(&self->block->neighbours, axis, !side))
    rule = CLMV_RULE_EDGE;

  if (rule == CLMV_RULE_CONSTANT || rule == CLMV_RULE_KEEP) {
    next->origin = rule == CLMV_RULE_KEEP ? CLMVI_FROM_NOTHING : CLMVI_FROM_CONSTANT;
    next->towards = next->step;
  } else if (rule == CLMV_RULE_EDGE) {
    next->from = ends[side];
    next->step = 0;
    next->count = self->singly ? 1 : self->left;
  } else {
    const int skipped = rule == CLMV_RULE_WRAP ? outline->shared[axis] : rule == CLMV_RULE_REFLECT;
    if (rule != CLMV_RULE_WRAP) {
      self->side = !side;
      next->step = -next->step;
      next->negated ^= self->field->boundary.negates[axis][side];
    }
    next->from = ends[!self->side] + skipped * next->step;
    next->count = clmvi_min(self->left, length - skipped);
  }
}

static cl_int fold_side(walk self, clmvi_stretches *stretches) {
  const clmvi_outline *outline = &self.field->outline;
  const int64_t first = outline->width[self.axis][CLMVI_LOW];
  clmvi_stretch *next = &self.next;
  next->start = self.side == CLMVI_LOW ? first - 1 : first + outline->shape[self.axis];
  next->outwards = 2 * self.side - 1;
  for (self.left = clmvi_min(outline->width[self.axis][self.side], self.depth); self.left > 0;) {
    if (stretches->count >= CLMV_MAX_HALO_BOXES)
      return clmvi_too_many_boxes();
    next->layer++;
    next->count = self.left;
    next->step = 2 * self.side - 1;
    if (clmvi_has_neighbour(&self.block->neighbours, self.axis, self.side))
      CLMVI_TRY(cross_to_neighbour(&self));
    else
      cross_by_rule(&self);
    if (next->count > 0)
      CLMVI_TRY(CLMVI_APPEND(stretches, *next));
    next->start += next->count * next->outwards;
    self.left -= next->count;
  }
  return CL_SUCCESS;
}

cl_int clmvi_fold_axis(const clmvi_block *block, size_t field, int axis, int64_t depth, bool singly,
                       clmvi_stretches *stretches) {
  walk self = {.block = block,
               .field = &block->fields.items[field],
               .axis = axis,
               .depth = depth,
               .singly = singly};
  const int64_t first = self.field->outline.width[axis][CLMVI_LOW];
  const clmvi_stretch owned = {.start = first,
                               .count = self.field->outline.shape[axis],
                               .from = first,
                               .outwards = 1,
                               .step = 1};
  stretches->count = 0;
  CLMVI_TRY(CLMVI_APPEND(stretches, owned));
  for (self.side = CLMVI_LOW; self.side <= CLMVI_HIGH; self.side++)
    if (self.field->boundary.rule[axis][self.side] != CLMV_RULE_KEEP ||
        clmvi_has_neighbour(&block->neighbours, axis, self.side))
      CLMVI_TRY(fold_side(self, stretches));
  return CL_SUCCESS;
}
