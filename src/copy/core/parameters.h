/* What the host tells the kernels of every route. Like the parameters.h of each route, this file is
 * compiled both as C and as OpenCL C, so every struct has fields of fixed size and no padding.
 * Offsets and strides are bytes. A kernel whose parameters are all zero touches no buffer. */
#ifndef CLMVI_COPY_PARAMETERS_H
#define CLMVI_COPY_PARAMETERS_H

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
typedef uint uint32_t;
typedef long int64_t;
#else
#include <stdint.h>
#endif

/* This keeps the largest struct within CLMVI_MAX_PARAMETER_BYTES. */
#define CLMVI_KERNEL_AXES 17

/* Divides numbers below 2^31 with one multiplication; see divide() in common.cl. */
typedef struct clmvi_divisor {
  uint32_t value, magic;
} clmvi_divisor;

/* ---- Numbers ---- */

/* A kind of number is its size in bytes, plus these. An unsigned integer has no flag. */
enum {
  CLMVI_SIZE_BITS = 31,
  CLMVI_SIGNED = 32,
  CLMVI_REAL = 64,
  CLMVI_BOOLEAN = CLMVI_SIGNED | CLMVI_REAL,
  CLMVI_SWAPPED = 128
};

/* A form is what a job does to its numbers. Its low bytes are three kinds of number: those of dst,
 * of src, and of the arithmetic. Then come a clmv_operation, the numbers in a grain, and whether
 * they are misaligned. A plain copy has the form of a copy of unsigned numbers, which may be
 * larger. */
#define CLMVI_FORM(dst, src, work, operation)                                                      \
  ((dst) | (src) << 8 | (work) << 16 | (operation) << 24)
#define CLMVI_LANES(count) ((uint32_t)(count) << 26)
#define CLMVI_MISALIGNED (1U << 31)

/* In place of a form that is compiled into a kernel: it reads the form from the job. */
#define CLMVI_ANY_FORM 1

/* In place of the form of a plain copy without lists: it is moved as the routes rows and generic
 * would move it. */
#define CLMVI_WALK_FORM 2

/* abs() does nothing here but hide how few bits a field has. Otherwise the compiler switches on
 * integers of odd widths, which Oclgrind gets wrong. */
#if FORM0 == CLMVI_ANY_FORM || FORM5 == CLMVI_ANY_FORM
#define CLMVI_FIELD(bits, mask) abs((uint)((bits) & (mask)))
#else
#define CLMVI_FIELD(bits, mask) ((bits) & (mask))
#endif

#define CLMVI_DST_OF(form) CLMVI_FIELD(form, 255)
#define CLMVI_SRC_OF(form) CLMVI_FIELD((form) >> 8, 255)
#define CLMVI_WORK_OF(form) CLMVI_FIELD((form) >> 16, 255)
#define CLMVI_OPERATION_OF(form) CLMVI_FIELD((form) >> 24, 3)
#define CLMVI_LANES_OF(form) ((form) >> 26 & 31)
#define CLMVI_DST_SIZE(form) CLMVI_FIELD(form, CLMVI_SIZE_BITS)
#define CLMVI_SRC_SIZE(form) CLMVI_FIELD((form) >> 8, CLMVI_SIZE_BITS)

/* The values of clmv_operation. */
enum { CLMVI_COPY, CLMVI_NEGATE, CLMVI_ADD, CLMVI_SUBTRACT };

#define CLMVI_READS_DST(form) (CLMVI_OPERATION_OF(form) >= CLMVI_ADD)
#define CLMVI_IS_PLAIN(form)                                                                       \
  (CLMVI_DST_OF(form) == CLMVI_SRC_OF(form) && CLMVI_OPERATION_OF(form) == CLMVI_COPY)

/* ---- Index lists ---- */

/* Each list in a buffer has a report: a uint with the lowest position of a bad index, or this. */
#define CLMVI_NO_BAD_INDEX 0xffffffffU

/* How one side of a job finds a row from its position. */
typedef struct clmvi_lookup {
  int64_t offset, stride;   /* of the list */
  int64_t rows, row_stride; /* of the axis */
  int64_t wrap;             /* what is added to a negative index */
  uint32_t buffer;
  uint32_t number; /* the kind of an index, or 0 if the position is the row */
} clmvi_lookup;

/* If dst repeats rows, its list has each row once. Row i then takes the positions order[k], for k
 * from starts[i] to starts[i + 1] - 1. */
typedef struct clmvi_groups {
  int64_t starts, order; /* offsets in the table */
  uint32_t exist, unused;
} clmvi_groups;

/* Where the workspace has a uint that is 0 if a list of dst repeats no row. */
#define CLMVI_REPEAT_FLAG 0

#endif
