/* The fastest ways to copy the same number of bytes densely, or to launch nothing. */
#include "contenders.h"

#include <pthread.h>
#include <string.h>

enum { MAX_THREADS = 256 };

void run_empty_launch(const contest *state) { rig_launch(state->on, state->on->empty, 1, 1); }

void run_copy_buffer(const contest *state) {
  const rig *on = state->on;
  MUST(clEnqueueCopyBuffer(on->on.queue, on->src, on->dst, 0, 0, state->bytes, 0, NULL, NULL));
}

void run_copy_kernel(const contest *state) {
  const rig *on = state->on;
  MUST(clSetKernelArg(on->copy16, 0, sizeof(cl_mem), &on->dst));
  MUST(clSetKernelArg(on->copy16, 1, sizeof(cl_mem), &on->src));
  rig_launch(on, on->copy16, (state->bytes + 15) / 16, on->group);
}

typedef struct share {
  char *dst;
  const char *src;
  size_t bytes;
} share;

static void *copy_share(void *argument) {
  const share *mine = argument;
  memcpy(mine->dst, mine->src, mine->bytes);
  return NULL;
}

void run_memcpy(const contest *state) {
  const rig *on = state->on;
  cl_uint cores = 1;
  MUST(clGetDeviceInfo(on->on.id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof cores, &cores, NULL));
  cores = cores < MAX_THREADS ? cores : MAX_THREADS;
  pthread_t threads[MAX_THREADS];
  share shares[MAX_THREADS];
  for (cl_uint i = 0; i < cores; i++) {
    const size_t start = state->bytes / cores / 64 * 64 * i;
    const size_t end =
        i + 1 == cores ? (size_t)state->bytes : start + state->bytes / cores / 64 * 64;
    shares[i] = (share){on->host_dst + start, on->host_src + start, end - start};
    if (i + 1 == cores)
      copy_share(&shares[i]);
    else if (pthread_create(&threads[i], NULL, copy_share, &shares[i]) != 0)
      die("cannot start a thread");
  }
  for (cl_uint i = 0; i + 1 < cores; i++)
    pthread_join(threads[i], NULL);
}
