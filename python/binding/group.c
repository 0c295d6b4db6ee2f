/* The class Group: a clmv_halo_group. A call takes an Order for each block, and returns an event
 * for each. */
#include "objects.h"
#include "options.h"
#include "order.h"

typedef struct group_object {
  handle base;
  size_t block_count;
} group_object;

static int to_halos(PyObject *given, void *result) {
  return read_tuple(given, to_halo, sizeof(clmv_halo), result);
}

static int to_orders(PyObject *given, void *result) {
  return read_tuple(given, to_order, sizeof(const order *), result);
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
  c_array halos = {0};
  clmv_halo_group group = NULL;
  PyObject *self = PyType_GenericAlloc(type, 0);
  const bool created = self && PyArg_ParseTuple(arguments, "O&", to_halos, &halos) &&
                       WITHOUT_GIL(clmv_halo_group_create(halos.count, halos.items, &group));
  PyMem_Free(halos.items);
  if (created)
    ((group_object *)self)->block_count = halos.count;
  return adopt_handle(self, created, group);
}

static PyObject *release(PyObject *self, PyObject *Py_UNUSED(none)) {
  clmv_halo_group group = take_handle(self);
  return none_if(WITHOUT_GIL(clmv_halo_group_release(group)));
}

/* The orders of one call, as the C library takes them. */
typedef struct joint_order {
  c_array orders;
  cl_command_queue *queues;
  cl_uint wait_count;
  cl_event *wait_list; /* those of all blocks, one after another */
  cl_event *events;
} joint_order;

static bool join(joint_order *joint, PyObject *self) {
  const size_t count = ((group_object *)self)->block_count;
  if (!check_same_count(&joint->orders, &(c_array){.count = count}))
    return false;
  const order *const *orders = joint->orders.items;
  size_t awaited = 0;
  for (size_t block = 0; block < count; block++)
    awaited += orders[block]->wait_count;
  joint->queues = PyMem_Calloc(count, sizeof(cl_command_queue));
  joint->events = PyMem_Calloc(count, sizeof(cl_event));
  joint->wait_list = awaited > 0 ? PyMem_Calloc(awaited, sizeof(cl_event)) : NULL;
  if (!joint->queues || !joint->events || (awaited > 0 && !joint->wait_list)) {
    PyErr_NoMemory();
    return false;
  }
  for (size_t block = 0; block < count; block++) {
    joint->queues[block] = orders[block]->queue;
    for (cl_uint i = 0; joint->wait_list && i < orders[block]->wait_count; i++)
      joint->wait_list[joint->wait_count++] = orders[block]->wait_list[i];
  }
  return true;
}

/* It takes over every event, also after a failure. */
static PyObject *conclude_all(const joint_order *joint) {
  const order *const *orders = joint->orders.items;
  PyObject *events = PyList_New((Py_ssize_t)joint->orders.count);
  for (size_t block = 0; block < joint->orders.count; block++) {
    if (!events) {
      clReleaseEvent(joint->events[block]);
      continue;
    }
    PyObject *done = conclude(orders[block], joint->events[block]);
    if (!done || PyList_SetItem(events, (Py_ssize_t)block, done) < 0)
      Py_CLEAR(events);
  }
  return events;
}

static PyObject *finish(joint_order *joint, bool is_enqueued) {
  PyObject *events = is_enqueued ? conclude_all(joint) : NULL;
  PyMem_Free(joint->orders.items);
  PyMem_Free(joint->queues);
  PyMem_Free(joint->wait_list);
  PyMem_Free(joint->events);
  return events;
}

typedef cl_int exchange_call(clmv_halo_group, const cl_command_queue *, const clmv_halo_selection *,
                             cl_uint, const cl_event *, cl_event *);

static PyObject *exchange(exchange_call *call, PyObject *self, PyObject *arguments) {
  joint_order joint = {0};
  selection part = {0};
  const bool is_enqueued =
      PyArg_ParseTuple(arguments, "O&O&", to_orders, &joint.orders, to_selection, &part) &&
      join(&joint, self) &&
      WITHOUT_GIL(call(pointer_of(self), joint.queues, &part.chosen, LINK(&joint, joint.events)));
  PyMem_Free(part.fields.items);
  return finish(&joint, is_enqueued);
}

static PyObject *update(PyObject *self, PyObject *arguments) {
  return exchange(clmv_enqueue_halo_group_update, self, arguments);
}

static PyObject *begin(PyObject *self, PyObject *arguments) {
  return exchange(clmv_enqueue_halo_group_begin, self, arguments);
}

static PyObject *accumulate(PyObject *self, PyObject *arguments) {
  return exchange(clmv_enqueue_halo_group_accumulate, self, arguments);
}

static PyObject *end(PyObject *self, PyObject *arguments) {
  joint_order joint = {0};
  const bool is_enqueued = PyArg_ParseTuple(arguments, "O&", to_orders, &joint.orders) &&
                           join(&joint, self) &&
                           WITHOUT_GIL(clmv_enqueue_halo_group_end(pointer_of(self), joint.queues,
                                                                   LINK(&joint, joint.events)));
  return finish(&joint, is_enqueued);
}

bool add_group(PyObject *module) {
  static PyMethodDef methods[] = {BARE_METHOD(release),
                                  METHOD(update, "orders, selection"),
                                  METHOD(begin, "orders, selection"),
                                  METHOD(accumulate, "orders, selection"),
                                  METHOD(end, "orders"),
                                  {0}};
  return add_handle_class(module, "clmove._native.Group", sizeof(group_object), create, methods) !=
         NULL;
}
