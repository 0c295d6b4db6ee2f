/* The route for boxes whose two sides disagree on the order of the fastest axes. */
#include "copy/routes/tile/tiling.h"

/* A tile holds several runs. */
static const int64_t MAX_TILED_RUN = 2048;
/* Smaller boxes stay in the cache in any order. */
static const int64_t MIN_TILED_BYTES = 16 << 10;
/* If this many bytes follow each other on both sides, a walk in dst order reads memory well. */
static const int64_t GPU_ENOUGH_IN_ORDER = 256;
static const int64_t CPU_ENOUGH_IN_ORDER = 2048;

static clmvi_fit fit(const clmvi_script *script, const clmvi_box *box) {
  const clmvi_facts *facts = &script->facts;
  if (box->rank == 0 || box->run > clmvi_min(MAX_TILED_RUN, facts->local_bytes / 8))
    return CLMVI_UNFIT;
  if (clmvi_box_bytes(box) < MIN_TILED_BYTES)
    return CLMVI_POSSIBLE;
  const bool reversed = box->run < CLMVI_VECTOR && box->axes[0].stride[CLMVI_DST] == box->run &&
                        box->axes[0].stride[CLMVI_SRC] == -box->run;
  const int64_t enough = clmvi_is_cpu(facts) ? CPU_ENOUGH_IN_ORDER : GPU_ENOUGH_IN_ORDER;
  return reversed || clmvi_box_is_crossed(box, enough) ? CLMVI_BEST : CLMVI_POSSIBLE;
}

static void prepare(const clmvi_script *script, clmvi_command *command) {
  if (clmvi_is_cpu(&script->facts))
    clmvi_tile_prepare_cpu(script, command);
  else
    clmvi_tile_prepare_gpu(script, command);
}

const clmvi_route clmvi_route_tile = {CLMV_ROUTE_TILE, "tile", fit, prepare, NULL};
