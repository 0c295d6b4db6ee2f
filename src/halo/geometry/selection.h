/* The fields and the depth that one call takes, in a form that can be compared as bytes. */
#ifndef CLMVI_HALO_GEOMETRY_SELECTION_H
#define CLMVI_HALO_GEOMETRY_SELECTION_H

#include "halo/geometry/block.h"

#define CLMVI_FULL_DEPTH INT64_MAX

typedef struct clmvi_field_set {
  uint64_t bits[CLMV_MAX_HALO_FIELDS / 64];
} clmvi_field_set;

static inline bool clmvi_field_set_has(const clmvi_field_set *set, size_t field) {
  return (set->bits[field / 64] >> (field % 64)) & 1;
}

static inline void clmvi_field_set_add(clmvi_field_set *set, size_t field) {
  set->bits[field / 64] |= UINT64_C(1) << (field % 64);
}

typedef struct clmvi_selection {
  int64_t depth; /* layers of ghosts, or CLMVI_FULL_DEPTH if it leaves none out */
  clmvi_field_set fields;
} clmvi_selection;

/* `given` is NULL for all of the block. */
cl_int clmvi_selection_read(clmvi_selection *selection, const clmvi_block *block,
                            const clmv_halo_selection *given);

#endif
