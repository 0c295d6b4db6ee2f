/* Runs a schedule as a public call, which raises bad indices as runtime/bad_indices.h describes. A
 * move has two marks, by clmvi_side, and each holds the lowest bad position of its list. */
#ifndef CLMVI_COPY_BAD_INDICES_H
#define CLMVI_COPY_BAD_INDICES_H

#include "copy/run/execute.h"

/* For a plan's schedule that has lists in buffers. clmvi_schedule_unreserve releases them. */
cl_int clmvi_schedule_create_marks(clmvi_schedule *schedule, clmv_context context);

/* Like clmvi_schedule_run. A one-shot schedule borrows its marks here. */
cl_int clmvi_schedule_run_checked(clmvi_schedule *schedule, clmv_context context,
                                  clmvi_chain *chain);

#endif
