/* Solos: the launches of a step that is not fused as a whole. Each makes one stage, or a group of
 * neighbouring ones. */
#ifndef CLMVI_STENCIL_SETUP_SOLOS_H
#define CLMVI_STENCIL_SETUP_SOLOS_H

#include "stencil/run/state.h"

/* It has a bit for each stage that begins a group. */
typedef uint32_t clmvi_cut;

typedef struct clmvi_grouping {
  clmvi_cut cut;
  double step_seconds; /* by estimate */
} clmvi_grouping;

/* The group that begins with a stage. */
clmvi_stages clmvi_group_at(clmv_stencil stencil, clmvi_cut cut, int first);

/* ---- One solo ---- */

/* Makes the problem of a zeroed one. The caller releases it, also after a failure. */
cl_int clmvi_solo_plan(clmvi_solo *solo, clmv_stencil stencil, clmvi_stages stages);

/* Sets its estimate. */
cl_int clmvi_solo_estimate(clmvi_solo *solo, clmv_stencil stencil);

/* Leaves it zeroed. */
void clmvi_solo_release(clmvi_solo *solo);

/* ---- Those of a step ---- */

/* Gives zeroed solos their kernels. The caller releases them, also after a failure. Unless
 * `may_time`, each takes the model's choice. */
cl_int clmvi_solos_build(clmvi_solos *solos, clmv_stencil stencil, clmvi_cut cut, bool may_time);

clmvi_cut clmvi_solos_cut(const clmvi_solos *solos);

/* A step of built ones, which is infinite if a kernel spills; and whether that is more than an
 * estimate. */
double clmvi_solos_seconds(const clmvi_solos *solos, clmv_stencil stencil);
bool clmvi_solos_are_timed(const clmvi_solos *solos);

void clmvi_solos_release(clmvi_solos *solos);

#endif
