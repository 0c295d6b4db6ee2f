/* Reading a stencil's body for its device. */
#ifndef CLMVI_STENCIL_SETUP_READ_H
#define CLMVI_STENCIL_SETUP_READ_H

#include <clmove/clmove.h>

/* Reads the recipe, which has no readings yet, and fills in what the problem has from it. */
cl_int clmvi_stencil_read_body(clmv_stencil stencil);

#endif
