/* What the host tells the kernels of reductions. This file is compiled both as C and as OpenCL C,
 * so every struct has fields of fixed size and no padding. Offsets and strides are bytes. */
#ifndef CLMVI_REDUCE_KERNELS_PARAMETERS_H
#define CLMVI_REDUCE_KERNELS_PARAMETERS_H

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
typedef int int32_t;
typedef long int64_t;
#else
#include <stdint.h>
#endif

#include "total_parameters.h"

enum {
  /* Those of a view, and one for the numbers of an element. */
  CLMVI_REDUCE_AXES = 17,
  /* The most terms that a CPU adds at once. More than 511 could overflow a sum of floats. */
  CLMVI_CPU_BLOCK = 256,
  /* The most work-items in a group, and the most outputs of a CPU's work-item. */
  CLMVI_REDUCE_GROUP = 256,
  CLMVI_MOST_BUNDLE = 16
};

/* The terms of an output lie in rows, which are cut into pieces. An axis counts pieces or outputs,
 * and has a stride in each source, and then one in terms along the row. */
enum { CLMVI_ALONG_ROW = 2 };

typedef struct clmvi_reduce_axis {
  int64_t length;
  int64_t strides[3];
} clmvi_reduce_axis;

typedef struct clmvi_reduce_parameters {
  int64_t offsets[2]; /* in each source */
  clmvi_reduce_axis row;
  /* On a GPU, lanes lie along this. Either it is the start of a piece, and a lane's terms are
   * `spacing` apart; or it is another axis, and a piece has all of that for each of its terms. */
  clmvi_reduce_axis across;
  clmvi_reduce_axis axes[CLMVI_REDUCE_AXES]; /* the fastest first, and those of pieces before all */
  int64_t pieces;                            /* of each output */

  /* The launch has a job for each part of each of its outputs. */
  int64_t first_output;
  int64_t outputs;
  int64_t parts;
  /* If this is not 0, the jobs of an output merge so many totals, and read no terms. */
  int64_t merged;
  int64_t from; /* where those are, in the first source */
  int64_t to;   /* in the workspace */
  /* If this is not 0, a job writes a result of so many bytes, and not its total. */
  int32_t result_size;

  int32_t piece_axes;
  int32_t all_axes;
  int32_t piece_length;
  int32_t team;   /* on a GPU, the work-items of a job */
  int32_t lanes;  /* and those among them that share a piece */
  int32_t bundle; /* on a CPU, the outputs of a work-item */
  int32_t spacing;
} clmvi_reduce_parameters;

#endif
