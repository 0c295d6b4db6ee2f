/* One contiguous range, by the driver's own copy: there is nothing to compile. */
#include "copy/route.h"

/* A CPU driver copies on one thread, which beats starting a kernel only up to here. */
static const int64_t MAX_CPU_BYTES = 256 << 10;
/* A GPU driver's copy of a misaligned range falls behind the rows route from here on. */
static const int64_t MAX_MISALIGNED_BYTES = 1 << 20;

static clmvi_fit fit(const clmvi_schedule *schedule, const clmvi_box *box) {
  if (box->rank > 0)
    return CLMVI_UNFIT;
  if (clmvi_is_cpu(&schedule->facts))
    return box->run <= MAX_CPU_BYTES ? CLMVI_BEST : CLMVI_POSSIBLE;
  return box->run <= MAX_MISALIGNED_BYTES || clmvi_box_word(schedule, box) == CLMVI_VECTOR
             ? CLMVI_BEST
             : CLMVI_POSSIBLE;
}

static void prepare(const clmvi_schedule *schedule, clmvi_step *step) {
  (void)schedule;
  step->kind = CLMVI_STEP_DRIVER_COPY;
}

const clmvi_route clmvi_route_dense = {CLMV_ROUTE_DENSE, "dense", fit, prepare, NULL};
