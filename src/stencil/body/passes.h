/* The passes over a body's tree, in their order. body.h says what each is for. */
#ifndef CLMVI_STENCIL_BODY_PASSES_H
#define CLMVI_STENCIL_BODY_PASSES_H

#include "stencil/body/body.h"
#include "stencil/body/tree/syntax.h"

cl_int clmvi_inspect(clmvi_tree *tree, clmvi_problem *problem);
cl_int clmvi_trace_pointers(clmvi_tree *tree);
cl_int clmvi_walk_through(clmvi_tree *tree, clmvi_problem *problem, clmvi_demands *demands);

/* Sets the problem's `checks`. `wide` is for wide.cl. */
cl_int clmvi_rewrite(clmvi_bytes *text, const clmvi_tree *tree, clmvi_problem *problem, bool wide);

/* See wide.cl. */
bool clmvi_is_lanewise(const clmvi_problem *problem, const clmvi_tokens *expanded);

/* ---- What the passes note, in footprints.c ---- */

/* Widens an array's footprint by a read at some offsets, which have no slopes. If the read is
 * `certain` to happen at one known offset, that may not be beyond the radius. */
cl_int clmvi_note_read(clmvi_problem *problem, const char *body, const clmvi_node *read,
                       const clmvi_range *offsets, bool certain);

/* The same for a table. */
cl_int clmvi_note_entry(clmvi_problem *problem, const char *body, const clmvi_node *read,
                        clmvi_integer entry, bool certain, clmvi_demands *demands);

/* Forgets all that an earlier reading has noted. */
void clmvi_footprints_clear(clmvi_problem *problem);

/* Sets the reaches, and any radius that is missing. */
cl_int clmvi_footprints_close(clmvi_problem *problem, const char *body);

#endif
