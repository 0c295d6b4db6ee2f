/* What a total is of, and how long it is. This file is compiled both as C and as OpenCL C, and a
 * stencil's kernels make totals too. */
#ifndef CLMVI_REDUCE_KERNELS_TOTAL_PARAMETERS_H
#define CLMVI_REDUCE_KERNELS_TOTAL_PARAMETERS_H

/* The operations: those of clmv_reduction, and one more. */
#define CLMVI_REDUCE_SUM 0
#define CLMVI_REDUCE_MIN 1
#define CLMVI_REDUCE_MAX 2
#define CLMVI_REDUCE_MAX_ABS 3
#define CLMVI_REDUCE_DOT 4

/* The kinds of number. */
#define CLMVI_REDUCE_UNSIGNED 0
#define CLMVI_REDUCE_SIGNED 1
#define CLMVI_REDUCE_REAL 2
#define CLMVI_REDUCE_BOOLEAN 3

/* The words of an exact sum; see exact_sum.cl. Any other total has one. */
enum { CLMVI_FLOAT_WORDS = 13, CLMVI_DOUBLE_WORDS = 70 };

#endif
