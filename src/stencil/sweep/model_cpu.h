/* The time of a pass in a CPU's shape. A schedule counts the cycles of one group, and this model
 * spreads the groups over the cores. The constants, the schedules' too, are fitted to PoCL on an
 * EPYC with AVX2. */
#ifndef CLMVI_STENCIL_SWEEP_MODEL_CPU_H
#define CLMVI_STENCIL_SWEEP_MODEL_CPU_H

#include "stencil/sweep/sweep.h"

enum {
  CLMVI_CPU_LINE = 64, /* the bytes of a cache line */
  CLMVI_CPU_LEAST_LANES = 4
};

/* ---- Sizes ---- */

/* The cells that a kernel would best update at once: a power of two, up to 64. See lanes.cl. */
int64_t clmvi_cpu_lanes(const clmvi_problem *problem, const clmvi_facts *facts);

/* Tiles that cut an axis into equal pieces of at most each of some `widths`. A piece is rounded up
 * to a `unit`, and its tile has an `overlap` on both sides. */
clmvi_axis_sizes clmvi_cpu_list_pieces(const clmvi_sizes *widths, int64_t extent, int64_t unit,
                                       int64_t overlap);

/* The bytes of the last cache that one core can count on. */
int64_t clmvi_cpu_cache_share(const clmvi_facts *facts);

/* ---- Cycles of one core ---- */

/* To update the cells of one register, and one cell in vectors of the sweep's `vector_cells`. Both
 * are for reads from the first cache. */
double clmvi_cpu_vector_cycles(const clmvi_problem *problem);
double clmvi_cpu_update_cycles(const clmvi_sweep *sweep, const clmvi_problem *problem,
                               const clmvi_facts *facts);

/* Before the first vector of a row. */
double clmvi_cpu_row_cycles(const clmvi_problem *problem);

/* What a byte adds that comes back after the core has gone through so many others. */
double clmvi_cpu_cached_byte_cycles(double bytes_between, const clmvi_facts *facts);

/* Whether a field's result goes to lines that its group has not just read. */
bool clmvi_cpu_is_fresh(const clmvi_sweep *sweep, const clmvi_problem *problem, int field);

/* The bytes that it is worth to load a box of an array with this shape, and to store one. */
double clmvi_cpu_loaded_bytes(const clmvi_sweep *sweep, const clmvi_problem *problem, int array,
                              const double *shape);
double clmvi_cpu_stored_bytes(const clmvi_sweep *sweep, const clmvi_problem *problem, int field,
                              const double *shape);

/* For so many of those, from wherever the grid stays between passes. */
double clmvi_cpu_memory_cycles(double bytes, const clmvi_problem *problem,
                               const clmvi_facts *facts);

/* For work of the core and of memory that go on side by side. */
double clmvi_cpu_together(double core_cycles, double memory_cycles);

/* For a group whose kernel the compiler does not vectorise. */
double clmvi_cpu_scalar_cycles(const clmvi_sweep *sweep, const clmvi_problem *problem);

/* ---- Seconds ---- */

double clmvi_cpu_pass_seconds(double group_cycles, const clmvi_sweep *sweep,
                              const clmvi_problem *problem, const clmvi_facts *facts);

#endif
