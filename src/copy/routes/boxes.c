/* The route boxes: several plain copies in one launch. */
#include "copy/routes/fused/fuse.h"
#include "copy/routes/shared/describe.h"
#include "copy/routes/shared/route.h"

static cl_int fuse(clmvi_script *script, clmvi_box_list *boxes, bool forced) {
  if (boxes->count == 1 && !forced)
    return CL_SUCCESS;
  return clmvi_fuse_boxes(script, CLMV_ROUTE_BOXES, boxes);
}

const clmvi_route clmvi_route_boxes = {
    .id = CLMV_ROUTE_BOXES,
    .name = "boxes",
    .fuse = fuse,
    .describe = clmvi_describe_launch,
};
