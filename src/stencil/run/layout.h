/* What the kernel sees. It needs cells that are aligned, and contiguous along one axis of all
 * arrays. It uses the caller's memory where that is so, and otherwise the stencil's copies. */
#ifndef CLMVI_STENCIL_RUN_LAYOUT_H
#define CLMVI_STENCIL_RUN_LAYOUT_H

#include "runtime/chain.h"
#include "stencil/run/operands.h"

/* Orders the axes, and takes the grid as a whole one. */
void clmvi_layout_settle(clmv_stencil stencil);

/* Merges a short fastest axis into the next, unless the user's pins are for the two apart. */
void clmvi_layout_merge_channels(clmv_stencil stencil);

/* For a stencil that copies all arrays anyway: makes a short fastest axis the slowest. */
void clmvi_layout_lengthen_rows(clmv_stencil stencil);

void clmvi_layout_make_slowest(clmvi_problem *problem, int axis);

/* Sets the problem's `vector_cells` to what the grid and the caller's arrays allow. */
void clmvi_layout_align(clmv_stencil stencil);

/* Whether an operand lies beyond what the kernel of a compact problem can count. */
bool clmvi_is_too_far(const clmvi_problem *problem, const clmvi_operand *operand);

/* Whether the kernel can use an operand for an array where it lies. */
bool clmvi_is_direct(clmv_stencil stencil, int array, const clmvi_operand *operand);

/* Views have the user's axes. This gives the problem's to one that the kernel can use. */
clmv_view clmvi_merged_view(const clmvi_problem *problem, const clmv_view *view);

clmv_view clmvi_view_of_region(clmv_view view, const clmvi_region *region);

/* Some cells, in the problem's axes, of a view that the kernel can use. */
static inline clmv_view clmvi_view_of_cells(const clmvi_problem *problem, const clmv_view *view,
                                            const clmvi_region *cells) {
  return clmvi_view_of_region(clmvi_merged_view(problem, view), cells);
}

/* The cells of a view that the kernel sees, without any ghosts. */
clmv_view clmvi_owned_view(const clmvi_problem *problem, const clmv_view *view);

/* Likewise of the caller's memory. */
clmv_view clmvi_cells_of(const clmvi_problem *problem, const clmvi_operand *operand);

/* For a copy between the stencil's memory and the caller's: what the first repeats goes once. */
void clmvi_views_drop_repeats(clmv_view *own, clmv_view *given);

/* Copies the caller's memory to the owned cells of a view that the kernel sees. */
cl_int clmvi_stencil_load(clmv_stencil stencil, const clmv_view *to, const clmvi_operand *from,
                          clmvi_chain *chain);

/* Makes the kernels that fill a copy of an array from the caller's memory, and that empty it. */
cl_int clmvi_stencil_prepare_copies(clmv_stencil stencil, int array, const clmv_view *copy,
                                    const clmvi_operand *given);

#endif
