/* Choosing and opening a device, for the program, the examples and the tests.
 * Unlike the library, these functions print what went wrong and exit. */
#ifndef CLMOVE_CLI_DEVICE_H
#define CLMOVE_CLI_DEVICE_H

#include <clmove/clmove.h>
#include <stdbool.h>

#define MAX_DEVICES 64
#define MAX_NAME 256

typedef struct device {
  cl_device_id id;
  char name[MAX_NAME];
  bool is_cpu;
  cl_context opencl;
  cl_command_queue queue; /* in order */
  clmv_context context;
} device;

/* The devices of all platforms; at least one. */
int device_list(cl_device_id ids[MAX_DEVICES]);

/* `choice` is "gpu", "cpu", an index or part of a name. NULL means $CLMOVE_DEVICE, or failing that
 * the first GPU, or failing that the first device. */
cl_device_id device_choose(const char *choice);

device device_open(cl_device_id id, const clmv_context_options *options);
void device_close(device *self);

/* A read-write buffer. `contents` may be NULL. */
cl_mem device_buffer(const device *self, size_t bytes, const void *contents);
cl_mem device_buffer_with_flags(const device *self, size_t bytes, const void *contents,
                                cl_mem_flags flags);
void device_read(const device *self, cl_mem buffer, size_t bytes, void *contents);

/* Reads through a copy, so it also works on a buffer that is closed to the host. */
void device_read_closed(const device *self, cl_mem buffer, size_t bytes, void *contents);

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory. */
void *allocate(size_t bytes);

/* For calls of clmove or OpenCL that have no reason to fail. */
#define MUST(call) must_succeed(call, #call)
void must_succeed(cl_int status, const char *call);

#endif
