/* A setting that would have no effect is an error. These find such settings of a whole block. */
#ifndef CLMVI_HALO_GEOMETRY_EFFECTS_H
#define CLMVI_HALO_GEOMETRY_EFFECTS_H

#include "halo/geometry/block.h"

/* For a settled block: its widths, its option for corners, and the neighbours that it names. */
cl_int clmvi_block_check_effects(const clmvi_block *block);

/* Blocks may differ in their rules, and what one of them does not use may be meant for another. So
 * a value or a sign is refused only if all blocks have the same hash here, or none uses it. */
int64_t clmvi_block_hash_rules(const clmvi_block *block);

#endif
