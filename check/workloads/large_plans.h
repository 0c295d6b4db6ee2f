/* Plans of very many small moves, of the kinds that are hard to plan. The tests use them too. */
#ifndef CLMOVE_CHECK_WORKLOADS_LARGE_PLANS_H
#define CLMOVE_CHECK_WORKLOADS_LARGE_PLANS_H

#include "support/device.h"

typedef struct large_plan large_plan;

/* NULL if there is no such kind. They are counted from 0. */
const char *large_plan_kind(int kind);

/* Makes the memories and the views, and no plan yet. */
large_plan *large_plan_new(const device *on, int kind, int64_t moves);
void large_plan_free(large_plan *self);

/* Creates a plan, and adds the moves. */
clmv_plan large_plan_add(const large_plan *self);

/* Gives the plan the other of two sets of destinations. */
void large_plan_rebind(large_plan *self, clmv_plan plan);

/* Runs the plan, and compares every byte with the moves made one by one. */
bool large_plan_is_right(large_plan *self, clmv_plan plan);

#endif
