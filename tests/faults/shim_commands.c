/* OpenCL's commands, and waiting for them. A transfer that does not block waits for a gate, which
 * opens when anyone blocks. So one that the library forgets is sure to be still running. */
#include "wrap.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses) */
cl_event __real_clCreateUserEvent(cl_context context, cl_int *error);
cl_int __real_clRetainEvent(cl_event event);
cl_int __real_clReleaseEvent(cl_event event);
cl_int __real_clGetEventInfo(cl_event event, cl_uint what, size_t size, void *value,
                             size_t *needed);
cl_int __real_clGetCommandQueueInfo(cl_command_queue queue, cl_uint what, size_t size, void *value,
                                    size_t *needed);
cl_int __real_clGetMemObjectInfo(cl_mem buffer, cl_uint what, size_t size, void *value,
                                 size_t *needed);

#define LINKS cl_uint count, const cl_event *list, cl_event *event

enum { MAX_HELD = 4096, MAX_WAITS = 8 };

static struct {
  cl_event gate, transfer;
  uintptr_t host;
} held[MAX_HELD];
static int held_count, opened, marked;

static void open_gates(void) {
  shim_lock();
  for (; opened < held_count; opened++)
    MUST(clSetUserEventStatus(held[opened].gate, CL_COMPLETE));
  shim_unlock();
}

static bool is_running(int index) {
  cl_int state = CL_COMPLETE;
  MUST(__real_clGetEventInfo(held[index].transfer, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                             &state, NULL));
  return state != CL_COMPLETE;
}

void shim_mark_transfers(void) { marked = held_count; }

int shim_running_transfers(void) {
  int running = 0;
  for (int i = marked; i < held_count; i++)
    running += is_running(i);
  return running;
}

void shim_check_unused(const void *host, size_t bytes) {
  shim_lock();
  for (int i = 0; i < held_count; i++)
    if (held[i].host - (uintptr_t)host < bytes && is_running(i))
      die("memory is given up while a transfer uses it");
  shim_unlock();
}

static cl_int count_event(cl_int status, const cl_event *event) {
  outstanding[EVENTS] += status == CL_SUCCESS && event;
  return status;
}

WRAP(cl_int, clFlush, cl_command_queue queue) {
  FAIL_WITH(NEEDED, CL_OUT_OF_RESOURCES);
  return __real_clFlush(queue);
}

WRAP(cl_int, clFinish, cl_command_queue queue) {
  FAIL_WITH(ENDING, CL_OUT_OF_RESOURCES);
  open_gates();
  return __real_clFinish(queue);
}

static bool hides;

void shim_hide_failures(bool hide) { hides = hide; }

WRAP(cl_int, clWaitForEvents, cl_uint count, const cl_event *list) {
  FAIL_WITH(ENDING, CL_OUT_OF_RESOURCES);
  open_gates();
  const cl_int status = __real_clWaitForEvents(count, list);
  return hides ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
}

void shim_finish_transfers(void) {
  open_gates();
  for (int i = 0; i < held_count; i++) {
    MUST(__real_clWaitForEvents(1, &held[i].transfer));
    MUST(__real_clReleaseEvent(held[i].transfer));
    MUST(__real_clReleaseEvent(held[i].gate));
  }
  held_count = opened = marked = 0;
}

WRAP(cl_int, clEnqueueMarkerWithWaitList, cl_command_queue queue, LINKS) {
  FAIL_WITH(NEEDED, CL_OUT_OF_RESOURCES);
  return count_event(__real_clEnqueueMarkerWithWaitList(queue, count, list, event), event);
}

WRAP(cl_int, clEnqueueMigrateMemObjects, cl_command_queue queue, cl_uint buffers,
     const cl_mem *which, cl_mem_migration_flags flags, LINKS) {
  FAIL_WITH(NEEDED, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return count_event(
      __real_clEnqueueMigrateMemObjects(queue, buffers, which, flags, count, list, event), event);
}

WRAP(cl_int, clEnqueueCopyBuffer, cl_command_queue queue, cl_mem src, cl_mem dst, size_t from,
     size_t to, size_t size, LINKS) {
  FAIL_WITH(NEEDED, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return count_event(
      __real_clEnqueueCopyBuffer(queue, src, dst, from, to, size, count, list, event), event);
}

WRAP(cl_int, clEnqueueFillBuffer, cl_command_queue queue, cl_mem buffer, const void *pattern,
     size_t pattern_size, size_t offset, size_t size, LINKS) {
  FAIL_WITH(NEEDED, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return count_event(__real_clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size,
                                                count, list, event),
                     event);
}

WRAP(cl_int, clEnqueueNDRangeKernel, cl_command_queue queue, cl_kernel kernel, cl_uint rank,
     const size_t *offset, const size_t *items, const size_t *group, LINKS) {
  FAIL_WITH(NEEDED, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return count_event(
      __real_clEnqueueNDRangeKernel(queue, kernel, rank, offset, items, group, count, list, event),
      event);
}

WRAP(void *, clEnqueueMapBuffer, cl_command_queue queue, cl_mem buffer, cl_bool blocking,
     cl_map_flags flags, size_t offset, size_t size, LINKS, cl_int *error) {
  FAIL_TO_CREATE(CL_MAP_FAILURE);
  open_gates();
  void *host = __real_clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, count, list,
                                         event, error);
  count_event(*error, event);
  return counted(MAPPINGS, host);
}

WRAP(cl_int, clEnqueueUnmapMemObject, cl_command_queue queue, cl_mem buffer, void *host, LINKS) {
  FAIL_WITH(ENDING, CL_OUT_OF_RESOURCES);
  size_t size = 0;
  cl_mem_flags flags = 0;
  MUST(__real_clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL));
  MUST(__real_clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL));
  /* Pinned memory is mapped as a whole. */
  shim_check_unused(host, flags & CL_MEM_ALLOC_HOST_PTR ? size : 1);
  outstanding[MAPPINGS]--;
  return count_event(__real_clEnqueueUnmapMemObject(queue, buffer, host, count, list, event),
                     event);
}

/* The wait list of a transfer that is held back. */
typedef struct waits {
  cl_event events[MAX_WAITS];
  cl_uint count;
} waits;

/* Takes the lock, which note_held gives back. */
static waits hold(cl_command_queue queue, const void *host, cl_uint count, const cl_event *list) {
  shim_lock();
  if (held_count == MAX_HELD || count >= MAX_WAITS)
    die("too many transfers to hold back");
  cl_context context = NULL;
  MUST(__real_clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL));
  held[held_count].gate = __real_clCreateUserEvent(context, NULL);
  held[held_count].host = (uintptr_t)host;
  waits all = {{held[held_count].gate}, 1 + count};
  for (cl_uint i = 0; i < count; i++)
    all.events[1 + i] = list[i];
  return all;
}

static cl_int note_held(cl_int status, cl_event *event) {
  MUST(status);
  if (event) {
    *event = held[held_count].transfer;
    MUST(__real_clRetainEvent(*event));
  }
  held_count++;
  shim_unlock();
  return count_event(status, event);
}

#define WRAP_TRANSFER(type, name, parameters, arguments)                                           \
  WRAP(type, name, cl_command_queue queue, cl_mem buffer, cl_bool blocking, LIST parameters,       \
       LINKS) {                                                                                    \
    FAIL_WITH(NEEDED, CL_MEM_OBJECT_ALLOCATION_FAILURE);                                           \
    if (blocking || !shim_is_entered()) {                                                          \
      open_gates();                                                                                \
      return count_event(                                                                          \
          __real_##name(queue, buffer, blocking, LIST arguments, count, list, event), event);      \
    }                                                                                              \
    const waits all = hold(queue, host, count, list);                                              \
    return note_held(__real_##name(queue, buffer, blocking, LIST arguments, all.count, all.events, \
                                   &held[held_count].transfer),                                    \
                     event);                                                                       \
  }

#define RECT                                                                                       \
  const size_t *origin, const size_t *host_origin, const size_t *region, size_t a, size_t b,       \
      size_t c, size_t d
#define RECT_ARGUMENTS origin, host_origin, region, a, b, c, d

WRAP_TRANSFER(cl_int, clEnqueueReadBuffer, (size_t at, size_t size, void *host), (at, size, host))
WRAP_TRANSFER(cl_int, clEnqueueWriteBuffer, (size_t at, size_t size, const void *host),
              (at, size, host))
WRAP_TRANSFER(cl_int, clEnqueueReadBufferRect, (RECT, void *host), (RECT_ARGUMENTS, host))
WRAP_TRANSFER(cl_int, clEnqueueWriteBufferRect, (RECT, const void *host), (RECT_ARGUMENTS, host))
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
