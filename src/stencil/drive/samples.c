/* A sample is 0 on all ranks but one, so the sum of their bits is that one's. */
#include "stencil/drive/samples.h"

#include "copy/one_shot.h"
#include "stencil/points/points.h"

#include <stdlib.h>

cl_int clmvi_samples_clear(clmv_stencil stencil, int64_t steps, clmvi_chain *chain) {
  const clmv_view samples = clmvi_points_samples(stencil, steps);
  const uint32_t zero = 0;
  if (samples.shape[0] == 0)
    return CL_SUCCESS;
  return clmvi_chain_advance(chain, CLMVI_CALL(clEnqueueFillBuffer, chain->queue, samples.buffer,
                                               &zero, sizeof zero, (size_t)samples.offset,
                                               (size_t)samples.shape[0] * sizeof zero,
                                               CLMVI_LINK(chain, false)));
}

/* MPI counts in ints. */
static const int64_t MERGED_WORDS = 1 << 24;

static cl_int merge(clmvi_transport *transport, int64_t *words, int64_t count) {
  cl_int status = CL_SUCCESS;
  for (int64_t first = 0; first < count; first += MERGED_WORDS) {
    const cl_int merged = transport->calls->merge(
        transport, words + first, (int)clmvi_min(count - first, MERGED_WORDS), true);
    if (status == CL_SUCCESS)
      status = merged;
  }
  return status;
}

cl_int clmvi_samples_share(clmv_stencil stencil, int64_t steps, clmvi_chain *chain) {
  clmvi_transport *transport = stencil->transport;
  const clmv_view on_device = clmvi_points_samples(stencil, steps);
  const int64_t count = clmvi_divide_up(on_device.shape[0], 2);
  if (count == 0)
    return CL_SUCCESS;
  int64_t *words = calloc((size_t)count, sizeof *words);
  clmv_view on_host = on_device;
  on_host.buffer = NULL;
  on_host.host = words;
  on_host.offset = 0;
  cl_int status = clmvi_allocated(words, (size_t)count * sizeof *words);
  if (status == CL_SUCCESS)
    status = clmvi_copy_in_chain(stencil->context, &on_host, &on_device, false, chain);
  status = clmvi_ranks_agree(transport, status);
  if (status == CL_SUCCESS)
    status = merge(transport, words, count);
  if (status == CL_SUCCESS)
    status = clmvi_copy_in_chain(stencil->context, &on_device, &on_host, false, chain);
  if (status != CL_SUCCESS)
    clmvi_chain_drain(chain);
  free(words);
  return status;
}
