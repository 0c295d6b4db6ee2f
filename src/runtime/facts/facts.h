/* All that planning knows about a device. */
#ifndef CLMVI_RUNTIME_FACTS_FACTS_H
#define CLMVI_RUNTIME_FACTS_FACTS_H

#include "base/arithmetic.h"
#include "base/error.h"

/* The routes are numbered from 1 to this. */
#define CLMVI_ROUTE_COUNT 7

/* How a work-item gets a word from another of its wave. */
typedef enum clmvi_shuffles {
  CLMVI_NO_SHUFFLES,
  CLMVI_PTX_SHUFFLES, /* NVIDIA's, whose compiler also takes other lines of PTX */
  CLMVI_AMD_SHUFFLES,
  CLMVI_INTEL_SHUFFLES,
  CLMVI_KHR_SHUFFLES
} clmvi_shuffles;

/* What a compute unit has room for, in the GPU shape. Registers have 32 bits. */
typedef struct clmvi_gpu_facts {
  int64_t wave;           /* the work-items that run in step; the fewest, if the compiler chooses */
  int64_t item_registers; /* the most that a work-item may have */
  int64_t schedulers;     /* each has an equal part of the unit's registers */
  int64_t unit_registers, unit_waves, unit_groups, unit_local_bytes;
  clmvi_shuffles shuffles;
  bool folds_late; /* its compiler unrolls all loops before it drops the branches that are dead */
  bool counts_spills_apart; /* a kernel's private memory is without them */
} clmvi_gpu_facts;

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
  bool is_cpu_device;      /* whatever the shape */
  bool compiles_at_launch; /* the driver leaves part of a build to the kernel's first launch */
  clmvi_gpu_facts gpu;

  clmv_transfer transfer; /* forced, or CLMV_TRANSFER_AUTO */
  int64_t staging_bytes;
  int64_t mailbox_bytes; /* 0 unless it was set */
  int64_t threads;       /* of the host */
  bool shares_host_memory;
  bool maps_in_place; /* mapping a buffer is sure to copy nothing, so a span may have gaps */
} clmvi_facts;

cl_int clmvi_facts_query(clmvi_facts *facts, cl_device_id device,
                         const clmv_context_options *options);

/* The part of that which depends on the vendor. */
cl_int clmvi_gpu_facts_query(clmvi_facts *facts, cl_device_id device, const char *extensions);

/* NVIDIA's sizes, which also stand for those of an unknown vendor, and no shuffles. */
clmvi_gpu_facts clmvi_usual_gpu(int64_t local_bytes);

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

/* Asks for what every driver must know, into a variable or an array. */
#define CLMVI_QUERY(device, name, value)                                                           \
  CLMVI_CALL(clGetDeviceInfo, device, name, sizeof(value), &(value), NULL)

#endif
