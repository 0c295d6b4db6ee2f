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

static bool intern(PyObject **name, const char *text) {
  *name = PyUnicode_InternFromString(text);
  return *name != NULL;
}

static bool intern_attributes(void) {
  return intern(&attribute.array_struct, "__array_struct__") && intern(&attribute.base, "base") &&
         intern(&attribute.context, "context") && intern(&attribute.base_data, "base_data") &&
         intern(&attribute.dtype, "dtype") && intern(&attribute.events, "events") &&
         intern(&attribute.hasobject, "hasobject") && intern(&attribute.int_ptr, "int_ptr") &&
         intern(&attribute.itemsize, "itemsize") && intern(&attribute.offset, "offset") &&
         intern(&attribute.shape, "shape") && intern(&attribute.strides, "strides");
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
  PyObject *name = PyObject_GetAttrString((PyObject *)Py_TYPE(given), "__name__");
  if (name)
    PyErr_Format(PyExc_TypeError, "%s %s %S", subject, words, name);
  Py_XDECREF(name);
  return false;
}
