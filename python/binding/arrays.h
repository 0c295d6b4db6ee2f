/* Checks a pyopencl.array.Array or a numpy.ndarray, and reads its memory and its layout. `name` is
 * what errors call the array. */
#ifndef CLMOVE_BINDING_ARRAYS_H
#define CLMOVE_BINDING_ARRAYS_H

#include "errors.h"

bool is_on_device(PyObject *array);

/* Refuses all that cannot be moved, wherever its memory is. */
bool check_movable(PyObject *array, const char *name);

/* The same, and sets all of a zeroed view but its type. */
bool read_array(PyObject *array, const char *name, clmv_view *view);

/* Sets the type and the byte order of a view to those of the numbers in a dtype. */
bool read_type(PyObject *dtype, clmv_view *view);

/* These set the axes of a view from sequences of integers. */
bool read_shape(PyObject *shape, const char *name, clmv_view *view);
bool read_axes(PyObject *shape, PyObject *strides, const char *name, clmv_view *view);

/* For a host array: 1 if it is writeable and no struct, whose padding might be the other fields of
 * a wider one. Otherwise 0, or -1 with an exception. */
int is_freely_writeable(PyObject *array);

#endif
