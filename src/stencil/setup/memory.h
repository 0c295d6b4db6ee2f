/* The copies that a stencil needs, what they take, and how much it may take. */
#ifndef CLMVI_STENCIL_SETUP_MEMORY_H
#define CLMVI_STENCIL_SETUP_MEMORY_H

#include "stencil/run/copies.h"
#include "stencil/run/state.h"

typedef struct clmvi_room {
  int64_t bytes;
  int64_t buffer_bytes; /* of the largest */
  bool has_scratch;     /* its kernels may */
} clmvi_room;

/* What a stencil may take of a device that it shares with so many other blocks. */
clmvi_room clmvi_room_of(clmv_stencil stencil, const clmvi_facts *device, int roommates);

/* Those bytes, of its own device. */
int64_t clmvi_memory_budget(clmv_stencil stencil);

/* What any kernels would need, what the stencil's own do, and what none would exceed. */
typedef enum clmvi_need { CLMVI_AT_LEAST, CLMVI_AS_BUILT, CLMVI_AT_MOST } clmvi_need;

clmvi_copy_set clmvi_copies_needed(clmv_stencil stencil, clmvi_need need);

/* The bytes that do not depend on the grid: those of points, and of any kernels' scratch. */
int64_t clmvi_fixed_bytes(clmv_stencil stencil);

/* Whether those and the copies fit, if the grid is so many times as large. */
bool clmvi_fits(clmv_stencil stencil, clmvi_need need, double scale);
bool clmvi_fits_in(clmv_stencil stencil, clmvi_need need, double scale, clmvi_room room);

/* All that a built stencil holds on its device. */
size_t clmvi_held_bytes(clmv_stencil stencil);

/* Refuses a built stencil that holds more than its option allows. */
cl_int clmvi_check_bound(clmv_stencil stencil, const clmvi_points *points);

/* Makes the copies that the stencil's kernels need, and the kernels that fill and empty them. With
 * neighbours the copies are the same for any fused kernels, so this may come first. */
cl_int clmvi_stencil_reserve(clmv_stencil stencil);

#endif
