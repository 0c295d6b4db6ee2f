/* Keeps each thread's latest sentence, and names the statuses. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char sentence[CLMVI_SENTENCE_BYTES];

void clmvi_say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(sentence, sizeof sentence, format, arguments);
  va_end(arguments);
}

void clmvi_say_first(const char *format, ...) {
  char rest[sizeof sentence];
  memcpy(rest, sentence, sizeof rest);
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(sentence, sizeof sentence, format, arguments);
  va_end(arguments);
  strncat(sentence, rest, sizeof sentence - 1 - strlen(sentence));
}

const char *clmv_last_error(void) { return sentence; }

#define NAMED(status)                                                                              \
  case status:                                                                                     \
    return #status

const char *clmv_status_name(cl_int status) {
  switch (status) {
    NAMED(CL_SUCCESS);
    NAMED(CL_DEVICE_NOT_FOUND);
    NAMED(CL_DEVICE_NOT_AVAILABLE);
    NAMED(CL_COMPILER_NOT_AVAILABLE);
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    NAMED(CL_OUT_OF_RESOURCES);
    NAMED(CL_OUT_OF_HOST_MEMORY);
    NAMED(CL_MEM_COPY_OVERLAP);
    NAMED(CL_BUILD_PROGRAM_FAILURE);
    NAMED(CL_MAP_FAILURE);
    NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET);
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    NAMED(CL_INVALID_VALUE);
    NAMED(CL_INVALID_PLATFORM);
    NAMED(CL_INVALID_DEVICE);
    NAMED(CL_INVALID_CONTEXT);
    NAMED(CL_INVALID_QUEUE_PROPERTIES);
    NAMED(CL_INVALID_COMMAND_QUEUE);
    NAMED(CL_INVALID_HOST_PTR);
    NAMED(CL_INVALID_MEM_OBJECT);
    NAMED(CL_INVALID_BUILD_OPTIONS);
    NAMED(CL_INVALID_PROGRAM);
    NAMED(CL_INVALID_PROGRAM_EXECUTABLE);
    NAMED(CL_INVALID_KERNEL_NAME);
    NAMED(CL_INVALID_KERNEL);
    NAMED(CL_INVALID_ARG_INDEX);
    NAMED(CL_INVALID_ARG_VALUE);
    NAMED(CL_INVALID_ARG_SIZE);
    NAMED(CL_INVALID_KERNEL_ARGS);
    NAMED(CL_INVALID_WORK_GROUP_SIZE);
    NAMED(CL_INVALID_WORK_ITEM_SIZE);
    NAMED(CL_INVALID_EVENT_WAIT_LIST);
    NAMED(CL_INVALID_EVENT);
    NAMED(CL_INVALID_OPERATION);
    NAMED(CL_INVALID_BUFFER_SIZE);
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE);
    NAMED(CLMV_ERROR_ARGUMENT);
    NAMED(CLMV_ERROR_OUT_OF_BOUNDS);
    NAMED(CLMV_ERROR_OVERFLOW);
    NAMED(CLMV_ERROR_MISMATCH);
    NAMED(CLMV_ERROR_SELF_OVERLAP);
    NAMED(CLMV_ERROR_FOREIGN);
    NAMED(CLMV_ERROR_ACCESS);
    NAMED(CLMV_ERROR_STATE);
    NAMED(CLMV_ERROR_REBIND);
    NAMED(CLMV_ERROR_INDEX);
    NAMED(CLMV_ERROR_TYPE);
    NAMED(CLMV_ERROR_MPI);
  default:
    return "an unknown status";
  }
}
