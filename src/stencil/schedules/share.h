/* The host's side of share.cl: how the work-items of a group pass each other the edges of their
 * bricks. */
#ifndef CLMVI_STENCIL_SCHEDULES_SHARE_H
#define CLMVI_STENCIL_SCHEDULES_SHARE_H

#include "stencil/sweep/sweep.h"

/* The widest access to local memory. */
enum { CLMVI_PACK_BYTES = 16 };

typedef struct clmvi_sharing {
  int row_planes;       /* the planes, of all arrays, whose rows a phase shares at most */
  int64_t buffer_bytes; /* of local memory */
  int buffers;          /* two take turns, and save a barrier */
} clmvi_sharing;

clmvi_sharing clmvi_sharing_plan(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                 const clmvi_facts *facts);

/* Shuffles share along x if no row of work-items straddles two waves. */
clmvi_shuffles clmvi_shuffles_for(const clmvi_sweep *sweep, const clmvi_facts *facts);

/* The levels of a pass that get their windows from the neighbouring work-items. */
int clmvi_sharing_steps(const clmvi_sweep *sweep);

/* The planes in which the body reads an array beside the brick. */
int clmvi_planes_read_sideways(const clmvi_sweep *sweep, const clmvi_problem *problem, int array);

/* The rows, of all those planes, that the body reads beyond the brick's ends along x. */
int64_t clmvi_rows_read_sideways(const clmvi_sweep *sweep, const clmvi_problem *problem, int array);

#endif
