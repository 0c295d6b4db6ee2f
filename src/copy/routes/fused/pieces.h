/* The table of a launch that has several jobs, and the pieces of them that its groups take. */
#ifndef CLMVI_COPY_PIECES_H
#define CLMVI_COPY_PIECES_H

#include "copy/core/script.h"
#include "copy/routes/fused/parameters.h"

typedef struct clmvi_placed_piece {
  clmvi_piece piece;
  double progress; /* the fraction of its walk that comes before it */
} clmvi_placed_piece;

typedef CLMVI_LIST(clmvi_placed_piece) clmvi_pieces;

/* Sizes the pieces of a job, and stores it in the table.
 * `depth` is the grains of a work-item on a GPU. */
cl_int clmvi_pieces_add(clmvi_script *script, clmvi_pieces *pieces, const clmvi_command *command,
                        int64_t depth, clmvi_job_walk *job);

/* Stores the pieces, and sets the command's parameters and groups. `bytes` are those of all walks.
 */
cl_int clmvi_pieces_finish(clmvi_script *script, const clmvi_pieces *pieces, clmvi_command *command,
                           int64_t bytes);

#endif
