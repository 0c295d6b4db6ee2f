/* The arrays of a program on the device, and the kernels that make and compare them there. */
#ifndef CLMOVE_BENCH_PROGRAMS_STATE_H
#define CLMOVE_BENCH_PROGRAMS_STATE_H

#include "bench/harness/rig.h"
#include "bench/programs/program.h"

typedef struct cell_tools {
  const rig *on;
  cl_program compiled;
  cl_kernel seed, compare;
} cell_tools;

cell_tools cell_tools_open(const rig *on);
void cell_tools_close(cell_tools *self);

/* Each array is a buffer of its own. */
typedef struct program_state {
  const program *what;
  cl_mem arrays[MAX_PROGRAM_ARRAYS];
  cl_mem seconds[MAX_PROGRAM_ARRAYS]; /* a field's `out`, or what it is swapped with; or NULL */
} program_state;

/* Makes the arrays, and the `out` of each field if the program has those. */
program_state state_open(const program *what, const device *on);

/* Gives an array a second buffer, unless it has one. */
void state_add_second(program_state *self, const device *on, int array);

void state_close(program_state *self);

/* Enqueues the first values, which are the same for every state of a program. */
void state_seed(const program_state *self, const cell_tools *tools);

/* Whether two states have the same bits in their fields, apart from `margin` layers at each side,
 * and `ours` holds only zeros and normal numbers. */
bool state_matches(const program_state *ours, const program_state *theirs, int64_t margin,
                   const cell_tools *tools);

#endif
