/* Asks the driver about a device, and applies the caller's options to the answers. */
#include "runtime/facts/facts.h"

#include <string.h>

/* Larger groups gain nothing, and fewer of them fit a compute unit. */
static const int64_t GROUP_SIZE = 256;
/* Below this size a result is likely to be read again from the cache, so it should stay there. */
static const int64_t STREAMING_BYTES = 8 << 20;
/* Kernels double an index to divide it, and the last group may count past the end. */
static const int64_t MAX_LAUNCH_WORDS = (INT64_C(1) << 31) - (1 << 16);
/* Some drivers keep a little local memory for the kernel's arguments. */
static const int64_t RESERVED_LOCAL_BYTES = 1024;
/* More lets a transfer take larger chunks, and pins memory that the system cannot page. */
static const int64_t STAGING_BYTES = 64 << 20;

static int64_t chosen_bytes(size_t option, int64_t otherwise) {
  if (option == 0)
    return otherwise;
  if (option > (uint64_t)CLMVI_MAX_BYTES)
    return CLMVI_MAX_BYTES;
  return (int64_t)option;
}

void clmvi_facts_limit_groups(clmvi_facts *facts, int64_t items) {
  while (facts->largest_group > 1 && facts->largest_group > items)
    facts->largest_group /= 2;
  facts->group_size = clmvi_min(facts->largest_group, GROUP_SIZE);
}

static cl_int query_limits(clmvi_facts *facts, cl_device_id device) {
  cl_uint units = 0;
  cl_ulong local_bytes = 0;
  cl_ulong memory_bytes = 0;
  cl_ulong buffer_bytes = 0;
  size_t argument_bytes = 0;
  cl_device_fp_config doubles = 0;
  char extensions[16384] = "";
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_MAX_COMPUTE_UNITS, units));
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_LOCAL_MEM_SIZE, local_bytes));
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_GLOBAL_MEM_SIZE, memory_bytes));
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, buffer_bytes));
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_MAX_PARAMETER_SIZE, argument_bytes));
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_DOUBLE_FP_CONFIG, doubles));
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_EXTENSIONS, extensions));
  facts->compute_units = clmvi_max(units, 1);
  facts->local_bytes = (int64_t)local_bytes - RESERVED_LOCAL_BYTES;
  facts->memory_bytes = (int64_t)memory_bytes;
  facts->max_buffer_bytes = (int64_t)buffer_bytes;
  facts->argument_bytes = (int64_t)argument_bytes;
  facts->has_double = doubles != 0;
  facts->has_long_atomics = strstr(extensions, "cl_khr_int64_base_atomics") &&
                            strstr(extensions, "cl_khr_int64_extended_atomics");
  return clmvi_gpu_facts_query(facts, device, extensions);
}

static cl_int query_cores(clmvi_facts *facts, cl_device_id device) {
  cl_ulong cache_bytes = 0;
  cl_uint floats = 0;
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, cache_bytes));
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, floats));
  facts->cache_bytes = (int64_t)cache_bytes;
  facts->vector_bytes = floats * (int64_t)sizeof(float);
  return CL_SUCCESS;
}

/* `chosen` is the caller's limit, or 0. */
static cl_int query_groups(clmvi_facts *facts, cl_device_id device, size_t chosen) {
  size_t items = 0;
  size_t by_dimension[16] = {0};
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, items));
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, by_dimension));
  if (by_dimension[0] < items)
    items = by_dimension[0];
  if (chosen > 0 && chosen < items)
    items = chosen;
  facts->largest_group = 2 * GROUP_SIZE;
  clmvi_facts_limit_groups(facts, (int64_t)items);
  return CL_SUCCESS;
}

static cl_int query_kind(clmvi_facts *facts, cl_device_id device) {
  cl_device_type type = 0;
  char maker[1024] = "";
  cl_bool unified = CL_FALSE;
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_TYPE, type));
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_VENDOR, maker));
  /* Deprecated since OpenCL 2.0, so a driver need not answer. */
  clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);

  /* Oclgrind claims every type. */
  const bool cpu = (type & CL_DEVICE_TYPE_CPU) && !(type & CL_DEVICE_TYPE_GPU);
  /* Mesa's llvmpipe runs work-items as the lanes of a vector, like a GPU. It takes minutes to build
   * some kernels of the CPU shape, which then use one lane. */
  const bool has_lanes = strncmp(maker, "Mesa", strlen("Mesa")) == 0;
  facts->shape = cpu && !has_lanes ? CLMV_DEVICE_SHAPE_CPU : CLMV_DEVICE_SHAPE_GPU;
  facts->is_cpu_device = (type & CL_DEVICE_TYPE_CPU) != 0;
  facts->compiles_at_launch = cpu;
  facts->shares_host_memory = unified;
  facts->maps_in_place = unified && cpu && !has_lanes;
  return CL_SUCCESS;
}

cl_int clmvi_facts_query(clmvi_facts *facts, cl_device_id device,
                         const clmv_context_options *options) {
  *facts = (clmvi_facts){
      .max_launch_words = MAX_LAUNCH_WORDS,
      .streaming_bytes = chosen_bytes(options->streaming_bytes, STREAMING_BYTES),
      .staging_bytes = chosen_bytes(options->staging_bytes, STAGING_BYTES),
      .mailbox_bytes = chosen_bytes(options->mailbox_bytes, 0),
  };
  CLMVI_TRY(query_kind(facts, device));
  CLMVI_TRY(query_limits(facts, device));
  CLMVI_TRY(query_cores(facts, device));
  CLMVI_TRY(query_groups(facts, device, options->max_group_size));
  const clmv_plan_options forced = {.route = options->route,
                                    .device_shape = options->device_shape,
                                    .transfer = options->transfer,
                                    .staging_bytes = options->staging_bytes};
  return clmvi_facts_force(facts, &forced);
}

cl_int clmvi_facts_force(clmvi_facts *facts, const clmv_plan_options *options) {
  if ((unsigned)options->route > CLMVI_ROUTE_COUNT)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "route %d is not a clmv_route", (int)options->route);
  if ((unsigned)options->device_shape > CLMV_DEVICE_SHAPE_CPU)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "device_shape %d is not a clmv_device_shape",
                      (int)options->device_shape);
  if ((unsigned)options->transfer > CLMV_TRANSFER_MAPPED)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "transfer %d is not a clmv_transfer",
                      (int)options->transfer);
  if (options->staging_bytes > 0 && options->staging_bytes < CLMV_MIN_STAGING_BYTES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "staging_bytes is %zu; the least is %d",
                      options->staging_bytes, CLMV_MIN_STAGING_BYTES);
  if (options->route != CLMV_ROUTE_AUTO)
    facts->route = options->route;
  if (options->device_shape != CLMV_DEVICE_SHAPE_AUTO)
    facts->shape = options->device_shape;
  if (options->transfer != CLMV_TRANSFER_AUTO)
    facts->transfer = options->transfer;
  /* A CPU that stands in for a GPU also chooses its transfers as one with its own memory would. */
  if (facts->maps_in_place)
    facts->shares_host_memory = clmvi_is_cpu(facts);
  facts->staging_bytes =
      clmvi_min(facts->staging_bytes, chosen_bytes(options->staging_bytes, CLMVI_MAX_BYTES));
  return CL_SUCCESS;
}
