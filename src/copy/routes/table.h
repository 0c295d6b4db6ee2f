/* The table of routes. */
#ifndef CLMVI_COPY_TABLE_H
#define CLMVI_COPY_TABLE_H

#include "copy/routes/shared/route.h"

/* In order of preference, and then NULL. */
extern const clmvi_route *const clmvi_routes[];

/* NULL for CLMV_ROUTE_AUTO, and for a number that is no route. */
const clmvi_route *clmvi_route_of(clmv_route id);

#endif
