/* Compiling a stencil's kernel, and launching it. */
#include "layout/view.h"
#include "runtime/program.h"
#include "stencil/kernels/source.h"
#include "stencil/run/state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLACES = 2 * CLMV_MAX_STENCIL_ARRAYS };

/* NVIDIA's limit along all axes but the first. */
static const int64_t MAX_GROUPS = 65535;

/* The kernel's clmv_arguments has only the places, the params and the lengths in use. */
typedef struct arguments {
  clmvi_pass_info pass;
  char
      rest[MAX_PLACES * sizeof(clmvi_place) + (2 * CLMV_MAX_STENCIL_PARAMS + 1) * sizeof(uint64_t)];
} arguments;

static size_t places_bytes(const clmvi_problem *problem) {
  return (size_t)(problem->array_count + problem->field_count) * sizeof(clmvi_place);
}

static size_t arguments_bytes(const clmvi_problem *problem) {
  const int lengths = problem->checks ? clmvi_table_count(problem) : 0;
  return sizeof(clmvi_pass_info) + places_bytes(problem) +
         (size_t)(problem->param_count + lengths + 1) * sizeof(uint64_t);
}

cl_int clmvi_arguments_check(clmv_stencil stencil) {
  const int64_t bytes = (int64_t)arguments_bytes(&stencil->problem) +
                        clmvi_buffer_count(&stencil->problem) * (int64_t)sizeof(cl_ulong);
  if (bytes > stencil->facts.argument_bytes)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the fields, inputs and params take %" PRId64
                      " bytes of a kernel's arguments, and the device has %" PRId64,
                      bytes, stencil->facts.argument_bytes);
  return CL_SUCCESS;
}

static cl_int set_buffer(const clmvi_kernel *kernel, int number, cl_mem buffer) {
  return CLMVI_CALL(clSetKernelArg, kernel->kernel, 1 + number, sizeof(cl_mem), &buffer);
}

/* Sets the buffers, and fills in the places and the params. */
static cl_int bind(clmv_stencil stencil, const clmvi_kernel *kernel, const clmvi_pass *leg,
                   arguments *given) {
  const clmvi_problem *problem = &stencil->problem;
  const int *axis = kernel->sweep.axis;
  int number = 0;
  for (; number < problem->array_count + problem->field_count; number++) {
    const clmv_view *view =
        number < problem->array_count ? leg->from[number] : leg->to[number - problem->array_count];
    const int64_t size = (int64_t)view->element_size;
    const clmvi_place place = {
        view->offset / size,
        axis[CLMVI_Z] == CLMVI_NO_AXIS ? 0 : (clmvi_int)(view->strides[axis[CLMVI_Z]] / size),
        axis[CLMVI_Y] == CLMVI_NO_AXIS ? 0 : (clmvi_int)(view->strides[axis[CLMVI_Y]] / size)};
    memcpy(given->rest + (size_t)number * sizeof place, &place, sizeof place);
    CLMVI_TRY(set_buffer(kernel, number, view->buffer));
  }
  uint64_t values[2 * CLMV_MAX_STENCIL_PARAMS];
  int count = problem->param_count;
  for (int i = 0; i < problem->param_count; i++) {
    const clmvi_operand *table = &leg->tables[i];
    values[i] = problem->params[i].is_array ? (uint64_t)table->view.offset : stencil->values[i];
    if (!problem->params[i].is_array)
      continue;
    values[count++] = (uint64_t)clmvi_view_count(&table->view);
    CLMVI_TRY(set_buffer(kernel, number++, table->view.buffer));
  }
  memcpy(given->rest + places_bytes(problem), values, (size_t)count * sizeof *values);
  return problem->checks ? set_buffer(kernel, number, leg->marks) : CL_SUCCESS;
}

/* Tiles start at multiples of a brick. */
static int64_t first_tile(const clmvi_sweep *sweep, int axis, int64_t low) {
  return low - low % sweep->brick[axis];
}

static int64_t count_groups(const clmvi_sweep *sweep, const clmvi_pass_info *pass, int axis) {
  return clmvi_divide_up(pass->high[axis] - first_tile(sweep, axis, pass->low[axis]),
                         sweep->stride[axis]);
}

static int64_t most_groups(const clmvi_sweep *sweep) {
  return MAX_GROUPS / clmvi_max(sweep->strip, 1);
}

/* Launches the groups for the region of `extent`. */
static cl_int enqueue(clmv_stencil stencil, const clmvi_kernel *kernel, const arguments *given,
                      const clmvi_pass_info *extent, bool last, clmvi_chain *chain) {
  const clmvi_sweep *sweep = &kernel->sweep;
  const int64_t y = clmvi_min(count_groups(sweep, extent, CLMVI_Y), most_groups(sweep)),
                z = clmvi_min(count_groups(sweep, extent, CLMVI_Z), most_groups(sweep));
  const size_t group[] = {(size_t)clmvi_product(sweep->items), 1, 1},
               all[] = {(size_t)count_groups(sweep, extent, CLMVI_X) * group[0],
                        (size_t)(sweep->strip ? z * sweep->strip : y),
                        (size_t)(sweep->strip ? clmvi_divide_up(y, sweep->strip) : z)};
  CLMVI_TRY(
      CLMVI_CALL(clSetKernelArg, kernel->kernel, 0, arguments_bytes(&stencil->problem), given));
  return clmvi_chain_advance(chain, CLMVI_CALL(clEnqueueNDRangeKernel, chain->queue, kernel->kernel,
                                               3, NULL, all, group, CLMVI_LINK(chain, last)));
}

static clmvi_pass_info pass_over(const clmvi_problem *problem, const clmvi_sweep *sweep,
                                 const clmvi_region *cells) {
  clmvi_pass_info pass = {.planes = (clmvi_int)sweep->stride[CLMVI_Z]};
  for (int i = 0; i < 3; i++) {
    const int axis = sweep->axis[i];
    pass.length[i] = (clmvi_int)problem->length[axis];
    pass.low[i] = (clmvi_int)cells->low[axis];
    pass.high[i] = (clmvi_int)cells->high[axis];
    pass.origin[i] = (clmvi_int)problem->origin[axis];
    pass.whole[i] = (clmvi_int)problem->whole[axis];
  }
  return pass;
}

/* Where the launch that starts at `low` ends. */
static clmvi_int cut(const clmvi_sweep *sweep, int axis, int64_t low, int64_t high) {
  return (clmvi_int)clmvi_min(
      first_tile(sweep, axis, low) + most_groups(sweep) * sweep->stride[axis], high);
}

cl_int clmvi_kernel_launch(clmv_stencil stencil, const clmvi_kernel *kernel, const clmvi_pass *leg,
                           const clmvi_region *cells, clmvi_chain *chain) {
  const clmvi_pass_info whole = pass_over(&stencil->problem, &kernel->sweep, cells);
  arguments given = {.pass = whole};
  CLMVI_TRY(bind(stencil, kernel, leg, &given));
  given.pass.step = leg->step;
  given.pass.steps = leg->steps;
  clmvi_int *low = given.pass.low, *high = given.pass.high;
  for (; low[CLMVI_Z] < whole.high[CLMVI_Z]; low[CLMVI_Z] = high[CLMVI_Z]) {
    high[CLMVI_Z] = cut(&kernel->sweep, CLMVI_Z, low[CLMVI_Z], whole.high[CLMVI_Z]);
    for (low[CLMVI_Y] = whole.low[CLMVI_Y]; low[CLMVI_Y] < whole.high[CLMVI_Y];
         low[CLMVI_Y] = high[CLMVI_Y]) {
      high[CLMVI_Y] = cut(&kernel->sweep, CLMVI_Y, low[CLMVI_Y], whole.high[CLMVI_Y]);
      const bool last = leg->last && memcmp(high, whole.high, sizeof whole.high) == 0;
      CLMVI_TRY(enqueue(stencil, kernel, &given, &given.pass, last, chain));
    }
  }
  return CL_SUCCESS;
}

/* With an empty region, a kernel at most reads the first vector_cells of each array. */
static cl_int launch_idle(clmv_stencil stencil, const clmvi_kernel *kernel, cl_mem vector_cells) {
  clmvi_chain chain = {.in_order = true};
  CLMVI_TRY(clmvi_device_queue(&stencil->context->device, &chain.queue));
  for (int i = 0; i < clmvi_buffer_count(&stencil->problem); i++)
    CLMVI_TRY(set_buffer(kernel, i, vector_cells));
  const arguments given = {.pass = {.length = {1, 1, 1}, .whole = {1, 1, 1}}};
  /* PoCL compiles again for a large range. */
  const clmvi_pass_info extent =
      pass_over(&stencil->problem, &kernel->sweep, &stencil->problem.owned);
  CLMVI_TRY(enqueue(stencil, kernel, &given, &extent, false, &chain));
  return CLMVI_CALL(clFinish, chain.queue);
}

/* Makes a driver that compiles at the first launch do so now. */
static cl_int finish_compiling(clmv_stencil stencil, const clmvi_kernel *kernel) {
  cl_mem vector_cells = NULL;
  CLMVI_TRY(clmvi_buffer_create(&stencil->context->device, CL_MEM_READ_WRITE, CLMVI_VECTOR, NULL,
                                &vector_cells));
  const cl_int status = launch_idle(stencil, kernel, vector_cells);
  clReleaseMemObject(vector_cells);
  return status;
}

static cl_int compile(clmv_stencil stencil, clmvi_kernel *kernel, clmvi_stencil_source *source) {
  CLMVI_TRY(clmvi_source_write(source, &stencil->problem, &kernel->sweep, &stencil->facts,
                               stencil->options.contract, &stencil->reading));
  /* Not CLMVI_QUIET, which would also silence the warnings that the source makes errors. */
  const cl_int status = clmvi_program_compile(&stencil->context->device, "a stencil",
                                              source->text.items, "", &kernel->program);
  if (status == CL_BUILD_PROGRAM_FAILURE)
    clmvi_translate_log(&stencil->problem, stencil->body, &source->body_places);
  return status;
}

cl_int clmvi_kernel_build(clmv_stencil stencil, clmvi_kernel *kernel) {
  clmvi_stencil_source source = {0};
  cl_int status = compile(stencil, kernel, &source);
  free(source.text.items);
  CLMVI_TRY(status);
  atomic_fetch_add(&stencil->context->programs.built, 1);
  kernel->kernel = clCreateKernel(kernel->program, "clmv_steps", &status);
  CLMVI_TRY(clmvi_opencl(status, "clCreateKernel"));
  CLMVI_TRY(
      clmvi_kernel_most_items(&stencil->context->device, kernel->kernel, &kernel->most_items));
  if (stencil->facts.compiles_at_launch && clmvi_kernel_fits(kernel))
    return finish_compiling(stencil, kernel);
  return CL_SUCCESS;
}

void clmvi_kernel_release(clmvi_kernel *kernel) {
  if (kernel->kernel)
    clReleaseKernel(kernel->kernel);
  if (kernel->program)
    clReleaseProgram(kernel->program);
  kernel->kernel = NULL;
  kernel->program = NULL;
}
