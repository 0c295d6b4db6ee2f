/* The class View. */
#include "view.h"

#include "arrays.h"

#include <string.h>
#include <structmember.h>

static PyTypeObject *view_class;

static clmv_view *view_of(PyObject *self) { return &((view_object *)self)->view; }

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
  PyObject *array = NULL;
  const char *name = NULL;
  PyObject *shape = NULL, *strides = NULL;
  if (!PyArg_ParseTuple(arguments, "Os|(OO)", &array, &name, &shape, &strides))
    return NULL;
  PyObject *self = PyType_GenericAlloc(type, 0);
  if (self && !read_array(array, name, view_of(self)))
    Py_CLEAR(self);
  if (self && shape && !read_axes(shape, strides, name, view_of(self)))
    Py_CLEAR(self);
  return self;
}

PyObject *wrap_view(const clmv_view *view) {
  PyObject *self = PyType_GenericAlloc(view_class, 0);
  if (self)
    memcpy(view_of(self), view, sizeof *view);
  return self;
}

/* Unlike clmv_view_broadcast, an assignment drops leading axes of length 1. */
bool broadcast_view(clmv_view *view, const clmv_view *target) {
  int64_t strides[CLMV_MAX_AXES] = {0};
  const int dropped = view->rank - target->rank; /* negative if axes are added */
  for (int own = 0; own < view->rank; own++) {
    if (view->shape[own] == 1)
      continue;
    const int axis = own - dropped;
    if (axis < 0 || view->shape[own] != target->shape[axis])
      return false;
    strides[axis] = view->strides[own];
  }
  view->rank = target->rank;
  memcpy(view->shape, target->shape, sizeof view->shape);
  memcpy(view->strides, strides, sizeof view->strides);
  return true;
}

static PyObject *broadcast(PyObject *self, PyObject *arguments) {
  PyObject *shape = NULL;
  clmv_view target = {0};
  if (!PyArg_ParseTuple(arguments, "O", &shape) || !read_shape(shape, "dst", &target))
    return NULL;
  return PyBool_FromLong(broadcast_view(view_of(self), &target));
}

static PyObject *set_type(PyObject *self, PyObject *arguments) {
  PyObject *dtype = NULL;
  return none_if(PyArg_ParseTuple(arguments, "O", &dtype) && read_type(dtype, view_of(self)));
}

static PyObject *as_bytes(PyObject *self, PyObject *Py_UNUSED(none)) {
  return PyBytes_FromStringAndSize((const char *)view_of(self), sizeof(clmv_view));
}

static PyObject *get_shape(PyObject *self, void *Py_UNUSED(closure)) {
  return tuple_of(view_of(self)->shape, (size_t)view_of(self)->rank);
}

static PyObject *get_strides(PyObject *self, void *Py_UNUSED(closure)) {
  return tuple_of(view_of(self)->strides, (size_t)view_of(self)->rank);
}

static PyObject *get_is_on_host(PyObject *self, void *Py_UNUSED(closure)) {
  return PyBool_FromLong(view_of(self)->host != NULL);
}

static PyObject *check_array(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *array = NULL;
  const char *name = NULL;
  return none_if(PyArg_ParseTuple(arguments, "Os", &array, &name) && check_movable(array, name));
}

static PyObject *type_of(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *dtype = NULL;
  clmv_view view = {0};
  if (!PyArg_ParseTuple(arguments, "O", &dtype) || !read_type(dtype, &view))
    return NULL;
  return PyLong_FromLong(view.type);
}

bool add_view(PyObject *module) {
  static PyMethodDef functions[] = {
      METHOD(check_array, "array, name"), METHOD(type_of, "dtype"), {0}};
  static PyMethodDef methods[] = {
      METHOD(broadcast, "shape"), METHOD(set_type, "dtype"), BARE_METHOD(as_bytes), {0}};
  static PyMemberDef members[] = {
      {.name = "offset", .type = T_LONGLONG, .offset = offsetof(view_object, view.offset)},
      {.name = "element_size",
       .type = T_PYSSIZET,
       .offset = offsetof(view_object, view.element_size)},
      {.name = "type", .type = T_INT, .offset = offsetof(view_object, view.type)},
      {.name = "swapped", .type = T_UINT, .offset = offsetof(view_object, view.swapped)},
      {0}};
  static PyGetSetDef properties[] = {{.name = "shape", .get = get_shape},
                                     {.name = "strides", .get = get_strides},
                                     {.name = "is_on_host", .get = get_is_on_host},
                                     {0}};
  PyType_Slot slots[] = {{Py_tp_new, create},        {Py_tp_dealloc, free_instance},
                         {Py_tp_methods, methods},   {Py_tp_members, members},
                         {Py_tp_getset, properties}, {0}};
  view_class = add_class(module, "clmove._native.View", sizeof(view_object), slots);
  return view_class && PyModule_AddFunctions(module, functions) == 0;
}

int to_view(PyObject *given, void *result) {
  if (!check_class(given, view_class))
    return false;
  *(const clmv_view **)result = view_of(given);
  return true;
}

int to_view_or_null(PyObject *given, void *result) {
  *(const clmv_view **)result = NULL;
  return given == Py_None || to_view(given, result);
}

int to_views(PyObject *given, void *result) {
  return read_tuple(given, to_view_or_null, sizeof(const clmv_view *), result);
}
