/* An array is lent if a rank's kernel uses it where it lies. That needs ghosts of the caller's own,
 * which the stencil's halo fills. The array then takes the place of its stand-in. */
#ifndef CLMVI_STENCIL_RUN_LOANS_H
#define CLMVI_STENCIL_RUN_LOANS_H

#include "halo/transport/transport.h"
#include "stencil/run/operands.h"

/* Finds the arrays to lend, but for those with a bit in `barred`, and aligns the layout to them.
 * Lowers the depth of a pass to what their ghosts allow. */
void clmvi_loans_settle(clmv_stencil stencil, const clmvi_transport *grid, uint64_t barred,
                        int *deepest);

/* Refuses other memory for a lent array, unless the kernel can use that too. */
cl_int clmvi_loan_check(clmv_stencil stencil, int array, const clmvi_operand *operand);

/* Of the first so many arrays, gives those that are lent the ghosts that the kernel sees. */
void clmvi_loans_widen(clmv_stencil stencil, clmvi_operand *operands, int count);

/* A lent operand with the ghosts that the halo fills. */
clmvi_operand clmvi_loan_of(clmv_stencil stencil, const clmvi_operand *operand);

/* Makes the halo use other memory for the lent arrays. `operands` is by array, and has NULL for
 * those that stay. */
void clmvi_loans_bind(clmv_stencil stencil, const clmvi_operand *const *operands);

/* Makes it use the stencil's own arrays, and let go of any others. */
void clmvi_loans_return(clmv_stencil stencil);

/* The ghosts that the halo fills on each side of an axis. */
int64_t clmvi_ghost_width(clmv_stencil stencil, int axis);

#endif
