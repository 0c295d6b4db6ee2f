/* Compiling a stencil's kernel. */
#include "stencil/run/kernel.h"

#include "stencil/kernels/source.h"
#include "stencil/run/launch.h"
#include "stencil/run/state.h"
#include "stencil/sweep/seating.h"

#include <stdlib.h>

/* From the extension cl_intel_required_subgroup_size. */
enum { SPILL_MEM_SIZE_INTEL = 0x4109 };

/* A twin with so many more private bytes than its kernel has fallen out of registers. */
static const int64_t TWIN_SPILL_BYTES = 192;

static void explain_failure(clmv_stencil stencil, const clmvi_stencil_source *source) {
  const clmvi_text_place *place =
      clmvi_translate_log(clmvi_as_written(&stencil->problem), source->places, source->place_count);
  if (place && place->stage < 0)
    clmvi_recipe_blame_functions();
  else if (place)
    clmvi_recipe_blame(stencil->recipe, place->stage);
}

static cl_int compile(clmv_stencil stencil, clmvi_kernel *kernel, clmvi_stencil_source *source) {
  CLMVI_TRY(clmvi_source_write(source, &stencil->problem, &kernel->sweep, &stencil->facts,
                               stencil->options.contract, stencil->recipe));
  const char *options = kernel->sweep.shuffles == CLMVI_KHR_SHUFFLES ? "-cl-std=CL3.0" : "";
  /* Not CLMVI_QUIET, which would also silence the warnings that the source makes errors. */
  const cl_int status = clmvi_program_compile(&stencil->context->device, "a stencil",
                                              source->text.items, options, &kernel->program);
  if (status == CL_BUILD_PROGRAM_FAILURE)
    explain_failure(stencil, source);
  return status;
}

/* A kernel finds its scratch zeroed at first. */
static cl_int reserve_scratch(clmv_stencil stencil, clmvi_kernel *kernel) {
  clmvi_device *device = &stencil->context->device;
  const int64_t bytes = kernel->sweep.scratch_bytes;
  CLMVI_TRY(clmvi_buffer_create(device, CL_MEM_READ_WRITE, bytes, NULL, &kernel->scratch));
  cl_command_queue queue = NULL;
  CLMVI_TRY(clmvi_device_queue(device, &queue));
  const cl_ulong8 zeros = {{0}};
  CLMVI_TRY(CLMVI_CALL(clEnqueueFillBuffer, queue, kernel->scratch, &zeros, sizeof zeros, 0,
                       (size_t)bytes, 0, NULL, NULL));
  return CLMVI_CALL(clFinish, queue);
}

static cl_int give_scratch(clmv_stencil stencil, clmvi_kernel *kernel) {
  if (!kernel->scratch)
    CLMVI_TRY(reserve_scratch(stencil, kernel));
  /* It follows the record and the pointers. */
  const cl_uint argument = 1 + (cl_uint)clmvi_pointer_count(&stencil->problem);
  return CLMVI_CALL(clSetKernelArg, kernel->kernel, argument, sizeof(cl_mem), &kernel->scratch);
}

static cl_int add_private_bytes(clmv_stencil stencil, clmvi_kernel *kernel,
                                cl_kernel_work_group_info name, int64_t items) {
  cl_ulong bytes = 0;
  CLMVI_TRY(CLMVI_CALL(clGetKernelWorkGroupInfo, kernel->kernel, stencil->context->device.id, name,
                       sizeof bytes, &bytes, NULL));
  kernel->private_bytes += (int64_t)bytes / items;
  return CL_SUCCESS;
}

static cl_int ask_driver(clmv_stencil stencil, clmvi_kernel *kernel) {
  const clmvi_gpu_facts *gpu = &stencil->facts.gpu;
  CLMVI_TRY(add_private_bytes(stencil, kernel, CL_KERNEL_PRIVATE_MEM_SIZE, 1));
  if (gpu->counts_spills_apart)
    CLMVI_TRY(add_private_bytes(stencil, kernel, SPILL_MEM_SIZE_INTEL, gpu->wave));
  return clmvi_kernel_most_items(&stencil->context->device, kernel->kernel, &kernel->most_items);
}

cl_int clmvi_kernel_build(clmv_stencil stencil, clmvi_kernel *kernel) {
  clmvi_stencil_source source = {0};
  cl_int status = compile(stencil, kernel, &source);
  free(source.text.items);
  CLMVI_TRY(status);
  atomic_fetch_add(&stencil->context->programs.built, 1);
  kernel->kernel = clCreateKernel(kernel->program, "clmv_steps", &status);
  CLMVI_TRY(clmvi_opencl(status, "clCreateKernel"));
  CLMVI_TRY(ask_driver(stencil, kernel));
  if (kernel->sweep.scratch_bytes > 0)
    CLMVI_TRY(give_scratch(stencil, kernel));
  /* Running compiles nothing, so a driver that waits for the first launch gets that now. */
  const bool tries_shuffles = kernel->sweep.shuffles && !kernel->sweep.ptx;
  if ((stencil->facts.compiles_at_launch || tries_shuffles) && clmvi_kernel_fits(kernel))
    CLMVI_TRY(
        clmvi_kernel_launch_idle(stencil, kernel, tries_shuffles ? &kernel->misshuffles : NULL));
  return CL_SUCCESS;
}

cl_int clmvi_kernel_build_twin(clmv_stencil stencil, clmvi_kernel *kernel) {
  if (!clmvi_drops_terms(&kernel->sweep, &stencil->problem))
    return CL_SUCCESS;
  clmvi_kernel twin = {.sweep = kernel->sweep, .scratch = kernel->scratch};
  twin.sweep.closes_run = true;
  const cl_int status = clmvi_kernel_build(stencil, &twin);
  kernel->closing_program = twin.program;
  kernel->closing_kernel = twin.kernel;
  kernel->most_items = clmvi_min(kernel->most_items, twin.most_items);
  kernel->misshuffles |= twin.misshuffles;
  kernel->twin_spills = !stencil->facts.is_cpu_device &&
                        twin.private_bytes > kernel->private_bytes + TWIN_SPILL_BYTES;
  return status;
}

void clmvi_kernel_release(clmvi_kernel *kernel) {
  clmvi_program_discard(&kernel->closing_program, &kernel->closing_kernel);
  clmvi_program_discard(&kernel->program, &kernel->kernel);
  if (kernel->scratch)
    clReleaseMemObject(kernel->scratch);
  kernel->scratch = NULL;
}
