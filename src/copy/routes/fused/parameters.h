/* What the host tells the kernel for jobs. See core/parameters.h. */
#ifndef CLMVI_COPY_FUSED_PARAMETERS_H
#define CLMVI_COPY_FUSED_PARAMETERS_H

#include "../walk/parameters.h"

/* A walk whose `run` and `grain_bytes` count bytes of dst. With lists, one of its axes has zero
 * strides, and counts positions. */
typedef struct clmvi_job_walk {
  clmvi_lookup lists[2]; /* dst, src */
  clmvi_groups groups;
  clmvi_divisor period, positions; /* the grains of one index on that axis, and its length */
  uint32_t listed, first_position;
  uint32_t form, gate_buffer;
  uint32_t bad_indices_buffer,
      first_report; /* CLMVI_NO_BAD_INDEX if no list is in a buffer of the caller's */
  clmvi_walk walk;
} clmvi_job_walk;

/* One group's share of a table of jobs. */
typedef struct clmvi_piece {
  uint32_t walk; /* the offset of its clmvi_job_walk in the table, in units of 16 bytes */
  uint32_t first_grain;
} clmvi_piece;

/* The parameters of a launch that has several jobs. */
typedef struct clmvi_fused {
  int64_t pieces; /* the offset of the clmvi_piece array in the table */
  uint32_t piece_count, pieces_per_group;
} clmvi_fused;

#endif
