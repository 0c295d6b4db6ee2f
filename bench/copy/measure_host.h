/* Cases with a side in host memory, or in another context. */
#ifndef CLMOVE_BENCH_COPY_MEASURE_HOST_H
#define CLMOVE_BENCH_COPY_MEASURE_HOST_H

#include "bench/harness/measure.h"

typedef enum place { BUFFER, PAGEABLE, PINNED, OTHER_CONTEXT } place;

/* The memory for such cases. Zeroed, it is empty. */
typedef struct host_rig {
  size_t capacity;
  char *pageable[2]; /* for dst, and for src */
  char *pinned;      /* a side of a case; or what a baseline or a check goes through */
  device other;
  cl_mem other_buffer;
} host_rig;

/* Adds a row, unless --case leaves it out. OTHER_CONTEXT is only for a source. */
void measure_host(rig *on, host_rig *host, bench_case *what, place dst, place src);

void host_rig_release(const rig *on, host_rig *host);

#endif
