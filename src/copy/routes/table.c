/* The table of routes. A new route needs its row here. */
#include "copy/routes/table.h"

extern const clmvi_route clmvi_route_boxes, clmvi_route_compute, clmvi_route_dense,
    clmvi_route_generic, clmvi_route_records, clmvi_route_rows, clmvi_route_tile;

const clmvi_route *const clmvi_routes[] = {
    &clmvi_route_compute, /* jobs */
    &clmvi_route_records, /* the fields of an array of structs */
    &clmvi_route_boxes,   /* any several boxes */
    &clmvi_route_dense,   /* one range */
    &clmvi_route_tile,    /* a transpose */
    &clmvi_route_rows,    /* long runs */
    &clmvi_route_generic, /* any box, so it comes last */
};

_Static_assert(sizeof clmvi_routes / sizeof(const clmvi_route *) == CLMVI_ROUTE_COUNT,
               "CLMVI_ROUTE_COUNT in runtime/facts/facts.h counts the rows");

const clmvi_route *clmvi_route_of(clmv_route id) {
  for (int i = 0; i < CLMVI_ROUTE_COUNT; i++)
    if (clmvi_routes[i]->id == id)
      return clmvi_routes[i];
  return NULL;
}

const char *clmv_route_name(clmv_route route) {
  if (route == CLMV_ROUTE_AUTO)
    return "auto";
  const clmvi_route *row = clmvi_route_of(route);
  return row ? row->name : NULL;
}
