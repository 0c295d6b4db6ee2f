/* Asks about events and waits for them, in ways that hold on every driver when a command fails. */
#ifndef CLMVI_RUNTIME_EVENTS_H
#define CLMVI_RUNTIME_EVENTS_H

#include "runtime/device.h"

/* Checks a wait list whose events may belong to the cl_context of either device. */
cl_int clmvi_wait_list_check(const clmvi_device *device, const clmvi_device *other, cl_uint count,
                             const cl_event *list);

/* The part of that check which refuses `list[index]` if its command has failed. */
cl_int clmvi_wait_event_check(const cl_event *list, cl_uint index);

/* `failure` gets the status of a command that has failed, and otherwise CL_SUCCESS. Nothing may
 * wait for a failed one: drivers then hang, or report success. It does not block. */
cl_int clmvi_event_failure(cl_event event, cl_int *failure);

/* Whether a command has ended, well or badly, so that its writes can be seen. It does not block. */
cl_int clmvi_event_query_end(cl_event event, bool *ended);

/* Well or badly. It is false if the driver does not say. */
bool clmvi_event_has_ended(cl_event event);

/* A wait that fails may leave the commands running, so these two then try again. They return
 * OpenCL's first status, and leave the sentence alone. */
cl_int clmvi_event_wait(cl_event event);
cl_int clmvi_queue_finish(cl_command_queue queue);

#endif
