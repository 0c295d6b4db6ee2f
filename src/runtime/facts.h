/* All that planning knows about a device. */
#ifndef CLMVI_RUNTIME_FACTS_H
#define CLMVI_RUNTIME_FACTS_H

#include "base/arithmetic.h"
#include "base/error.h"

/* The routes are numbered from 1 to this. */
#define CLMVI_ROUTE_COUNT 7

typedef struct clmvi_facts {
  clmv_route route;        /* forced, or CLMV_ROUTE_AUTO */
  clmv_device_shape shape; /* never CLMV_DEVICE_SHAPE_AUTO */
  int64_t compute_units;
  int64_t group_size;    /* of the GPU shape; a power of two */
  int64_t largest_group; /* for a kernel whose work-items share much; likewise */
  int64_t nominal_group; /* the limit that the driver gives for kernels that have none; or 0 */
  int64_t local_bytes;
  int64_t cache_bytes;  /* of the last cache, which all compute units share; or 0 */
  int64_t vector_bytes; /* of a CPU's vector registers */
  int64_t streaming_bytes;
  int64_t memory_bytes;
  int64_t max_buffer_bytes;
  int64_t max_launch_words; /* larger boxes are split, so that kernels count in 32 bits */
  int64_t argument_bytes;
  bool has_double;
  bool has_long_atomics;   /* for sums, and for the greatest */
  bool has_shuffles;       /* NVIDIA's, between the 32 work-items of a warp */
  bool is_cpu_device;      /* whatever the shape */
  bool compiles_at_launch; /* the driver leaves part of a build to the kernel's first launch */

  clmv_transfer transfer; /* forced, or CLMV_TRANSFER_AUTO */
  int64_t staging_bytes;
  int64_t mailbox_bytes; /* 0 unless it was set */
  int64_t threads;       /* of the host */
  bool shares_host_memory;
  bool maps_in_place; /* mapping a buffer is sure to copy nothing, so a span may have gaps */
} clmvi_facts;

cl_int clmvi_facts_query(clmvi_facts *facts, cl_device_id device,
                         const clmv_context_options *options);

/* Applies the options that are not zero. */
cl_int clmvi_facts_force(clmvi_facts *facts, const clmv_plan_options *options);

/* Keeps all groups within so many work-items. */
void clmvi_facts_limit_groups(clmvi_facts *facts, int64_t items);

static inline bool clmvi_is_cpu(const clmvi_facts *facts) {
  return facts->shape == CLMV_DEVICE_SHAPE_CPU;
}

/* Oclgrind claims every type of device. It crashes if two threads execute commands at once. */
static inline bool clmvi_is_simulator(const clmvi_facts *facts) {
  return facts->is_cpu_device && !facts->compiles_at_launch;
}

#endif
