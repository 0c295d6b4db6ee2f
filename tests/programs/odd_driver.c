/* A library for LD_PRELOAD that gives every device the trait that $ODD_DRIVER names: it lacks
 * something that clmove needs, or it has a fault for the selftest to report. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "tests/programs/preload.h"

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define NUMBER(type, number) &(const type){number}, sizeof(type)
#define TEXT(text) text, sizeof text

static const struct {
  const char *trait;
  cl_device_info question;
  const void *answer;
  size_t size;
} ANSWERS[] = {
    {"old", CL_DEVICE_VERSION, TEXT("OpenCL 1.1 Mesa")},
    {"no-compiler", CL_DEVICE_COMPILER_AVAILABLE, NUMBER(cl_bool, CL_FALSE)},
    {"embedded", CL_DEVICE_PROFILE, TEXT("EMBEDDED_PROFILE")},
    {"embedded", CL_DEVICE_EXTENSIONS, TEXT("cl_khr_icd cles_khr_int64")},
    {"no-long", CL_DEVICE_PROFILE, TEXT("EMBEDDED_PROFILE")},
    {"no-long", CL_DEVICE_EXTENSIONS, TEXT("cl_khr_icd")},
    {"claims-shuffles", CL_DEVICE_EXTENSIONS, TEXT("cl_khr_subgroup_shuffle")},
    {"claims-shuffles", CL_DEVICE_VERSION, TEXT("OpenCL 3.0")},
    {"truncates", CL_DEVICE_SINGLE_FP_CONFIG,
     NUMBER(cl_device_fp_config, CL_FP_ROUND_TO_ZERO | CL_FP_INF_NAN)},
    {"no-nan", CL_DEVICE_SINGLE_FP_CONFIG, NUMBER(cl_device_fp_config, CL_FP_ROUND_TO_NEAREST)},
    {"big-endian", CL_DEVICE_ENDIAN_LITTLE, NUMBER(cl_bool, CL_FALSE)},
    {"local-32767", CL_DEVICE_LOCAL_MEM_SIZE, NUMBER(cl_ulong, 32767)},
    {"local-32768", CL_DEVICE_LOCAL_MEM_SIZE, NUMBER(cl_ulong, 32768)},
    {"arguments-255", CL_DEVICE_MAX_PARAMETER_SIZE, NUMBER(size_t, 255)},
    {"arguments-256", CL_DEVICE_MAX_PARAMETER_SIZE, NUMBER(size_t, 256)},
};

static bool has(const char *trait) {
  const char *chosen = getenv("ODD_DRIVER");
  return chosen && strcmp(chosen, trait) == 0;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void *value,
                       size_t *needed) {
  for (size_t i = 0; i < sizeof ANSWERS / sizeof *ANSWERS; i++) {
    if (ANSWERS[i].question != what || !has(ANSWERS[i].trait))
      continue;
    if (value && size < ANSWERS[i].size)
      return CL_INVALID_VALUE;
    if (value)
      memcpy(value, ANSWERS[i].answer, ANSWERS[i].size);
    if (needed)
      *needed = ANSWERS[i].size;
    return CL_SUCCESS;
  }
  return REAL(clGetDeviceInfo)(device, what, size, value, needed);
}

/* The faults strike reads of some sizes, and so the same trials in every run. */
cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *host, cl_uint wait_count, const cl_event *wait_list,
                           cl_event *event) {
  const bool strikes = blocking && size % 7 == 4;
  if (strikes && has("fails"))
    return CL_OUT_OF_RESOURCES;
  if (strikes && has("crashes"))
    raise(SIGSEGV);
  if (strikes && has("is-ended"))
    raise(SIGTERM);
  const cl_int status = REAL(clEnqueueReadBuffer)(queue, buffer, blocking, offset, size, host,
                                                  wait_count, wait_list, event);
  if (strikes && has("is-wrong"))
    *(unsigned char *)host ^= 1;
  return status;
}
