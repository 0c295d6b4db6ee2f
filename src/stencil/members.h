/* The check on a stencil's members that has to wait for the build. */
#ifndef CLMVI_STENCIL_MEMBERS_H
#define CLMVI_STENCIL_MEMBERS_H

#include "stencil/program/problem.h"

/* Once the radius is known: that the values and signs of the boundaries can act. */
cl_int clmvi_boundaries_check_effects(const clmvi_problem *problem);

#endif
