/* The class Redistribution: a clmv_redistribution, which clmove._native_mpi puts into a new one. */
#include "base/for_python.h"
#include "objects.h"
#include "options.h"
#include "order.h"

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
  return PyArg_ParseTuple(arguments, "") ? PyType_GenericAlloc(type, 0) : NULL;
}

static PyObject *release(PyObject *self, PyObject *Py_UNUSED(none)) {
  clmv_redistribution redistribution = take_handle(self);
  return none_if(WITHOUT_GIL(clmv_redistribution_release(redistribution)));
}

typedef cl_int enqueue_call(clmv_redistribution, cl_command_queue, cl_uint, const cl_event *,
                            cl_event *);

static PyObject *enqueue(enqueue_call *call, PyObject *self, PyObject *arguments) {
  const order *place = NULL;
  cl_event event = NULL;
  if (!PyArg_ParseTuple(arguments, "O&", to_order, &place) ||
      !WITHOUT_GIL(call(pointer_of(self), place->queue, LINK(place, &event))))
    return NULL;
  return conclude(place, event);
}

static PyObject *run(PyObject *self, PyObject *arguments) {
  return enqueue(clmv_enqueue_redistribution, self, arguments);
}

static PyObject *begin(PyObject *self, PyObject *arguments) {
  return enqueue(clmv_enqueue_redistribution_begin, self, arguments);
}

static PyObject *end(PyObject *self, PyObject *arguments) {
  return enqueue(clmv_enqueue_redistribution_end, self, arguments);
}

static PyObject *rebind(PyObject *self, PyObject *arguments) {
  c_array views = {0};
  bool is_rebound = PyArg_ParseTuple(arguments, "O&", to_views, &views) &&
                    check_same_count(&views, &(c_array){.count = 2});
  const clmv_view *const *both = views.items;
  is_rebound =
      is_rebound && WITHOUT_GIL(clmv_redistribution_rebind(pointer_of(self), both[0], both[1]));
  PyMem_Free(views.items);
  return none_if(is_rebound);
}

static PyObject *refuse(PyObject *self, PyObject *arguments) {
  refusal error = {0};
  const bool goes_on =
      PyArg_ParseTuple(arguments, "O&", to_refusal, &error) &&
      WITHOUT_GIL(clmv_impl_redistribution_refuse(pointer_of(self), error.status, error.sentence));
  Py_XDECREF(error.owner);
  return none_if(goes_on);
}

static PyObject *explain(PyObject *self, PyObject *Py_UNUSED(none)) {
  const char *text = NULL;
  if (!WITHOUT_GIL(clmv_redistribution_explain(pointer_of(self), &text)))
    return NULL;
  return PyUnicode_FromString(text);
}

bool add_redistribution(PyObject *module) {
  static PyMethodDef methods[] = {BARE_METHOD(release),    METHOD(run, "order"),
                                  METHOD(begin, "order"),  METHOD(end, "order"),
                                  METHOD(rebind, "views"), METHOD(refuse, "error"),
                                  BARE_METHOD(explain),    {0}};
  return add_handle_class(module, "clmove._native.Redistribution", sizeof(handle), create,
                          methods) != NULL;
}
