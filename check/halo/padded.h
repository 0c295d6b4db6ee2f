/* What a halo means, cell by cell on the padded global grid. */
#ifndef CLMOVE_CHECK_HALO_PADDED_H
#define CLMOVE_CHECK_HALO_PADDED_H

#include "check/halo/grids.h"

/* One field of a grid, with the memory of each of its blocks. */
typedef struct reference_halo {
  const grid *grid;
  const grid_field *field;
  char **memories;
  int64_t depth;
} reference_halo;

/* Gives every cell a random value. If `consistent`, the holders of a point get the same. */
void reference_scramble(const reference_halo *self, uint64_t *state, bool consistent);

void reference_update(const reference_halo *self);
void reference_accumulate(const reference_halo *self);

#endif
