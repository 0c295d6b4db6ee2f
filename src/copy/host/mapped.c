/* Plans and runs the transfers that map a buffer, and let the host's threads copy. */
#include "copy/host/mapped.h"

#include "copy/host/host.h"

bool clmvi_mapped_fits(const clmvi_script *script, const clmvi_box *boxes, size_t count,
                       clmvi_side device) {
  return clmvi_open_to_host(script, boxes, device) &&
         (script->facts.maps_in_place || clmvi_boxes_are_gapless(boxes, count, device));
}

cl_int clmvi_mapped_emit(clmvi_script *script, clmvi_box *boxes, size_t count, clmvi_side device) {
  clmvi_command *command = NULL;
  CLMVI_TRY(clmvi_command_append_host(script, CLMVI_COMMAND_MAPPED, CLMV_TRANSFER_MAPPED, boxes,
                                      count, &command));
  command->device = device;
  command->span = clmvi_boxes_span(boxes, count, device);
  for (size_t i = 0; i < count; i++) {
    boxes[i].memory[device] = CLMVI_HOST_SLOT;
    boxes[i].offset[device] -= command->span.low;
  }
  return clmvi_tasks_emit(script, &(clmvi_box_list){boxes, count, count},
                          clmvi_caching_for(&script->facts, command->bytes), &command->parts);
}

cl_int clmvi_map(clmvi_chain *chain, cl_mem buffer, clmvi_span span, clmvi_side device,
                 char **host) {
  cl_int status = CL_SUCCESS;
  *host = clEnqueueMapBuffer(chain->queue, buffer, CL_TRUE,
                             device == CLMVI_DST ? CL_MAP_WRITE : CL_MAP_READ, (size_t)span.low,
                             (size_t)(span.high - span.low), CLMVI_LINK(chain, false), &status);
  return clmvi_chain_advance(chain, clmvi_opencl(status, "clEnqueueMapBuffer"));
}

static cl_int enqueue_unmap(clmvi_chain *chain, cl_mem buffer, char *host, bool last) {
  return clmvi_chain_advance(chain, CLMVI_CALL(clEnqueueUnmapMemObject, chain->queue, buffer, host,
                                               CLMVI_LINK(chain, last)));
}

cl_int clmvi_unmap(clmvi_chain *chain, cl_mem buffer, char *host, bool last) {
  cl_int status = enqueue_unmap(chain, buffer, host, last);
  /* No command may use the buffer while it is mapped, and its owner could not unmap it. */
  if (status != CL_SUCCESS)
    enqueue_unmap(chain, buffer, host, last);
  else
    status = clmvi_chain_wait(chain, true);
  if (status != CL_SUCCESS)
    clmvi_chain_drain(chain);
  return status;
}

static cl_int copy_mapped(const clmvi_script *script, clmv_context context,
                          const clmvi_command *command, clmvi_chain *chain, bool last) {
  cl_mem buffer = clmvi_memory_handle(clmvi_memory_of(script, &command->box, command->device));
  char *host = NULL;
  CLMVI_TRY(clmvi_map(chain, buffer, command->span, command->device, &host));
  clmvi_tasks_run(script, context, command->parts, host);
  return clmvi_unmap(chain, buffer, host, last);
}

cl_int clmvi_mapped_run(const clmvi_script *script, clmv_context context,
                        const clmvi_command *command, clmvi_chain *chain, bool last) {
  CLMVI_TRY(clmvi_chain_wait(chain, true));
  clmvi_reentrant_lock(&context->ring.lock);
  const cl_int status = copy_mapped(script, context, command, chain, last);
  clmvi_reentrant_unlock(&context->ring.lock);
  return status;
}
