/* The caller's view of an array, which may have components or be broadcast, as operands in the
 * shape of the grid: one for each component. */
#ifndef CLMVI_STENCIL_RUN_ARRAYS_H
#define CLMVI_STENCIL_RUN_ARRAYS_H

#include "stencil/run/operands.h"

/* Checks a view for an array, and finds its components. */
cl_int clmvi_array_view_read(clmv_stencil stencil, clmvi_operand *whole,
                             clmvi_components *components, const clmv_view *view, bool written);

/* Takes ghosts of these widths off such a view. */
cl_int clmvi_ghosts_strip(clmv_view *view, int axes, int64_t (*width)[2]);

/* One component of such a view. */
clmvi_operand clmvi_component_of(const clmvi_operand *whole, int axes, int place);

/* Repeats an input along the axes on which it is shorter than the grid, and notes those. */
void clmvi_input_spread(clmv_stencil stencil, int array);

/* For an array of a stencil on several devices. */
cl_int clmvi_require_on_host(const clmv_view *view);

/* Reads other memory for the array whose first component has this number, after the analysis. It
 * sets `operands` from that number on. */
cl_int clmvi_array_read(clmv_stencil stencil, clmvi_operand *operands, int array,
                        const clmv_view *view, bool written);

#endif
