/* Lowers the moves that select or compute. */
#ifndef CLMVI_COPY_LOWER_JOB_H
#define CLMVI_COPY_LOWER_JOB_H

#include "copy/planner/pending.h"

/* Turns a move that selects or computes into jobs, and into the plain copies that bring its views
 * to where a kernel can use them. */
cl_int clmvi_lower_job(clmvi_pending *pending, const clmvi_move *move);

#endif
