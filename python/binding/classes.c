/* Makes the classes of the binding, and keeps their handles. */
#include "classes.h"

#include <string.h>

PyTypeObject *add_class(PyObject *module, const char *name, size_t size, PyType_Slot *slots) {
  PyType_Spec spec = {.name = name,
                      .basicsize = (int)size,
                      .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE,
                      .slots = slots};
  PyObject *type = PyType_FromSpec(&spec);
  if (type && PyModule_AddType(module, (PyTypeObject *)type) < 0)
    Py_CLEAR(type);
  return (PyTypeObject *)type;
}

void free_instance(PyObject *self) {
  PyObject *type = (PyObject *)Py_TYPE(self);
  PyObject_Free(self);
  Py_DECREF(type);
}

static int is_live(PyObject *self) { return pointer_of(self) != NULL; }

PyTypeObject *add_handle_class(PyObject *module, const char *name, size_t size, newfunc create,
                               PyMethodDef *methods) {
  PyType_Slot slots[] = {{Py_tp_new, create},
                         {Py_tp_dealloc, free_instance},
                         {Py_tp_methods, methods},
                         {Py_nb_bool, is_live},
                         {0}};
  return add_class(module, name, size, slots);
}

PyObject *adopt_handle(PyObject *self, bool created, void *pointer) {
  if (!created) {
    Py_XDECREF(self);
    return NULL;
  }
  ((handle *)self)->pointer = pointer;
  return self;
}

void *take_handle(PyObject *self) {
  void *pointer = pointer_of(self);
  ((handle *)self)->pointer = NULL;
  return pointer;
}

bool check_class(PyObject *given, PyTypeObject *type) {
  if (Py_TYPE(given) == type)
    return true;
  PyErr_Format(PyExc_TypeError, "expected %R, not %R", type, Py_TYPE(given));
  return false;
}

int read_handle(PyObject *given, PyTypeObject *type, void *result) {
  if (!check_class(given, type))
    return false;
  memcpy(result, &((handle *)given)->pointer, sizeof(void *));
  return true;
}
