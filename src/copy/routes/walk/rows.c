/* The route rows: a walk that moves each run in vectors, whatever its alignment. */
#include "copy/routes/shared/describe.h"
#include "copy/routes/shared/route.h"
#include "copy/routes/walk/walk.h"

static clmvi_fit fit(const clmvi_script *script, const clmvi_box *box) {
  if (box->run < CLMVI_VECTOR)
    return CLMVI_UNFIT;
  return clmvi_walk_is_best_as_rows(script, box) ? CLMVI_BEST : CLMVI_POSSIBLE;
}

static void prepare(const clmvi_script *script, clmvi_command *command) {
  clmvi_walk_prepare(script, command, true);
}

const clmvi_route clmvi_route_rows = {
    .id = CLMV_ROUTE_ROWS,
    .name = "rows",
    .fit = fit,
    .prepare = prepare,
    .worth_a_launch = CLMVI_MAX_FUSED_BYTES,
    .describe = clmvi_describe_launch,
};
