/* A failed trial is repeated by its seed, so every function here must keep its sequence. */
#include "support/random.h"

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

int64_t random_between(uint64_t *state, int64_t least, int64_t most) {
  return least + random_below(state, most - least + 1);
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
