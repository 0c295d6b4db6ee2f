/* A short fastest axis, such as the three colours of an image, would give a kernel rows of a few
 * cells. So the kernel sees it as one axis with the next: the cells of the short axis are the
 * channels of a pixel, and a row of pixels is a row of all their channels.
 *
 * Schedules and models get a problem with one axis less, and need not know. Only the body's reads
 * and the mirrored ghosts of x tell channels apart; see kernels/channels.cl. */
#ifndef CLMVI_STENCIL_PROGRAM_CHANNELS_H
#define CLMVI_STENCIL_PROGRAM_CHANNELS_H

#include "stencil/program/problem.h"

/* Whether the kernels' rules would hold with the two fastest axes as one. */
bool clmvi_channels_can_merge(const clmvi_problem *written);

/* `merged` points to `written` from then on. Its `vector_cells` are left for the layout. */
void clmvi_channels_merge(clmvi_problem *merged, const clmvi_problem *written);

#endif
