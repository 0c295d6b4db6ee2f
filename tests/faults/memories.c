/* The arrays of one attempt. */
#include "sweep.h"

enum { MAX_MEMORIES = 8 };

/* A multiple of any device's alignment. */
static const size_t SUB_BUFFER_ORIGIN = 4096;

static memory memories[MAX_MEMORIES];
static int memory_count;

static const device *home_of(const memory *self) {
  return self->where == ELSEWHERE ? &elsewhere : &on;
}

static void allocate_in_place(memory *self) {
  const place where = self->where;
  cl_mem_flags flags = CL_MEM_READ_WRITE;
  if (where == WRITE_ONLY)
    flags = CL_MEM_WRITE_ONLY;
  else if (where == NO_HOST_ACCESS)
    flags = CL_MEM_HOST_NO_ACCESS;
  cl_int status = CL_SUCCESS;
  if (where == PAGEABLE) {
    self->view.host = allocate(self->size);
  } else if (where == PINNED) {
    status = clmv_host_alloc(on.context, self->size, &self->view.host);
  } else if (where == SUB_BUFFER) {
    self->parent = device_buffer(&on, SUB_BUFFER_ORIGIN + self->size, NULL);
    self->view.buffer =
        clCreateSubBuffer(self->parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                          &(cl_buffer_region){SUB_BUFFER_ORIGIN, self->size}, &status);
  } else {
    self->view.buffer = device_buffer_with_flags(home_of(self), self->size, self->expected, flags);
  }
  OK(status);
}

memory *new_memory(place where, clmv_view view, const void *contents) {
  assert_true(memory_count < MAX_MEMORIES);
  memory *self = &memories[memory_count++];
  *self = (memory){where, view, bytes_of(view), allocate(bytes_of(view)), NULL};
  uint64_t seed = (uint64_t)memory_count;
  if (contents)
    memcpy(self->expected, contents, self->size);
  else
    random_bytes(&seed, self->expected, self->size);
  allocate_in_place(self);
  if (self->view.host || self->parent)
    restore(self);
  return self;
}

memory *new_line(place where, line contents) {
  return new_memory(where, typed(CLMV_TYPE_INT32, 1, &contents.length), contents.cells);
}

void expect_line(memory *self, line contents) {
  assert_int_equal(contents.length * sizeof *contents.cells, self->size);
  memcpy(self->expected, contents.cells, self->size);
}

void restore(const memory *self) {
  OK(clFinish(queue));
  OK(clFinish(second_queue));
  OK(clFinish(elsewhere.queue));
  if (self->view.host) {
    memcpy(self->view.host, self->expected, self->size);
    return;
  }
  OK(clEnqueueWriteBuffer(home_of(self)->queue, self->view.buffer, CL_TRUE, 0, self->size,
                          self->expected, 0, NULL, NULL));
  OK(clFinish(home_of(self)->queue));
}

static void check(const memory *self) {
  unsigned char *found = allocate(self->size);
  if (self->view.host)
    memcpy(found, self->view.host, self->size);
  else if (self->where == NO_HOST_ACCESS)
    device_read_closed(&on, self->view.buffer, self->size, found);
  else
    device_read(home_of(self), self->view.buffer, self->size, found);
  if (memcmp(found, self->expected, self->size) != 0)
    fail_msg("memory %d is wrong at byte %d", (int)(self - memories),
             (int)first_difference(found, self->expected, (int64_t)self->size));
  free(found);
}

/* Pinned memory is left for the context's release. */
void memories_check_and_free(void) {
  for (memory *self = memories; self < memories + memory_count; self++) {
    check(self);
    if (self->view.buffer)
      OK(clReleaseMemObject(self->view.buffer));
    if (self->parent)
      OK(clReleaseMemObject(self->parent));
    if (self->where == PAGEABLE)
      free(self->view.host);
    free(self->expected);
  }
  memory_count = 0;
}

void memories_forget(void) { memory_count = 0; }
