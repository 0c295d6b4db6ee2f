/* What the host tells the kernels of the route tile. See core/parameters.h. */
#ifndef CLMVI_COPY_TILE_PARAMETERS_H
#define CLMVI_COPY_TILE_PARAMETERS_H

#include "../../core/parameters.h"

/* With more, the largest struct would exceed CLMVI_MAX_PARAMETER_BYTES. */
#define CLMVI_TILE_AXES 8

/* An axis along which there are several tiles. Tile i starts at index min(i * spacing, last): the
 * last one moves back to stay whole, and writes some elements again with the same values. */
typedef struct clmvi_grid_axis {
  int64_t dst_stride, src_stride;
  clmvi_divisor tiles;
  uint32_t spacing, last;
} clmvi_grid_axis;

/* In place of the index of one. */
#define CLMVI_NO_GRID_AXIS CLMVI_KERNEL_AXES

typedef struct clmvi_grid {
  int64_t dst, src; /* of the first tile */
  uint32_t tiles, rank;
  clmvi_grid_axis axes[CLMVI_KERNEL_AXES];
} clmvi_grid;

/* An offset along nested axes is the sum of (index / period) * factor over them, where the period
 * is the product of the lengths inside the axis. `magic` is 2^31 / period, rounded up. */
typedef struct clmvi_term {
  uint32_t magic, local_factor;
} clmvi_term;

/* How a group reads or writes its tile: contiguous rows, in aligned vectors. */
typedef struct clmvi_tile_rows {
  uint32_t bytes;   /* of a row */
  uint32_t vectors; /* of all rows */
  uint32_t vectors_per_row, magic;
  uint32_t count, term_count;
  clmvi_term terms[CLMVI_TILE_AXES];
  int64_t global_factors[CLMVI_TILE_AXES];
} clmvi_tile_rows;

typedef struct clmvi_tile_gpu {
  clmvi_grid grid;
  clmvi_tile_rows load, store;
  int64_t first_roomy, last_roomy; /* tiles between these src offsets may read whole vectors */
  uint32_t origin;                 /* the local offset of the first word of dst */
  uint32_t word_term_count;        /* from a word's position in a dst row to its local offset */
  clmvi_term word_terms[CLMVI_TILE_AXES + 1];
  uint32_t skew_magic, skew_bytes; /* padding after each period of local memory */
  uint32_t linear; /* the words of a dst vector lie at equal distances in local memory */
  uint32_t
      trimmed; /* along this axis of the grid, neighbours cover the ends of each other's rows */
  uint32_t grain_log2; /* the body of a dst row is its whole, aligned grains of so many words */
  uint32_t has_ends;   /* some rows have words before or after their body */
} clmvi_tile_gpu;

/* The inner loop of a CPU tile, over the `across` rows of src and the `along` rows of scratch. */
enum clmvi_tile_loop {
  CLMVI_LOOP_RUNS,      /* one strided line of elements */
  CLMVI_LOOP_REVERSE,   /* one contiguous line, backwards */
  CLMVI_LOOP_TRANSPOSE, /* a matrix with at least a vector each way */
  CLMVI_LOOP_WEAVE,     /* 2 to 4 src rows into one row */
  CLMVI_LOOP_UNWEAVE    /* one src row into 2 to 4 rows */
};

/* The tables that a work-item makes for itself, each with the offsets of a nest of axes. */
enum clmvi_tile_table {
  CLMVI_TABLE_ACROSS,    /* src */
  CLMVI_TABLE_ALONG,     /* scratch */
  CLMVI_TABLE_BATCH_SRC, /* the axes that the inner loop leaves */
  CLMVI_TABLE_BATCH_SCRATCH,
  CLMVI_TABLE_DST_ROWS,
  CLMVI_TABLE_SRC_ROWS,
  CLMVI_TABLE_COUNT
};

enum clmvi_tile_stride { CLMVI_STRIDE_DST, CLMVI_STRIDE_SRC, CLMVI_STRIDE_SCRATCH };

typedef struct clmvi_tile_axis {
  int64_t length, strides[3]; /* by clmvi_tile_stride */
} clmvi_tile_axis;

typedef struct clmvi_table {
  uint32_t nest;         /* four bits for each axis, innermost first: its index plus one */
  uint32_t stride;       /* a clmvi_tile_stride */
  uint32_t first, count; /* entries of local memory */
} clmvi_table;

typedef struct clmvi_tile_cpu {
  clmvi_grid grid;
  clmvi_tile_axis axes[CLMVI_TILE_AXES];
  clmvi_table tables[CLMVI_TABLE_COUNT];
  int64_t src_row_start; /* from a tile's first element to the low end of its row */
  uint32_t tiles_per_group;
  uint32_t loop;      /* a clmvi_tile_loop */
  uint32_t line_axis; /* of every loop but CLMVI_LOOP_TRANSPOSE */
  uint32_t element;
  uint32_t src_row_bytes, dst_row_bytes;
  uint32_t scratch, pitch; /* where dst rows are assembled in local memory */
  uint32_t stream, unused;
} clmvi_tile_cpu;

#endif
