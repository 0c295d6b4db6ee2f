/* The table of routes. */
#ifndef CLMVI_COPY_TABLE_H
#define CLMVI_COPY_TABLE_H

#include "copy/routes/shared/route.h"

/* CLMVI_ROUTE_COUNT rows, in order of preference. */
extern const clmvi_route *const clmvi_routes[];

/* NULL for CLMV_ROUTE_AUTO, and for a number that is no route. */
const clmvi_route *clmvi_route_of(clmv_route id);

#endif
