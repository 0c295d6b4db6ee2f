/* Compares a struct's layout on the host with what a small kernel reports for the device. */
#include "authors/names.h"
#include "kernels.h"
#include "runtime/context.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct host_layout {
  const char *type;
  size_t size;
  size_t count; /* of members, by which the rest goes */
  const char *const *names;
  const size_t *offsets;
  const size_t *sizes;
} host_layout;

/* As probe.cl writes it. */
typedef struct device_member {
  uint64_t offset, size, is_3_vector;
} device_member;

typedef struct device_layout {
  uint64_t size;
  device_member members[];
} device_layout;

typedef struct probe {
  clmvi_bytes text, options;
  cl_program program;
  cl_kernel kernel;
  cl_mem buffer;
  device_layout *found;
} probe;

static cl_int check_arguments(const host_layout *host) {
  CLMVI_TRY(clmvi_require(host->type, "type"));
  if (!clmvi_is_type_name(host->type))
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "\"%s\" is not the name of a type", host->type);
  if (host->count > CLMV_MAX_MEMBERS)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "there are %zu members; the limit is %d", host->count,
                      CLMV_MAX_MEMBERS);
  if (host->count == 0)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_require(host->names, "names"));
  CLMVI_TRY(clmvi_require(host->offsets, "offsets"));
  CLMVI_TRY(clmvi_require(host->sizes, "sizes"));
  for (size_t i = 0; i < host->count; i++) {
    if (!host->names[i])
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "names[%zu] is NULL", i);
    if (!clmvi_is_member_path(host->names[i]))
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "\"%s\" is not the name of a member", host->names[i]);
  }
  return CL_SUCCESS;
}

static cl_int build(clmv_context context, const char *source, const char *options,
                    const host_layout *host, probe *self) {
  /* The empty line ends a last line that the source leaves open with a backslash. */
  CLMVI_TRY(clmvi_bytes_print(&self->text,
                              "%s\n\n#define CLMV_PROBE_TYPE %s\n#define CLMV_PROBE_MEMBERS",
                              source, host->type));
  for (size_t i = 0; i < host->count; i++)
    CLMVI_TRY(clmvi_bytes_print(&self->text, " \\\n  CLMV_PROBE(%s)", host->names[i]));
  CLMVI_TRY(clmvi_bytes_print(&self->text, "\n%s", clmvi_probe_cl));
  CLMVI_TRY(clmvi_bytes_print(&self->options, CLMVI_QUIET "%s%s", *options ? " " : "", options));
  CLMVI_TRY(clmvi_program_compile(&context->device, "the layout check", self->text.items,
                                  self->options.items, &self->program));
  cl_int status = CL_SUCCESS;
  self->kernel = clCreateKernel(self->program, "clmv_probe", &status);
  return clmvi_opencl(status, "clCreateKernel");
}

static cl_int run(clmv_context context, size_t count, probe *self) {
  const size_t bytes = sizeof *self->found + count * sizeof(device_member);
  const size_t one = 1;
  self->found = malloc(bytes);
  CLMVI_TRY(clmvi_allocated(self->found, bytes));
  cl_command_queue queue = NULL;
  CLMVI_TRY(clmvi_device_queue(&context->device, &queue));
  CLMVI_TRY(clmvi_buffer_create(&context->device, CL_MEM_READ_WRITE, (int64_t)bytes, NULL,
                                &self->buffer));
  CLMVI_TRY(CLMVI_CALL(clSetKernelArg, self->kernel, 0, sizeof(cl_mem), &self->buffer));
  CLMVI_TRY(
      CLMVI_CALL(clEnqueueNDRangeKernel, queue, self->kernel, 1, NULL, &one, &one, 0, NULL, NULL));
  return CLMVI_CALL(clEnqueueReadBuffer, queue, self->buffer, CL_TRUE, 0, bytes, self->found, 0,
                    NULL, NULL);
}

static bool has_size(device_member member, size_t size) {
  return size == member.size || (member.is_3_vector && size == member.size / 4 * 3);
}

#define SIZES "%s has %zu bytes on the host and %" PRIu64 " on the device"

static cl_int compare_member(const host_layout *host, const device_layout *device, size_t i) {
  const device_member member = device->members[i];
  if (host->offsets[i] != member.offset) {
    /* The member before has passed, so only a 3-vector can differ in size. */
    if (i > 0 && host->sizes[i - 1] != device->members[i - 1].size)
      clmvi_say(", which pads the 3-vector %s", host->names[i - 1]);
    else
      clmvi_say("%s", "");
    clmvi_say_first(
        SIZES "; its member %s is at byte %zu on the host and %" PRIu64 " on the device",
        host->type, host->size, device->size, host->names[i], host->offsets[i], member.offset);
    return CLMV_ERROR_MISMATCH;
  }
  if (!has_size(member, host->sizes[i]))
    return clmvi_fail(CLMV_ERROR_MISMATCH, SIZES "; its member " SIZES, host->type, host->size,
                      device->size, host->names[i], host->sizes[i], member.size);
  return CL_SUCCESS;
}

static cl_int compare(const host_layout *host, const device_layout *device) {
  for (size_t i = 0; i < host->count; i++)
    CLMVI_TRY(compare_member(host, device, i));
  if (host->size != device->size)
    return clmvi_fail(CLMV_ERROR_MISMATCH, SIZES "%s", host->type, host->size, device->size,
                      host->count ? ", though the given members agree" : "");
  return CL_SUCCESS;
}

static cl_int check(clmv_context context, const char *source, const char *options,
                    const host_layout *host, probe *self) {
  CLMVI_TRY(build(context, source, options ? options : "", host, self));
  CLMVI_TRY(run(context, host->count, self));
  return compare(host, self->found);
}

cl_int clmv_check_layout(clmv_context context, const char *source, const char *options,
                         const char *type, size_t size, size_t member_count,
                         const char *const *names, const size_t *offsets, const size_t *sizes) {
  const host_layout host = {type, size, member_count, names, offsets, sizes};
  CLMVI_TRY(clmvi_require(context, "context"));
  CLMVI_TRY(clmvi_require(source, "source"));
  CLMVI_TRY(check_arguments(&host));
  probe self = {0};
  const cl_int status = check(context, source, options, &host, &self);
  if (self.buffer)
    clReleaseMemObject(self.buffer);
  if (self.kernel)
    clReleaseKernel(self.kernel);
  if (self.program)
    clReleaseProgram(self.program);
  free(self.found);
  free(self.options.items);
  free(self.text.items);
  return status;
}
