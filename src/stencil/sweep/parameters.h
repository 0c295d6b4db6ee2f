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

/* The pass, and the region of it that one launch writes. A launch with an empty region and no steps
 * writes nothing. */
typedef struct clmvi_pass_info {
  clmvi_long step;            /* the number of the first */
  clmvi_int steps;            /* up to the kernel's depth */
  clmvi_int planes;           /* that a group streams along z */
  clmvi_int length[3];        /* of the arrays */
  clmvi_int low[3];           /* the region's first cell */
  clmvi_int high[3];          /* and the one after its last */
  clmvi_int origin[3];        /* the index of the arrays' cell 0 in the whole grid */
  clmvi_int whole[3];         /* the shape of that grid */
  clmvi_int zero;             /* which an optimiser cannot know */
  clmvi_int stores_followers; /* matters to a kernel that skips them; see sweep.h */
  clmvi_int last_stored;      /* it stores the arrays up to those of this role */
} clmvi_pass_info;

/* Where an array lies in its buffer, in cells. */
typedef struct clmvi_place {
  clmvi_long offset;
  clmvi_int plane; /* the stride along z */
  clmvi_int row;   /* and along y */
} clmvi_place;

/* What a read that strays is reported as: the number of its array, or one of these. */
enum {
  CLMVI_CULPRIT_PARAM = 64,     /* plus the number of a table among the params */
  CLMVI_CULPRIT_PRIVATE = 128,  /* an array of the body's own */
  CLMVI_CULPRIT_COMPONENT = 129 /* plus the number of an array that has no such component */
};

/* ---- Sources and receivers; see points/marks.h ---- */

/* The cells of a word of the directory, and the planes of one of the map. */
enum { CLMVI_MARKS = 32 };

/* What happens to an array at a marked cell. */
typedef struct clmvi_visit {
  clmvi_int first_addend;
  clmvi_int end_addend;
  clmvi_int sample; /* or -1 */
} clmvi_visit;

/* Where the parts of the buffer of points begin, in bytes. Zeros say that there is no point. */
typedef struct clmvi_points_info {
  clmvi_long directory;
  clmvi_long map;
  clmvi_long visits;
  clmvi_long addends;     /* of the pass's first step */
  clmvi_long samples;     /* likewise */
  clmvi_int addend_count; /* in a step */
  clmvi_int sample_count;
} clmvi_points_info;

#endif
