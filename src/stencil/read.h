/* Reading a stencil's body for its device. */
#ifndef CLMVI_STENCIL_READ_H
#define CLMVI_STENCIL_READ_H

#include <clmove/clmove.h>

/* Fills in the stencil's reading, which is zeroed, and what the problem has from the body. */
cl_int clmvi_stencil_read_body(clmv_stencil stencil);

#endif
