/* Where a body reads its arrays and its tables. */
#ifndef CLMVI_STENCIL_BODY_TRACE_FOOTPRINTS_H
#define CLMVI_STENCIL_BODY_TRACE_FOOTPRINTS_H

#include "stencil/body/tree/syntax.h"

/* Entries of a table that every update of a cell reads, whatever the arrays hold. */
typedef struct clmvi_demand {
  int param;
  clmvi_range entries; /* it reads both ends */
} clmvi_demand;

typedef CLMVI_LIST(clmvi_demand) clmvi_demands;

/* Widens an array's footprint by a read at some offsets, which have no slopes. If the read is
 * `certain` to happen at one known offset, that may not be beyond the radius. */
cl_int clmvi_note_read(clmvi_problem *problem, const char *body, const clmvi_node *read,
                       int component, const clmvi_range *offsets, bool certain);

/* The same for a table. */
cl_int clmvi_note_entry(clmvi_problem *problem, const char *body, const clmvi_node *read,
                        clmvi_integer entry, bool certain, clmvi_demands *demands);

/* Forgets all that an earlier reading has noted. */
void clmvi_footprints_clear(clmvi_problem *problem);

/* Sets the reaches, and any radius that is missing. */
cl_int clmvi_footprints_close(clmvi_problem *problem, const char *body);

#endif
