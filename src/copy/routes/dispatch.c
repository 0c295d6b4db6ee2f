#include "copy/routes/shared/route.h"

/* In order of preference. */
static const clmvi_route *const ROUTES[] = {
    &clmvi_route_compute, &clmvi_route_records, &clmvi_route_boxes,  &clmvi_route_dense,
    &clmvi_route_tile,    &clmvi_route_rows,    &clmvi_route_generic};
enum { ROUTE_COUNT = sizeof ROUTES / sizeof(const clmvi_route *) };

const char *clmv_route_name(clmv_route route) {
  for (int i = 0; i < ROUTE_COUNT; i++)
    if (ROUTES[i]->id == route)
      return ROUTES[i]->name;
  return route == CLMV_ROUTE_AUTO ? "auto" : NULL;
}

static const clmvi_route *forced_route(const clmvi_script *script, const clmvi_box *box) {
  for (int i = 0; i < ROUTE_COUNT; i++)
    if (ROUTES[i]->id == script->facts.route && ROUTES[i]->fit &&
        ROUTES[i]->fit(script, box) != CLMVI_UNFIT)
      return ROUTES[i];
  return NULL;
}

const clmvi_route *clmvi_route_choose(const clmvi_script *script, const clmvi_box *box) {
  for (int i = 0; i < ROUTE_COUNT - 1; i++)
    if (ROUTES[i]->fit && ROUTES[i]->fit(script, box) == CLMVI_BEST)
      return ROUTES[i];
  return ROUTES[ROUTE_COUNT - 1];
}

static cl_int emit(clmvi_script *script, const clmvi_route *route, const clmvi_box *box) {
  clmvi_command *command = NULL;
  CLMVI_TRY(clmvi_command_append_pair(script, route->id, box, &command));
  route->prepare(script, command);
  return CL_SUCCESS;
}

static cl_int split_large(const clmvi_script *script, clmvi_box_list *boxes) {
  for (size_t i = 0; i < boxes->count; i++)
    while (clmvi_box_bytes(&boxes->items[i]) / clmvi_box_word(script, &boxes->items[i]) >
           script->facts.max_launch_words) {
      clmvi_box halves[2];
      clmvi_box_halve(&boxes->items[i], boxes->items[i].rank - 1, halves);
      boxes->items[i] = halves[0];
      CLMVI_TRY(CLMVI_APPEND(boxes, halves[1]));
    }
  return CL_SUCCESS;
}

void clmvi_drop_emitted(clmvi_box_list *boxes) {
  size_t kept = 0;
  for (size_t i = 0; i < boxes->count; i++)
    if (boxes->items[i].run > 0)
      boxes->items[kept++] = boxes->items[i];
  boxes->count = kept;
}

static cl_int fuse(clmvi_script *script, clmvi_box_list *boxes, bool forced) {
  for (int i = 0; i < ROUTE_COUNT && boxes->count > 0; i++) {
    if (!ROUTES[i]->fuse || (forced && ROUTES[i]->id != script->facts.route))
      continue;
    CLMVI_TRY(ROUTES[i]->fuse(script, boxes, forced));
    clmvi_drop_emitted(boxes);
  }
  return CL_SUCCESS;
}

cl_int clmvi_routes_emit(clmvi_script *script, clmvi_box_list *boxes) {
  CLMVI_TRY(split_large(script, boxes));
  for (size_t i = 0; i < boxes->count; i++) {
    clmvi_box *box = &boxes->items[i];
    const clmvi_route *route =
        clmvi_forbids_kernels(script, box) ? &clmvi_route_dense : forced_route(script, box);
    if (route) {
      CLMVI_TRY(emit(script, route, box));
      box->run = 0;
    }
  }
  clmvi_drop_emitted(boxes);
  CLMVI_TRY(fuse(script, boxes, true));
  if (!script->one_shot && boxes->count > 1)
    CLMVI_TRY(fuse(script, boxes, false));
  for (size_t i = 0; i < boxes->count; i++)
    CLMVI_TRY(emit(script, clmvi_route_choose(script, &boxes->items[i]), &boxes->items[i]));
  boxes->count = 0;
  return CL_SUCCESS;
}
