#include "runtime/program.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TRIES = 4 };

static void report_build(clmv_context context, cl_program program, const char *what,
                         const char *options, cl_int status) {
  size_t size = 0;
  clGetProgramBuildInfo(program, context->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char *log = calloc(size + 1, 1);
  if (log)
    clGetProgramBuildInfo(program, context->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  clmvi_say("building %s with \"%s\" failed with %s:\n%s", what, options, clmv_status_name(status),
            log ? log : "");
  free(log);
}

static cl_int compile_once(clmv_context context, const char *what, const char *text,
                           const char *options, cl_program *program) {
  cl_int status = CL_SUCCESS;
  *program = clCreateProgramWithSource(context->opencl, 1, &text, NULL, &status);
  CLMVI_TRY(clmvi_opencl(status, "clCreateProgramWithSource"));
  status = clBuildProgram(*program, 1, &context->device, options, NULL, NULL);
  if (status != CL_SUCCESS)
    report_build(context, *program, what, options, status);
  return status;
}

/* PoCL can fail a build, with no error in its log, while another process builds the same text into
 * their cache. Ranks often do. Intel's runtime can disown a new program while other threads build.
 */
static bool may_pass(cl_int status) {
  return status == CL_INVALID_PROGRAM ||
         (status == CL_BUILD_PROGRAM_FAILURE && !strstr(clmv_last_error(), "error"));
}

cl_int clmvi_program_compile(clmv_context context, const char *what, const char *text,
                             const char *options, cl_program *program) {
  cl_int status = compile_once(context, what, text, options, program);
  for (int tries = 1; tries < MAX_TRIES && may_pass(status); tries++) {
    clReleaseProgram(*program);
    status = compile_once(context, what, text, options, program);
  }
  return status;
}

cl_int clmvi_kernel_most_items(clmv_context context, cl_kernel kernel, int64_t *items) {
  size_t limit = 0;
  CLMVI_TRY(CLMVI_CALL(clGetKernelWorkGroupInfo, kernel, context->device, CL_KERNEL_WORK_GROUP_SIZE,
                       sizeof limit, &limit, NULL));
  *items = clmvi_max((int64_t)limit, 1);
  if (*items == context->facts.nominal_group)
    *items = clmvi_max(*items, context->facts.largest_group);
  return CL_SUCCESS;
}

static cl_int compile(clmv_context context, clmvi_program *entry, clmvi_bytes *options) {
  const clmvi_source *source = entry->variant.source;
  CLMVI_TRY(clmvi_bytes_print(options, CLMVI_QUIET));
  for (int i = 0; i < CLMVI_MAX_MACROS && source->macros[i]; i++)
    CLMVI_TRY(
        clmvi_bytes_print(options, " -D%s=%" PRId64, source->macros[i], entry->variant.values[i]));
  CLMVI_TRY(clmvi_program_compile(context, source->kernel, source->text, options->items,
                                  &entry->program));
  atomic_fetch_add(&context->programs_built, 1);
  CLMVI_TRY(clmvi_program_make_kernel(entry, &entry->kernel));
  return clmvi_kernel_most_items(context, entry->kernel, &entry->most_items);
}

static void unbuild(clmvi_program *entry) {
  if (entry->kernel)
    clReleaseKernel(entry->kernel);
  if (entry->program)
    clReleaseProgram(entry->program);
  entry->kernel = NULL;
  entry->program = NULL;
}

/* After a failure the entry is as it was, and the next call tries again. */
static cl_int build(clmv_context context, clmvi_program *entry) {
  clmvi_bytes options = {0};
  const cl_int status = compile(context, entry, &options);
  free(options.items);
  if (status != CL_SUCCESS)
    unbuild(entry);
  return status;
}

static clmvi_program *find_or_add(clmv_context context, const clmvi_variant *variant) {
  for (clmvi_program *entry = context->programs; entry; entry = entry->next)
    if (entry->variant.source == variant->source &&
        memcmp(entry->variant.values, variant->values, sizeof variant->values) == 0)
      return entry;
  clmvi_program *entry = calloc(1, sizeof *entry);
  if (entry) {
    entry->variant = *variant;
    pthread_mutex_init(&entry->lock, NULL);
    entry->next = context->programs;
    context->programs = entry;
  }
  return entry;
}

cl_int clmvi_program_get(clmv_context context, const clmvi_variant *variant,
                         clmvi_program **program) {
  pthread_mutex_lock(&context->lock);
  clmvi_program *entry = find_or_add(context, variant);
  pthread_mutex_unlock(&context->lock);
  CLMVI_TRY(clmvi_allocated(entry, sizeof *entry));

  pthread_mutex_lock(&entry->lock);
  const cl_int status = entry->program ? CL_SUCCESS : build(context, entry);
  pthread_mutex_unlock(&entry->lock);
  *program = entry;
  return status;
}

cl_int clmvi_program_make_kernel(const clmvi_program *program, cl_kernel *kernel) {
  cl_int status = CL_SUCCESS;
  *kernel = clCreateKernel(program->program, program->variant.source->kernel, &status);
  return clmvi_opencl(status, "clCreateKernel");
}

void clmvi_programs_release(clmv_context context) {
  while (context->programs) {
    clmvi_program *entry = context->programs;
    context->programs = entry->next;
    unbuild(entry);
    pthread_mutex_destroy(&entry->lock);
    free(entry);
  }
}
