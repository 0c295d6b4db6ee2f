/* Sources and receivers, from tuples. */
#ifndef CLMOVE_BINDING_POINTS_H
#define CLMOVE_BINDING_POINTS_H

#include "view.h"

/* The form of clmv_stencil_rebind_points. */
typedef cl_int points_call(clmv_stencil, size_t, const clmv_points *const *, size_t,
                           const clmv_points *const *);

/* The same for a stencil that is not built yet. */
points_call add_all_points;

/* Makes the call with the two tuples that `arguments` has. */
PyObject *give_points(points_call *call, clmv_stencil stencil, PyObject *arguments);

#endif
