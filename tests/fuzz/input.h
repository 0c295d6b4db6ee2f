/* What the fuzzers share: choices that are read from the input, and checks. */
#ifndef CLMOVE_TESTS_FUZZ_INPUT_H
#define CLMOVE_TESTS_FUZZ_INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Each fuzzer has its own, which may also print the case. */
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

#define CHECK(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))

/* Zeros follow its end, so 0 should be the plainest choice. */
typedef struct input {
  const uint8_t *data;
  size_t size;
} input;

/* Takes as few bytes as can give every number below the limit. */
static inline int64_t take_below(input *from, int64_t limit) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && (limit - 1) >> shift > 0 && from->size > 0; shift += 8) {
    value |= (uint64_t)*from->data++ << shift;
    from->size--;
  }
  return limit > 1 ? (int64_t)(value % (uint64_t)limit) : 0;
}

static inline bool take_one_in(input *from, int64_t n) { return take_below(from, n) == n - 1; }

#define TAKE_FROM(from, array) ((array)[take_below(from, sizeof(array) / sizeof *(array))])

/* Mostly below `usual`; otherwise negative, near a power of two, or anything. */
static inline int64_t take_wild(input *from, int64_t usual) {
  switch (take_below(from, 32)) {
  case 28:
    return -1 - take_below(from, usual);
  case 29:
  case 30: {
    const uint64_t power = UINT64_C(1) << take_below(from, 64), near = take_below(from, 5);
    return (int64_t)((take_one_in(from, 4) ? -power : power) + near - 2);
  }
  case 31:
    return (int64_t)((uint64_t)take_below(from, INT64_MAX) * 3);
  default:
    return take_below(from, usual);
  }
}

static inline void take_permutation(input *from, int count, int *order) {
  for (int i = 0; i < count; i++) {
    const int64_t place = i - take_below(from, i + 1);
    order[i] = place == i ? i : order[place];
    order[place] = i;
  }
}

#endif
