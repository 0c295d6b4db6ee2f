/* Checks a caller's selection against a block. */
#include "halo/geometry/selection.h"

#include <inttypes.h>

static int64_t largest_width(const clmvi_block *block) {
  int64_t width = 0;
  for (size_t field = 0; field < block->fields.count; field++) {
    const clmvi_outline *outline = &block->fields.items[field].outline;
    for (int axis = 0; axis < outline->axes; axis++)
      for (int side = 0; side < 2; side++)
        width = clmvi_max(width, outline->width[axis][side]);
  }
  return width;
}

static cl_int read_depth(clmvi_selection *selection, const clmvi_block *block, int64_t given) {
  if (given == 0)
    return CL_SUCCESS;
  const int64_t most = largest_width(block);
  const int64_t depth = given == CLMV_NO_GHOSTS ? 0 : given;
  if (depth < 0 || depth > most)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the depth is %" PRId64 ", and the halo's largest width is %" PRId64, depth,
                      most);
  if (depth < most)
    selection->depth = depth;
  return CL_SUCCESS;
}

static cl_int read_fields(clmvi_field_set *set, const clmvi_block *block,
                          const clmv_halo_selection *given) {
  if (given->field_count > 0)
    CLMVI_TRY(clmvi_require(given->fields, "the selection's list of fields"));
  if (!given->fields) {
    for (size_t field = 0; field < block->fields.count; field++)
      clmvi_field_set_add(set, field);
    return CL_SUCCESS;
  }
  for (size_t i = 0; i < given->field_count; i++) {
    const size_t field = given->fields[i];
    if (field >= block->fields.count)
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "field %zu is selected, and the halo has %zu", field,
                        block->fields.count);
    clmvi_field_set_add(set, field);
  }
  return CL_SUCCESS;
}

cl_int clmvi_selection_read(clmvi_selection *selection, const clmvi_block *block,
                            const clmv_halo_selection *given) {
  clmv_halo_selection asked = {0};
  if (given)
    CLMVI_TRY(clmvi_sized_read(&asked, sizeof asked, given, "selection"));
  *selection = (clmvi_selection){.depth = CLMVI_FULL_DEPTH};
  CLMVI_TRY(read_depth(selection, block, asked.depth));
  return read_fields(&selection->fields, block, &asked);
}
