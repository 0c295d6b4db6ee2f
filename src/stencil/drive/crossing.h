/* A batch on a belt; see plan/belt.h. It returns when the caller's arrays hold its results. */
#ifndef CLMVI_STENCIL_DRIVE_CROSSING_H
#define CLMVI_STENCIL_DRIVE_CROSSING_H

#include "stencil/drive/batch.h"

/* Finds the planes of a planned batch. It writes nothing of the caller's, and with other devices it
 * must end on all before the crossing begins on any. */
cl_int clmvi_crossing_open(clmvi_step_batch *batch);

cl_int clmvi_crossing_make(clmvi_step_batch *batch, const clmvi_gait *gait);

#endif
