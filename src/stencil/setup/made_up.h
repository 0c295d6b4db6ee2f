/* The values on which kernels are timed, in place of the caller's. */
#ifndef CLMVI_STENCIL_SETUP_MADE_UP_H
#define CLMVI_STENCIL_SETUP_MADE_UP_H

#include "base/error.h"

/* For a sample that has its copies. It gets tables of its own, which the caller releases. */
cl_int clmvi_values_make_up(clmv_stencil sample, clmv_stencil whole, cl_command_queue queue);

#endif
