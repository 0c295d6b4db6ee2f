/* Cutting a box into tiles that have long contiguous rows on both sides. A tile takes the fastest
 * axes of each side: one of each for a plain transpose, several where they are short. */
#ifndef CLMVI_COPY_TILING_H
#define CLMVI_COPY_TILING_H

#include "copy/routes/shared/sizes.h"
#include "copy/routes/tile/parameters.h"

/* What a kind of device pays for, as bytes that it could have copied instead. */
typedef struct clmvi_tile_costs {
  int64_t capacity; /* the largest tile */
  int64_t line;     /* rows should be multiples of this */
  int64_t row[2];   /* starting a row, by clmvi_side */
  int64_t tile;     /* starting a tile */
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

/* Tiles are numbered along the axes of the side `fastest`. On the first axis that has several,
 * neighbours share `overlap` indices. */
void clmvi_tiling_grid(const clmvi_box *box, const clmvi_tiling *tiling, clmvi_side fastest,
                       int64_t overlap, clmvi_grid *grid);

/* The size of the numbers that the tile of a job holds. */
int64_t clmvi_tile_number_size(const clmvi_facts *facts, uint32_t form);

/* These complete a launch on command->box, in tile_gpu.c and tile_cpu.c. */
void clmvi_tile_prepare_gpu(const clmvi_script *script, clmvi_command *command);
void clmvi_tile_prepare_cpu(const clmvi_script *script, clmvi_command *command);

#endif
