/* What the host tells the kernels that walk a box. See core/parameters.h. */
#ifndef CLMVI_COPY_WALK_PARAMETERS_H
#define CLMVI_COPY_WALK_PARAMETERS_H

#include "../../core/parameters.h"

/* A walk in a table has at least this many axes. Those beyond its rank have zero strides. */
#define CLMVI_TABLE_AXES 2

typedef struct clmvi_walk_axis {
  int64_t dst_stride, src_stride;
  clmvi_divisor length;
} clmvi_walk_axis;

/* A box whose runs are cut into grains, which are numbered in dst order. */
typedef struct clmvi_walk {
  int64_t dst, src, run;
  clmvi_divisor grains_per_run;
  uint32_t grains, grain_bytes;
  uint32_t grains_per_group;
  uint32_t word;   /* GPU: the width of an access that is aligned on both sides */
  uint32_t stream; /* CPU: write past the caches */
  uint32_t rank;
  uint32_t dst_buffer, src_buffer;         /* only in a table of boxes */
  clmvi_walk_axis axes[CLMVI_KERNEL_AXES]; /* a table leaves out most of the unused ones */
} clmvi_walk;

/* A walk whose runs are lines of dst. In src, a gap follows every so many words of a line. */
typedef struct clmvi_packing {
  int64_t gap;
  clmvi_divisor words;
  clmvi_walk walk;
} clmvi_packing;

#endif
