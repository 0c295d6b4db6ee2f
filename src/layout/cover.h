/* A cover is a simple superset of the bytes of some views. A tree of covers finds the few views
 * among many that may meet another. */
#ifndef CLMVI_LAYOUT_COVER_H
#define CLMVI_LAYOUT_COVER_H

#include "base/list.h"
#include "layout/overlap.h"

/* The bytes of `span` that are also in `window`, shifted by some multiple of `period`. The window
 * tells the columns of a matrix apart, whose spans all meet. */
typedef struct clmvi_cover {
  clmvi_span span, window;
  int64_t period; /* 0 if the window is the span */
} clmvi_cover;

/* For a view that is not empty, whose memory starts at `origin`. */
clmvi_cover clmvi_cover_of(const clmv_view *view, int64_t origin);

/* Zeroed, it is empty. Free `nodes.items` to release it. */
typedef struct clmvi_covers {
  CLMVI_LIST(struct clmvi_cover_node) nodes;
  clmvi_span hull;
  size_t linked; /* the later nodes join the tree when a search first needs them */
  int root;
} clmvi_covers;

/* `tag` names the view to a search. */
cl_int clmvi_covers_add(clmvi_covers *covers, const clmvi_cover *cover, size_t tag);

static inline void clmvi_covers_clear(clmvi_covers *covers) {
  covers->nodes.count = covers->linked = 0;
}

typedef struct clmvi_search {
  clmvi_cover cover;
  /* The exact test, for a view whose cover meets this one. */
  bool (*meets)(const struct clmvi_search *search, size_t tag);
  int64_t visits; /* to nodes of the tree, that it may still make */
  int64_t tests;  /* likewise */
} clmvi_search;

/* Whether a test says yes. CLMVI_UNDECIDED if the visits or the tests run out first. */
clmvi_overlap clmvi_covers_search(clmvi_covers *covers, clmvi_search *search);

#endif
