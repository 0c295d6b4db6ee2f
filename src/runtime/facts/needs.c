/* Asks the driver about each need in turn. Every device of the full profile of OpenCL 1.2 meets
 * them, if it has the host's byte order; the embedded profile and custom devices may offer less. */
#include "runtime/facts/needs.h"

#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

#include "runtime/facts/facts.h"

/* What the full profile promises. The sort of an index list takes over half of it. */
enum { LEAST_LOCAL_BYTES = 32 << 10 };
/* The most that a buffer or local memory takes among a kernel's arguments. */
enum { POINTER_BYTES = 8 };

#define REFUSE(...) clmvi_fail(CL_INVALID_DEVICE, __VA_ARGS__)

/* An older driver lacks markers and migration, and the loader would call a null pointer. */
static cl_int check_version(cl_device_id device) {
  char version[1024] = "";
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_VERSION, version));
  const size_t length = strlen("OpenCL 1.1 ");
  if (strncmp(version, "OpenCL 1.0 ", length) == 0 || strncmp(version, "OpenCL 1.1 ", length) == 0)
    return REFUSE("the device has %s, and clmove needs OpenCL 1.2", version);
  return CL_SUCCESS;
}

static cl_int check_compiler(cl_device_id device) {
  cl_bool has_compiler = CL_FALSE;
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_COMPILER_AVAILABLE, has_compiler));
  if (!has_compiler)
    return REFUSE("the device has no compiler, and clmove builds its kernels from source");
  return CL_SUCCESS;
}

static cl_int check_integers(cl_device_id device) {
  char profile[64] = "";
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_PROFILE, profile));
  if (strcmp(profile, "EMBEDDED_PROFILE") != 0)
    return CL_SUCCESS;
  char extensions[16384] = "";
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_EXTENSIONS, extensions));
  if (!strstr(extensions, "cles_khr_int64"))
    return REFUSE("the device has no 64-bit integers (cles_khr_int64), and clmove's kernels need "
                  "them for their offsets");
  return CL_SUCCESS;
}

/* Otherwise conversions and sums would not have NumPy's bits. */
static cl_int check_floats(cl_device_id device) {
  cl_device_fp_config floats = 0;
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_SINGLE_FP_CONFIG, floats));
  if (!(floats & CL_FP_ROUND_TO_NEAREST))
    return REFUSE("the device does not round floats to nearest (CL_FP_ROUND_TO_NEAREST), which "
                  "clmove needs");
  if (!(floats & CL_FP_INF_NAN))
    return REFUSE("the device's floats have no infinities or NaNs (CL_FP_INF_NAN), which clmove "
                  "needs");
  return CL_SUCCESS;
}

static const char *byte_order(bool is_little_endian) {
  return is_little_endian ? "little-endian" : "big-endian";
}

/* Kernels read the host's structs and tables as they are. */
static cl_int check_byte_order(cl_device_id device) {
  cl_bool answer = CL_FALSE;
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_ENDIAN_LITTLE, answer));
  const uint16_t one = 1;
  const bool host_is_little = *(const unsigned char *)&one == 1;
  const bool device_is_little = answer != CL_FALSE;
  if (device_is_little != host_is_little)
    return REFUSE("the device is %s, and clmove needs the byte order of the host, which is %s",
                  byte_order(device_is_little), byte_order(host_is_little));
  return CL_SUCCESS;
}

static cl_int check_sizes(cl_device_id device) {
  cl_ulong local_bytes = 0;
  size_t argument_bytes = 0;
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_LOCAL_MEM_SIZE, local_bytes));
  CLMVI_TRY(CLMVI_QUERY(device, CL_DEVICE_MAX_PARAMETER_SIZE, argument_bytes));
  if (local_bytes < LEAST_LOCAL_BYTES)
    return REFUSE("the device has %" PRIu64 " bytes of local memory, and clmove needs %d",
                  (uint64_t)local_bytes, LEAST_LOCAL_BYTES);
  if (argument_bytes < CLMVI_LEAST_ARGUMENT_BYTES)
    return REFUSE("the device allows %zu bytes for a kernel's arguments, and clmove needs %d",
                  argument_bytes, CLMVI_LEAST_ARGUMENT_BYTES);
  return CL_SUCCESS;
}

cl_int clmvi_check_device(cl_device_id device) {
  CLMVI_TRY(check_version(device));
  CLMVI_TRY(check_compiler(device));
  CLMVI_TRY(check_integers(device));
  CLMVI_TRY(check_floats(device));
  CLMVI_TRY(check_byte_order(device));
  return check_sizes(device);
}

cl_int clmvi_check_arguments(int64_t limit, const char *kernel, size_t struct_bytes, int pointers) {
  const int64_t bytes = (int64_t)struct_bytes + (int64_t)pointers * POINTER_BYTES;
  if (bytes > limit)
    return REFUSE("the device allows %" PRId64 " bytes for a kernel's arguments, and this call "
                  "needs %" PRId64 " for its kernel %s",
                  limit, bytes, kernel);
  return CL_SUCCESS;
}
