/* What the host tells the kernel of series.cl. This file is compiled both as C and as OpenCL C. */
#ifndef CLMVI_STENCIL_POINTS_PARAMETERS_H
#define CLMVI_STENCIL_POINTS_PARAMETERS_H

#include "../sweep/parameters.h"

enum { CLMVI_SPREAD, CLMVI_COLLECT, CLMVI_VISIT, CLMVI_POINT_JOBS };

/* Where the lists of a set of points begin in the buffer of all, in bytes. */
typedef struct clmvi_set_places {
  clmvi_long starts;  /* each point's first tap, and the end */
  clmvi_long numbers; /* each tap's addend or sample */
  clmvi_long weights;
  clmvi_long rows; /* of its series, for a batch */
} clmvi_set_places;

typedef struct clmvi_point_job {
  clmvi_points_info points;
  clmvi_long count; /* of points or marks */
  clmvi_long steps;
  clmvi_set_places set;
  /* For a visit. */
  clmvi_long cells;
  clmvi_place array;
  clmvi_int probe;
  clmvi_int probes;
} clmvi_point_job;

#endif
