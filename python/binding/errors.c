/* Turns the library's statuses into exceptions. */
#include "errors.h"

#include <string.h>

/* These carry exceptions of Python's own to the other ranks. No call of C has a positive status. */
enum { STATUS_RAISED = 1, STATUS_INTERRUPTED = 2 };

static _Thread_local PyThreadState *suspended;

PyObject *import_name(const char *module, const char *name) {
  PyObject *imported = PyImport_ImportModule(module);
  PyObject *found = imported ? PyObject_GetAttrString(imported, name) : NULL;
  Py_XDECREF(imported);
  return found;
}

static PyObject *error_class(void) { return import_name("clmove._errors", "Error"); }

/* The built-in exception for a status, or NULL if that is a clmove.Error. */
static PyObject *builtin_for(cl_int status) {
  switch (status) {
  case STATUS_INTERRUPTED:
    return PyExc_KeyboardInterrupt;
  case CLMV_ERROR_INDEX:
    return PyExc_IndexError;
  case CLMV_ERROR_TYPE:
    return PyExc_TypeError;
  case CLMV_ERROR_MPI:
    return NULL;
  default:
    /* clmove's own codes count down from here, and the remaining ones blame an argument. */
    return status <= CLMV_ERROR_ARGUMENT ? PyExc_ValueError : NULL;
  }
}

static void raise_error(PyObject *message, cl_int status) {
  PyObject *kind = error_class();
  PyObject *error = kind ? PyObject_CallFunction(kind, "Oi", message, status) : NULL;
  if (error)
    PyErr_SetObject(kind, error);
  Py_XDECREF(error);
  Py_XDECREF(kind);
}

void drop_gil(void) { suspended = PyEval_SaveThread(); }

bool retake_gil(cl_int status) {
  PyEval_RestoreThread(suspended);
  if (status == CL_SUCCESS)
    return true;
  const char *sentence = clmv_last_error();
  PyObject *message = PyUnicode_DecodeUTF8(sentence, (Py_ssize_t)strlen(sentence), "replace");
  if (!message)
    return false;
  if (builtin_for(status))
    PyErr_SetObject(builtin_for(status), message);
  else
    raise_error(message, status);
  Py_DECREF(message);
  return false;
}

/* Not Py_RETURN_NONE: in the headers of Python 3.12 it takes no reference, which 3.10 needs. */
PyObject *none_if(bool succeeded) { return succeeded ? Py_NewRef(Py_None) : NULL; }

/* Leaves `status` alone unless it is a clmove.Error. */
static bool read_own_status(PyObject *error, cl_int *status) {
  PyObject *kind = error_class();
  if (kind && PyErr_GivenExceptionMatches(error, kind)) {
    PyObject *own = PyObject_GetAttrString(error, "status");
    if (own)
      PyArg_Parse(own, "i", status);
    Py_XDECREF(own);
  }
  Py_XDECREF(kind);
  return !PyErr_Occurred();
}

/* The exception's name is left out if the status tells it. */
static PyObject *sentence_of(PyObject *error, bool has_status) {
  PyObject *text = has_status ? PyObject_Str(error) : PyObject_Repr(error);
  if (text && PyUnicode_GetLength(text) == 0) {
    Py_DECREF(text);
    text = PyObject_Repr(error);
  }
  PyObject *sentence = text ? PyUnicode_AsEncodedString(text, "utf-8", "replace") : NULL;
  Py_XDECREF(text);
  return sentence;
}

int to_refusal(PyObject *error, void *result) {
  static const cl_int builtins[] = {CLMV_ERROR_INDEX, CLMV_ERROR_TYPE, CLMV_ERROR_ARGUMENT,
                                    STATUS_INTERRUPTED};
  refusal *self = result;
  *self = (refusal){.status = CL_SUCCESS};
  for (size_t i = 0; i < sizeof builtins / sizeof *builtins && self->status == CL_SUCCESS; i++)
    if (PyErr_GivenExceptionMatches(error, builtin_for(builtins[i])))
      self->status = builtins[i];
  if (!read_own_status(error, &self->status))
    return false;
  self->owner = sentence_of(error, self->status != CL_SUCCESS);
  if (!self->owner)
    return false;
  self->sentence = PyBytes_AsString(self->owner);
  if (self->status == CL_SUCCESS)
    self->status = STATUS_RAISED;
  return true;
}
