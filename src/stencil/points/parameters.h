/* What the host tells the kernel of series.cl. This file is compiled both as C and as OpenCL C. */
#ifndef CLMVI_STENCIL_POINTS_PARAMETERS_H
#define CLMVI_STENCIL_POINTS_PARAMETERS_H

#include "../sweep/parameters.h"

enum {
  CLMVI_SPREAD,
  CLMVI_COLLECT,
  CLMVI_VISIT,
  CLMVI_LIST_MARKS,
  CLMVI_MAP_MARKS,
  CLMVI_POINT_JOBS
};

/* Where the lists of a set of points begin in the buffer of all, in bytes. */
typedef struct clmvi_set_places {
  clmvi_long starts;  /* each point's first tap, and the end */
  clmvi_long numbers; /* each tap's addend or sample */
  clmvi_long weights;
  clmvi_long rows; /* of its series, for a batch */
} clmvi_set_places;

typedef struct clmvi_point_job {
  clmvi_points_info points;
  clmvi_long count; /* of points, marks or words */
  clmvi_long steps;
  clmvi_set_places set;
  /* For the jobs on marks. */
  clmvi_long places;
  clmvi_long marks;
  clmvi_long first_cell; /* the place of the arrays' cell 0 */
  clmvi_long low;        /* the cells that the job is about, counted from that */
  clmvi_long high;
  clmvi_long plane_cells; /* for one index of the slowest axis */
  clmvi_int rows;         /* along y */
  clmvi_int columns;
  /* For a visit. */
  clmvi_place array;
  clmvi_int probe;
  clmvi_int probes;
} clmvi_point_job;

#endif
