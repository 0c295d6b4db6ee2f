/* A reduction in one process, for the library's own use. */
#ifndef CLMVI_REDUCE_CALLS_H
#define CLMVI_REDUCE_CALLS_H

#include "reduce/request.h"

cl_int clmvi_reduce_enqueue(clmv_context context, cl_command_queue queue,
                            const clmvi_reduce_call *call, cl_uint wait_count,
                            const cl_event *wait_list, cl_event *event);

#endif
