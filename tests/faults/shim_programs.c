/* Every attempt has a new context, and PoCL takes 40 ms even for a program in its cache. So the
 * library gets stand-ins, and each text is really built once. */
#include "wrap.h"

#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_calloc(size_t count, size_t size);
void __real_free(void *block);

typedef struct built {
  struct built *next;
  cl_context context;
  char *text, *options;
  cl_program program;
  cl_int status;
} built;

typedef struct stand_in {
  cl_context context;
  char *text;
  const built *real; /* NULL until a build has reached the driver */
} stand_in;

static built *programs;
static int dropped_builds;

void shim_drop_builds(int count) { dropped_builds = count; }

/* The shim's own memory neither fails nor counts. */
static void *copy_of(const void *contents, size_t bytes) {
  void *copy = __real_calloc(1, bytes);
  if (!copy)
    die("no host memory for %zu bytes", bytes);
  return memcpy(copy, contents, bytes);
}

static char *copy_of_text(const char *text) { return copy_of(text, strlen(text) + 1); }

WRAP(cl_program, clCreateProgramWithSource, cl_context context, cl_uint count, const char **texts,
     const size_t *lengths, cl_int *error) {
  FAIL_TO_CREATE(CL_OUT_OF_RESOURCES);
  if (count != 1 || lengths)
    die("the shim takes a program as one string");
  *error = CL_SUCCESS;
  const stand_in made = {context, copy_of_text(*texts), NULL};
  return counted(PROGRAMS, copy_of(&made, sizeof made));
}

WRAP(cl_int, clReleaseProgram, cl_program program) {
  outstanding[PROGRAMS]--;
  __real_free(((stand_in *)program)->text);
  __real_free(program);
  FAIL_WITH(OPTIONAL, CL_OUT_OF_RESOURCES);
  return CL_SUCCESS;
}

WRAP(cl_int, clGetProgramBuildInfo, cl_program program, cl_device_id id, cl_program_build_info what,
     size_t size, void *value, size_t *needed) {
  FAIL_WITH(OPTIONAL, CL_OUT_OF_HOST_MEMORY);
  const built *real = ((stand_in *)program)->real;
  if (real)
    return __real_clGetProgramBuildInfo(real->program, id, what, size, value, needed);
  if (needed)
    *needed = 1;
  if (value && size > 0)
    *(char *)value = '\0';
  return CL_SUCCESS;
}

WRAP(cl_int, clGetProgramInfo, cl_program program, cl_program_info what, size_t size, void *value,
     size_t *needed) {
  FAIL_WITH(NEEDED, CL_OUT_OF_HOST_MEMORY);
  return __real_clGetProgramInfo(((stand_in *)program)->real->program, what, size, value, needed);
}

static const built *find(const stand_in *self, const char *options) {
  const built *entry = programs;
  while (entry && (entry->context != self->context || strcmp(entry->options, options) != 0 ||
                   strcmp(entry->text, self->text) != 0))
    entry = entry->next;
  return entry;
}

/* Another failure may be one of those that the library tries again. */
static bool has_reason(const built *entry, cl_device_id id) {
  static char log[1 << 16];
  return __real_clGetProgramBuildInfo(entry->program, id, CL_PROGRAM_BUILD_LOG, sizeof log, log,
                                      NULL) == CL_SUCCESS &&
         strstr(log, "error");
}

#define BUILD_PARAMETERS                                                                           \
  cl_program program, cl_uint count, const cl_device_id *devices, const char *options,             \
      void(CL_CALLBACK * notify)(cl_program, void *), void *data

cl_int __real_clBuildProgram(BUILD_PARAMETERS);

static cl_int build(BUILD_PARAMETERS) {
  if (dropped_builds > 0) {
    dropped_builds--;
    return dropped_builds % 2 ? CL_INVALID_PROGRAM : CL_BUILD_PROGRAM_FAILURE;
  }
  stand_in *self = (stand_in *)program;
  self->real = find(self, options);
  if (self->real && (self->real->status == CL_SUCCESS || has_reason(self->real, *devices)))
    return self->real->status;
  built entry = {programs, self->context, copy_of_text(self->text), copy_of_text(options), NULL, 0};
  entry.program = __real_clCreateProgramWithSource(self->context, 1, (const char *[]){self->text},
                                                   NULL, &entry.status);
  must_succeed(entry.status, "clCreateProgramWithSource");
  entry.status = __real_clBuildProgram(entry.program, count, devices, options, notify, data);
  self->real = programs = copy_of(&entry, sizeof entry);
  return entry.status;
}

WRAP(cl_int, clBuildProgram, BUILD_PARAMETERS) {
  FAIL_WITH(NEEDED, CL_OUT_OF_HOST_MEMORY);
  shim_lock();
  const cl_int status = build(program, count, devices, options, notify, data);
  shim_unlock();
  return status;
}

WRAP(cl_kernel, clCreateKernel, cl_program program, const char *name, cl_int *error) {
  FAIL_TO_CREATE(CL_OUT_OF_RESOURCES);
  return counted(KERNELS, __real_clCreateKernel(((stand_in *)program)->real->program, name, error));
}

WRAP(cl_int, clGetKernelWorkGroupInfo, cl_kernel kernel, cl_device_id id,
     cl_kernel_work_group_info what, size_t size, void *value, size_t *needed) {
  FAIL_WITH(NEEDED, CL_OUT_OF_RESOURCES);
  return __real_clGetKernelWorkGroupInfo(kernel, id, what, size, value, needed);
}

void shim_release_programs(void) {
  while (programs) {
    built *entry = programs;
    programs = entry->next;
    MUST(__real_clReleaseProgram(entry->program));
    __real_free(entry->text);
    __real_free(entry->options);
    __real_free(entry);
  }
}
/* NOLINTEND(bugprone-reserved-identifier) */
