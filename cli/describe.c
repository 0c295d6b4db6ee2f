/* Asks the driver and the library about a device. */
#include "cli/describe.h"

#include "support/text.h"

#include <inttypes.h>

#define QUERY(name, value) MUST(clGetDeviceInfo(id, name, sizeof(value), &(value), NULL))

static const char *yes_or_no(bool answer) { return answer ? "yes" : "no"; }

static void describe_driver(char **text, cl_device_id id) {
  cl_platform_id platform = NULL;
  char platform_name[MAX_NAME] = "";
  char vendor[MAX_NAME] = "";
  char version[MAX_NAME] = "";
  char driver[MAX_NAME] = "";
  char profile[MAX_NAME] = "";
  MUST(clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
  MUST(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL));
  QUERY(CL_DEVICE_VENDOR, vendor);
  QUERY(CL_DEVICE_VERSION, version);
  QUERY(CL_DRIVER_VERSION, driver);
  QUERY(CL_DEVICE_PROFILE, profile);
  append(text, LABEL "%s, device by %s\n", "platform", platform_name, vendor);
  append(text, LABEL "%s, driver %s\n", "version", version, driver);
  append(text, LABEL "%s\n", "profile", profile);
}

static void describe_limits(char **text, cl_device_id id) {
  cl_ulong buffer_bytes = 0;
  size_t argument_bytes = 0;
  cl_device_fp_config floats = 0;
  QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, buffer_bytes);
  QUERY(CL_DEVICE_MAX_PARAMETER_SIZE, argument_bytes);
  QUERY(CL_DEVICE_SINGLE_FP_CONFIG, floats);
  append(text, LABEL "%" PRIu64 " MiB\n", "largest buffer", (uint64_t)buffer_bytes >> 20);
  append(text, LABEL "%zu bytes\n", "arguments", argument_bytes);
  append(text, LABEL "%s\n", "subnormals", yes_or_no(floats & CL_FP_DENORM));
}

static void describe_facts(char **text, clmv_context context) {
  clmv_context_info info = {.struct_size = sizeof info};
  MUST(clmv_context_get_info(context, &info));
  const bool cpu = info.device_shape == CLMV_DEVICE_SHAPE_CPU;
  append(text, LABEL "%s\n", "fp64", yes_or_no(info.has_double));
  append(text, LABEL "%s\n", "device shape", cpu ? "CPU" : "GPU");
  append(text, LABEL "%zu\n", "compute units", info.compute_units);
  if (cpu)
    append(text, LABEL "%zu KiB\n", "streams from", info.streaming_bytes >> 10);
  else
    append(text, LABEL "%zu\n", "group size", info.group_size);
  append(text, LABEL "%zu KiB usable\n", "local memory", info.local_bytes >> 10);
  append(text, LABEL "%s\n", "host memory", info.shares_host_memory ? "shared" : "over a link");
  append(text, LABEL "%zu\n", "host threads", info.threads);
  append(text, LABEL "up to %zu MiB\n", "staging", info.staging_bytes >> 20);
}

bool describe_device(char **text, cl_device_id id) {
  describe_driver(text, id);
  describe_limits(text, id);
  cl_int status = CL_SUCCESS;
  cl_context opencl = clCreateContext(NULL, 1, &id, NULL, NULL, &status);
  if (status != CL_SUCCESS) {
    append(text, LABEL "clCreateContext failed with %s\n", "unusable", clmv_status_name(status));
    return false;
  }
  clmv_context context = NULL;
  status = clmv_context_create(opencl, id, NULL, &context);
  if (status == CL_SUCCESS)
    describe_facts(text, context);
  else
    append(text, LABEL "%s\n", "unusable", clmv_last_error());
  MUST(clmv_context_release(context));
  MUST(clReleaseContext(opencl));
  return status == CL_SUCCESS;
}
