/* Giving the fields of a halo other memory: on every rank, or on none. */
#include "copy/plan.h"
#include "halo/consent.h"
#include "layout/overlap.h"

#include <stdlib.h>

typedef struct pairs {
  const clmv_view **to, **from;
} pairs;

/* Returns the number of pairs. `uses` is NULL for all fields. */
static size_t list_pairs(const clmvi_block *block, const clmvi_choice *uses,
                         const clmv_view *const *views, pairs room) {
  size_t count = 0;
  for (size_t field = 0; field < block->fields.count; field++)
    if (!uses || clmvi_is_chosen(uses, field)) {
      room.from[count] = &block->fields.items[field].view;
      room.to[count] = views[field] ? views[field] : room.from[count];
      count++;
    }
  return count;
}

static cl_int rebind_exchange(const clmvi_block *block, const clmvi_exchange *exchange,
                              const clmv_view *const *views, pairs room) {
  for (int i = 0; i < exchange->count; i++)
    for (clmvi_way way = CLMVI_SEND; way <= CLMVI_RECEIVE; way++) {
      const clmvi_round *round = &exchange->rounds[i];
      const size_t count = list_pairs(block, &round->uses[way], views, room);
      if (round->plans[way])
        CLMVI_TRY(clmv_plan_rebind(round->plans[way], count, room.to, room.from));
    }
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

static cl_int check(clmv_halo halo, size_t count, const clmv_view *const *views, pairs *room) {
  if (count != halo->block.fields.count)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the halo has %zu fields, not %zu",
                      halo->block.fields.count, count);
  CLMVI_TRY(clmvi_require(views, "views"));
  if (halo->begun)
    return clmvi_fail(CLMV_ERROR_STATE, "cannot rebind between the begin and the end of an update");
  const size_t bytes = 2 * count * sizeof(const clmv_view *);
  room->to = malloc(bytes);
  CLMVI_TRY(clmvi_allocated(room->to, bytes));
  room->from = room->to + count;
  return check_host_fields(&halo->block, views);
}

static cl_int ask_ranks(void *halo, cl_int status) {
  return clmvi_halo_consent_to_rebind(halo, status);
}

static cl_int rebind(clmv_halo halo, const clmv_view *const *views, pairs room) {
  clmvi_block *block = &halo->block;
  const size_t count = list_pairs(block, NULL, views, room);
  CLMVI_TRY(clmvi_plan_rebind_if(halo->anchor, count, room.to, room.from, ask_ranks, halo));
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
  pairs room = {0};
  pthread_mutex_lock(&halo->lock);
  cl_int status = check(halo, count, views, &room);
  status = status == CL_SUCCESS ? rebind(halo, views, room) : ask_ranks(halo, status);
  pthread_mutex_unlock(&halo->lock);
  free(room.to);
  return status;
}
