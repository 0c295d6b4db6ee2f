/* The class Order: the place of one call among the commands around it. That is its queue, the
 * events that it waits for, and the lists of events that get its own.
 *
 * Making an order can fail, and a rank must know whether it has failed before a collective call or
 * in it. So Python makes the order first, and gives it to the call. */
#ifndef CLMOVE_BINDING_ORDER_H
#define CLMOVE_BINDING_ORDER_H

#include "classes.h"

typedef struct order {
  PyObject ob_base;
  cl_command_queue queue;
  cl_uint wait_count;
  cl_event *wait_list;

  /* The rest is private. */
  PyObject *queue_object; /* keeps `queue` valid */
  PyObject *awaited;      /* a dict from int_ptr to pyopencl.Event, which keeps `wait_list` valid */
  PyObject *lists;        /* a list of the `events` of the call's arrays */
  PyObject *latest;       /* the awaited event that was met last, or NULL. Arrays often share it. */
} order;

/* The wait list of an enqueue call, and the place for its event. */
#define LINK(order, event) (order)->wait_count, (order)->wait_list, (event)

bool add_order(PyObject *module);

/* `arrays` is a list of objects that have `events`. */
PyObject *new_order(PyObject *queue, PyObject *arrays, PyObject *wait_for);

/* A converter for "O&", to a pointer to the object. */
int to_order(PyObject *given, void *result);

/* Takes over the event of a call that has waited for the whole wait list, and adds it to the lists.
 * Sources get it too, so that whoever overwrites one next waits until it has been read. Returns it
 * as a pyopencl.Event. */
PyObject *conclude(const order *self, cl_event event);

#endif
