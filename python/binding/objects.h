/* The classes that hold a handle of the C library. Each has a file of its name. */
#ifndef CLMOVE_BINDING_OBJECTS_H
#define CLMOVE_BINDING_OBJECTS_H

#include "classes.h"

bool add_context(PyObject *module);
bool add_plan(PyObject *module);
bool add_halo(PyObject *module);
bool add_group(PyObject *module);
bool add_stencil(PyObject *module);
bool add_redistribution(PyObject *module);

/* Converters for "O&", to the handles. */
int to_context(PyObject *given, void *result);
int to_halo(PyObject *given, void *result);

#endif
