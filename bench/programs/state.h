/* The arrays of a program on the device, and the kernels that make and compare them there. */
#ifndef CLMOVE_BENCH_PROGRAMS_STATE_H
#define CLMOVE_BENCH_PROGRAMS_STATE_H

#include "bench/harness/rig.h"
#include "bench/programs/program.h"

typedef struct cell_tools {
  const rig *on;
  cl_program compiled;
  cl_kernel seed, compare;
  cl_kernel add, record, largest; /* for the hand-written form */
} cell_tools;

cell_tools cell_tools_open(const rig *on);
void cell_tools_close(cell_tools *self);

/* Sources or receivers. */
typedef struct program_points {
  int64_t count;
  int64_t *cells; /* of (count, axes) */
  cl_mem places;  /* the same as one int each */
  cl_mem series;  /* floats of (steps, count) */
} program_points;

/* Each array is a buffer of its own. */
typedef struct program_state {
  const program *what;
  cl_mem arrays[MAX_PROGRAM_ARRAYS];
  cl_mem seconds[MAX_PROGRAM_ARRAYS]; /* a field's `out`, or what it is swapped with; or NULL */
  cl_mem components;                  /* if set, the fields are parts of this */
  program_points sources, receivers;
  cl_mem maximum;
} program_state;

/* Makes the arrays, and the `out` of each field if the program has those. One for clmove has no
 * temporaries and no terms. */
program_state state_open(const program *what, const device *on, bool is_for_clmove);

/* From one component to the next. */
size_t component_bytes(const program *what);

/* Gives an array a second buffer, unless it has one. */
void state_add_second(program_state *self, const device *on, int array);

void state_close(program_state *self);

/* Enqueues the first values, which are the same for every state of a program. */
void state_seed(const program_state *self, const cell_tools *tools);

/* Whether two states have the same bits in all results, apart from `margin` layers at each side,
 * and `ours` holds only zeros and normal numbers. */
bool state_matches(const program_state *ours, const program_state *theirs, int64_t margin,
                   const cell_tools *tools);

#endif
