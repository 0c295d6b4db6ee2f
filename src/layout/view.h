/* Checks on views. Everything else in the library works on views that passed clmvi_view_read. */
#ifndef CLMVI_LAYOUT_VIEW_H
#define CLMVI_LAYOUT_VIEW_H

#include "base/arithmetic.h"
#include "base/sized.h"

/* The bytes low to high - 1. */
typedef struct clmvi_span {
  int64_t low, high;
} clmvi_span;

static inline bool clmvi_spans_meet(clmvi_span a, clmvi_span b) {
  return a.low < b.high && b.low < a.high;
}

/* Moves the low end by a negative number of bytes, and the high end by a positive one. */
static inline void clmvi_span_extend(clmvi_span *span, int64_t reach) {
  if (reach < 0)
    span->low += reach;
  else
    span->high += reach;
}

static inline clmvi_span clmvi_span_union(clmvi_span a, clmvi_span b) {
  return (clmvi_span){clmvi_min(a.low, b.low), clmvi_max(a.high, b.high)};
}

/* Copies a caller's view and checks its geometry: ranges, and that no size overflows. */
cl_int clmvi_view_read(clmv_view *view, const clmv_view *given, const char *name);

cl_int clmvi_shape_check(int rank, const int64_t *shape, const char *name);

bool clmvi_view_is_empty(const clmv_view *view);

/* The number of its elements. */
int64_t clmvi_view_count(const clmv_view *view);

/* From the first to the last byte of a view that is not empty. */
clmvi_span clmvi_view_span(const clmv_view *view);

/* That the view names exactly one memory, and stays inside it if that is host memory. */
cl_int clmvi_view_check_memory(const clmv_view *view, const char *name);

/* `kind` is a word for the memory, such as "buffer". */
cl_int clmvi_view_check_bounds(const clmv_view *view, int64_t size, const char *name,
                               const char *kind);

/* Whether a copy between the views changes the bits. */
bool clmvi_views_convert(const clmv_view *dst, const clmv_view *src);

/* That the shapes are equal, and the element sizes too, counted in numbers if both have a type. */
cl_int clmvi_view_check_match(const clmv_view *dst, const clmv_view *src);

/* Whether two views differ in nothing but their memory. */
bool clmvi_view_same_layout(const clmv_view *a, const clmv_view *b);

/* The same, whatever their offsets. */
bool clmvi_view_same_axes(const clmv_view *a, const clmv_view *b);

/* The layout of a temporary for a view that is not empty: no gaps from offset 0 on, and the same
 * order and direction of the axes. What the view repeats is stored once. */
clmv_view clmvi_view_packed(const clmv_view *view);

/* Like clmvi_view_packed, with the first `axes` outermost, in C order, and stored in full. */
clmv_view clmvi_view_lined_up(clmv_view view, int axes);

/* Makes one axis of the first `axes`, in C order, or says that their strides forbid it and changes
 * nothing. With `axes` 0 the new axis has the length 1. */
bool clmvi_view_join_axes(clmv_view *view, int axes);

/* With a length of 1 for each stride of zero. */
clmv_view clmvi_view_without_repeats(clmv_view view);

#endif
