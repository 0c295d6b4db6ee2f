/* The macros that tell a kernel its stencil and its sweep. Each name gets the prefix CLMV_. The
 * kernels explain them. */
#ifndef CLMVI_STENCIL_KERNELS_MACROS_H
#define CLMVI_STENCIL_KERNELS_MACROS_H

#include "stencil/sweep/sweep.h"

/* Appends those that common.cl needs, and then the schedule's own. */
cl_int clmvi_macros_write(clmvi_bytes *text, const clmvi_problem *problem, const clmvi_sweep *sweep,
                          const clmvi_facts *facts, bool contract);

/* ---- For schedules ---- */

/* Those that brick.cl and folds.cl need. */
cl_int clmvi_define_bricks(clmvi_bytes *text, const clmvi_sweep *sweep,
                           const clmvi_problem *problem);

/* Those that window.cl needs. */
cl_int clmvi_define_window(clmvi_bytes *text, const clmvi_sweep *sweep,
                           const clmvi_problem *problem);

/* The one that lags.cl needs, from the lag of each phase. */
cl_int clmvi_define_lags(clmvi_bytes *text, const int64_t *lags, int phases);

/* The one that gather.cl needs. */
cl_int clmvi_define_gathered_rows(clmvi_bytes *text, const clmvi_sweep *sweep,
                                  const clmvi_problem *problem);

cl_int clmvi_define_number(clmvi_bytes *text, const char *name, int64_t value);
cl_int clmvi_define_text(clmvi_bytes *text, const char *name, const char *value);

/* Three macros, with Z, Y and X after the stem. */
cl_int clmvi_define_by_axis(clmvi_bytes *text, const char *stem, const int64_t *values);

/* The numbers of an initialiser. There is room for each side of each axis of each use. */
typedef struct clmvi_macro_list {
  int64_t values[CLMVI_MAX_USES * 3 * 2];
  int count;
} clmvi_macro_list;

static inline void clmvi_macro_list_add(clmvi_macro_list *list, int64_t value) {
  list->values[list->count++] = value;
}

cl_int clmvi_define_list(clmvi_bytes *text, const char *name, const clmvi_macro_list *list);

/* For CLMV_ARRAY_TABLE or CLMV_SIDE_TABLE. It may shorten the list. */
cl_int clmvi_define_by_use(clmvi_bytes *text, const clmvi_problem *problem, const char *name,
                           clmvi_macro_list *list);

#endif
