/* Whole time loops from real applications, which are set as in updates.h. */
#ifndef CLMOVE_BENCH_PROGRAMS_LOOPS_H
#define CLMOVE_BENCH_PROGRAMS_LOOPS_H

#include "bench/programs/program.h"

void set_plane_yee(program *what);
void set_observed_plane_yee(program *what);
void set_absorbed_yee(program *what);
void set_shot(program *what);
void set_runge_kutta(program *what);
void set_edges(program *what);
void set_red_black(program *what);

#endif
