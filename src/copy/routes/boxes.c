/* The route boxes: several plain copies in one launch. */
#include "copy/routes/fused/fuse.h"
#include "copy/routes/shared/describe.h"
#include "copy/routes/shared/route.h"

static cl_int fuse(clmvi_script *script, clmvi_box_list *boxes, bool forced) {
  clmvi_box *last = &boxes->items[boxes->count - 1];
  const clmvi_box unmarked = *last;
  CLMVI_TRY(clmvi_fuse_boxes(script, CLMV_ROUTE_BOXES, boxes));
  /* A box that is left with no other to share a launch goes faster by its own route. */
  if (!forced && script->commands.items[script->commands.count - 1].box_count == 1) {
    script->commands.count--;
    *last = unmarked;
  }
  return CL_SUCCESS;
}

const clmvi_route clmvi_route_boxes = {
    .id = CLMV_ROUTE_BOXES,
    .name = "boxes",
    .fuse = fuse,
    .describe = clmvi_describe_launch,
};
