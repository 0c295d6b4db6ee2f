/* Calls of the C library as Python makes them: without the GIL, and with exceptions for statuses.
 * Throughout the binding, a function that returns false or NULL has set an exception. */
#ifndef CLMOVE_BINDING_ERRORS_H
#define CLMOVE_BINDING_ERRORS_H

#include <Python.h>
#include <clmove/clmove.h>
#include <stdbool.h>

/* Whether a call that returns a status has succeeded. Other threads run meanwhile, so its arguments
 * must not use Python's API, and what they point to must not change. */
#define WITHOUT_GIL(call) (drop_gil(), retake_gil(call))

void drop_gil(void);
bool retake_gil(cl_int status);

/* The result of a function that has no value. */
PyObject *none_if(bool succeeded);

/* `from module import name` */
PyObject *import_name(const char *module, const char *name);

/* An exception on its way to the other ranks, where it becomes a like one. */
typedef struct refusal {
  cl_int status;
  const char *sentence;
  PyObject *owner; /* of the sentence, or NULL; the caller releases it */
} refusal;

/* A converter for "O&". */
int to_refusal(PyObject *error, void *result);

#endif
