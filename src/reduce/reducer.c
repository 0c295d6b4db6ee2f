/* The kernel reads aligned numbers of one type from buffers, and writes dense results. The copy
 * engine brings any other source into that form, and takes the results to dst. */
#include "reduce/reducer.h"

#include "copy/one_shot.h"
#include "kernels.h"
#include "layout/types.h"
#include "runtime/facts/needs.h"

/* ---- Sources ---- */

/* Also checks the source's buffer. */
static cl_int query_readable(const clmvi_reducer *self, int source, bool *is_readable) {
  const clmv_view *view = &self->request.sources[source];
  const char *name = clmvi_reduce_source_name(&self->request, source);
  *is_readable = false;
  if (!view->buffer)
    return CL_SUCCESS;
  clmvi_buffer buffer;
  CLMVI_TRY(clmvi_buffer_describe(&self->context->device, view->buffer, name, &buffer));
  CLMVI_TRY(clmvi_view_check_bounds(view, buffer.size, name, "buffer"));
  int64_t bits = buffer.alignment | view->offset;
  for (int axis = 0; axis < view->rank; axis++)
    bits |= view->shape[axis] > 1 ? view->strides[axis] : 0;
  *is_readable = view->type == self->request.work_type && !view->swapped &&
                 bits % (int64_t)clmv_type_size(view->type) == 0 &&
                 !(buffer.flags & CL_MEM_WRITE_ONLY);
  return CL_SUCCESS;
}

/* Puts a temporary in the place of a source. What the source repeats is stored once. */
static cl_int stage(clmvi_reducer *self, int source) {
  clmv_view *view = &self->request.sources[source];
  clmv_view staged = *view;
  staged.type = self->request.work_type;
  staged.swapped = CL_FALSE;
  staged.element_size = self->request.numbers * clmv_type_size(staged.type);
  staged = clmvi_view_packed(&staged);
  CLMVI_TRY(clmvi_buffer_create(&self->context->device, CL_MEM_READ_WRITE,
                                clmvi_view_span(&staged).high, NULL, &self->temporaries[source]));
  staged.buffer = self->temporaries[source];
  staged.host = NULL;
  const clmv_view to = clmvi_view_without_repeats(staged);
  const clmv_view from = clmvi_view_without_repeats(*view);
  *view = staged;
  return clmvi_copy_in_chain(self->context, &to, &from, false, &self->chain);
}

/* ---- The kernel ---- */

#define MACROS {"OPERATION", "SIZE", "KIND", "AXES", "BLOCK"}
static const clmvi_source ON_GPU = {clmvi_reduce_gpu_cl, "clmv_reduce", MACROS};
static const clmvi_source ON_CPU = {clmvi_reduce_cpu_cl, "clmv_reduce", MACROS};

/* Nearly all reductions have no more axes than these, and share a shorter kernel. */
enum { FEW_AXES = 4 };
/* Among the kernel's arguments: two sources, and the workspace. */
enum { BUFFERS = 3 };

/* Plans again, with smaller teams, if the driver allows the kernel only small groups. */
static cl_int plan_and_build(clmvi_reducer *self, bool is_shared) {
  clmvi_facts facts = self->context->device.facts;
  const clmvi_reduce_request *request = &self->request;
  CLMVI_TRY(clmvi_check_arguments(facts.argument_bytes, ON_GPU.kernel,
                                  sizeof(clmvi_reduce_parameters), BUFFERS));
  for (;;) {
    clmvi_reduce_plan_find(&self->plan, request, &facts, is_shared);
    const clmvi_variant variant = {
        clmvi_is_cpu(&facts) ? &ON_CPU : &ON_GPU,
        {request->operation, (int64_t)clmv_type_size(request->work_type),
         clmvi_reduce_kind(request->work_type),
         self->plan.terms.all_axes <= FEW_AXES ? FEW_AXES : CLMVI_REDUCE_AXES, self->plan.block}};
    CLMVI_TRY(clmvi_program_get(&self->context->programs, &variant, &self->program));
    self->group_size = clmvi_reduce_team(CLMVI_REDUCE_GROUP, &facts);
    if (self->group_size <= self->program->most_items)
      return CL_SUCCESS;
    clmvi_facts_limit_groups(&facts, self->program->most_items);
  }
}

cl_int clmvi_reducer_prepare(clmvi_reducer *self, bool is_shared) {
  if (self->request.outputs == 0)
    return CL_SUCCESS;
  for (int source = 0; source < self->request.source_count; source++) {
    if (self->request.terms == 0) {
      self->request.sources[source].buffer = NULL;
      continue;
    }
    bool is_readable = false;
    CLMVI_TRY(query_readable(self, source, &is_readable));
    if (!is_readable)
      CLMVI_TRY(stage(self, source));
  }
  CLMVI_TRY(plan_and_build(self, is_shared));
  return clmvi_workspace_take(&self->context->workspaces, &self->chain, self->plan.workspace_bytes,
                              &self->workspace);
}

/* ---- Launches ---- */

static cl_int launch_locked(clmvi_reducer *self, const clmvi_reduce_parameters *given,
                            cl_mem first) {
  cl_kernel kernel = self->program->kernel;
  const clmv_view *sources = self->request.sources;
  const cl_mem buffers[BUFFERS] = {first, sources[self->request.source_count - 1].buffer,
                                   self->workspace->buffer};
  CLMVI_TRY(CLMVI_CALL(clSetKernelArg, kernel, 0, sizeof *given, given));
  for (cl_uint i = 0; i < BUFFERS; i++)
    CLMVI_TRY(CLMVI_CALL(clSetKernelArg, kernel, 1 + i, sizeof(cl_mem), &buffers[i]));
  const int64_t jobs = clmvi_divide_up(given->outputs, given->bundle) * given->parts;
  const size_t items = (size_t)clmvi_round_up(jobs * given->team, self->group_size);
  const size_t group = (size_t)self->group_size;
  clmvi_chain *chain = &self->chain;
  return clmvi_chain_advance(chain, CLMVI_CALL(clEnqueueNDRangeKernel, chain->queue, kernel, 1,
                                               NULL, &items, &group, CLMVI_LINK(chain, false)));
}

/* `first` is the buffer of the first source, or of the totals that are merged. */
static cl_int launch(clmvi_reducer *self, const clmvi_reduce_parameters *given, cl_mem first) {
  clmvi_mutex_lock(&self->program->lock);
  const cl_int status = launch_locked(self, given, first);
  clmvi_mutex_unlock(&self->program->lock);
  return status;
}

/* The parameters of a launch with one part that reaches a goal. */
static clmvi_reduce_parameters aim(const clmvi_reducer *self, int64_t first,
                                   clmvi_reduce_goal goal) {
  clmvi_reduce_parameters given = self->plan.terms;
  given.first_output = first;
  given.outputs = clmvi_reducer_outputs(self, first);
  given.parts = 1;
  if (goal == CLMVI_TO_TOTALS)
    given.to = self->plan.totals_offset;
  else
    given.result_size = (int32_t)clmv_type_size(self->request.result_type);
  return given;
}

static cl_int merge(clmvi_reducer *self, clmvi_reduce_parameters given, cl_mem buffer, int64_t from,
                    int64_t totals) {
  given.from = from;
  given.merged = totals;
  given.team =
      (int32_t)clmvi_min(clmvi_reduce_team(totals, &self->context->device.facts), self->group_size);
  return launch(self, &given, buffer);
}

static cl_int read_source(clmvi_reducer *self, clmvi_reduce_parameters given) {
  const clmv_view *source = self->request.sources;
  if (self->request.totals > 0)
    return merge(self, given, source->buffer, source->offset, self->request.totals);
  return launch(self, &given, source->buffer);
}

cl_int clmvi_reducer_add(clmvi_reducer *self, int64_t first, clmvi_reduce_goal goal) {
  const clmvi_reduce_plan *plan = &self->plan;
  const clmvi_reduce_parameters whole = aim(self, first, goal);
  if (plan->terms.parts == 1)
    return read_source(self, whole);
  clmvi_reduce_parameters in_parts = aim(self, first, CLMVI_TO_TOTALS);
  in_parts.parts = plan->terms.parts;
  in_parts.to = plan->parts_offset;
  CLMVI_TRY(read_source(self, in_parts));
  return merge(self, whole, self->workspace->buffer, plan->parts_offset, plan->terms.parts);
}

cl_int clmvi_reducer_round(clmvi_reducer *self, int64_t first) {
  return merge(self, aim(self, first, CLMVI_TO_RESULTS), self->workspace->buffer,
               self->plan.totals_offset, 1);
}

/* ---- The end ---- */

clmv_view clmvi_reducer_results(const clmvi_reducer *self) {
  if (self->request.outputs == 0)
    return self->request.dst;
  clmv_view results = self->plan.results;
  results.buffer = self->workspace->buffer;
  return results;
}

cl_int clmvi_reducer_end(clmvi_reducer *self, cl_int status) {
  const clmvi_reduce_request *request = &self->request;
  if (status == CL_SUCCESS && self->workspace)
    status = clmvi_workspace_leave(&self->context->workspaces, &self->chain, self->workspace);
  else
    clmvi_workspace_release(self->workspace);
  /* The caller gets no event to wait for, and a staged source may have been on the host. */
  if (status != CL_SUCCESS && (request->dst.host || self->temporaries[0] || self->temporaries[1]))
    clmvi_chain_drain(&self->chain);
  for (int source = 0; source < 2; source++)
    if (self->temporaries[source])
      clReleaseMemObject(self->temporaries[source]);
  return clmvi_chain_end(&self->chain, status);
}
