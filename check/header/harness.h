/* What the trials of the kernel header share. */
#ifndef CLMOVE_CHECK_HEADER_HARNESS_H
#define CLMOVE_CHECK_HEADER_HARNESS_H

#include "check/header/trials.h"
#include "header_kernels.h"
#include "support/random.h"

/* The least that a device offers, less some for the kernel's own constants. */
enum { CONSTANT_BYTES = 60000 };
enum { MAX_FLAGS = 256, MAX_TRIAL_MEMORIES = 8 };

/* Random bytes in a buffer of exactly this size, and what they should become. */
typedef struct trial_memory {
  const char *name;
  cl_mem buffer;
  size_t size;
  unsigned char *expected;
} trial_memory;

typedef struct header_trial {
  const header_trials *how;
  cl_program program;
  uint64_t random;
  size_t element, alignment; /* bytes */
  launch_shape shape;        /* one group of a random shape, until the trial sets `groups` */
  int memory_count;
  trial_memory memories[MAX_TRIAL_MEMORIES];
} header_trial;

/* Builds `source` with `flags`, and calls `run` for each seed. Then compares its memories. */
int64_t run_trials(const header_trials *how, const char *source, const char *flags,
                   void (*run)(header_trial *));

trial_memory *add_memory(header_trial *self, const char *name, size_t size);

/* Launches a kernel in the trial's shape, with `parameters` and then all memories so far. */
void launch(const header_trial *self, const char *name, const void *parameters, size_t size);

static inline int below(header_trial *self, size_t limit) {
  return (int)random_below(&self->random, (int64_t)limit);
}

static inline size_t product(const size_t sides[3]) { return sides[0] * sides[1] * sides[2]; }

#endif
