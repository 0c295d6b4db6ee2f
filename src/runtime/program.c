/* Builds programs, with the log in the sentence of a failure, and caches them by variant. */
#include "runtime/program.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* More outlast longer races in a driver, and delay the report of a failure that stays. */
enum { MAX_TRIES = 4 };

static void report_build(const clmvi_device *device, cl_program program, const char *what,
                         const char *options, cl_int status) {
  size_t size = 0;
  clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char *log = calloc(size + 1, 1);
  if (log)
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  clmvi_say("building %s with \"%s\" failed with %s:\n%s", what, options, clmv_status_name(status),
            log ? log : "");
  free(log);
}

static cl_int compile_once(const clmvi_device *device, const char *what, const char *text,
                           const char *options, cl_program *program) {
  cl_int status = CL_SUCCESS;
  *program = clCreateProgramWithSource(device->opencl, 1, &text, NULL, &status);
  CLMVI_TRY(clmvi_opencl(status, "clCreateProgramWithSource"));
  status = clBuildProgram(*program, 1, &device->id, options, NULL, NULL);
  if (status != CL_SUCCESS)
    report_build(device, *program, what, options, status);
  return status;
}

/* Whether a failure may be gone at the next try.
 * PoCL can fail a build, with no error in its log, while another process builds the same text into
 * their cache. Ranks often do. Intel's runtime can disown a new program while other threads build.
 */
static bool is_transient(cl_int status) {
  return status == CL_INVALID_PROGRAM ||
         (status == CL_BUILD_PROGRAM_FAILURE && !strstr(clmv_last_error(), "error"));
}

cl_int clmvi_program_compile(const clmvi_device *device, const char *what, const char *text,
                             const char *options, cl_program *program) {
  cl_int status = compile_once(device, what, text, options, program);
  for (int tries = 1; tries < MAX_TRIES && is_transient(status); tries++) {
    clReleaseProgram(*program);
    status = compile_once(device, what, text, options, program);
  }
  return status;
}

cl_int clmvi_kernel_most_items(const clmvi_device *device, cl_kernel kernel, int64_t *items) {
  size_t limit = 0;
  CLMVI_TRY(CLMVI_CALL(clGetKernelWorkGroupInfo, kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                       sizeof limit, &limit, NULL));
  *items = clmvi_max((int64_t)limit, 1);
  if (*items == device->facts.nominal_group)
    *items = clmvi_max(*items, device->facts.largest_group);
  return CL_SUCCESS;
}

static cl_int compile(clmvi_programs *cache, clmvi_program *entry, clmvi_bytes *options) {
  const clmvi_source *source = entry->variant.source;
  CLMVI_TRY(clmvi_bytes_print(options, CLMVI_QUIET));
  if (cache->device->facts.gpu.folds_late)
    CLMVI_TRY(clmvi_bytes_print(options, " -DFOLDS_LATE"));
  for (int i = 0; i < CLMVI_MAX_MACROS && source->macros[i]; i++)
    CLMVI_TRY(
        clmvi_bytes_print(options, " -D%s=%" PRId64, source->macros[i], entry->variant.values[i]));
  CLMVI_TRY(clmvi_program_compile(cache->device, source->kernel, source->text, options->items,
                                  &entry->program));
  atomic_fetch_add(&cache->built, 1);
  CLMVI_TRY(clmvi_program_make_kernel(entry, &entry->kernel));
  return clmvi_kernel_most_items(cache->device, entry->kernel, &entry->most_items);
}

void clmvi_program_discard(cl_program *program, cl_kernel *kernel) {
  if (*kernel)
    clReleaseKernel(*kernel);
  if (*program)
    clReleaseProgram(*program);
  *kernel = NULL;
  *program = NULL;
}

/* After a failure the entry is as it was, and the next call tries again. */
static cl_int build(clmvi_programs *cache, clmvi_program *entry) {
  clmvi_bytes options = {0};
  const cl_int status = compile(cache, entry, &options);
  free(options.items);
  if (status != CL_SUCCESS)
    clmvi_program_discard(&entry->program, &entry->kernel);
  return status;
}

static clmvi_program *find_or_add(clmvi_programs *cache, const clmvi_variant *variant) {
  for (clmvi_program *entry = cache->first; entry; entry = entry->next)
    if (entry->variant.source == variant->source &&
        memcmp(entry->variant.values, variant->values, sizeof variant->values) == 0)
      return entry;
  clmvi_program *entry = calloc(1, sizeof *entry);
  if (entry) {
    entry->variant = *variant;
    clmvi_mutex_init(&entry->lock);
    entry->next = cache->first;
    cache->first = entry;
  }
  return entry;
}

cl_int clmvi_program_get(clmvi_programs *cache, const clmvi_variant *variant,
                         clmvi_program **program) {
  clmvi_mutex_lock(&cache->lock);
  clmvi_program *entry = find_or_add(cache, variant);
  clmvi_mutex_unlock(&cache->lock);
  CLMVI_TRY(clmvi_allocated(entry, sizeof *entry));

  clmvi_mutex_lock(&entry->lock);
  const cl_int status = entry->program ? CL_SUCCESS : build(cache, entry);
  clmvi_mutex_unlock(&entry->lock);
  *program = entry;
  return status;
}

cl_int clmvi_program_make_kernel(const clmvi_program *program, cl_kernel *kernel) {
  cl_int status = CL_SUCCESS;
  *kernel = clCreateKernel(program->program, program->variant.source->kernel, &status);
  return clmvi_opencl(status, "clCreateKernel");
}

void clmvi_programs_init(clmvi_programs *cache, clmvi_device *device) {
  cache->device = device;
  cache->first = NULL;
  atomic_init(&cache->built, 0);
  clmvi_mutex_init(&cache->lock);
}

void clmvi_programs_release(clmvi_programs *cache) {
  while (cache->first) {
    clmvi_program *entry = cache->first;
    cache->first = entry->next;
    clmvi_program_discard(&entry->program, &entry->kernel);
    clmvi_mutex_destroy(&entry->lock);
    free(entry);
  }
  clmvi_mutex_destroy(&cache->lock);
}
