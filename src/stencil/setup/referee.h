/* Holding the contest of plan/contest.h on a stencil's device. */
#ifndef CLMVI_STENCIL_SETUP_REFEREE_H
#define CLMVI_STENCIL_SETUP_REFEREE_H

#include "base/error.h"

/* Gives the stencil kernels of at most `deepest` steps in place of any that it has, and settles its
 * means. Nothing here is collective, and any memory for timing is released by the end. */
cl_int clmvi_stencil_choose_kernels(clmv_stencil stencil, int deepest);

#endif
