/* Python's numbers and tuples as C's, and back. The functions named to_* are converters for "O&".
 * No format of the binding has a '#': its meaning in Python 3.10 depends on the headers in use. */
#ifndef CLMOVE_BINDING_ARGUMENTS_H
#define CLMOVE_BINDING_ARGUMENTS_H

#include "errors.h"

typedef int converter(PyObject *given, void *result);

int to_size(PyObject *given, void *result);    /* size_t */
int to_int64(PyObject *given, void *result);   /* int64_t */
int to_bool(PyObject *given, void *result);    /* cl_bool */
int to_address(PyObject *given, void *result); /* any pointer, from an integer */

/* A tuple as a C array. The caller zeroes it first, and gives `items` to PyMem_Free afterwards,
 * also after a failure. The items may point into the tuple's, which cannot change or go.
 * None leaves `items` NULL, and an empty tuple does not. */
typedef struct c_array {
  size_t count;
  void *items;
} c_array;

bool read_tuple(PyObject *given, converter *convert, size_t item_size, c_array *array);

int to_ints(PyObject *given, void *result);
int to_int64s(PyObject *given, void *result);
int to_sizes(PyObject *given, void *result);
int to_bools(PyObject *given, void *result);
int to_texts(PyObject *given, void *result); /* const char *, from bytes */

/* For arrays that go to the C library with one count. */
bool check_same_count(const c_array *first, const c_array *second);

/* The contents of a bytes object, which must have this size. */
bool read_bytes(PyObject *given, size_t size, const void **bytes);

PyObject *tuple_of(const int64_t *numbers, size_t count);

#endif
