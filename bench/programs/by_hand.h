/* The hand-written form of a program: the kernels of by_hand.cl, and the loop over steps. */
#ifndef CLMOVE_BENCH_PROGRAMS_BY_HAND_H
#define CLMOVE_BENCH_PROGRAMS_BY_HAND_H

#include "bench/programs/state.h"

/* A kernel of by_hand.cl, and its work-items in a group along x, y and z. */
typedef struct hand_variant {
  const char *kernel;
  size_t group[3];
} hand_variant;

/* One stage. */
typedef struct hand_launch {
  const program_stage *stage;
  array_role roles[MAX_PROGRAM_ARRAYS]; /* in this stage */
  cl_program compiled;
  cl_kernel kernel;
  hand_variant variant;
} hand_launch;

typedef struct hand_form {
  const program *what;
  const cell_tools *tools;
  const rig *on;
  program_stage fused; /* if it is the form of the program's `fused_body` */
  int launch_count;
  hand_launch launches[MAX_STAGES];
} hand_form;

/* Compiles the program's stages, or its `fused_body`. */
void hand_build(hand_form *self, const program *what, const cell_tools *tools, bool is_fused);
void hand_release(hand_form *self);

/* Gives a state the second buffers that the program's body needs. */
void hand_add_buffers(program_state *state, const device *on);

/* Times each variant of each launch on the state, which it advances, and keeps the fastest. */
void hand_tune(hand_form *self, program_state *state);

/* Enqueues the program's steps. It swaps the state's buffers, so that `arrays` holds the result. */
void hand_run(const hand_form *self, program_state *state);

/* That it reads and writes for a cell in a step. */
double hand_bytes(const hand_form *self);

#endif
