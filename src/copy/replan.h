/* Rebinding a plan to other offsets, which its commands have built in. */
#ifndef CLMVI_COPY_REPLAN_H
#define CLMVI_COPY_REPLAN_H

#include "copy/moves/pairs.h"
#include "copy/plan.h"

/* As clmvi_plan_rebind_if. Hold the plan's lock. */
cl_int clmvi_plan_replan(clmv_plan plan, const clmvi_pairs *pairs, clmvi_last_word *last_word,
                         void *owner);

#endif
