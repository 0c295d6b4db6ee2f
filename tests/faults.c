/* CMakeLists.txt takes the names to wrap from the lines here that start with WRAP. */
#include "faults.h"

#include "device.h"

#include <errno.h>
#include <pthread.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses) */
#define WRAP(type, name, ...)                                                                      \
  type __real_##name(__VA_ARGS__);                                                                 \
  type __wrap_##name(__VA_ARGS__);                                                                 \
  type __wrap_##name(__VA_ARGS__)

#define EVENTS cl_uint count, const cl_event *list, cl_event *event

enum { MAX_HELD = 4096, MAX_WAITS = 8 };

static int countdown, outstanding;
static bool armed;
static const char *failed;
static struct {
  cl_event gate, transfer;
} held[MAX_HELD];
static int held_count, opened;

static bool fails(const char *wrapper) {
  if (!armed || --countdown != 0)
    return false;
  failed = wrapper + sizeof "__wrap";
  return true;
}

#define FAIL_WITH(result)                                                                          \
  if (fails(__func__))                                                                             \
  return result

static void open_gates(void) {
  for (; opened < held_count; opened++)
    MUST(clSetUserEventStatus(held[opened].gate, CL_COMPLETE));
}

static cl_int count_event(cl_int status, const cl_event *event) {
  outstanding += status == CL_SUCCESS && event;
  return status;
}

static void *count_object(void *object) {
  outstanding += object != NULL;
  return object;
}

WRAP(void *, malloc, size_t size) {
  FAIL_WITH(NULL);
  return count_object(__real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size) {
  FAIL_WITH(NULL);
  return count_object(__real_calloc(count, size));
}

WRAP(void *, realloc, void *old, size_t size) {
  FAIL_WITH(NULL);
  outstanding += old == NULL;
  return __real_realloc(old, size);
}

WRAP(void, free, void *block) {
  outstanding -= block != NULL;
  __real_free(block);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *),
     void *argument) {
  FAIL_WITH(EAGAIN);
  return __real_pthread_create(thread, how, run, argument);
}

#define WRAP_COUNTED(type, name, change)                                                           \
  WRAP(cl_int, name, type object) {                                                                \
    outstanding += change;                                                                         \
    return __real_##name(object);                                                                  \
  }

WRAP_COUNTED(cl_event, clRetainEvent, 1)
WRAP_COUNTED(cl_event, clReleaseEvent, -1)
WRAP_COUNTED(cl_mem, clRetainMemObject, 1)
WRAP_COUNTED(cl_mem, clReleaseMemObject, -1)
WRAP_COUNTED(cl_command_queue, clRetainCommandQueue, 1)
WRAP_COUNTED(cl_command_queue, clReleaseCommandQueue, -1)

WRAP(cl_mem, clCreateBuffer, cl_context context, cl_mem_flags flags, size_t size, void *host,
     cl_int *status) {
  FAIL_WITH((*status = CL_MEM_OBJECT_ALLOCATION_FAILURE, NULL));
  return count_object(__real_clCreateBuffer(context, flags, size, host, status));
}

WRAP(cl_command_queue, clCreateCommandQueue, cl_context context, cl_device_id id,
     cl_command_queue_properties properties, cl_int *status) {
  FAIL_WITH((*status = CL_OUT_OF_RESOURCES, NULL));
  return count_object(__real_clCreateCommandQueue(context, id, properties, status));
}

static int dropped_builds;

void faults_drop_builds(int count) { dropped_builds = count; }

WRAP(cl_int, clBuildProgram, cl_program program, cl_uint count, const cl_device_id *devices,
     const char *options, void(CL_CALLBACK *notify)(cl_program, void *), void *data) {
  if (dropped_builds == 0)
    return __real_clBuildProgram(program, count, devices, options, notify, data);
  dropped_builds--;
  return CL_BUILD_PROGRAM_FAILURE;
}

WRAP(cl_int, clFlush, cl_command_queue queue) {
  FAIL_WITH(CL_OUT_OF_RESOURCES);
  return __real_clFlush(queue);
}

WRAP(cl_int, clFinish, cl_command_queue queue) {
  FAIL_WITH(CL_OUT_OF_RESOURCES);
  open_gates();
  return __real_clFinish(queue);
}

WRAP(cl_int, clWaitForEvents, cl_uint count, const cl_event *list) {
  FAIL_WITH(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  open_gates();
  return __real_clWaitForEvents(count, list);
}

WRAP(cl_int, clEnqueueMarkerWithWaitList, cl_command_queue queue, EVENTS) {
  FAIL_WITH(CL_OUT_OF_RESOURCES);
  return count_event(__real_clEnqueueMarkerWithWaitList(queue, count, list, event), event);
}

WRAP(cl_int, clEnqueueMigrateMemObjects, cl_command_queue queue, cl_uint buffers,
     const cl_mem *which, cl_mem_migration_flags flags, EVENTS) {
  FAIL_WITH(CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return count_event(
      __real_clEnqueueMigrateMemObjects(queue, buffers, which, flags, count, list, event), event);
}

WRAP(cl_int, clEnqueueCopyBuffer, cl_command_queue queue, cl_mem src, cl_mem dst, size_t from,
     size_t to, size_t size, EVENTS) {
  FAIL_WITH(CL_OUT_OF_RESOURCES);
  return count_event(
      __real_clEnqueueCopyBuffer(queue, src, dst, from, to, size, count, list, event), event);
}

WRAP(cl_int, clEnqueueNDRangeKernel, cl_command_queue queue, cl_kernel kernel, cl_uint rank,
     const size_t *offset, const size_t *items, const size_t *group, EVENTS) {
  FAIL_WITH(CL_OUT_OF_RESOURCES);
  return count_event(
      __real_clEnqueueNDRangeKernel(queue, kernel, rank, offset, items, group, count, list, event),
      event);
}

WRAP(void *, clEnqueueMapBuffer, cl_command_queue queue, cl_mem buffer, cl_bool blocking,
     cl_map_flags flags, size_t offset, size_t size, EVENTS, cl_int *status) {
  FAIL_WITH((*status = CL_MAP_FAILURE, NULL));
  open_gates();
  void *host = __real_clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, count, list,
                                         event, status);
  count_event(*status, event);
  return host;
}

WRAP(cl_int, clEnqueueUnmapMemObject, cl_command_queue queue, cl_mem buffer, void *host, EVENTS) {
  FAIL_WITH(CL_OUT_OF_RESOURCES);
  return count_event(__real_clEnqueueUnmapMemObject(queue, buffer, host, count, list, event),
                     event);
}

/* The wait list of a transfer that is held back. */
typedef struct waits {
  cl_event events[MAX_WAITS];
  cl_uint count;
} waits;

static waits hold(cl_command_queue queue, cl_uint count, const cl_event *list) {
  if (held_count == MAX_HELD || count >= MAX_WAITS)
    die("too many transfers to hold back");
  cl_context context = NULL;
  MUST(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL));
  held[held_count].gate = clCreateUserEvent(context, NULL);
  waits all = {{held[held_count].gate}, 1 + count};
  for (cl_uint i = 0; i < count; i++)
    all.events[1 + i] = list[i];
  return all;
}

static cl_int note_held(cl_int status, cl_event *event) {
  MUST(status);
  if (event) {
    *event = held[held_count].transfer;
    __wrap_clRetainEvent(*event);
  }
  held_count++;
  return status;
}

#define LIST(...) __VA_ARGS__
#define WRAP_TRANSFER(type, name, parameters, arguments)                                           \
  WRAP(type, name, cl_command_queue queue, cl_mem buffer, cl_bool blocking, LIST parameters,       \
       EVENTS) {                                                                                   \
    FAIL_WITH(CL_OUT_OF_RESOURCES);                                                                \
    if (blocking || !armed) {                                                                      \
      open_gates();                                                                                \
      return count_event(                                                                          \
          __real_##name(queue, buffer, blocking, LIST arguments, count, list, event), event);      \
    }                                                                                              \
    const waits all = hold(queue, count, list);                                                    \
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

void faults_arm(int n) {
  countdown = n;
  failed = NULL;
  armed = true;
}

const char *faults_disarm(int *unfinished) {
  armed = false;
  *unfinished = 0;
  for (int i = 0; i < held_count; i++) {
    cl_int state = CL_COMPLETE;
    MUST(clGetEventInfo(held[i].transfer, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                        NULL));
    *unfinished += state != CL_COMPLETE;
  }
  open_gates();
  for (int i = 0; i < held_count; i++) {
    MUST(clWaitForEvents(1, &held[i].transfer));
    __real_clReleaseEvent(held[i].transfer);
    __real_clReleaseEvent(held[i].gate);
  }
  held_count = opened = 0;
  return failed;
}

int faults_outstanding(void) { return outstanding; }
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
