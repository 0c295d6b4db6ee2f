/* Cutting a box into tiles that have long contiguous rows on both sides. A tile takes the fastest
 * axes of each side: one of each for a plain transpose, several where they are short. */
#ifndef CLMVI_COPY_TILING_H
#define CLMVI_COPY_TILING_H

#include "copy/routes/shared/sizes.h"
#include "copy/routes/tile/parameters.h"

/* What copying a byte again usually costs, in hundredths: it mostly comes from the cache. */
#define CLMVI_REPEAT_PERCENT 50

/* Neighbouring tiles share a sector of their dst rows only if those have at least so many. */
#define CLMVI_SECTORS_TO_TRIM 4

/* What a kind of device pays for, as bytes that it could have copied instead. */
typedef struct clmvi_tile_costs {
  int64_t capacity;       /* the largest tile */
  int64_t line;           /* rows should be multiples of this */
  int64_t row[2];         /* starting a row, by clmvi_side */
  int64_t tile;           /* starting a tile */
  int64_t repeat_percent; /* copying a byte again, in hundredths */
  int64_t sector;         /* the unit in which dst is written; 0 if it does not matter */
  int64_t torn_sector;    /* a dst row that starts and ends inside sectors */
} clmvi_tile_costs;

typedef struct clmvi_tiling {
  int64_t extent[CLMVI_BOX_AXES];
  /* The rest is by clmvi_side, and about the axes whose extent is above 1. */
  int count;
  int order[2][CLMVI_TILE_AXES]; /* fastest first */
  int row_axes[2];               /* how many of them make up a contiguous row */
  int64_t row_bytes[2];
} clmvi_tiling;

void clmvi_tiling_choose(const clmvi_box *box, const clmvi_tile_costs *costs, clmvi_tiling *tiling);

/* The bytes that a part of the box with these extents has of the fastest axes of one side. */
int64_t clmvi_tiling_reach(const clmvi_box *box, clmvi_side side, const int64_t *extent);

/* The size of the numbers that the tile of a job holds. */
int64_t clmvi_tile_number_size(const clmvi_facts *facts, uint32_t form);

/* These complete a launch on command->box, in tile_gpu.c and tile_cpu.c. */
void clmvi_tile_prepare_gpu(const clmvi_script *script, clmvi_command *command);
void clmvi_tile_prepare_cpu(const clmvi_script *script, clmvi_command *command);

#endif
