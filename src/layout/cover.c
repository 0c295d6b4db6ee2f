/* The tree is a treap, ordered by the low ends of the spans. Each node also covers all that are
 * below it, so that a search can pass them over. */
#include "layout/cover.h"

enum { NO_NODE = -1 };

typedef struct clmvi_cover_node {
  clmvi_cover own, subtree;
  size_t tag;
  int children[2];
} node;

static int64_t width(clmvi_span span) { return span.high - span.low; }

/* The axes with strides of `least` bytes or more repeat the window of the others. */
static clmvi_cover cover_from(const clmv_view *view, clmvi_span span, int64_t least) {
  clmvi_cover cover = {span, span, 0};
  for (int axis = 0; axis < view->rank; axis++)
    if (view->shape[axis] > 1 && clmvi_abs(view->strides[axis]) >= least) {
      cover.period = clmvi_gcd(clmvi_abs(view->strides[axis]), cover.period);
      cover.window.high -= clmvi_abs(view->strides[axis]) * (view->shape[axis] - 1);
    }
  return cover;
}

clmvi_cover clmvi_cover_of(const clmv_view *view, int64_t origin) {
  const clmvi_span own = clmvi_view_span(view);
  const clmvi_span span = {own.low + origin, own.high + origin};
  clmvi_cover best = {span, span, 0};
  double best_share = 1;
  for (int axis = 0; axis < view->rank; axis++) {
    if (view->shape[axis] == 1 || view->strides[axis] == 0)
      continue;
    const clmvi_cover cover = cover_from(view, span, clmvi_abs(view->strides[axis]));
    const double share = (double)width(cover.window) / (double)cover.period;
    if (share < best_share) {
      best = cover;
      best_share = share;
    }
  }
  return best;
}

static int64_t common_period(const clmvi_cover *a, const clmvi_cover *b) {
  return a->period == b->period ? a->period : clmvi_gcd(a->period, b->period);
}

/* The first repetition of b's window that does not start before a's. */
static clmvi_span next_window(const clmvi_cover *a, const clmvi_cover *b, int64_t period) {
  int64_t distance = (b->window.low - a->window.low) % period;
  if (distance < 0)
    distance += period;
  const int64_t low = a->window.low + distance;
  return (clmvi_span){low, low + (b->window.high - b->window.low)};
}

static bool covers_meet(const clmvi_cover *a, const clmvi_cover *b) {
  if (!clmvi_spans_meet(a->span, b->span))
    return false;
  const int64_t period = common_period(a, b);
  if (period == 0)
    return true;
  const clmvi_span next = next_window(a, b, period);
  return next.low < a->window.high || next.high - period > a->window.low;
}

static void widen(clmvi_cover *a, const clmvi_cover *b) {
  a->span = clmvi_span_union(a->span, b->span);
  a->period = common_period(a, b);
  if (a->period > 0) {
    const clmvi_span next = next_window(a, b, a->period);
    const clmvi_span upwards = clmvi_span_union(a->window, next);
    const clmvi_span downwards =
        clmvi_span_union(a->window, (clmvi_span){next.low - a->period, next.high - a->period});
    a->window = width(upwards) < width(downwards) ? upwards : downwards;
  }
  /* A window that fills its period says nothing. The span may yet fit another cover's period. */
  if (width(a->window) >= a->period)
    *a = (clmvi_cover){a->span, a->span, 0};
}

cl_int clmvi_covers_add(clmvi_covers *covers, const clmvi_cover *cover, size_t tag) {
  if (covers->nodes.count == 0)
    covers->hull = cover->span;
  else
    covers->hull = clmvi_span_union(covers->hull, cover->span);
  return CLMVI_APPEND(&covers->nodes, ((node){*cover, *cover, tag, {NO_NODE, NO_NODE}}));
}

/* A hash, so that plans are the same on every run. */
static uint64_t priority(int index) {
  const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15); /* 2^64 over the golden ratio */
  const uint64_t bits = (uint64_t)index * odd;
  return (bits ^ (bits >> 32)) * odd;
}

/* Returns the subtree's new root. */
static int insert(node *nodes, int root, int added) {
  if (root == NO_NODE)
    return added;
  node *top = &nodes[root];
  const int side = nodes[added].own.span.low >= top->own.span.low;
  widen(&top->subtree, &nodes[added].own);
  top->children[side] = insert(nodes, top->children[side], added);
  if (top->children[side] != added || priority(added) <= priority(root))
    return root;
  /* The new node rises above the root. */
  top->children[side] = nodes[added].children[!side];
  nodes[added].children[!side] = root;
  nodes[added].subtree = top->subtree;
  top->subtree = top->own;
  for (int i = 0; i < 2; i++)
    if (top->children[i] != NO_NODE)
      widen(&top->subtree, &nodes[top->children[i]].subtree);
  return added;
}

static clmvi_overlap search_below(const node *nodes, int index, clmvi_search *search) {
  for (; index != NO_NODE; index = nodes[index].children[1]) {
    const node *at = &nodes[index];
    if (--search->visits < 0)
      return CLMVI_UNDECIDED;
    if (!covers_meet(&at->subtree, &search->cover))
      break;
    if (covers_meet(&at->own, &search->cover)) {
      if (--search->tests < 0)
        return CLMVI_UNDECIDED;
      if (search->meets(search, at->tag))
        return CLMVI_OVERLAPS;
    }
    const clmvi_overlap answer = search_below(nodes, at->children[0], search);
    if (answer != CLMVI_DISJOINT)
      return answer;
  }
  return CLMVI_DISJOINT;
}

clmvi_overlap clmvi_covers_search(clmvi_covers *covers, clmvi_search *search) {
  if (covers->nodes.count == 0 || !clmvi_spans_meet(covers->hull, search->cover.span))
    return CLMVI_DISJOINT;
  if (covers->linked == 0)
    covers->root = NO_NODE;
  for (; covers->linked < covers->nodes.count; covers->linked++)
    covers->root = insert(covers->nodes.items, covers->root, (int)covers->linked);
  return search_below(covers->nodes.items, covers->root, search);
}
