/* Makes the most frequent small calls without going back to Python. */
#include "plain.h"

#include "arrays.h"
#include "foreign.h"
#include "order.h"
#include "view.h"

/* The questions here are answered as Python's own are: 1, 0, or -1 with an exception. */

static int have_equal(PyObject *name, PyObject *dst, PyObject *src) {
  PyObject *first = PyObject_GetAttr(dst, name);
  PyObject *second = first ? PyObject_GetAttr(src, name) : NULL;
  int equal = -1;
  /* An array that was made from a buffer has no context of its own. */
  if (second && (first == Py_None || second == Py_None))
    equal = 0;
  else if (second)
    equal = PyObject_RichCompareBool(first, second, Py_EQ);
  Py_XDECREF(first);
  Py_XDECREF(second);
  return equal;
}

/* Sets the two zeroed views if the copy is plain. */
static int is_plain(PyObject *dst, PyObject *src, clmv_view *target, clmv_view *source) {
  if (!read_array(dst, "dst", target) || !read_array(src, "src", source)) {
    /* Python knows more kinds of array, and refuses the others in the same words. */
    if (!PyErr_ExceptionMatches(PyExc_TypeError))
      return -1;
    PyErr_Clear();
    return 0;
  }
  int answer = have_equal(attribute.dtype, dst, src);
  if (answer > 0 && !is_on_device(dst))
    answer = is_freely_writeable(dst);
  else if (answer > 0 && is_on_device(src))
    answer = have_equal(attribute.context, dst, src);
  return answer > 0 ? broadcast_view(source, target) : answer;
}

static PyObject *plain_views(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *dst = NULL, *src = NULL;
  if (!PyArg_ParseTuple(arguments, "OO", &dst, &src))
    return NULL;
  clmv_view target = {0}, source = {0};
  const int answer = is_plain(dst, src, &target, &source);
  if (answer <= 0)
    return none_if(answer == 0);
  return Py_BuildValue("NN", wrap_view(&target), wrap_view(&source));
}

static int to_type(PyObject *dtype, void *view) { return read_type(dtype, view); }

/* The view of a field's destination, or None if it has none that is plain. */
static PyObject *destination_of(PyObject *array) {
  clmv_view view = {0};
  if (!array || !is_on_device(array))
    return none_if(!PyErr_Occurred());
  if (read_array(array, "out", &view) && read_attribute(array, attribute.dtype, to_type, &view))
    return wrap_view(&view);
  if (PyErr_ExceptionMatches(PyExc_TypeError) || PyErr_ExceptionMatches(PyExc_ValueError))
    PyErr_Clear();
  return none_if(!PyErr_Occurred());
}

static PyObject *plain_destinations(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *fields = NULL, *out = NULL;
  if (!PyArg_ParseTuple(arguments, "O!O", &PyTuple_Type, &fields, &out))
    return NULL;
  if (!PyDict_CheckExact(out))
    return Py_NewRef(Py_None);
  PyObject *views = PyTuple_New(PyTuple_Size(fields));
  Py_ssize_t plain_count = 0;
  for (Py_ssize_t i = 0; views && i < PyTuple_Size(fields); i++) {
    PyObject *array = Py_XNewRef(PyDict_GetItemWithError(out, PyTuple_GetItem(fields, i)));
    PyObject *view = destination_of(array);
    Py_XDECREF(array);
    plain_count += view != Py_None;
    if (!view || PyTuple_SetItem(views, i, view) < 0)
      Py_CLEAR(views);
  }
  if (!views || (plain_count > 0 && plain_count == PyDict_Size(out)))
    return views;
  Py_DECREF(views);
  return Py_NewRef(Py_None);
}

/* A host array may be pinned, unless the chain of its bases ends in one that NumPy allocated. */
static int is_unpinned(PyObject *array) {
  PyObject *owner = Py_NewRef(array);
  while (owner && PyObject_TypeCheck(owner, foreign.host_array)) {
    PyObject *base = PyObject_GetAttr(owner, attribute.base);
    Py_DECREF(owner);
    owner = base;
  }
  if (!owner)
    return -1;
  const bool unpinned = owner == array || owner == Py_None;
  Py_DECREF(owner);
  return unpinned;
}

static PyObject *order_for(PyObject *queue, PyObject *dst, PyObject *src, PyObject *wait_for) {
  PyObject *arrays = PyList_New(0);
  const bool is_listed = arrays && (!is_on_device(dst) || PyList_Append(arrays, dst) == 0) &&
                         (!is_on_device(src) || PyList_Append(arrays, src) == 0);
  PyObject *place = is_listed ? new_order(queue, arrays, wait_for) : NULL;
  Py_XDECREF(arrays);
  return place;
}

static PyObject *enqueue(clmv_context context, const order *place, const clmv_view *dst,
                         const clmv_view *src) {
  cl_event event = NULL;
  if (!WITHOUT_GIL(clmv_enqueue_copy(context, place->queue, dst, src, LINK(place, &event))))
    return NULL;
  return conclude(place, event);
}

PyObject *copy_if_plain(clmv_context context, PyObject *queue, PyObject *dst, PyObject *src,
                        PyObject *wait_for) {
  clmv_view target = {0}, source = {0};
  int answer = is_unpinned(dst);
  if (answer > 0)
    answer = is_unpinned(src);
  if (answer > 0)
    answer = is_plain(dst, src, &target, &source);
  if (answer <= 0)
    return none_if(answer == 0);
  PyObject *place = order_for(queue, dst, src, wait_for);
  if (!place)
    return NULL;
  PyObject *done = enqueue(context, (const order *)place, &target, &source);
  Py_DECREF(place);
  return done;
}

bool add_plain_forms(PyObject *module) {
  static PyMethodDef functions[] = {
      METHOD(plain_views, "dst, src"), METHOD(plain_destinations, "fields, out"), {0}};
  return PyModule_AddFunctions(module, functions) == 0;
}
