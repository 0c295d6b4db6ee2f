/* Brings boxes to their canonical form, measures them, and cuts them in two or into legs. */
#include "layout/box.h"

clmvi_box clmvi_box_from_views(const clmv_view *dst, const clmv_view *src) {
  clmvi_box box = {
      .offset = {dst->offset, src->offset}, .run = (int64_t)dst->element_size, .rank = dst->rank};
  for (int i = 0; i < dst->rank; i++)
    box.axes[i] = (clmvi_axis){dst->shape[i], {dst->strides[i], src->strides[i]}};
  clmvi_box_simplify(&box);
  return box;
}

/* Drops unit axes, makes dst strides positive, and sorts by them. */
static void sort_axes(clmvi_box *box) {
  int kept = 0;
  for (int i = 0; i < box->rank; i++) {
    clmvi_axis axis = box->axes[i];
    if (axis.length == 1)
      continue;
    if (axis.stride[CLMVI_DST] < 0)
      for (int side = 0; side < 2; side++) {
        box->offset[side] += (axis.length - 1) * axis.stride[side];
        axis.stride[side] = -axis.stride[side];
      }
    int at = kept++;
    for (; at > 0 && box->axes[at - 1].stride[CLMVI_DST] > axis.stride[CLMVI_DST]; at--)
      box->axes[at] = box->axes[at - 1];
    box->axes[at] = axis;
  }
  box->rank = kept;
}

static bool continues(const clmvi_axis *inner, const clmvi_axis *outer) {
  return outer->stride[CLMVI_DST] == inner->length * inner->stride[CLMVI_DST] &&
         outer->stride[CLMVI_SRC] == inner->length * inner->stride[CLMVI_SRC];
}

void clmvi_box_simplify(clmvi_box *box) {
  sort_axes(box);
  int kept = 0;
  for (int i = 0; i < box->rank; i++) {
    const clmvi_axis axis = box->axes[i];
    if (kept == 0 && axis.stride[CLMVI_DST] == box->run && axis.stride[CLMVI_SRC] == box->run)
      box->run *= axis.length;
    else if (kept > 0 && continues(&box->axes[kept - 1], &axis))
      box->axes[kept - 1].length *= axis.length;
    else
      box->axes[kept++] = axis;
  }
  box->rank = kept;
}

int64_t clmvi_box_runs(const clmvi_box *box) {
  int64_t runs = 1;
  for (int i = 0; i < box->rank; i++)
    runs *= box->axes[i].length;
  return runs;
}

int64_t clmvi_box_bytes(const clmvi_box *box) { return box->run * clmvi_box_runs(box); }

clmvi_span clmvi_box_span(const clmvi_box *box, clmvi_side side) {
  clmvi_span span = {box->offset[side], box->offset[side] + box->run};
  for (int i = 0; i < box->rank; i++) {
    const int64_t reach = (box->axes[i].length - 1) * box->axes[i].stride[side];
    clmvi_span_extend(&span, reach);
  }
  return span;
}

int64_t clmvi_boxes_bytes(const clmvi_box *boxes, size_t count) {
  int64_t bytes = 0;
  for (size_t i = 0; i < count; i++)
    bytes = clmvi_min(bytes + clmvi_box_bytes(&boxes[i]), CLMVI_MAX_BYTES);
  return bytes;
}

clmvi_span clmvi_boxes_span(const clmvi_box *boxes, size_t count, clmvi_side side) {
  clmvi_span span = clmvi_box_span(boxes, side);
  for (size_t i = 1; i < count; i++)
    span = clmvi_span_union(span, clmvi_box_span(&boxes[i], side));
  return span;
}

bool clmvi_boxes_are_gapless(const clmvi_box *boxes, size_t count, clmvi_side side) {
  const clmvi_span span = clmvi_boxes_span(boxes, count, side);
  return clmvi_boxes_bytes(boxes, count) == span.high - span.low;
}

int64_t clmvi_box_alignment(const clmvi_box *box, clmvi_side side, int64_t limit) {
  int64_t bits = box->run | box->offset[side];
  for (int i = 0; i < box->rank; i++)
    bits |= box->axes[i].stride[side];
  return clmvi_alignment(bits, limit);
}

static int64_t sort_key(const clmvi_axis *axis, clmvi_side side) {
  return axis->stride[side] == 0 ? INT64_MAX : clmvi_abs(axis->stride[side]);
}

void clmvi_box_order(const clmvi_box *box, clmvi_side side, int order[CLMVI_BOX_AXES]) {
  for (int i = 0; i < box->rank; i++) {
    const int64_t key = sort_key(&box->axes[i], side);
    int at = i;
    for (; at > 0 && sort_key(&box->axes[order[at - 1]], side) > key; at--)
      order[at] = order[at - 1];
    order[at] = i;
  }
}

bool clmvi_box_repeats(const clmvi_box *box) {
  for (int i = 0; i < box->rank; i++)
    if (box->axes[i].stride[CLMVI_SRC] == 0)
      return true;
  return false;
}

bool clmvi_box_is_crossed(const clmvi_box *box, int64_t bytes) {
  int order[CLMVI_BOX_AXES];
  clmvi_box_order(box, CLMVI_SRC, order);
  int64_t in_order = box->run;
  for (int i = 0; i < box->rank && in_order < bytes; i++) {
    if (order[i] != i)
      return true;
    in_order *= box->axes[i].length;
  }
  return false;
}

void clmvi_box_halve(const clmvi_box *box, int axis, clmvi_box halves[2]) {
  halves[0] = halves[1] = *box;
  if (axis < 0) {
    const int64_t first = clmvi_aligned_half(box->run);
    halves[0].run = first;
    halves[1].run -= first;
    for (int side = 0; side < 2; side++)
      halves[1].offset[side] += first;
  } else {
    const int64_t first = clmvi_aligned_half(box->axes[axis].length);
    halves[0].axes[axis].length = first;
    halves[1].axes[axis].length -= first;
    for (int side = 0; side < 2; side++)
      halves[1].offset[side] += first * box->axes[axis].stride[side];
  }
  clmvi_box_simplify(&halves[0]);
  clmvi_box_simplify(&halves[1]);
}

int64_t clmvi_box_split_legs(const clmvi_box *box, clmvi_side like, int memory, int64_t offset,
                             clmvi_box legs[2]) {
  int order[CLMVI_BOX_AXES];
  clmvi_box_order(box, like, order);
  legs[0] = legs[1] = *box;
  int64_t bytes = box->run;
  for (int i = 0; i < box->rank; i++) {
    const clmvi_axis *axis = &box->axes[order[i]];
    const int64_t sign = (axis->stride[like] > 0) - (axis->stride[like] < 0);
    legs[0].axes[order[i]].stride[CLMVI_DST] = sign * bytes;
    legs[1].axes[order[i]].stride[CLMVI_SRC] = sign * bytes;
    if (sign < 0)
      offset += (axis->length - 1) * bytes;
    if (sign == 0)
      legs[0].axes[order[i]].length = 1;
    else
      bytes *= axis->length;
  }
  legs[0].memory[CLMVI_DST] = legs[1].memory[CLMVI_SRC] = memory;
  legs[0].offset[CLMVI_DST] = legs[1].offset[CLMVI_SRC] = offset;
  clmvi_box_simplify(&legs[0]);
  clmvi_box_simplify(&legs[1]);
  return bytes;
}

clmvi_box clmvi_box_leg(const clmvi_box *box, clmvi_side side) {
  clmvi_box legs[2];
  clmvi_box_split_legs(box, side, 0, 0, legs);
  return legs[side == CLMVI_DST];
}
