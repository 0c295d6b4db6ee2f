/* One run of a redistribution: it takes the chunks through their lanes, and between the ranks. */
#ifndef CLMVI_REDISTRIBUTE_FERRY_H
#define CLMVI_REDISTRIBUTE_FERRY_H

#include "redistribute/state.h"

typedef struct clmvi_ferry clmvi_ferry;

/* Makes one that starts after an event, which it retains. */
cl_int clmvi_ferry_create(clmv_redistribution owner, cl_event ready, clmvi_ferry **ferry);

/* Once all ranks have agreed to the run: enqueues what needs neither them nor the host. A failure
 * is left for the end. */
void clmvi_ferry_begin(clmvi_ferry *ferry);

/* Sends and receives every message, also after a failure. The other ranks do not know its status.
 */
cl_int clmvi_ferry_end(clmvi_ferry *ferry);

/* Waits for its commands first. NULL is ignored. */
void clmvi_ferry_release(clmvi_ferry *ferry);

#endif
