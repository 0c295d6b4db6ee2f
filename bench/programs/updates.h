/* Updates from real applications. Each gives a program that has its grid its arrays and its body.
 */
#ifndef CLMOVE_BENCH_PROGRAMS_UPDATES_H
#define CLMOVE_BENCH_PROGRAMS_UPDATES_H

#include "bench/programs/program.h"

void set_acoustic(program *what);
void set_lattice(program *what);
void set_yee(program *what);
void set_himeno(program *what);
void set_shallow_water(program *what);
void set_diffusion(program *what);
void set_heat(program *what);
void set_heat_with_macro(program *what);
void set_blur(program *what);
void set_damped_acoustic(program *what);
void set_lattice_in_loops(program *what);
void set_yee_in_stages(program *what);

#endif
