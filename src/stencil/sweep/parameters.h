/* What the host tells a stencil's kernel. This file is compiled both as C and as OpenCL C.
 *
 * A kernel has the axes z, y and x, in that order. Cells are contiguous along x. */
#ifndef CLMVI_STENCIL_SWEEP_PARAMETERS_H
#define CLMVI_STENCIL_SWEEP_PARAMETERS_H

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
typedef int clmvi_int;
typedef long clmvi_long;
#else
#include <stdint.h>
typedef int32_t clmvi_int;
typedef int64_t clmvi_long;
#endif

enum { CLMVI_Z, CLMVI_Y, CLMVI_X };

/* A pass with an empty region and no steps touches no buffer. */
typedef struct clmvi_pass_info {
  clmvi_long step;               /* the number of the first */
  clmvi_int steps;               /* up to the kernel's depth */
  clmvi_int planes;              /* that a group streams along z */
  clmvi_int length[3];           /* of the arrays */
  clmvi_int low[3], high[3];     /* the region to write */
  clmvi_int origin[3], whole[3]; /* the index of cell 0 in the whole grid, and its shape */
  clmvi_int zero;                /* which an optimiser cannot know */
} clmvi_pass_info;

/* Where an array lies in its buffer, in cells. */
typedef struct clmvi_place {
  clmvi_long offset;
  clmvi_int plane, row;
} clmvi_place;

#endif
