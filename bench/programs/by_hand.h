/* The hand-written form of a program: the kernels of by_hand.cl, and the loop over steps. */
#ifndef CLMOVE_BENCH_PROGRAMS_BY_HAND_H
#define CLMOVE_BENCH_PROGRAMS_BY_HAND_H

#include "bench/programs/state.h"

/* A kernel of by_hand.cl, and its work-items in a group along x, y and z. */
typedef struct hand_variant {
  const char *kernel;
  size_t group[3];
} hand_variant;

typedef struct hand_form {
  const program *what;
  const rig *on;
  int launches; /* in a step */
  cl_program compiled[MAX_LAUNCHES];
  cl_kernel kernels[MAX_LAUNCHES];
  hand_variant variant;
} hand_form;

/* Compiles the program's `launch_bodies` if `in_launches` is set, and otherwise its body. */
hand_form hand_build(const program *what, const rig *on, bool in_launches);
void hand_release(hand_form *self);

/* Gives a state the second buffers that the program's body needs. */
void hand_add_buffers(program_state *state, const device *on);

/* Times each variant on the state, which it advances, and keeps the fastest. */
void hand_tune(hand_form *self, program_state *state);

/* Enqueues steps. It swaps the state's buffers, so that `arrays` holds the result. */
void hand_run(const hand_form *self, program_state *state, int64_t steps);

/* That it reads and writes for a cell in a step. */
int64_t hand_bytes(const program *what);

#endif
