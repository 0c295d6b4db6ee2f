/* The fastest ways to copy the same number of bytes densely, or to launch nothing. */
#include "bench/harness/contenders.h"
#include "src/system/threads.h"

#include <string.h>

enum { MAX_THREADS = 256, CACHE_LINE = 64 };

void run_empty_launch(const contest *state) { rig_launch(state->on, state->on->empty, 1, 1); }

void run_copy_buffer(const contest *state) {
  const rig *on = state->on;
  MUST(clEnqueueCopyBuffer(on->on.queue, on->src, on->dst, 0, 0, state->bytes, 0, NULL, NULL));
}

void run_copy_kernel(const contest *state) {
  const rig *on = state->on;
  SET_ARGUMENTS(on->copy16, ARGUMENT(on->dst), ARGUMENT(on->src));
  rig_launch(on, on->copy16, (state->bytes + 15) / 16, on->group);
}

typedef struct share {
  char *dst;
  const char *src;
  size_t bytes;
} share;

static void copy_share(void *argument) {
  const share *mine = argument;
  memcpy(mine->dst, mine->src, mine->bytes);
}

void memcpy_on_all_cores(char *dst, const char *src, size_t bytes) {
  cl_uint cores = (cl_uint)clmvi_cores_of_process().online;
  cores = cores < MAX_THREADS ? cores : MAX_THREADS;
  clmvi_thread threads[MAX_THREADS];
  share shares[MAX_THREADS];
  const size_t each = bytes / cores / CACHE_LINE * CACHE_LINE;
  for (cl_uint i = 0; i < cores; i++) {
    const size_t start = each * i;
    const size_t end = i + 1 == cores ? bytes : start + each;
    shares[i] = (share){dst + start, src + start, end - start};
    if (i + 1 == cores)
      copy_share(&shares[i]);
    else if (!clmvi_thread_start(&threads[i], copy_share, &shares[i]))
      die("cannot start a thread");
  }
  for (cl_uint i = 0; i + 1 < cores; i++)
    clmvi_thread_join(&threads[i]);
}

void run_memcpy(const contest *state) {
  memcpy_on_all_cores(state->on->host_dst, state->on->host_src, state->bytes);
}
