#include "check/copy/layouts.h"

#define PICK(state, array) ((array)[random_below(state, sizeof(array) / sizeof *(array))])

/* SplitMix64, by Steele, Lea and Flood. */
uint64_t random_next(uint64_t *state) {
  uint64_t value = *state += UINT64_C(0x9e3779b97f4a7c15);
  value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
  return value ^ value >> 31;
}

int64_t random_below(uint64_t *state, int64_t limit) {
  return (int64_t)(random_next(state) % (uint64_t)limit);
}

bool random_one_in(uint64_t *state, int64_t n) { return random_below(state, n) == 0; }

void random_bytes(uint64_t *state, void *memory, size_t bytes) {
  uint64_t bits = 0;
  for (size_t i = 0; i < bytes; i++) {
    bits = i % 8 ? bits >> 8 : random_next(state);
    ((unsigned char *)memory)[i] = (unsigned char)bits;
  }
}

void random_permutation(uint64_t *state, int count, int *order) {
  for (int i = 0; i < count; i++) {
    const int64_t place = random_below(state, i + 1);
    order[i] = place == i ? i : order[place];
    order[place] = i;
  }
}

/* About the `axes`-th root of `room`. */
static int64_t fair_share(int64_t room, int axes) {
  int64_t length = 1;
  while (room >> axes > 0) {
    room >>= axes;
    length *= 2;
  }
  return length;
}

clmv_view random_shape(uint64_t *state, int64_t bytes) {
  static const size_t sizes[] = {1, 1, 1, 2, 2, 2, 4, 4, 4, 4, 8, 8, 16, 3, 6, 12, 20, 32, 125};
  static const int ranks[] = {0, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 9, CLMV_MAX_AXES};
  clmv_view view = {.struct_size = sizeof view};
  view.element_size = PICK(state, sizes);
  view.rank = PICK(state, ranks);
  const bool round = random_one_in(state, 2);
  int64_t room = (bytes >> (random_one_in(state, 3) ? random_below(state, 8) : 0)) /
                 (int64_t)view.element_size;
  int order[CLMV_MAX_AXES] = {0};
  random_permutation(state, view.rank, order);
  for (int i = 0; i < view.rank; i++) {
    const int64_t share = i == view.rank - 1 ? room : 2 * fair_share(room, view.rank - i);
    int64_t length =
        1 + (random_one_in(state, 4) ? random_below(state, 5)
                                     : share / 4 + random_below(state, share * 3 / 4 + 1));
    length = length <= room ? length : 1;
    length -= round && length > 4 ? length % (length > 16 ? 16 : 4) : 0;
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
  const int64_t unit = PICK(state, units);
  const bool plain = random_one_in(state, 2), permuted = random_one_in(state, 2);
  const int64_t rarely = view->rank + 3;
  int order[CLMV_MAX_AXES] = {0};
  random_permutation(state, view->rank, order);
  view->offset = random_one_in(state, 3) ? 0 : unit * random_below(state, 20);
  int64_t stride = size, end = view->offset + size;
  for (int i = view->rank - 1; i >= 0; i--) {
    const int axis = permuted ? order[i] : i;
    const int64_t last = view->shape[axis] > 0 ? view->shape[axis] - 1 : 0;
    if (!plain && random_one_in(state, rarely))
      stride = random_one_in(state, 3) ? 2 * stride : stride + unit * (1 + random_below(state, 3));
    view->strides[axis] = stride;
    if (!plain && is_source && random_one_in(state, 2 * rarely))
      view->strides[axis] = random_one_in(state, 3) ? size : 0;
    else
      stride *= last + 1;
    end += last * view->strides[axis];
    if (!plain && random_one_in(state, rarely)) {
      view->offset += last * view->strides[axis];
      view->strides[axis] *= -1;
    }
  }
  return end;
}
