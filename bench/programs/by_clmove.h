/* A program as a stencil of clmove's. */
#ifndef CLMOVE_BENCH_PROGRAMS_BY_CLMOVE_H
#define CLMOVE_BENCH_PROGRAMS_BY_CLMOVE_H

#include "bench/programs/state.h"

/* The caller releases the stencil, also after a failure. */
cl_int clmove_build(clmv_stencil *stencil, const program_state *state, const device *on,
                    const clmv_stencil_options *pins);

/* Enqueues the program's steps. */
void clmove_run(clmv_stencil stencil, const program_state *state, const device *on);

#endif
