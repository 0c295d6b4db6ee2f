/* The part of a stencil's release that a build may need. */
#ifndef CLMVI_STENCIL_STENCIL_H
#define CLMVI_STENCIL_STENCIL_H

#include <clmove/clmove.h>

/* Releases the blocks of a leader, if it has any. */
void clmvi_team_release(clmv_stencil leader);

#endif
