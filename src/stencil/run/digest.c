/* Hashing a stencil's tables where they lie, on the device. */
#include "kernels.h"
#include "layout/view.h"
#include "runtime/program.h"
#include "stencil/run/state.h"

/* The numbers for one work-item. Fewer fill a GPU with a smaller table, and take more atomics. */
enum { ITEM_NUMBERS = 64 };

/* A fixed size of group, since some drivers compile a kernel again for each. */
enum { GROUP = 64 };

static const clmvi_source DIGEST = {clmvi_digest_cl, "digest", {"ITEM_NUMBERS"}};

enum { MOST_LISTS = 1 + CLMV_MAX_STENCIL_PARAMS };

cl_int clmvi_digester_build(clmv_stencil stencil) {
  clmvi_digester *self = &stencil->digester;
  clmv_context context = stencil->context;
  if (clmvi_table_count(&stencil->problem) == 0 && !stencil->points)
    return CL_SUCCESS;
  clmvi_program *program = NULL;
  CLMVI_TRY(
      clmvi_program_get(&context->programs, &(clmvi_variant){&DIGEST, {ITEM_NUMBERS}}, &program));
  CLMVI_TRY(clmvi_program_make_kernel(program, &self->kernel));
  self->group = (size_t)clmvi_min(program->most_items, GROUP);
  CLMVI_TRY(clmvi_buffer_create(&context->device, CL_MEM_READ_WRITE, MOST_LISTS * sizeof(uint64_t),
                                NULL, &self->sums));
  return clmvi_buffer_commit(&context->device, self->sums);
}

void clmvi_digester_release(clmvi_digester *self) {
  if (self->kernel)
    clReleaseKernel(self->kernel);
  if (self->sums)
    clReleaseMemObject(self->sums);
}

static cl_int launch(const clmvi_digester *self, cl_long slot, const clmv_view *table,
                     clmvi_chain *chain) {
  const cl_long count = clmvi_view_count(table);
  const cl_long offset = table->offset;
  const cl_long size = (cl_long)table->element_size;
  CLMVI_TRY(CLMVI_CALL(clSetKernelArg, self->kernel, 0, sizeof(cl_mem), &self->sums));
  CLMVI_TRY(CLMVI_CALL(clSetKernelArg, self->kernel, 1, sizeof slot, &slot));
  CLMVI_TRY(CLMVI_CALL(clSetKernelArg, self->kernel, 2, sizeof(cl_mem), &table->buffer));
  CLMVI_TRY(CLMVI_CALL(clSetKernelArg, self->kernel, 3, sizeof offset, &offset));
  CLMVI_TRY(CLMVI_CALL(clSetKernelArg, self->kernel, 4, sizeof count, &count));
  CLMVI_TRY(CLMVI_CALL(clSetKernelArg, self->kernel, 5, sizeof size, &size));
  const size_t items =
      (size_t)clmvi_round_up(clmvi_divide_up(count, ITEM_NUMBERS), (int64_t)self->group);
  return clmvi_chain_advance(chain,
                             CLMVI_CALL(clEnqueueNDRangeKernel, chain->queue, self->kernel, 1, NULL,
                                        &items, &self->group, CLMVI_LINK(chain, false)));
}

cl_int clmvi_digest(const clmvi_digester *self, const clmv_view *const *lists, int count,
                    clmvi_chain *chain, uint64_t *sums) {
  static const uint64_t zeros[MOST_LISTS];
  const size_t bytes = (size_t)count * sizeof *sums;
  if (!self->kernel)
    return CL_SUCCESS;
  CLMVI_TRY(
      clmvi_chain_advance(chain, CLMVI_CALL(clEnqueueWriteBuffer, chain->queue, self->sums,
                                            CL_FALSE, 0, bytes, zeros, CLMVI_LINK(chain, false))));
  for (int i = 0; i < count; i++)
    if (lists[i] && !clmvi_view_is_empty(lists[i]))
      CLMVI_TRY(launch(self, i, lists[i], chain));
  return clmvi_chain_advance(chain, CLMVI_CALL(clEnqueueReadBuffer, chain->queue, self->sums,
                                               CL_TRUE, 0, bytes, sums, CLMVI_LINK(chain, false)));
}
