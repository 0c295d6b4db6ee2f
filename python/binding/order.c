/* Gathers the events that a call waits for, and records the call's own with its arrays. */
#include "order.h"

#include "foreign.h"

static PyTypeObject *order_class;

/* ---- Before the call ---- */

static bool has_status(PyObject *event, long wanted, bool *has) {
  PyObject *status = PyObject_GetAttr(event, attribute.command_execution_status);
  *has = status && PyLong_AsLong(status) == wanted;
  Py_XDECREF(status);
  return !PyErr_Occurred();
}

/* A command may never start, unless its queue is flushed. A user event has none. */
static bool flush_queue_of(PyObject *event) {
  bool is_queued = false;
  if (!has_status(event, CL_QUEUED, &is_queued))
    return false;
  if (!is_queued)
    return true;
  PyObject *queue = PyObject_GetAttr(event, attribute.command_queue);
  if (queue && queue != Py_None)
    Py_XDECREF(PyObject_CallMethodObjArgs(queue, attribute.flush, NULL));
  Py_XDECREF(queue);
  return !PyErr_Occurred();
}

static bool is_on_queue(cl_event event, cl_command_queue queue) {
  cl_command_queue own = NULL;
  clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &own, NULL);
  return own == queue;
}

/* Adds an event to those awaited, and flushes its queue unless that is `exempt`. */
static bool await(order *self, PyObject *event, cl_command_queue exempt) {
  if (event == self->latest)
    return true;
  Py_XDECREF(self->latest);
  self->latest = Py_NewRef(event);
  PyObject *address = PyObject_GetAttr(event, attribute.int_ptr);
  cl_event command = NULL;
  const bool is_added = address && to_address(address, &command) &&
                        PyDict_SetItem(self->awaited, address, event) == 0;
  Py_XDECREF(address);
  return is_added && ((exempt && is_on_queue(command, exempt)) || flush_queue_of(event));
}

static bool await_given(order *self, PyObject *wait_for) {
  if (wait_for == Py_None)
    return true;
  if (PyObject_TypeCheck(wait_for, foreign.event)) {
    PyErr_SetString(PyExc_TypeError, "wait_for must be a list of events, not one event");
    return false;
  }
  if (!PyType_GetSlot(Py_TYPE(wait_for), Py_tp_iter) && !PySequence_Check(wait_for))
    return refuse_class("wait_for", "must be a list of events, not", wait_for);
  PyObject *events = PySequence_Tuple(wait_for);
  bool ok = events != NULL;
  for (Py_ssize_t i = 0; ok && i < PyTuple_Size(events); i++) {
    PyObject *event = PyTuple_GetItem(events, i);
    if (PyObject_TypeCheck(event, foreign.event))
      ok = await(self, event, NULL);
    else
      ok = refuse_class("wait_for", "must hold pyopencl.Event, not", event);
  }
  Py_XDECREF(events);
  return ok;
}

/* It reads a copy of the list, which other threads may change during a flush. */
static bool await_list(order *self, PyObject *list) {
  PyObject *events = PySequence_Tuple(list);
  bool ok = events && PyList_Append(self->lists, list) == 0;
  for (Py_ssize_t i = 0; ok && i < PyTuple_Size(events); i++)
    ok = await(self, PyTuple_GetItem(events, i), self->queue);
  Py_XDECREF(events);
  return ok;
}

/* Slices share the list of their parent. Looking at a few of the latest lists finds nearly all
 * that repeat, and one that is taken twice only costs time. */
static bool is_recent(const order *self, PyObject *list) {
  enum { RECENT_LISTS = 4 };
  const Py_ssize_t count = PyList_Size(self->lists);
  for (Py_ssize_t age = 1; age <= RECENT_LISTS && age <= count; age++)
    if (PyList_GetItem(self->lists, count - age) == list)
      return true;
  return false;
}

static bool await_arrays(order *self, PyObject *arrays) {
  bool ok = true;
  for (Py_ssize_t i = 0; ok && i < PyList_Size(arrays); i++) {
    PyObject *list = PyObject_GetAttr(PyList_GetItem(arrays, i), attribute.events);
    if (list && !PyList_Check(list))
      ok = refuse_class("the events of an array", "must be a list, not", list);
    else
      ok = list && (is_recent(self, list) || await_list(self, list));
    Py_XDECREF(list);
  }
  return ok;
}

static bool make_wait_list(order *self) {
  const Py_ssize_t count = PyDict_Size(self->awaited);
  if (count == 0)
    return true;
  self->wait_list = PyMem_Malloc((size_t)count * sizeof(cl_event));
  if (!self->wait_list) {
    PyErr_NoMemory();
    return false;
  }
  PyObject *address = NULL;
  for (Py_ssize_t place = 0; PyDict_Next(self->awaited, &place, &address, NULL);)
    self->wait_list[self->wait_count++] = PyLong_AsVoidPtr(address);
  return true;
}

static bool fill_in(order *self, PyObject *queue, PyObject *arrays, PyObject *wait_for) {
  self->queue_object = Py_NewRef(queue);
  self->awaited = PyDict_New();
  self->lists = self->awaited ? PyList_New(0) : NULL;
  return self->lists && to_queue(queue, &self->queue) && await_given(self, wait_for) &&
         await_arrays(self, arrays) && make_wait_list(self);
}

PyObject *new_order(PyObject *queue, PyObject *arrays, PyObject *wait_for) {
  PyObject *self = PyType_GenericAlloc(order_class, 0);
  if (self && !fill_in((order *)self, queue, arrays, wait_for))
    Py_CLEAR(self);
  return self;
}

/* ---- After the call ---- */

/* Whether an old event can leave its list, since the new one has waited for it. */
static bool is_superseded(const order *self, PyObject *event, bool *superseded) {
  *superseded = event == self->latest;
  if (!*superseded) {
    PyObject *address = PyObject_GetAttr(event, attribute.int_ptr);
    const int is_awaited = address ? PyDict_Contains(self->awaited, address) : -1;
    Py_XDECREF(address);
    if (is_awaited < 0)
      return false;
    *superseded = is_awaited;
  }
  /* PyOpenCL's transfers keep their host array alive by a NannyEvent, and dropping one waits. */
  if (*superseded && PyObject_TypeCheck(event, foreign.nanny_event))
    return has_status(event, CL_COMPLETE, superseded);
  return true;
}

static bool is_at(PyObject *list, Py_ssize_t index, PyObject *event) {
  return index < PyList_Size(list) && PyList_GetItem(list, index) == event;
}

/* Array.add_event would keep the list short by blocking on old events. Whenever Python's code runs
 * here, another thread may change the list, so an event leaves only if it is still in its place. */
static bool record(const order *self, PyObject *list, PyObject *done) {
  const Py_ssize_t old_count = PyList_Size(list);
  if (old_count > 0 && is_at(list, old_count - 1, done))
    return true;
  /* In a loop of calls, the list holds nothing but the event of the one before. */
  if (old_count == 1 && is_at(list, 0, self->latest) && Py_TYPE(self->latest) == foreign.event)
    return PyList_SetItem(list, 0, Py_NewRef(done)) == 0;
  bool ok = PyList_Append(list, done) == 0;
  for (Py_ssize_t i = old_count - 1; ok && i >= 0 && i < PyList_Size(list); i--) {
    PyObject *event = Py_NewRef(PyList_GetItem(list, i));
    bool superseded = false;
    ok = is_superseded(self, event, &superseded);
    if (ok && superseded && is_at(list, i, event))
      ok = PyList_SetSlice(list, i, i + 1, NULL) == 0;
    Py_DECREF(event);
  }
  return ok;
}

PyObject *conclude(const order *self, cl_event event) {
  PyObject *address = PyLong_FromVoidPtr(event);
  PyObject *retain = Py_False;
  PyObject *done =
      address ? PyObject_CallFunctionObjArgs(foreign.event_from_int_ptr, address, retain, NULL)
              : NULL;
  Py_XDECREF(address);
  if (!done)
    clReleaseEvent(event);
  for (Py_ssize_t i = 0; done && i < PyList_Size(self->lists); i++)
    if (!record(self, PyList_GetItem(self->lists, i), done))
      Py_CLEAR(done);
  return done;
}

/* ---- The class ---- */

static PyObject *create(PyTypeObject *Py_UNUSED(type), PyObject *arguments,
                        PyObject *Py_UNUSED(keywords)) {
  PyObject *queue = NULL, *arrays = NULL, *wait_for = NULL;
  if (!PyArg_ParseTuple(arguments, "OO!O", &queue, &PyList_Type, &arrays, &wait_for))
    return NULL;
  return new_order(queue, arrays, wait_for);
}

static void destroy(PyObject *object) {
  order *self = (order *)object;
  PyMem_Free(self->wait_list);
  Py_XDECREF(self->latest);
  Py_XDECREF(self->lists);
  Py_XDECREF(self->awaited);
  Py_XDECREF(self->queue_object);
  free_instance(object);
}

static PyObject *events(PyObject *self, PyObject *Py_UNUSED(none)) {
  return PyDict_Values(((order *)self)->awaited);
}

bool add_order(PyObject *module) {
  static PyMethodDef methods[] = {BARE_METHOD(events), {0}};
  PyType_Slot slots[] = {
      {Py_tp_new, create}, {Py_tp_dealloc, destroy}, {Py_tp_methods, methods}, {0}};
  order_class = add_class(module, "clmove._native.Order", sizeof(order), slots);
  return order_class != NULL;
}

int to_order(PyObject *given, void *result) {
  *(const order **)result = (const order *)given;
  return check_class(given, order_class);
}
