/* Giving the fields of a halo other memory: on every rank, or on none. */
#include "copy/plan.h"
#include "halo/halo.h"
#include "halo/run/agreement.h"
#include "halo/run/exchanges.h"
#include "layout/overlap.h"

#include <stdlib.h>

typedef struct place {
  clmv_view view;
  clmvi_site site;
} place;

/* Room for the arguments of clmv_plan_rebind, with an entry for each field. */
typedef struct pairs {
  const clmv_view **to;
  const clmv_view **from;
  place *places; /* of all fields, once they are rebound */
} pairs;

/* Returns the number of pairs. `uses` is NULL for all fields. */
static size_t list_pairs(const clmvi_block *block, const clmvi_field_set *uses,
                         const clmv_view *const *views, pairs room) {
  size_t count = 0;
  for (size_t field = 0; field < block->fields.count; field++)
    if (!uses || clmvi_field_set_has(uses, field)) {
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

static cl_int read_place(clmv_context context, const clmv_view *given, place *new) {
  CLMVI_TRY(clmvi_view_read(&new->view, given, "a view"));
  clmvi_buffer buffer = {0};
  if (new->view.buffer && !clmvi_view_is_empty(&new->view))
    CLMVI_TRY(clmvi_buffer_describe(&context->device, new->view.buffer, "a view", &buffer));
  new->site = clmvi_site_of(&buffer, new->view.host);
  return CL_SUCCESS;
}

/* A view without memory is left for the anchor to refuse. */
static bool has_bytes(const place *field) {
  return (field->view.buffer || field->view.host) && !clmvi_view_is_empty(&field->view);
}

static bool overlap(const place *a, const place *b) {
  if (a->site.root != b->site.root || !has_bytes(a) || !has_bytes(b))
    return false;
  const int64_t shift = b->site.address - a->site.address;
  return clmvi_views_overlap(&a->view, &b->view, shift) == CLMVI_OVERLAPS;
}

/* The anchor's moves do nothing, so it may let fields overlap. It checks the layouts. */
static cl_int check_apart(clmv_halo halo, const clmv_view *const *views, place *places) {
  const clmvi_halo_field *fields = halo->block.fields.items;
  for (size_t i = 0; i < halo->block.fields.count; i++) {
    places[i] = (place){fields[i].view, fields[i].site};
    if (views[i])
      CLMVI_TRY(read_place(halo->context, views[i], &places[i]));
    for (size_t j = 0; j < i; j++)
      if ((views[i] || views[j]) && overlap(&places[i], &places[j]))
        return clmvi_fail(
            CLMV_ERROR_REBIND,
            "cannot rebind: the aliasing changes, as fields %zu and %zu would overlap", j, i);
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
  room->places = malloc(count * sizeof *room->places);
  CLMVI_TRY(clmvi_allocated(room->places, count * sizeof *room->places));
  return check_apart(halo, views, room->places);
}

static cl_int ask_ranks(void *halo, cl_int status) {
  return clmvi_halo_agree_to_rebind(halo, status);
}

/* A plan that cannot take the new memory is made again when it is needed. */
static void rebind_exchanges(clmv_halo halo, const clmv_view *const *views, pairs room) {
  clmvi_exchange *next = NULL;
  for (clmvi_exchange *exchange = halo->exchanges; exchange; exchange = next) {
    next = exchange->next;
    if (rebind_exchange(&halo->block, exchange, views, room) != CL_SUCCESS)
      clmvi_exchange_drop(halo, exchange);
  }
}

void clmvi_halo_move_fields(clmv_halo halo, const clmv_view *const *views) {
  const clmv_view *to[2 * CLMV_MAX_STENCIL_ARRAYS];
  const clmv_view *from[2 * CLMV_MAX_STENCIL_ARRAYS];
  clmvi_mutex_lock(&halo->lock);
  rebind_exchanges(halo, views, (pairs){to, from, NULL});
  for (size_t field = 0; field < halo->block.fields.count; field++)
    if (views[field])
      halo->block.fields.items[field].view = *views[field];
  clmvi_mutex_unlock(&halo->lock);
}

static cl_int rebind(clmv_halo halo, const clmv_view *const *views, pairs room) {
  clmvi_block *block = &halo->block;
  const size_t count = list_pairs(block, NULL, views, room);
  CLMVI_TRY(clmvi_plan_rebind_if(halo->anchor, count, room.to, room.from, ask_ranks, halo));
  rebind_exchanges(halo, views, room);
  for (size_t field = 0; field < block->fields.count; field++)
    if (views[field]) {
      clmv_view *view = &block->fields.items[field].view;
      if (view->offset != views[field]->offset && !clmvi_view_is_empty(view))
        halo->explanation.count = 0;
      view->buffer = views[field]->buffer;
      view->host = views[field]->host;
      view->host_size = views[field]->host_size;
      view->offset = views[field]->offset;
      block->fields.items[field].site = room.places[field].site;
    }
  halo->rebindings++;
  return CL_SUCCESS;
}

cl_int clmv_halo_rebind(clmv_halo halo, size_t count, const clmv_view *const *views) {
  CLMVI_TRY(clmvi_halo_require(halo, true));
  pairs room = {0};
  clmvi_mutex_lock(&halo->lock);
  cl_int status = check(halo, count, views, &room);
  if (status == CL_SUCCESS)
    status = rebind(halo, views, room);
  else
    status = ask_ranks(halo, status);
  clmvi_mutex_unlock(&halo->lock);
  free(room.to);
  free(room.places);
  return status;
}
