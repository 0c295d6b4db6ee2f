#include "copy/host/mapped.h"

#include "copy/host/host.h"
#include "copy/routes/shared/route.h"

bool clmvi_mapped_fits(const clmvi_schedule *schedule, const clmvi_box *boxes, size_t count,
                       clmvi_side device) {
  return clmvi_open_to_host(schedule, boxes, device) &&
         (schedule->facts.maps_in_place || clmvi_boxes_are_gapless(boxes, count, device));
}

cl_int clmvi_mapped_emit(clmvi_schedule *schedule, clmvi_box *boxes, size_t count,
                         clmvi_side device) {
  clmvi_step *step = NULL;
  CLMVI_TRY(clmvi_step_append_host(schedule, CLMVI_STEP_MAPPED, CLMV_TRANSFER_MAPPED, boxes, count,
                                   &step));
  step->device = device;
  step->span = clmvi_boxes_span(boxes, count, device);
  for (size_t i = 0; i < count; i++) {
    boxes[i].memory[device] = CLMVI_HOST_SLOT;
    boxes[i].offset[device] -= step->span.low;
  }
  return clmvi_tasks_emit(schedule, &(clmvi_box_list){boxes, count, count},
                          clmvi_caching_for(&schedule->facts, step->bytes), &step->parts);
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

static cl_int copy_mapped(const clmvi_schedule *schedule, clmv_context context,
                          const clmvi_step *step, clmvi_chain *chain, bool last) {
  cl_mem buffer = clmvi_memory_handle(clmvi_memory_of(schedule, &step->box, step->device));
  char *host = NULL;
  CLMVI_TRY(clmvi_map(chain, buffer, step->span, step->device, &host));
  clmvi_tasks_run(schedule, context, step->parts, host);
  return clmvi_unmap(chain, buffer, host, last);
}

cl_int clmvi_mapped_run(const clmvi_schedule *schedule, clmv_context context,
                        const clmvi_step *step, clmvi_chain *chain, bool last) {
  CLMVI_TRY(clmvi_chain_wait(chain, true));
  pthread_mutex_lock(&context->ring.lock);
  const cl_int status = copy_mapped(schedule, context, step, chain, last);
  pthread_mutex_unlock(&context->ring.lock);
  return status;
}
