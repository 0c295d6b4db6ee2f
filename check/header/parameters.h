/* The first arguments of the trials' kernels. This is compiled both as C and as OpenCL C. */
#ifndef CLMOVE_CHECK_HEADER_PARAMETERS_H
#define CLMOVE_CHECK_HEADER_PARAMETERS_H

enum { LOCAL_BYTES = 6000, MEMCPY_BYTES = 80, SCRATCH_ITEMS = 45 };
enum { DENSE, STRIDED, ROWS, SLICES, FORMS };

/* An offset, and the pitches of rows and slices, in bytes. */
typedef struct placement {
  int offset, row, slice;
} placement;

typedef struct copy_parameters {
  placement inner, outer; /* in local memory, and on the far side */
  int form, count, rows, slices;
} copy_parameters;

typedef struct record_parameters {
  int dst_offset, src_offset; /* bytes */
  int skipped, count;         /* records */
} record_parameters;

typedef struct tile_parameters {
  placement grid; /* a pitch of 0 means dense */
  int shape[3], shift[3];
  int rule, rules[6], signs[6];
} tile_parameters;

#endif
