#include "halo/halo.h"

#include "layout/overlap.h"

#include <stdlib.h>

typedef struct pairs {
  const clmv_view **to, **from;
} pairs;

/* `uses` is NULL for all fields. */
static cl_int rebind_plan(const clmvi_block *block, clmv_plan plan, const clmvi_choice *uses,
                          const clmv_view *const *views, pairs room) {
  size_t count = 0;
  for (size_t field = 0; field < block->fields.count; field++)
    if (!uses || clmvi_is_chosen(uses, field)) {
      room.from[count] = &block->fields.items[field].view;
      room.to[count] = views[field] ? views[field] : room.from[count];
      count++;
    }
  return plan ? clmv_plan_rebind(plan, count, room.to, room.from) : CL_SUCCESS;
}

static cl_int rebind_exchange(const clmvi_block *block, const clmvi_exchange *exchange,
                              const clmv_view *const *views, pairs room) {
  for (int i = 0; i < exchange->count; i++)
    for (clmvi_way way = CLMVI_SEND; way <= CLMVI_RECEIVE; way++)
      CLMVI_TRY(rebind_plan(block, exchange->rounds[i].plans[way], &exchange->rounds[i].uses[way],
                            views, room));
  return CL_SUCCESS;
}

/* The anchor's moves do nothing, so it lets host arrays overlap. It checks their layouts. */
static cl_int check_host_fields(const clmvi_block *block, const clmv_view *const *views) {
  const clmvi_halo_field *fields = block->fields.items;
  for (size_t i = 0; i < block->fields.count; i++) {
    if (!fields[i].view.host || clmvi_view_is_empty(&fields[i].view))
      continue;
    clmv_view view = fields[i].view;
    if (views[i])
      CLMVI_TRY(clmvi_view_read(&view, views[i], "a view"));
    for (size_t j = 0; j < i && view.host; j++) {
      if (!fields[j].view.host || clmvi_view_is_empty(&fields[j].view) || (!views[i] && !views[j]))
        continue;
      const void *other = views[j] ? views[j]->host : fields[j].view.host;
      const int64_t shift = (int64_t)((uintptr_t)other - (uintptr_t)view.host);
      if (other && clmvi_views_overlap(&fields[i].view, &fields[j].view, shift) == CLMVI_OVERLAPS)
        return clmvi_fail(CLMV_ERROR_REBIND, "cannot rebind: fields %zu and %zu would overlap", j,
                          i);
    }
  }
  return CL_SUCCESS;
}

static cl_int rebind(clmv_halo halo, const clmv_view *const *views, pairs room) {
  clmvi_block *block = &halo->block;
  if (halo->begun)
    return clmvi_fail(CLMV_ERROR_STATE, "cannot rebind between the begin and the end of an update");
  CLMVI_TRY(check_host_fields(block, views));
  CLMVI_TRY(rebind_plan(block, halo->anchor, NULL, views, room));
  /* A plan that was made for later memory than the anchor may ask for more. It is made again. */
  for (clmvi_exchange *exchange = halo->exchanges, *next = NULL; exchange; exchange = next) {
    next = exchange->next;
    if (rebind_exchange(block, exchange, views, room) != CL_SUCCESS)
      clmvi_exchange_drop(halo, exchange);
  }
  for (size_t field = 0; field < block->fields.count; field++)
    if (views[field]) {
      clmv_view *view = &block->fields.items[field].view;
      view->buffer = views[field]->buffer;
      view->host = views[field]->host;
      view->host_size = views[field]->host_size;
    }
  return CL_SUCCESS;
}

cl_int clmv_halo_rebind(clmv_halo halo, size_t count, const clmv_view *const *views) {
  CLMVI_TRY(clmvi_halo_require(halo, true));
  if (count != halo->block.fields.count)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the halo has %zu fields, not %zu",
                      halo->block.fields.count, count);
  CLMVI_TRY(clmvi_require(views, "views"));
  const size_t bytes = 2 * count * sizeof(const clmv_view *);
  const clmv_view **room = malloc(bytes);
  CLMVI_TRY(clmvi_allocated(room, bytes));
  pthread_mutex_lock(&halo->lock);
  const cl_int status = rebind(halo, views, (pairs){room, room + count});
  pthread_mutex_unlock(&halo->lock);
  free(room);
  return status;
}
