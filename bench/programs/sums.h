/* The body of a drawn program: a weighted sum of each array, and fields that mix those sums. */
#ifndef CLMOVE_BENCH_PROGRAMS_SUMS_H
#define CLMOVE_BENCH_PROGRAMS_SUMS_H

#include "bench/programs/program.h"

typedef enum footprint_kind {
  POINT,
  SHIFT,     /* one neighbour, as a lattice's population has */
  ONE_SIDED, /* the cell and the next ones towards one side of each axis */
  STAR,
  BOX,
  LOOPED_BOX, /* the mean of a box, which clmove's body takes in loops */
  FOOTPRINT_KINDS
} footprint_kind;

typedef struct footprint {
  footprint_kind kind;
  int reach[CLMV_MAX_STENCIL_AXES]; /* signed for SHIFT and ONE_SIDED */
  int partner;                      /* a field whose update uses this array's sum */
} footprint;

int footprint_reads(const footprint *self, int axes);

/* Prints the program's bodies. There is a footprint for each array. In stages, each field has one.
 */
void print_sums(program *what, const footprint *footprints, bool in_stages);

#endif
