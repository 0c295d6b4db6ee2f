/* Reads beyond the radius or beyond a table, once the stencil is built. The host refuses those that
 * it can foresee, before anything is written. The kernel reports the others as bad indices; see
 * runtime/bad_indices.h. */
#ifndef CLMVI_STENCIL_RUN_BAD_READS_H
#define CLMVI_STENCIL_RUN_BAD_READS_H

#include "stencil/run/operands.h"

/* Makes the buffer for the kernel's reports, if it needs one or may come to. */
cl_int clmvi_bad_reads_reserve(clmv_stencil stencil);

/* Refuses so many further steps if they are sure to read outside a table. */
cl_int clmvi_tables_check_run(clmv_stencil stencil, int64_t steps);

/* Refuses new tables that are too short for any run. */
cl_int clmvi_tables_check_lengths(clmv_stencil stencil, const clmvi_operand *tables);

#endif
