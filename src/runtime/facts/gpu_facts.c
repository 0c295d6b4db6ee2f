/* What differs between the GPUs of the vendors. Drivers tell little of it, so the rest is from the
 * vendors' manuals. An error in the sizes makes an estimate worse, and never a result wrong. */
#include "runtime/facts/facts.h"

#include <string.h>

enum { AMD = 0x1002, NVIDIA = 0x10de, INTEL = 0x8086 };

/* From OpenCL 2.1 and the vendors' extensions, which the headers of macOS lack. */
enum {
  MAX_NUM_SUB_GROUPS = 0x105c,
  COMPUTE_CAPABILITY_MAJOR_NV = 0x4000,
  WAVEFRONT_WIDTH_AMD = 0x4043,
  SUB_GROUP_SIZES_INTEL = 0x4108,
  NUM_EUS_PER_SUB_SLICE_INTEL = 0x4254,
  NUM_THREADS_PER_EU_INTEL = 0x4255
};

/* Volta is the first that needs shfl.sync, and every driver for it knows that. */
static const int64_t FIRST_WITH_SHUFFLES_NV = 7;
/* NVIDIA's driver gives this CL_KERNEL_WORK_GROUP_SIZE for kernels that launch with 1024. */
static const int64_t NOMINAL_GROUP_NV = 256;

/* A cl_uint that only some drivers know. */
static int64_t number_or(cl_device_id device, cl_device_info name, int64_t otherwise) {
  cl_uint number = 0;
  clGetDeviceInfo(device, name, sizeof number, &number, NULL);
  return number > 0 ? number : otherwise;
}

clmvi_gpu_facts clmvi_usual_gpu(int64_t local_bytes) {
  return (clmvi_gpu_facts){.wave = 32,
                           .item_registers = 255,
                           .schedulers = 4,
                           .unit_registers = 65536,
                           .unit_waves = 64,
                           .unit_groups = 32,
                           .unit_local_bytes = local_bytes * 9 / 2};
}

static void describe_nvidia(clmvi_facts *facts, cl_device_id device) {
  const int64_t capability = number_or(device, COMPUTE_CAPABILITY_MAJOR_NV, 0);
  facts->nominal_group = NOMINAL_GROUP_NV;
  if (capability >= FIRST_WITH_SHUFFLES_NV)
    facts->gpu.shuffles = CLMVI_PTX_SHUFFLES;
}

/* RDNA has waves of 32, and its driver counts two compute units as one. GCN and CDNA have waves of
 * 64, and CDNA twice the registers from gfx90a on. */
static cl_int describe_amd(clmvi_gpu_facts *gpu, cl_device_id device, const char *extensions) {
  char name[256] = "";
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_NAME, name));
  gpu->wave = number_or(device, WAVEFRONT_WIDTH_AMD, 64);
  const bool is_rdna = gpu->wave == 32;
  const bool has_more = strstr(name, "gfx90a") || strstr(name, "gfx94") || strstr(name, "gfx95");
  /* Each has 256. But AMD's compiler takes up to 1.45 times what the model counts, and only those
   * with more can spill to other registers. */
  gpu->item_registers = has_more ? 256 : 176;
  gpu->unit_registers = is_rdna || has_more ? 131072 : 65536;
  gpu->unit_waves = is_rdna ? 64 : 32;
  gpu->unit_groups = is_rdna ? 32 : 16;
  gpu->unit_local_bytes = is_rdna ? 131072 : 65536;
  if (strstr(extensions, "cl_amd_device_attribute_query"))
    gpu->shuffles = CLMVI_AMD_SHUFFLES;
  return CL_SUCCESS;
}

/* The driver counts each scheduler as a compute unit, but a group runs on a sub-slice of them. A
 * thread has fixed registers. It runs one wave, or up to four if their work-items need few. */
static void describe_intel(clmvi_facts *facts, cl_device_id device, const char *extensions) {
  clmvi_gpu_facts *gpu = &facts->gpu;
  size_t sizes[8] = {0};
  clGetDeviceInfo(device, SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, NULL);
  gpu->wave = sizes[0] == 16 ? 16 : 8;
  gpu->item_registers = 96; /* of 128, since the thread's own values take the others */
  gpu->schedulers = number_or(device, NUM_EUS_PER_SUB_SLICE_INTEL, 8);
  const int64_t threads = gpu->schedulers * number_or(device, NUM_THREADS_PER_EU_INTEL, 7);
  gpu->unit_registers = threads * gpu->wave * gpu->item_registers;
  gpu->unit_waves = threads * 32 / gpu->wave;
  gpu->unit_local_bytes = gpu->schedulers * 8192;
  gpu->folds_late = true;
  gpu->counts_spills_apart = strstr(extensions, "cl_intel_required_subgroup_size");
  facts->compute_units = clmvi_divide_up(facts->compute_units, gpu->schedulers);
}

/* A kernel's sub-groups are checked once it is built, so `wave` need only be likely. */
static cl_int find_khronos_shuffles(clmvi_gpu_facts *gpu, cl_device_id device,
                                    const char *extensions) {
  /* Compilers declare them only if they are asked for OpenCL C 3.0. */
  char version[1024] = "";
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_VERSION, version));
  if (strncmp(version, "OpenCL 3", strlen("OpenCL 3")) != 0 ||
      !strstr(extensions, "cl_khr_subgroup_shuffle"))
    return CL_SUCCESS;
  /* PoCL 7 miscompiles them in a stream's loops, though they pass the check. */
  if (strstr(version, "PoCL"))
    return CL_SUCCESS;
  size_t items = 0;
  cl_uint sub_groups = 0;
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, items));
  CLMVI_TRY(CLMVI_QUERY(device, MAX_NUM_SUB_GROUPS, sub_groups));
  gpu->shuffles = CLMVI_KHR_SHUFFLES;
  if (sub_groups > 0)
    gpu->wave = clmvi_min(gpu->wave, clmvi_max((int64_t)(items / sub_groups), 1));
  return CL_SUCCESS;
}

cl_int clmvi_gpu_facts_query(clmvi_facts *facts, cl_device_id device, const char *extensions) {
  cl_uint vendor = 0;
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_VENDOR_ID, vendor));
  facts->gpu = clmvi_usual_gpu(facts->local_bytes);
  if (vendor == NVIDIA)
    describe_nvidia(facts, device);
  else if (vendor == AMD && !facts->is_cpu_device)
    CLMVI_TRY(describe_amd(&facts->gpu, device, extensions));
  else if (vendor == INTEL && !facts->is_cpu_device)
    describe_intel(facts, device, extensions);
  if (vendor == INTEL && strstr(extensions, "cl_intel_subgroups"))
    facts->gpu.shuffles = CLMVI_INTEL_SHUFFLES;
  if (facts->gpu.shuffles != CLMVI_NO_SHUFFLES)
    return CL_SUCCESS;
  return find_khronos_shuffles(&facts->gpu, device, extensions);
}
