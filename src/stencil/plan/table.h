/* The table of schedules. */
#ifndef CLMVI_STENCIL_PLAN_TABLE_H
#define CLMVI_STENCIL_PLAN_TABLE_H

#include "stencil/sweep/schedule.h"

/* NULL follows the last. Of two sweeps with equal estimates at one depth, the earlier row's wins.
 */
extern const clmvi_schedule_row *const clmvi_schedule_rows[];

#endif
