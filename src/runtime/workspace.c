/* Lends the kept workspace if its latest use is sure to come first, or makes a new one. */
#include "runtime/workspace.h"

#include "runtime/buffer.h"

#include <stdlib.h>

void clmvi_workspaces_init(clmvi_workspaces *cache, clmvi_device *device) {
  cache->device = device;
  atomic_init(&cache->kept, NULL);
}

void clmvi_workspaces_release(clmvi_workspaces *cache) { clmvi_workspace_release(cache->kept); }

static cl_int query_free(const clmvi_workspace *self, const clmvi_chain *chain, bool *is_free) {
  *is_free = self->latest.queue == chain->queue && chain->in_order;
  if (*is_free)
    return CL_SUCCESS;
  return clmvi_event_query_end(self->latest.event, is_free);
}

static cl_int create(const clmvi_device *device, int64_t bytes, clmvi_workspace **workspace) {
  clmvi_workspace *made = calloc(1, sizeof *made);
  CLMVI_TRY(clmvi_allocated(made, sizeof *made));
  made->bytes = bytes;
  const cl_int status = clmvi_buffer_create(device, CL_MEM_READ_WRITE, bytes, NULL, &made->buffer);
  if (status == CL_SUCCESS)
    *workspace = made;
  else
    free(made);
  return status;
}

cl_int clmvi_workspace_take(clmvi_workspaces *cache, const clmvi_chain *chain, int64_t bytes,
                            clmvi_workspace **workspace) {
  clmvi_workspace *kept = atomic_exchange(&cache->kept, NULL);
  bool usable = false;
  cl_int status = CL_SUCCESS;
  if (kept && kept->bytes >= bytes)
    status = query_free(kept, chain, &usable);
  if (status == CL_SUCCESS && usable) {
    *workspace = kept;
    return CL_SUCCESS;
  }
  clmvi_workspace_release(kept);
  CLMVI_TRY(status);
  return create(cache->device, bytes, workspace);
}

cl_int clmvi_workspace_leave(clmvi_workspaces *cache, const clmvi_chain *chain,
                             clmvi_workspace *workspace) {
  clmvi_sequence_release(&workspace->latest);
  clRetainCommandQueue(chain->queue);
  workspace->latest.queue = chain->queue;
  workspace->latest.event = chain->latest;
  cl_int status = CL_SUCCESS;
  if (chain->latest)
    clRetainEvent(chain->latest);
  else
    status =
        CLMVI_CALL(clEnqueueMarkerWithWaitList, chain->queue, 0, NULL, &workspace->latest.event);
  clmvi_workspace *unwanted = workspace;
  if (status == CL_SUCCESS)
    unwanted = atomic_exchange(&cache->kept, workspace);
  clmvi_workspace_release(unwanted);
  return status;
}

void clmvi_workspace_release(clmvi_workspace *workspace) {
  if (!workspace)
    return;
  clmvi_sequence_release(&workspace->latest);
  clReleaseMemObject(workspace->buffer);
  free(workspace);
}
