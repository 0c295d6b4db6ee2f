/* Opens the tests' device, and makes and compares their arrays. */
#include "tests/support/fixture.h"

#include <time.h>

device on;

int fixture_open_with(const clmv_context_options *options) {
  on = device_open(device_choose(NULL), options);
  print_message("on %s\n", on.name);
  return 0;
}

int fixture_open(void **state) {
  (void)state;
  return fixture_open_with(NULL);
}

int fixture_close(void **state) {
  (void)state;
  device_close(&on);
  return 0;
}

array array_on(const device *where, size_t size, uint64_t seed, cl_mem_flags flags) {
  array self = {.size = size, .expected = allocate(size), .on = where};
  random_bytes(&seed, self.expected, size);
  self.buffer = device_buffer_with_flags(where, size, self.expected, flags);
  return self;
}

array array_with_flags(size_t size, uint64_t seed, cl_mem_flags flags) {
  return array_on(&on, size, seed, flags);
}

array array_new(size_t size, uint64_t seed) {
  return array_with_flags(size, seed, CL_MEM_READ_WRITE);
}

void array_check(const array *self) {
  unsigned char *found = allocate(self->size);
  device_read_closed(self->on, self->buffer, self->size, found);
  assert_memory_equal(found, self->expected, self->size);
  free(found);
}

void array_free(array *self) {
  OK(clReleaseMemObject(self->buffer));
  free(self->expected);
}

void array_check_and_free(array *self) {
  array_check(self);
  array_free(self);
}

clmv_view on_device(cl_mem buffer, clmv_view view) {
  view.buffer = buffer;
  return view;
}

clmv_view in(const array *memory, clmv_view view) { return on_device(memory->buffer, view); }

clmv_view at(void *host, clmv_view view) {
  view.host = host;
  return view;
}

void expect_copy(array *dst, clmv_view dst_view, const array *src, clmv_view src_view) {
  reference_copy(dst->expected, &dst_view, src->expected, &src_view);
}

cl_int move_with(clmv_view dst, clmv_view src, const clmv_move_options *options) {
  return clmv_enqueue_move(on.context, on.queue, &dst, &src, options, 0, NULL, NULL);
}

cl_int copy(clmv_view dst, clmv_view src) {
  return clmv_enqueue_copy(on.context, on.queue, &dst, &src, 0, NULL, NULL);
}

clmv_plan plan_of(int count, const clmv_view *views) {
  return plan_with((clmv_plan_options){0}, count, views);
}

clmv_plan new_plan(void) {
  clmv_plan plan = NULL;
  OK(clmv_plan_create(on.context, NULL, &plan));
  return plan;
}

clmv_plan plan_with(clmv_plan_options options, int count, const clmv_view *views) {
  clmv_plan plan = NULL;
  options.struct_size = sizeof options;
  OK(clmv_plan_create(on.context, &options, &plan));
  for (int i = 0; i < count; i++, views += 2)
    OK(clmv_plan_add_copy(plan, &views[0], &views[1]));
  OK(clmv_plan_build(plan));
  return plan;
}

clmv_plan_info info_of(clmv_plan plan) {
  clmv_plan_info info = {.struct_size = sizeof info};
  OK(clmv_plan_get_info(plan, &info));
  return info;
}

void run(clmv_plan plan) { OK(clmv_enqueue_plan(plan, on.queue, 0, NULL, NULL)); }

cl_int rebind(clmv_plan plan, clmv_view to, clmv_view from) {
  return clmv_plan_rebind(plan, 1, (const clmv_view *[]){&to}, (const clmv_view *[]){&from});
}

clmv_context_info context_info(clmv_context context) {
  clmv_context_info info = {.struct_size = sizeof info};
  OK(clmv_context_get_info(context, &info));
  return info;
}

cl_command_queue queue_on(const device *where, cl_command_queue_properties properties) {
  cl_int status = CL_SUCCESS;
  cl_command_queue queue = clCreateCommandQueue(where->opencl, where->id, properties, &status);
  OK(status);
  return queue;
}

cl_command_queue new_queue(cl_command_queue_properties properties) {
  return queue_on(&on, properties);
}

void open_pair(device pair[2], bool one_context, const clmv_context_options *options) {
  cl_platform_id platform = NULL;
  cl_device_id all[MAX_DEVICES], ids[2] = {on.id, on.id};
  cl_uint count = 0;
  OK(clGetDeviceInfo(on.id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, all, &count));
  for (cl_uint i = 0; i < count; i++)
    ids[1] = all[i] == on.id ? ids[1] : all[i];
  /* CTest asks PoCL for two. */
  char name[MAX_NAME] = "";
  OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
  assert_true(ids[0] != ids[1] || !strstr(name, "Portable") || !getenv("POCL_DEVICES"));
  cl_int status = CL_SUCCESS;
  cl_context both =
      one_context ? clCreateContext(NULL, 1 + (ids[0] != ids[1]), ids, NULL, NULL, &status) : NULL;
  OK(status);
  for (int i = 0; i < 2; i++)
    pair[i] = both ? device_join(both, ids[i], options) : device_open(ids[i], options);
  if (both)
    OK(clRetainContext(both));
}

cl_event new_gate(void) {
  cl_int status = CL_SUCCESS;
  cl_event gate = clCreateUserEvent(on.opencl, &status);
  OK(status);
  return gate;
}

cl_int state_of(cl_event event) {
  cl_int state = CL_COMPLETE;
  OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  return state;
}

void pause_briefly(void) { nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL); }

static void *open_gate(void *gate) {
  pause_briefly();
  MUST(clSetUserEventStatus(gate, CL_COMPLETE));
  return NULL;
}

pthread_t open_later(cl_event gate) {
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, open_gate, gate), 0);
  return thread;
}

cl_uint references(cl_mem buffer) {
  cl_uint count = 0;
  OK(clGetMemObjectInfo(buffer, CL_MEM_REFERENCE_COUNT, sizeof count, &count, NULL));
  return count;
}

typedef struct caller {
  pthread_t thread;
  device own;
  int index, failures;
  uint64_t trials;
  caller_trial *trial;
} caller;

static void *call(void *argument) {
  caller *self = argument;
  for (uint64_t i = 0; i < self->trials; i++)
    self->failures += !self->trial(&self->own, self->index, i);
  return NULL;
}

void run_callers(const device *shared, int callers, uint64_t trials, caller_trial *trial) {
  caller *all = allocate(callers * sizeof *all);
  for (int i = 0; i < callers; i++) {
    all[i] = (caller){.own = *shared, .index = i, .trials = trials, .trial = trial};
    all[i].own.queue = new_queue(0);
    assert_int_equal(pthread_create(&all[i].thread, NULL, call, &all[i]), 0);
  }
  int failures = 0;
  for (int i = 0; i < callers; i++) {
    pthread_join(all[i].thread, NULL);
    failures += all[i].failures;
    queue_close(all[i].own.queue);
  }
  free(all);
  assert_int_equal(failures, 0);
}
