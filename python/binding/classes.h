/* What the classes of the binding share: their tables of methods, and for most a handle of the C
 * library. python/clmove/_native.pyi has their types, and says what each method does. */
#ifndef CLMOVE_BINDING_CLASSES_H
#define CLMOVE_BINDING_CLASSES_H

#include "arguments.h"

/* Rows of a PyMethodDef table. The signature lets mypy's stubtest check the stub against them. */
#define METHOD(name, parameters)                                                                   \
  {#name, name, METH_VARARGS, #name "($self, " parameters ", /)\n--\n\n"}
#define BARE_METHOD(name) {#name, name, METH_NOARGS, #name "($self, /)\n--\n\n"}

/* Adds a class that cannot be derived from. `name` is a literal such as "clmove._native.Plan". */
PyTypeObject *add_class(PyObject *module, const char *name, size_t size, PyType_Slot *slots);

/* Frees an instance that holds nothing any more. */
void free_instance(PyObject *self);

/* Collecting one releases nothing, since only Python knows whether that is safe: it is not at
 * exit, in a forked child, or for MPI on another thread. */
typedef struct handle {
  PyObject ob_base;
  void *pointer; /* NULL once it is released, which the C library refuses */
} handle;

static inline void *pointer_of(PyObject *self) { return ((handle *)self)->pointer; }

/* Adds a class whose instances begin with a handle, and are true until they are released. */
PyTypeObject *add_handle_class(PyObject *module, const char *name, size_t size, newfunc create,
                               PyMethodDef *methods);

/* Gives a new instance its handle and returns it, or drops it if no handle was `created`. */
PyObject *adopt_handle(PyObject *self, bool created, void *pointer);

/* Leaves the instance released, and returns what the C library has yet to release. */
void *take_handle(PyObject *self);

/* The body of a converter that takes an instance of `type` to its handle. */
int read_handle(PyObject *given, PyTypeObject *type, void *result);

/* Raises a TypeError unless `given` is an instance of `type`. */
bool check_class(PyObject *given, PyTypeObject *type);

#endif
