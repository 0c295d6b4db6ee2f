/* Programs of the kinds that users write, drawn from a seed. */
#ifndef CLMOVE_BENCH_PROGRAMS_DRAWN_H
#define CLMOVE_BENCH_PROGRAMS_DRAWN_H

#include "bench/programs/program.h"

/* The bytes of all arrays of a program: of most programs, and of the few small ones. */
typedef struct size_ranges {
  double least, most;
  double least_small, most_small;
} size_ranges;

/* The seed and the number decide all but the size, which is relative to `sizes`. */
program program_draw(uint64_t seed, int64_t number, size_ranges sizes);

#endif
