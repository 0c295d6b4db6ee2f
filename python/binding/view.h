/* The class View, which holds a clmv_view. It keeps no array alive. */
#ifndef CLMOVE_BINDING_VIEW_H
#define CLMOVE_BINDING_VIEW_H

#include "classes.h"

typedef struct view_object {
  PyObject ob_base;
  clmv_view view;
} view_object;

bool add_view(PyObject *module);

PyObject *wrap_view(const clmv_view *view);

/* Repeats a view to the shape of `target` as an assignment in NumPy would, if that can be done.
 * It sets no exception. */
bool broadcast_view(clmv_view *view, const clmv_view *target);

/* Converters for "O&". They give pointers into the objects. */
int to_view(PyObject *given, void *result);
int to_view_or_null(PyObject *given, void *result); /* takes None too */
int to_views(PyObject *given, void *result);        /* a c_array of those */

#endif
