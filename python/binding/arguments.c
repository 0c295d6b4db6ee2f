/* Converts Python's numbers and tuples to C's, and back. */
#include "arguments.h"

#include <string.h>

int to_size(PyObject *given, void *result) {
  *(size_t *)result = PyLong_AsSize_t(given);
  return !PyErr_Occurred();
}

int to_int64(PyObject *given, void *result) {
  const int64_t number = PyLong_AsLongLong(given);
  *(int64_t *)result = number;
  return number != -1 || !PyErr_Occurred();
}

int to_address(PyObject *given, void *result) {
  void *address = PyLong_AsVoidPtr(given);
  memcpy(result, &address, sizeof address);
  return address || !PyErr_Occurred();
}

static int to_int(PyObject *given, void *result) { return PyArg_Parse(given, "i", result); }

static int to_text(PyObject *given, void *result) { return PyArg_Parse(given, "y", result); }

int to_bool(PyObject *given, void *result) {
  const int truth = PyObject_IsTrue(given);
  *(cl_bool *)result = truth > 0;
  return truth >= 0;
}

bool read_tuple(PyObject *given, converter *convert, size_t item_size, c_array *array) {
  if (given == Py_None)
    return true;
  const Py_ssize_t count = PyTuple_Size(given);
  if (count < 0)
    return false;
  char *items = PyMem_Calloc((size_t)count, item_size);
  if (!items) {
    PyErr_NoMemory();
    return false;
  }
  *array = (c_array){(size_t)count, items};
  for (Py_ssize_t i = 0; i < count; i++)
    if (!convert(PyTuple_GetItem(given, i), items + (size_t)i * item_size))
      return false;
  return true;
}

int to_ints(PyObject *given, void *result) {
  return read_tuple(given, to_int, sizeof(int), result);
}

int to_int64s(PyObject *given, void *result) {
  return read_tuple(given, to_int64, sizeof(int64_t), result);
}

int to_sizes(PyObject *given, void *result) {
  return read_tuple(given, to_size, sizeof(size_t), result);
}

int to_bools(PyObject *given, void *result) {
  return read_tuple(given, to_bool, sizeof(cl_bool), result);
}

int to_texts(PyObject *given, void *result) {
  return read_tuple(given, to_text, sizeof(const char *), result);
}

bool check_same_count(const c_array *first, const c_array *second) {
  if (first->count != second->count)
    PyErr_Format(PyExc_ValueError, "tuples of %zu and %zu entries must be equally long",
                 first->count, second->count);
  return first->count == second->count;
}

bool read_bytes(PyObject *given, size_t size, const void **bytes) {
  char *start = NULL;
  Py_ssize_t found = 0;
  if (PyBytes_AsStringAndSize(given, &start, &found) < 0)
    return false;
  if ((size_t)found != size) {
    PyErr_Format(PyExc_ValueError, "a value has %zd bytes, and needs %zu", found, size);
    return false;
  }
  *bytes = start;
  return true;
}

PyObject *tuple_of(const int64_t *numbers, size_t count) {
  PyObject *tuple = PyTuple_New((Py_ssize_t)count);
  for (size_t i = 0; tuple && i < count; i++) {
    PyObject *number = PyLong_FromLongLong(numbers[i]);
    if (!number || PyTuple_SetItem(tuple, (Py_ssize_t)i, number) < 0)
      Py_CLEAR(tuple);
  }
  return tuple;
}
