/* The public calls on a context: they put its parts together, ask them, and take them apart. */
#include "runtime/context.h"

#include "base/sized.h"
#include "runtime/facts/needs.h"

#include <stdlib.h>

static cl_int check_predecessor(clmv_context predecessor, cl_context opencl, cl_device_id device) {
  if (predecessor && (predecessor->device.opencl != opencl || predecessor->device.id != device))
    return clmvi_fail(CLMV_ERROR_FOREIGN, "predecessor is of another cl_context or device");
  return CL_SUCCESS;
}

/* The parts that cannot fail. After this, clmv_context_release can take the context apart. */
static void init(clmv_context context, cl_context opencl, cl_device_id device,
                 const clmvi_facts *facts) {
  atomic_init(&context->references, 1);
  clmvi_device_init(&context->device, opencl, device, facts);
  clmvi_programs_init(&context->programs, &context->device);
  clmvi_allocations_init(&context->allocations, &context->device);
  clmvi_ring_init(&context->ring, &context->device);
  clmvi_constants_init(&context->constants, &context->device);
  clmvi_workspaces_init(&context->workspaces, &context->device);
  clmvi_mutex_init(&context->attachment.lock);
}

static cl_int add_workers_and_ledger(clmv_context context, const clmv_context_options *options) {
  CLMVI_TRY(clmvi_workers_create(options->threads, &context->workers));
  context->device.facts.threads = clmvi_workers_count(context->workers);
  if (!options->predecessor)
    return clmvi_ledger_create(&context->device, &context->ledger);
  context->ledger = clmvi_ledger_retain(options->predecessor->ledger);
  return CL_SUCCESS;
}

cl_int clmv_context_create(cl_context opencl, cl_device_id device,
                           const clmv_context_options *options, clmv_context *context) {
  CLMVI_TRY(clmvi_require(context, "context"));
  *context = NULL;
  CLMVI_TRY(clmvi_require(opencl, "the cl_context"));
  clmv_context_options chosen = {0};
  if (options)
    CLMVI_TRY(clmvi_sized_read(&chosen, sizeof chosen, options, "options"));
  CLMVI_TRY(clmvi_device_resolve(opencl, &device));
  CLMVI_TRY(check_predecessor(chosen.predecessor, opencl, device));
  CLMVI_TRY(clmvi_check_device(device));
  clmvi_facts facts;
  CLMVI_TRY(clmvi_facts_query(&facts, device, &chosen));

  clmv_context made = calloc(1, sizeof *made);
  CLMVI_TRY(clmvi_allocated(made, sizeof *made));
  init(made, opencl, device, &facts);
  const cl_int status = add_workers_and_ledger(made, &chosen);
  if (status == CL_SUCCESS)
    *context = made;
  else
    clmv_context_release(made);
  return status;
}

cl_int clmv_context_release(clmv_context context) {
  if (!context || atomic_fetch_sub(&context->references, 1) > 1)
    return CL_SUCCESS;
  clmvi_workers_release(context->workers);
  clmvi_allocations_release(&context->allocations);
  clmvi_ring_release(&context->ring);
  clmvi_programs_release(&context->programs);
  clmvi_constants_release(&context->constants);
  clmvi_workspaces_release(&context->workspaces);
  clmvi_ledger_release(context->ledger);
  free(context->attachment.data);
  clmvi_mutex_destroy(&context->attachment.lock);
  clmvi_device_release(&context->device);
  free(context);
  return CL_SUCCESS;
}

cl_int clmv_context_get_info(clmv_context context, clmv_context_info *info) {
  CLMVI_TRY(clmvi_require(context, "context"));
  const clmvi_facts *facts = &context->device.facts;
  const clmv_context_info ours = {
      .device_shape = facts->shape,
      .compute_units = (size_t)facts->compute_units,
      .group_size = (size_t)facts->group_size,
      .local_bytes = (size_t)facts->local_bytes,
      .streaming_bytes = (size_t)facts->streaming_bytes,
      .programs_built = atomic_load(&context->programs.built),
      .shares_host_memory = facts->shares_host_memory,
      .threads = (size_t)facts->threads,
      .staging_bytes = (size_t)facts->staging_bytes,
      .host_staging_bytes = (size_t)context->ring.host_total,
      .device_staging_bytes = (size_t)context->ring.device_total,
      .has_double = facts->has_double,
      .checks_indices = clmvi_ledger_is_in_use(context->ledger),
  };
  return clmvi_sized_write(info, &ours, sizeof ours, "info");
}

cl_int clmv_host_alloc(clmv_context context, size_t bytes, void **host) {
  CLMVI_TRY(clmvi_require(host, "host"));
  *host = NULL;
  CLMVI_TRY(clmvi_require(context, "context"));
  return clmvi_allocations_add(&context->allocations, bytes, host);
}

cl_int clmv_host_free(clmv_context context, void *host) {
  if (!host)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_require(context, "context"));
  return clmvi_allocations_remove(&context->allocations, host);
}
