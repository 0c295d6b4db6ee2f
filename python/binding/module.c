/* The module clmove._native: its classes, and the constants and names of the C library. */
#include "foreign.h"
#include "objects.h"
#include "order.h"
#include "plain.h"
#include "view.h"

/* The name of an enum's value, or NULL beyond the last. */
typedef const char *namer(int value);

static const char *operation_name(int value) { return clmv_operation_name((clmv_operation)value); }
static const char *reduction_name(int value) { return clmv_reduction_name((clmv_reduction)value); }
static const char *route_name(int value) { return clmv_route_name((clmv_route)value); }
static const char *transfer_name(int value) { return clmv_transfer_name((clmv_transfer)value); }
static const char *rule_name(int value) { return clmv_rule_name((clmv_rule)value); }
static const char *schedule_name(int value) { return clmv_schedule_name((clmv_schedule)value); }

static const char *device_shape_name(int value) {
  switch ((clmv_device_shape)value) {
  case CLMV_DEVICE_SHAPE_AUTO:
    return "auto";
  case CLMV_DEVICE_SHAPE_GPU:
    return "gpu";
  case CLMV_DEVICE_SHAPE_CPU:
    return "cpu";
  }
  return NULL;
}

/* A tuple that has each name at the place of its value. */
static bool add_names(PyObject *module, const char *title, namer *name_of) {
  int count = 0;
  while (name_of(count))
    count++;
  PyObject *names = PyTuple_New(count);
  for (int value = 0; names && value < count; value++) {
    PyObject *name = PyUnicode_InternFromString(name_of(value));
    if (!name || PyTuple_SetItem(names, value, name) < 0)
      Py_CLEAR(names);
  }
  const bool is_added = names && PyModule_AddObjectRef(module, title, names) == 0;
  Py_XDECREF(names);
  return is_added;
}

static bool add_enums(PyObject *module) {
  return add_names(module, "OPERATIONS", operation_name) &&
         add_names(module, "REDUCTIONS", reduction_name) &&
         add_names(module, "ROUTES", route_name) && add_names(module, "TRANSFERS", transfer_name) &&
         add_names(module, "RULES", rule_name) && add_names(module, "SCHEDULES", schedule_name) &&
         add_names(module, "DEVICE_SHAPES", device_shape_name);
}

#define ADD_CONSTANT(module, name) (PyModule_AddIntConstant(module, #name, CLMV_##name) == 0)

static bool add_constants(PyObject *module) {
  return ADD_CONSTANT(module, MAX_AXES) && ADD_CONSTANT(module, MAX_GRID_AXES) &&
         ADD_CONSTANT(module, MAX_STENCIL_AXES) && ADD_CONSTANT(module, TYPE_OPAQUE) &&
         ADD_CONSTANT(module, NO_GHOSTS) && ADD_CONSTANT(module, STAGE_UPDATE) &&
         ADD_CONSTANT(module, STAGE_ACCUMULATE) && ADD_CONSTANT(module, STAGE_LAST) &&
         ADD_CONSTANT(module, ERROR_MPI);
}

static PyObject *version(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
  return PyUnicode_FromString(clmv_version());
}

static PyObject *kernel_header(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
  return PyUnicode_FromString(clmv_kernel_header());
}

static PyObject *wrap_svm(PyObject *Py_UNUSED(module), PyObject *arguments) {
  cl_context opencl = NULL;
  void *allocation = NULL;
  size_t bytes = 0;
  cl_mem buffer = NULL;
  if (!PyArg_ParseTuple(arguments, "O&O&O&", to_address, &opencl, to_address, &allocation, to_size,
                        &bytes) ||
      !WITHOUT_GIL(clmv_svm_wrap(opencl, 0, allocation, bytes, &buffer)))
    return NULL;
  return PyLong_FromVoidPtr(buffer);
}

PyMODINIT_FUNC PyInit__native(void) {
  static PyMethodDef functions[] = {BARE_METHOD(version),
                                    BARE_METHOD(kernel_header),
                                    METHOD(wrap_svm, "context, allocation, size"),
                                    {0}};
  static PyModuleDef definition = {.m_base = PyModuleDef_HEAD_INIT,
                                   .m_name = "clmove._native",
                                   .m_size = -1,
                                   .m_methods = functions};
  PyObject *module = import_foreign() ? PyModule_Create(&definition) : NULL;
  if (module &&
      !(add_enums(module) && add_constants(module) && add_view(module) && add_order(module) &&
        add_plain_forms(module) && add_context(module) && add_plan(module) && add_halo(module) &&
        add_group(module) && add_stencil(module) && add_redistribution(module)))
    Py_CLEAR(module);
  return module;
}
