/* The seams of a sweep in place: the cells that groups read outside their own regions. They lie
 * beside the borders between regions, and at the ends of the grid. */
#ifndef CLMVI_STENCIL_PLAN_SEAMS_H
#define CLMVI_STENCIL_PLAN_SEAMS_H

#include "stencil/sweep/sweep.h"

/* What a copy takes, however small. More spends further passes to be rid of copies. */
#define CLMVI_COPY_START_SECONDS 10e-6

/* Estimates what a dense copy takes for each byte. */
double clmvi_copy_byte_seconds(const clmvi_facts *facts);

/* So many evenly spaced bands across one axis of the user's, which do not overlap. */
typedef struct clmvi_bands {
  int axis;
  int64_t first; /* cell of the first band */
  int64_t width;
  int64_t count;
  int64_t period;
} clmvi_bands;

typedef struct clmvi_seams {
  clmvi_bands bands[2 * CLMV_MAX_STENCIL_AXES];
  int count;
} clmvi_seams;

/* Covers the seams of one field with few sets of bands, each of which is one copy. */
clmvi_seams clmvi_seams_of(const clmvi_sweep *sweep, const clmvi_problem *problem, int field);

/* Estimates the copies of all seams that a pass needs. */
double clmvi_seams_seconds(const clmvi_sweep *sweep, const clmvi_problem *problem,
                           const clmvi_facts *facts);

/* Covers the cells that a field's rules keep likewise. */
clmvi_seams clmvi_kept_bands_of(const clmvi_problem *problem, int field);

#endif
