/* Times a program by clmove against its hand-written form, and verifies the result. */
#ifndef CLMOVE_BENCH_PROGRAMS_DUEL_H
#define CLMOVE_BENCH_PROGRAMS_DUEL_H

#include "bench/programs/state.h"

/* What the programs of a suite share. */
typedef struct arena {
  rig *on;
  cell_tools tools;
  bool has_double;
  int64_t selected; /* pairs of a program and a sweep so far, which the shards take in turn */
} arena;

arena arena_open(rig *on);
void arena_close(arena *self);

/* Adds a row for each sweep of the options, unless they leave the program out. Applies --shape and
 * --steps to the program, and ends its name with its shape and steps. */
void duel_program(arena *self, program *what);

#endif
