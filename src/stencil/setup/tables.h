/* New tables for a built stencil. */
#ifndef CLMVI_STENCIL_SETUP_TABLES_H
#define CLMVI_STENCIL_SETUP_TABLES_H

#include "stencil/run/operands.h"

/* Refuses tables that are too short for any run. If one is shorter than the kernel assumes, this
 * builds another kernel. After a failure the stencil is as it was. */
cl_int clmvi_tables_admit(clmv_stencil stencil, const clmvi_operand *tables);

#endif
