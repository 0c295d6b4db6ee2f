/* Draws views. An entry that a table repeats is drawn more often. */
#include "check/copy/layouts.h"

/* About the `axes`-th root of `room`. */
static int64_t fair_share(int64_t room, int axes) {
  int64_t length = 1;
  while (room >> axes > 0) {
    room >>= axes;
    length *= 2;
  }
  return length;
}

/* Around `share`, or else very short. Half of the shapes are `round`, as real arrays often are. */
static int64_t random_length(uint64_t *state, int64_t share, int64_t room, bool round) {
  int64_t length = 1;
  if (random_one_in(state, 4))
    length += random_below(state, 5);
  else
    length += share / 4 + random_below(state, share * 3 / 4 + 1);
  if (length > room)
    return 1;
  if (round && length > 4)
    length -= length % (length > 16 ? 16 : 4);
  return length;
}

clmv_view random_shape(uint64_t *state, int64_t bytes) {
  static const size_t sizes[] = {1, 1, 1, 2, 2, 2, 4, 4, 4, 4, 8, 8, 16, 3, 6, 12, 20, 32, 125};
  static const int ranks[] = {0, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 9, CLMV_MAX_AXES};
  clmv_view view = {.struct_size = sizeof view};
  view.element_size = RANDOM_PICK(state, sizes);
  view.rank = RANDOM_PICK(state, ranks);
  const bool round = random_one_in(state, 2);
  if (random_one_in(state, 3))
    bytes >>= random_below(state, 8);
  int64_t room = bytes / (int64_t)view.element_size;
  int order[CLMV_MAX_AXES] = {0};
  random_permutation(state, view.rank, order);
  for (int i = 0; i < view.rank; i++) {
    const int64_t share = i == view.rank - 1 ? room : 2 * fair_share(room, view.rank - i);
    const int64_t length = random_length(state, share, room, round);
    view.shape[order[i]] = length;
    room /= length;
  }
  if (view.rank > 0 && random_one_in(state, 60))
    view.shape[order[0]] = 0;
  return view;
}

int64_t random_layout(uint64_t *state, clmv_view *view, bool is_source) {
  const int64_t size = (int64_t)view->element_size;
  const int64_t units[] = {16, 16, 16, size, size, 1};
  const int64_t unit = RANDOM_PICK(state, units);
  const bool plain = random_one_in(state, 2);
  const bool permuted = random_one_in(state, 2);
  const int64_t rarely = view->rank + 3;
  int order[CLMV_MAX_AXES] = {0};
  random_permutation(state, view->rank, order);
  view->offset = random_one_in(state, 3) ? 0 : unit * random_below(state, 20);
  int64_t stride = size;
  int64_t end = view->offset + size;
  for (int i = view->rank - 1; i >= 0; i--) {
    const int axis = permuted ? order[i] : i;
    const int64_t last = view->shape[axis] > 0 ? view->shape[axis] - 1 : 0;
    /* A step, or padding. */
    if (!plain && random_one_in(state, rarely))
      stride = random_one_in(state, 3) ? 2 * stride : stride + unit * (1 + random_below(state, 3));
    view->strides[axis] = stride;
    /* A sliding window, or a broadcast. */
    if (!plain && is_source && random_one_in(state, 2 * rarely))
      view->strides[axis] = random_one_in(state, 3) ? size : 0;
    else
      stride *= last + 1;
    end += last * view->strides[axis];
    /* A reversal. */
    if (!plain && random_one_in(state, rarely)) {
      view->offset += last * view->strides[axis];
      view->strides[axis] *= -1;
    }
  }
  return end;
}
