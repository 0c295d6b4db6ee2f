/* What the host tells the kernels. This file is compiled both as C and as OpenCL C, so every
 * struct has fields of fixed size and no padding. Offsets and strides are bytes. A kernel whose
 * parameters are all zero touches no buffer. */
#ifndef CLMVI_COPY_PARAMETERS_H
#define CLMVI_COPY_PARAMETERS_H

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
typedef uint uint32_t;
typedef long int64_t;
#else
#include <stdint.h>
#endif

/* These keep the largest struct and its buffers within the 1024 bytes that every device takes. */
#define CLMVI_KERNEL_AXES 17
#define CLMVI_TILE_AXES 8

/* Divides numbers below 2^31 with one multiplication; see divide() in common.cl. */
typedef struct clmvi_divisor {
  uint32_t value, magic;
} clmvi_divisor;

/* ---- Walks: the routes rows, generic and boxes ---- */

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

/* One group's share of a table of boxes. */
typedef struct clmvi_piece {
  uint32_t walk; /* the offset of its clmvi_walk in the table, in units of 16 bytes */
  uint32_t first_grain;
} clmvi_piece;

typedef struct clmvi_fused {
  int64_t pieces; /* the offset of the clmvi_piece array in the table */
  uint32_t piece_count, pieces_per_group;
} clmvi_fused;

/* ---- Jobs: the route compute ---- */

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

/* A mark holds the lowest position of a bad index in one list, or this. */
#define CLMVI_NO_MARK 0xffffffffU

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

/* A walk whose `run` and `grain_bytes` count bytes of dst. With lists, one of its axes has zero
 * strides, and counts positions. */
typedef struct clmvi_job_walk {
  clmvi_lookup lists[2]; /* dst, src */
  clmvi_groups groups;
  clmvi_divisor period, positions; /* the grains of one index on that axis, and its length */
  uint32_t listed, first_position;
  uint32_t form, gate_buffer;
  uint32_t marks_buffer, first_mark; /* CLMVI_NO_MARK if no list is in a buffer of the caller's */
  clmvi_walk walk;
} clmvi_job_walk;

/* ---- Jobs whose list may repeat a row of dst ---- */

/* Where the workspace has a uint that is 0 if it does not. */
#define CLMVI_REPEAT_FLAG 0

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
  uint32_t first_mark, unused;
} clmvi_entries;

typedef struct clmvi_fold {
  clmvi_entries entries;
  uint32_t form;
  uint32_t column_bits;        /* GPU: log2 of the grains of a row in a tile */
  clmvi_divisor tiles_per_row; /* GPU */
  uint32_t owners, owned_bits; /* CPU: blocks of 2^owned_bits rows go to this many work-items */
  clmvi_walk row;
} clmvi_fold;

/* ---- Tiles ---- */

/* An axis along which there are several tiles. Tile i starts at index min(i * spacing, last): the
 * last one moves back to stay whole, and writes some elements again with the same values. */
typedef struct clmvi_grid_axis {
  int64_t dst_stride, src_stride;
  clmvi_divisor tiles;
  uint32_t spacing, last;
} clmvi_grid_axis;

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
  uint32_t term_count, unused;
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
  uint32_t trim;   /* neighbours along grid axis 0 overlap enough to cover each other's edges */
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

/* ---- Records ---- */

typedef struct clmvi_field {
  int64_t offset, stride, row_stride; /* of the separate array */
  uint32_t buffer;
  uint32_t position, bytes; /* in the record */
  uint32_t word;
  clmvi_divisor words;
} clmvi_field;

/* Rows of records, each cut into tiles. The records are in buffer 1. */
typedef struct clmvi_records {
  int64_t offset, row_stride;
  int64_t fields; /* the offset of the clmvi_field array in the table */
  clmvi_divisor tiles_per_row;
  uint32_t tiles, tiles_per_group;
  uint32_t per_row, per_tile; /* records */
  uint32_t stride;
  uint32_t extent; /* from the start of the first field to the end of the last */
  uint32_t field_count;
  uint32_t staged; /* whether tiles pass through local memory */
} clmvi_records;

#endif
