/* Looks up the classes of PyOpenCL and NumPy, and the names of their attributes. */
#include "foreign.h"

struct foreign foreign;
struct attribute attribute;

static bool import_class(PyTypeObject **type, const char *module, const char *name) {
  *type = (PyTypeObject *)import_name(module, name);
  return *type != NULL;
}

static bool import_classes(void) {
  return import_class(&foreign.device_array, "pyopencl.array", "Array") &&
         import_class(&foreign.memory_object, "pyopencl", "MemoryObjectHolder") &&
         import_class(&foreign.queue, "pyopencl", "CommandQueue") &&
         import_class(&foreign.event, "pyopencl", "Event") &&
         import_class(&foreign.nanny_event, "pyopencl", "NannyEvent") &&
         import_class(&foreign.host_array, "numpy", "ndarray") &&
         import_class(&foreign.host_scalar, "numpy", "generic");
}

static bool intern_attributes(void) {
  const struct {
    PyObject **name;
    const char *text;
  } names[] = {{&attribute.dtype, "dtype"},
               {&attribute.shape, "shape"},
               {&attribute.strides, "strides"},
               {&attribute.base_data, "base_data"},
               {&attribute.context, "context"},
               {&attribute.events, "events"},
               {&attribute.offset, "offset"},
               {&attribute.array_struct, "__array_struct__"},
               {&attribute.base, "base"},
               {&attribute.hasobject, "hasobject"},
               {&attribute.isnative, "isnative"},
               {&attribute.itemsize, "itemsize"},
               {&attribute.kind, "kind"},
               {&attribute.command_execution_status, "command_execution_status"},
               {&attribute.command_queue, "command_queue"},
               {&attribute.flush, "flush"},
               {&attribute.int_ptr, "int_ptr"},
               {&attribute.name, "__name__"}};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    *names[i].name = PyUnicode_InternFromString(names[i].text);
    if (!*names[i].name)
      return false;
  }
  return true;
}

bool import_foreign(void) {
  if (!import_classes() || !intern_attributes())
    return false;
  foreign.event_from_int_ptr = PyObject_GetAttrString((PyObject *)foreign.event, "from_int_ptr");
  return foreign.event_from_int_ptr != NULL;
}

bool read_attribute(PyObject *object, PyObject *name, converter *convert, void *result) {
  PyObject *value = PyObject_GetAttr(object, name);
  const bool converted = value && convert(value, result);
  Py_XDECREF(value);
  return converted;
}

int to_queue(PyObject *given, void *result) {
  if (!PyObject_TypeCheck(given, foreign.queue))
    return refuse_class("queue", "must be a pyopencl.CommandQueue, not", given);
  return read_attribute(given, attribute.int_ptr, to_address, result);
}

bool refuse_class(const char *subject, const char *words, PyObject *given) {
  PyObject *name = PyObject_GetAttr((PyObject *)Py_TYPE(given), attribute.name);
  if (name)
    PyErr_Format(PyExc_TypeError, "%s %s %S", subject, words, name);
  Py_XDECREF(name);
  return false;
}
