/* Choosing and opening a device, and making its buffers and kernels. These functions end the
 * program if OpenCL fails. */
#ifndef CLMOVE_SUPPORT_DEVICE_H
#define CLMOVE_SUPPORT_DEVICE_H

#include "support/fatal.h"

#include <clmove/clmove.h>
#include <stdbool.h>

#define MAX_DEVICES 64
#define MAX_NAME 256

typedef struct device {
  cl_device_id id;
  char name[MAX_NAME];
  bool is_cpu;
  bool builds_slowly; /* Mesa's rusticl takes minutes for a long kernel */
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

/* Waits for its commands, and releases it. */
void queue_close(cl_command_queue queue);

/* Opens a device of an existing cl_context, and takes over one reference to that. */
device device_join(cl_context opencl, cl_device_id id, const clmv_context_options *options);

/* A read-write buffer. `contents` may be NULL. */
cl_mem device_buffer(const device *self, size_t bytes, const void *contents);
cl_mem device_buffer_with_flags(const device *self, size_t bytes, const void *contents,
                                cl_mem_flags flags);
void device_read(const device *self, cl_mem buffer, size_t bytes, void *contents);

/* Reads through a copy, so it also works on a buffer that is closed to the host. */
void device_read_closed(const device *self, cl_mem buffer, size_t bytes, void *contents);

/* `source` follows the kernel header if `with_header` is set. */
cl_program device_build(const device *self, const char *source, bool with_header,
                        const char *flags);
cl_kernel device_kernel(cl_program program, const char *name);

typedef struct kernel_argument {
  size_t size;
  const void *value;
} kernel_argument;

/* Sets the first arguments of a kernel:  SET_ARGUMENTS(kernel, ARGUMENT(dst), ARGUMENT(count)). */
/* NOLINTNEXTLINE(bugprone-sizeof-expression): a cl_mem is a pointer */
#define ARGUMENT(variable) {sizeof(variable), &(variable)}
#define SET_ARGUMENTS(kernel, ...)                                                                 \
  set_arguments(kernel, (const kernel_argument[]){__VA_ARGS__, {0}})
void set_arguments(cl_kernel kernel, const kernel_argument *list);

/* How many groups there are along each axis, and their shape. A zero stands for 1. */
typedef struct launch_shape {
  size_t groups[3], items[3];
} launch_shape;

void device_launch(const device *self, cl_kernel kernel, launch_shape shape);

static inline size_t divide_up(size_t count, size_t by) { return (count + by - 1) / by; }

#endif
