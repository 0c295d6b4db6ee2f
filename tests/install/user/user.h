/* For programs that know only the installed library. They are both C and C++. */
#ifndef USER_H
#define USER_H

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <clmove/clmove.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(int holds, const char *claim) {
  if (holds)
    return;
  fprintf(stderr, "not true: %s\n%s\n", claim, clmv_last_error());
  exit(EXIT_FAILURE);
}

#define REQUIRE(claim) require(claim, #claim)
#define MUST(call) REQUIRE((call) == CL_SUCCESS)

static cl_device_id find_device(const char *wanted) {
  enum { MOST = 16 };
  cl_platform_id platforms[MOST];
  cl_uint platform_count = 0;
  MUST(clGetPlatformIDs(MOST, platforms, &platform_count));
  for (cl_uint i = 0; i < platform_count && i < MOST; i++) {
    cl_device_id ids[MOST];
    cl_uint count = 0;
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST, ids, &count) != CL_SUCCESS)
      continue;
    for (cl_uint j = 0; j < count && j < MOST; j++) {
      char name[256] = "";
      MUST(clGetDeviceInfo(ids[j], CL_DEVICE_NAME, sizeof name, name, NULL));
      if (strcmp(name, wanted) == 0)
        return ids[j];
    }
  }
  fprintf(stderr, "no device is called %s\n", wanted);
  exit(EXIT_FAILURE);
}

typedef struct session {
  cl_context opencl;
  cl_command_queue queue;
  clmv_context context;
} session;

static session session_open(const char *device_name) {
  cl_device_id id = find_device(device_name);
  session self;
  cl_int status = CL_SUCCESS;
  self.opencl = clCreateContext(NULL, 1, &id, NULL, NULL, &status);
  MUST(status);
  self.queue = clCreateCommandQueue(self.opencl, id, 0, &status);
  MUST(status);
  MUST(clmv_context_create(self.opencl, id, NULL, &self.context));
  return self;
}

static cl_mem session_buffer(const session *self, size_t bytes, void *contents) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(self->opencl, CL_MEM_COPY_HOST_PTR, bytes, contents, &status);
  MUST(status);
  return buffer;
}

static void session_close(session *self) {
  MUST(clmv_context_release(self->context));
  MUST(clReleaseCommandQueue(self->queue));
  MUST(clReleaseContext(self->opencl));
}

#endif
