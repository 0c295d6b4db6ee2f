/* One contiguous range, by the driver's own copy: there is nothing to compile. */
#include "copy/routes/shared/describe.h"
#include "copy/routes/shared/route.h"

/* Beyond these sizes the rows route is faster: a CPU driver copies on one thread, and a GPU
 * driver's copy takes 2 us longer than a kernel. */
static const int64_t MAX_CPU_BYTES = 1 << 20;
static const int64_t MAX_GPU_BYTES = 256 << 10;

static clmvi_fit fit(const clmvi_script *script, const clmvi_box *box) {
  if (box->rank > 0)
    return CLMVI_UNFIT;
  const int64_t most = clmvi_is_cpu(&script->facts) ? MAX_CPU_BYTES : MAX_GPU_BYTES;
  return box->run <= most ? CLMVI_BEST : CLMVI_POSSIBLE;
}

static void prepare(const clmvi_script *script, clmvi_command *command) {
  (void)script;
  command->kind = CLMVI_COMMAND_DRIVER_COPY;
}

const clmvi_route clmvi_route_dense = {
    .id = CLMV_ROUTE_DENSE,
    .name = "dense",
    .fit = fit,
    .prepare = prepare,
    .worth_a_launch = CLMVI_MAX_FUSED_BYTES,
    .needs_no_kernel = true,
    .describe = clmvi_describe_move,
};
