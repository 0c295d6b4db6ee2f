/* A box is a move in canonical form. Moves that touch the same bytes in the same way have the same
 * box, whatever their element size and the order of their axes. */
#ifndef CLMVI_LAYOUT_BOX_H
#define CLMVI_LAYOUT_BOX_H

#include "layout/view.h"

/* A fill may cut its rows into pieces, which adds an axis. */
#define CLMVI_BOX_AXES (CLMV_MAX_AXES + 1)

typedef enum clmvi_side { CLMVI_DST, CLMVI_SRC } clmvi_side;

static inline clmvi_side clmvi_other(clmvi_side side) {
  return side == CLMVI_DST ? CLMVI_SRC : CLMVI_DST;
}

typedef struct clmvi_axis {
  int64_t length;
  int64_t stride[2]; /* bytes, by clmvi_side */
} clmvi_axis;

/* Every length is 2 or more, dst strides are positive and rise, and no two axes can be merged. */
typedef struct clmvi_box {
  int memory[2];     /* by clmvi_side; numbered by whoever made the box */
  int64_t offset[2]; /* by clmvi_side */
  int64_t run;       /* bytes that are contiguous on both sides */
  int rank;
  clmvi_axis axes[CLMVI_BOX_AXES];
} clmvi_box;

/* For matching views that are not empty. The memories are left for the caller to set. */
clmvi_box clmvi_box_from_views(const clmv_view *dst, const clmv_view *src);

/* Restores the canonical form after an edit. */
void clmvi_box_simplify(clmvi_box *box);

int64_t clmvi_box_runs(const clmvi_box *box);
int64_t clmvi_box_bytes(const clmvi_box *box);
clmvi_span clmvi_box_span(const clmvi_box *box, clmvi_side side);

/* The same for several boxes, at least one. Bytes beyond CLMVI_MAX_BYTES are not counted. */
int64_t clmvi_boxes_bytes(const clmvi_box *boxes, size_t count);
clmvi_span clmvi_boxes_span(const clmvi_box *boxes, size_t count, clmvi_side side);

/* Whether boxes in one memory have as many bytes as their span. */
bool clmvi_boxes_are_gapless(const clmvi_box *boxes, size_t count, clmvi_side side);

/* Whether the source has a stride of zero. */
bool clmvi_box_repeats(const clmvi_box *box);

/* Whether the sides disagree on the order of the axes, within the first `bytes` of dst. */
bool clmvi_box_is_crossed(const clmvi_box *box, int64_t bytes);

/* The largest power of two up to `limit` that divides the run and one side's offset and strides. */
int64_t clmvi_box_alignment(const clmvi_box *box, clmvi_side side, int64_t limit);

/* Lists the axes by rising size of stride, with zero strides last. */
void clmvi_box_order(const clmvi_box *box, clmvi_side side, int order[CLMVI_BOX_AXES]);

/* A multiple of 16 keeps both halves of a length as aligned as the whole. */
static inline int64_t clmvi_aligned_half(int64_t length) {
  const int64_t half = length / 2;
  return half < 16 ? half : half - half % 16;
}

/* Cuts a box along an axis, or with -1 its one run of 32 bytes or more, into two of about equal
 * size. */
void clmvi_box_halve(const clmvi_box *box, int axis, clmvi_box halves[2]);

/* Routes a box through a dense array at `offset` in `memory`: legs[0] fills the array and legs[1]
 * empties it. The array is laid out like the side `like`; if that is the source, what the source
 * repeats is stored once. Returns the array's size. */
int64_t clmvi_box_split_legs(const clmvi_box *box, clmvi_side like, int memory, int64_t offset,
                             clmvi_box legs[2]);

/* The leg between one side of a box and a dense array that is laid out like that side. Its rank is
 * 0 if the side has no gaps. */
clmvi_box clmvi_box_leg(const clmvi_box *box, clmvi_side side);

#endif
