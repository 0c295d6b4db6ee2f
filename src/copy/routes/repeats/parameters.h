/* What the host tells the kernels for lists that may repeat a row. See core/parameters.h. */
#ifndef CLMVI_COPY_REPEATS_PARAMETERS_H
#define CLMVI_COPY_REPEATS_PARAMETERS_H

#include "../walk/parameters.h"

/* Wider digits take fewer passes, and more local memory. */
#define CLMVI_DIGIT_BITS 5

/* The entries that a work-item has in flight, as it looks for a repeat, sorts and folds. */
#define CLMVI_CLAIM_DEPTH 4
#define CLMVI_SORT_DEPTH 8
#define CLMVI_FOLD_DEPTH 4

/* Up to this many entries for each work-item of a group, comparing all pairs beats more launches.
 */
#define CLMVI_RANKED_TILES 16
/* The work-items that share an entry's comparisons, which trades their time for more groups. */
#define CLMVI_RANKERS 8

/* Some positions of a job's lists, as far as they name some rows of dst. */
typedef struct clmvi_entries {
  clmvi_lookup lists[2];
  int64_t first_row;
  int64_t from, to, counts; /* offsets in the workspace */
  uint32_t rows;
  uint32_t first_position, count;
  uint32_t per_group, shift; /* of a pass of the sort: its entries for a group, and its digit */
  uint32_t gated;            /* there is nothing to do unless the flag is set */
  uint32_t first_report, unused;
} clmvi_entries;

typedef struct clmvi_fold {
  clmvi_entries entries;
  uint32_t form;
  uint32_t column_bits;        /* GPU: log2 of the grains of a row in a tile */
  clmvi_divisor tiles_per_row; /* GPU */
  uint32_t owners, owned_bits; /* CPU: blocks of 2^owned_bits rows go to this many work-items */
  clmvi_walk row;
} clmvi_fold;

#endif
