/* Draws tiles that are a little wider than their overlap, in whole items. */
#include "check/stencil/pins.h"

#include "support/random.h"

enum { WARP = 32 };

static int64_t round_up(int64_t a, int64_t b) { return (a + b - 1) / b * b; }

/* What one axis is pinned to; 0 leaves a size open. */
typedef struct sizes {
  int64_t tile;
  int64_t item;
} sizes;

static sizes in_items(uint64_t *state, int64_t item, int64_t overlap) {
  return (sizes){round_up(2 * overlap, item) + item * random_between(state, 1, 3), item};
}

static sizes along_rows(uint64_t *state, const pinned_grid *grid, int64_t overlap, bool has_items) {
  if (!has_items) {
    const int64_t vector = random_one_in(state, 2) ? 64 : 16;
    return (sizes){2 * round_up(overlap, vector) + vector, 0};
  }
  static const int64_t items[] = {1, 1, 2, 3, 4, 4, 4, 8};
  sizes drawn = in_items(state, RANDOM_PICK(state, items), round_up(overlap, 4));
  /* Whole warps shuffle. */
  if (grid->has_warps && random_one_in(state, 2))
    drawn.tile = WARP * drawn.item;
  return drawn;
}

static sizes across_rows(uint64_t *state, int64_t overlap, bool has_items) {
  static const int64_t items[] = {1, 1, 2, 2, 3, 4, 8};
  if (has_items)
    return in_items(state, RANDOM_PICK(state, items), overlap);
  return (sizes){2 * overlap + random_between(state, 1, 9), 0};
}

void random_pins(uint64_t *state, const pinned_grid *grid, int attempt,
                 clmv_stencil_options *pins) {
  const bool has_items = attempt < PIN_ATTEMPTS / 2 || random_one_in(state, 2);
  /* The overlap of the pinned depth may be more than a group can have. */
  const int depth = attempt < PIN_ATTEMPTS * 3 / 4 ? pins->depth : 1;
  const int fastest = grid->order[grid->axes - 1];
  const int axes = grid->axes - grid->merges;
  for (int i = 0; i < axes; i++) {
    const int axis = grid->order[i];
    int64_t overlap = (int64_t)depth * grid->radius[axis];
    if (grid->merges && i == axes - 1)
      overlap = (overlap + depth * (grid->radius[fastest] > 0)) * grid->shape[fastest];
    sizes drawn;
    if (i == axes - 1)
      drawn = along_rows(state, grid, overlap, has_items);
    else if (i == 0 && !random_one_in(state, 3)) /* it may be streamed, and so have any length */
      drawn = (sizes){random_between(state, 1, grid->shape[axis]), 0};
    else
      drawn = across_rows(state, overlap, has_items);
    pins->tile[axis] = drawn.tile;
    pins->item[axis] = drawn.item;
  }
}
