/* One device of one cl_context: its handles, its facts, and a queue of the library's own. That is
 * all that buffers, pinned memory and chains need. The caches on top of it belong to context.h. */
#ifndef CLMVI_RUNTIME_DEVICE_H
#define CLMVI_RUNTIME_DEVICE_H

#include "runtime/facts/facts.h"
#include "system/threads.h"

typedef struct clmvi_device {
  cl_context opencl; /* retained */
  cl_device_id id;
  clmvi_facts facts;

  clmvi_mutex lock;       /* guards the making of the queue */
  cl_command_queue queue; /* NULL until clmvi_device_queue is first called */
} clmvi_device;

/* Checks that `*id` is a device of `opencl`. If it is NULL, it becomes the only one. */
cl_int clmvi_device_resolve(cl_context opencl, cl_device_id *id);

void clmvi_device_init(clmvi_device *device, cl_context opencl, cl_device_id id,
                       const clmvi_facts *facts);

void clmvi_device_release(clmvi_device *device);

/* An in-order queue for work on the library's own memory. Nothing on it waits for the caller. */
cl_int clmvi_device_queue(clmvi_device *device, cl_command_queue *queue);

#endif
