/* The class Plan: a clmv_plan. */
#include "objects.h"
#include "options.h"
#include "order.h"

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
  clmv_context context = NULL;
  clmv_plan_options options = {.struct_size = sizeof options};
  clmv_plan plan = NULL;
  PyObject *self = PyType_GenericAlloc(type, 0);
  const bool created =
      self &&
      PyArg_ParseTuple(arguments, "O&iiiO&", to_context, &context, &options.route,
                       &options.device_shape, &options.transfer, to_size, &options.staging_bytes) &&
      WITHOUT_GIL(clmv_plan_create(context, &options, &plan));
  return adopt_handle(self, created, plan);
}

static PyObject *release(PyObject *self, PyObject *Py_UNUSED(none)) {
  clmv_plan plan = take_handle(self);
  return none_if(WITHOUT_GIL(clmv_plan_release(plan)));
}

static PyObject *add_move(PyObject *self, PyObject *arguments) {
  move_arguments part;
  return none_if(
      PyArg_ParseTuple(arguments, "O&", to_move, &part) &&
      WITHOUT_GIL(clmv_plan_add_move(pointer_of(self), part.dst, part.src, &part.options)));
}

static PyObject *add_fill(PyObject *self, PyObject *arguments) {
  const clmv_view *dst = NULL;
  PyObject *given = NULL;
  const void *value = NULL;
  return none_if(PyArg_ParseTuple(arguments, "O&O", to_view, &dst, &given) &&
                 read_bytes(given, dst->element_size, &value) &&
                 WITHOUT_GIL(clmv_plan_add_fill(pointer_of(self), dst, value)));
}

static PyObject *build(PyObject *self, PyObject *Py_UNUSED(none)) {
  return none_if(WITHOUT_GIL(clmv_plan_build(pointer_of(self))));
}

static PyObject *run(PyObject *self, PyObject *arguments) {
  const order *place = NULL;
  cl_event event = NULL;
  if (!PyArg_ParseTuple(arguments, "O&", to_order, &place) ||
      !WITHOUT_GIL(clmv_enqueue_plan(pointer_of(self), place->queue, LINK(place, &event))))
    return NULL;
  return conclude(place, event);
}

static PyObject *rebind(PyObject *self, PyObject *arguments) {
  c_array to = {0}, from = {0};
  const bool is_rebound =
      PyArg_ParseTuple(arguments, "O&O&", to_views, &to, to_views, &from) &&
      check_same_count(&to, &from) &&
      WITHOUT_GIL(clmv_plan_rebind(pointer_of(self), to.count, to.items, from.items));
  PyMem_Free(to.items);
  PyMem_Free(from.items);
  return none_if(is_rebound);
}

static PyObject *check_indices(PyObject *self, PyObject *Py_UNUSED(none)) {
  return none_if(WITHOUT_GIL(clmv_plan_check_indices(pointer_of(self), NULL)));
}

static PyObject *info(PyObject *self, PyObject *Py_UNUSED(none)) {
  clmv_plan_info facts = {.struct_size = sizeof facts};
  if (!WITHOUT_GIL(clmv_plan_get_info(pointer_of(self), &facts)))
    return NULL;
  return Py_BuildValue("{s:n,s:n,s:n}", "launches", (Py_ssize_t)facts.launches, "transfers",
                       (Py_ssize_t)facts.transfers, "temporary_bytes",
                       (Py_ssize_t)facts.temporary_bytes);
}

static PyObject *explain(PyObject *self, PyObject *Py_UNUSED(none)) {
  const char *text = NULL;
  if (!WITHOUT_GIL(clmv_plan_explain(pointer_of(self), &text)))
    return NULL;
  return PyUnicode_FromString(text);
}

bool add_plan(PyObject *module) {
  static PyMethodDef methods[] = {BARE_METHOD(release),           METHOD(add_move, "part"),
                                  METHOD(add_fill, "dst, value"), BARE_METHOD(build),
                                  METHOD(run, "order"),           METHOD(rebind, "new, old"),
                                  BARE_METHOD(check_indices),     BARE_METHOD(info),
                                  BARE_METHOD(explain),           {0}};
  return add_handle_class(module, "clmove._native.Plan", sizeof(handle), create, methods) != NULL;
}
