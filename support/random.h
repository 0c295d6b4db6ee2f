/* Seeded random numbers, which are the same on every system. */
#ifndef CLMOVE_SUPPORT_RANDOM_H
#define CLMOVE_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The state is any number; start it at the seed. */
uint64_t random_next(uint64_t *state);
int64_t random_below(uint64_t *state, int64_t limit);
int64_t random_between(uint64_t *state, int64_t least, int64_t most);
bool random_one_in(uint64_t *state, int64_t n);
void random_bytes(uint64_t *state, void *memory, size_t bytes);
void random_permutation(uint64_t *state, int count, int *order);

#define RANDOM_PICK(state, array) ((array)[random_below(state, sizeof(array) / sizeof *(array))])

#endif
