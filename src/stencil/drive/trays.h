/* The transfers of a belt. A slab waits in a tray before it enters the belt, and in another after
 * it has left. So the link works on other buffers than the kernels do, and at the same time. */
#ifndef CLMVI_STENCIL_DRIVE_TRAYS_H
#define CLMVI_STENCIL_DRIVE_TRAYS_H

#include "stencil/drive/batch.h"

/* The planes `first` to first + count - 1 of a view, along the belt. */
clmv_view clmvi_view_of_planes(clmv_stencil stencil, clmv_view view, int64_t first, int64_t count);

/* Whether an array has planes that move with the belt. Otherwise it is an input that repeats one.
 */
static inline bool clmvi_rides(clmv_stencil stencil, int array) {
  return !stencil->problem.arrays[array].repeats[stencil->problem.order[0]];
}

/* Makes the trays, the host's memory for the ends, and the kernels of all their copies. */
cl_int clmvi_trays_reserve(clmv_stencil stencil);

/* Releases a stencil's belt with all that, if it has one. */
void clmvi_belt_release(clmv_stencil stencil);

/* Before any device writes: keeps the fields' planes beyond the open ends of a crossing. */
cl_int clmvi_ends_save(clmvi_step_batch *batch);

/* In a run into other arrays: gives them the kept cells that no download will. */
cl_int clmvi_kept_cells_deliver(clmvi_step_batch *batch);

/* These two block, and may run side by side. */
cl_int clmvi_trays_upload(clmvi_step_batch *batch, clmvi_planes planes);
cl_int clmvi_trays_download(clmvi_step_batch *batch, clmvi_planes planes);

#endif
