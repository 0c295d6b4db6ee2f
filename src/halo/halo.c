/* Creating a halo, describing it, and releasing it. */
#include "halo/halo.h"

#include "halo/run/exchanges.h"
#include "halo/run/ports.h"

#include <stdlib.h>

cl_int clmv_halo_create(clmv_context context, const clmv_halo_options *options, clmv_halo *halo) {
  CLMVI_TRY(clmvi_require(halo, "halo"));
  *halo = NULL;
  clmv_halo_options chosen = {0};
  if (options)
    CLMVI_TRY(clmvi_sized_read(&chosen, sizeof chosen, options, "options"));
  const clmv_plan_options forced = {
      .struct_size = sizeof forced, .route = chosen.route, .device_shape = chosen.device_shape};
  clmv_plan anchor = NULL;
  CLMVI_TRY(clmv_plan_create(context, &forced, &anchor));
  clmv_halo made = calloc(1, sizeof *made);
  if (!made)
    clmv_plan_release(anchor);
  CLMVI_TRY(clmvi_allocated(made, sizeof *made));
  made->context = context;
  made->plan_options = forced;
  made->anchor = anchor;
  made->block.faces_only = chosen.faces_only;
  clmvi_neighbours_init(&made->block.neighbours);
  atomic_init(&made->references, 1);
  clmvi_mutex_init(&made->lock);
  *halo = made;
  return CL_SUCCESS;
}

static cl_int check_memory(clmv_context context, const clmv_view *view, clmvi_buffer *buffer) {
  *buffer = (clmvi_buffer){0};
  CLMVI_TRY(clmvi_view_check_memory(view, "the view"));
  if (!view->buffer || clmvi_view_is_empty(view))
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_buffer_describe(&context->device, view->buffer, "the view", buffer));
  if (buffer->flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY))
    return clmvi_fail(CLMV_ERROR_ACCESS, "the buffer is %s-only, and a halo reads and writes it",
                      buffer->flags & CL_MEM_READ_ONLY ? "read" : "write");
  return clmvi_view_check_bounds(view, buffer->size, "the view", "buffer");
}

static cl_int add_field(clmv_halo halo, const clmv_view *given, const clmv_field_options *options) {
  if (halo->block.fields.count == CLMV_MAX_HALO_FIELDS)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "a halo has at most %d fields", CLMV_MAX_HALO_FIELDS);
  clmv_view view;
  CLMVI_TRY(clmvi_view_read(&view, given, "the view"));
  if (!options)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "options is NULL, and a field needs widths: see clmv_field_uniform");
  clmvi_buffer buffer;
  CLMVI_TRY(check_memory(halo->context, &view, &buffer));
  const clmvi_site site = clmvi_site_of(&buffer, view.host);
  CLMVI_TRY(clmvi_block_check_apart(&halo->block, &view, site));
  if (!halo->serves_stencil)
    CLMVI_TRY(clmv_plan_add_copy(halo->anchor, given, given));
  CLMVI_TRY(CLMVI_RESERVE(&halo->block.fields, 1));
  clmvi_halo_field *field = &halo->block.fields.items[halo->block.fields.count++];
  CLMVI_TRY(clmvi_halo_field_read(field, &view, options));
  field->site = site;
  /* Another block may need what this one does not, so only the build can refuse that. */
  const cl_int unused = clmvi_boundary_check_effects(&field->boundary, options, true);
  if (unused != CL_SUCCESS)
    clmvi_say_first("field %zu: ", halo->block.fields.count - 1);
  clmvi_sticky_error_keep(&halo->unused, unused);
  return CL_SUCCESS;
}

cl_int clmv_halo_add_field(clmv_halo halo, const clmv_view *view,
                           const clmv_field_options *options) {
  CLMVI_TRY(clmvi_halo_require(halo, false));
  const size_t index = halo->block.fields.count;
  const cl_int status = add_field(halo, view, options);
  if (status != CL_SUCCESS)
    clmvi_say_first("field %zu: ", index);
  return clmvi_halo_remember(halo, status);
}

void clmvi_halo_order_field(clmv_halo halo, size_t field, const int *order) {
  clmvi_outline *outline = &halo->block.fields.items[field].outline;
  for (int i = 0; i < outline->rank; i++)
    outline->order[i] = order[outline->rank - 1 - i];
}

cl_int clmv_halo_set_grid(clmv_halo halo, int axes, const int *blocks, const cl_bool *periodic,
                          int rank) {
  CLMVI_TRY(clmvi_halo_require(halo, false));
  return clmvi_halo_remember(
      halo, clmvi_neighbours_from_grid(&halo->block.neighbours, axes, blocks, periodic, rank));
}

cl_int clmv_halo_set_neighbour(clmv_halo halo, int axes, const int *direction, int rank) {
  CLMVI_TRY(clmvi_halo_require(halo, false));
  return clmvi_halo_remember(halo,
                             clmvi_neighbours_name(&halo->block.neighbours, axes, direction, rank));
}

cl_int clmv_halo_release(clmv_halo halo) {
  if (!halo || atomic_fetch_sub(&halo->references, 1) > 1)
    return CL_SUCCESS;
  if (halo->latest) {
    clmvi_event_wait(halo->latest);
    clReleaseEvent(halo->latest);
  }
  while (halo->exchanges)
    clmvi_exchange_drop(halo, halo->exchanges);
  if (halo->transport)
    halo->transport->calls->release(halo->transport);
  clmvi_ports_release(halo);
  clmvi_sequence_release(&halo->calls);
  clmvi_block_free(&halo->block);
  clmv_plan_release(halo->anchor);
  clmvi_mutex_destroy(&halo->lock);
  free(halo->explanation.items);
  free(halo->sticky_error.sentence);
  free(halo->unused.sentence);
  free(halo);
  return CL_SUCCESS;
}
