/* One contiguous range, by the driver's own copy: there is nothing to compile. */
#include "copy/route.h"

/* Beyond this the rows route is faster: a CPU driver copies on one thread, and a GPU driver's copy
 * takes 2 us longer than a kernel. */
static const int64_t MAX_DRIVER_BYTES = 256 << 10;

static clmvi_fit fit(const clmvi_schedule *schedule, const clmvi_box *box) {
  (void)schedule;
  if (box->rank > 0)
    return CLMVI_UNFIT;
  return box->run <= MAX_DRIVER_BYTES ? CLMVI_BEST : CLMVI_POSSIBLE;
}

static void prepare(const clmvi_schedule *schedule, clmvi_step *step) {
  (void)schedule;
  step->kind = CLMVI_STEP_DRIVER_COPY;
}

const clmvi_route clmvi_route_dense = {CLMV_ROUTE_DENSE, "dense", fit, prepare, NULL};
