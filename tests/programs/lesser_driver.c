/* A library for LD_PRELOAD that makes the driver offer less, as others do.
 *
 * It has no fp64. It allows each kernel fewer work-items than the device's limit, by the kernel's
 * name, and refuses a larger group, as Intel's driver does. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "tests/programs/preload.h"

#include <string.h>

static size_t limit_of(cl_kernel kernel) {
  static const struct {
    const char *name;
    size_t items;
  } limits[] = {{"clmv_tile", 128}, {"clmv_records", 24}, {"clmv_steps", 32}, {"clmv_probe", 1}};
  char name[64] = "";
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
    if (strcmp(name, limits[i].name) == 0)
      return limits[i].items;
  return 48;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, size_t size, void *value,
                                size_t *needed) {
  const cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, what, size, value, needed);
  if (status == CL_SUCCESS && what == CL_KERNEL_WORK_GROUP_SIZE && value)
    *(size_t *)value = limit_of(kernel);
  return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t *offset, const size_t *range, const size_t *group,
                              cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
  size_t items = 1;
  for (cl_uint axis = 0; group && axis < axes; axis++)
    items *= group[axis];
  if (items > limit_of(kernel))
    return CL_INVALID_WORK_GROUP_SIZE;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, range, group, wait_count,
                                      wait_list, event);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void *value,
                       size_t *needed) {
  const cl_int status = REAL(clGetDeviceInfo)(device, what, size, value, needed);
  if (status == CL_SUCCESS && what == CL_DEVICE_DOUBLE_FP_CONFIG && value)
    *(cl_device_fp_config *)value = 0;
  return status;
}
