#include "runtime/workspace.h"

#include "runtime/buffer.h"

#include <stdlib.h>

static clmvi_workspace *exchange(clmv_context context, clmvi_workspace *workspace) {
  pthread_mutex_lock(&context->lock);
  clmvi_workspace *before = context->workspace;
  context->workspace = workspace;
  pthread_mutex_unlock(&context->lock);
  return before;
}

static cl_int query_free(const clmvi_workspace *self, const clmvi_chain *chain, bool *is_free) {
  *is_free = self->latest.queue == chain->queue && chain->in_order;
  return *is_free ? CL_SUCCESS : clmvi_event_query_end(self->latest.event, is_free);
}

static cl_int create(clmv_context context, int64_t bytes, clmvi_workspace **workspace) {
  clmvi_workspace *made = calloc(1, sizeof *made);
  CLMVI_TRY(clmvi_allocated(made, sizeof *made));
  made->bytes = bytes;
  const cl_int status = clmvi_buffer_create(context, CL_MEM_READ_WRITE, bytes, NULL, &made->buffer);
  if (status == CL_SUCCESS)
    *workspace = made;
  else
    free(made);
  return status;
}

cl_int clmvi_workspace_take(clmv_context context, const clmvi_chain *chain, int64_t bytes,
                            clmvi_workspace **workspace) {
  clmvi_workspace *kept = exchange(context, NULL);
  bool usable = false;
  const cl_int status =
      kept && kept->bytes >= bytes ? query_free(kept, chain, &usable) : CL_SUCCESS;
  if (status == CL_SUCCESS && usable) {
    *workspace = kept;
    return CL_SUCCESS;
  }
  clmvi_workspace_release(kept);
  CLMVI_TRY(status);
  return create(context, bytes, workspace);
}

cl_int clmvi_workspace_leave(clmv_context context, const clmvi_chain *chain,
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
  clmvi_workspace_release(status == CL_SUCCESS ? exchange(context, workspace) : workspace);
  return status;
}

void clmvi_workspace_release(clmvi_workspace *workspace) {
  if (!workspace)
    return;
  clmvi_sequence_release(&workspace->latest);
  clReleaseMemObject(workspace->buffer);
  free(workspace);
}
