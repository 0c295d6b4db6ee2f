/* Unpacks a flat buffer into the outer ring of each plane of a float2 array, and packs it again.
 *
 * The buffer holds component 0 and then component 1. Each has four faces in (k, position) order:
 * the first row, the last row, and what is left of the first and the last column.
 *
 * This file builds alone:  cc halo_ring.c $(pkg-config --cflags --libs clmove) */
#define CL_TARGET_OPENCL_VERSION 120
#include <clmove/clmove.h>
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KM = 90, JM = 150, IM = 150, RING = 2 * KM * (2 * IM + 2 * (JM - 2)) };

static cl_context opencl;
static cl_command_queue queue;
static clmv_context context;
static char device_name[256];

/* Sets `opencl`, `queue` and `device_name`. */
static cl_device_id open_device(void);

/* Ends the program unless a call of clmove or OpenCL has succeeded. */
#define MUST(status) must(status, __LINE__)
static void must(cl_int status, int line) {
  if (status == CL_SUCCESS)
    return;
  fprintf(stderr, "line %d: %s %s\n", line, clmv_status_name(status), clmv_last_error());
  exit(EXIT_FAILURE);
}

static cl_mem new_buffer(size_t bytes, void *contents) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(opencl, CL_MEM_COPY_HOST_PTR, bytes, contents, &status);
  MUST(status);
  return buffer;
}

/* Eight moves: one for each face of each component. */
static clmv_plan plan_ring(cl_mem array, cl_mem flat, bool unpack) {
  clmv_plan plan = NULL;
  MUST(clmv_plan_create(context, NULL, &plan));
  int64_t offset = 0;
  for (int component = 0; component < 2; component++)
    for (int side = 0; side < 4; side++) {
      clmv_view face, packed;
      MUST(clmv_view_buffer(&face, array, sizeof(float), 4, (int64_t[]){KM, JM, IM, 2},
                            CLMV_ORDER_C));
      MUST(clmv_view_select(&face, 3, component));
      if (side < 2) {
        MUST(clmv_view_select(&face, 1, side == 0 ? 0 : JM - 1));
      } else {
        MUST(clmv_view_select(&face, 2, side == 2 ? 0 : IM - 1));
        MUST(clmv_view_slice(&face, 1, 1, JM - 2, 1));
      }
      MUST(clmv_view_buffer(&packed, flat, sizeof(float), 2, face.shape, CLMV_ORDER_C));
      packed.offset = offset;
      offset += face.shape[0] * face.shape[1] * (int64_t)sizeof(float);
      MUST(clmv_plan_add_copy(plan, unpack ? &face : &packed, unpack ? &packed : &face));
    }
  MUST(clmv_plan_build(plan));
  return plan;
}

/* The position in the flat buffer that a float comes from, or -1 inside the ring. */
static int source_of(int k, int j, int i, int component) {
  const int rows_start = component * RING / 2;
  const int columns_start = rows_start + 2 * KM * IM;
  if (j == 0)
    return rows_start + k * IM + i;
  if (j == JM - 1)
    return rows_start + (KM + k) * IM + i;
  if (i == 0)
    return columns_start + k * (JM - 2) + j - 1;
  if (i == IM - 1)
    return columns_start + (KM + k) * (JM - 2) + j - 1;
  return -1;
}

static int count_wrong(const float *cells, const float *ring) {
  int wrong = 0;
  for (int k = 0; k < KM; k++)
    for (int j = 0; j < JM; j++)
      for (int i = 0; i < IM; i++)
        for (int component = 0; component < 2; component++)
          wrong += *cells++ != (float)source_of(k, j, i, component);
  for (int i = 0; i < RING; i++)
    wrong += ring[i] != (float)i;
  return wrong;
}

int main(void) {
  cl_device_id device = open_device();
  MUST(clmv_context_create(opencl, device, NULL, &context));
  static float cells[KM * JM * IM * 2], ring[RING];
  for (int i = 0; i < KM * JM * IM * 2; i++)
    cells[i] = -1;
  for (int i = 0; i < RING; i++)
    ring[i] = (float)i;
  cl_mem array = new_buffer(sizeof cells, cells);
  cl_mem received = new_buffer(sizeof ring, ring);
  cl_mem sent = new_buffer(sizeof ring, cells);

  clmv_plan unpack = plan_ring(array, received, true);
  clmv_plan pack = plan_ring(array, sent, false);
  MUST(clmv_enqueue_plan(unpack, queue, 0, NULL, NULL));
  MUST(clmv_enqueue_plan(pack, queue, 0, NULL, NULL));

  MUST(clEnqueueReadBuffer(queue, array, CL_TRUE, 0, sizeof cells, cells, 0, NULL, NULL));
  MUST(clEnqueueReadBuffer(queue, sent, CL_TRUE, 0, sizeof ring, ring, 0, NULL, NULL));
  const int wrong = count_wrong(cells, ring);
  const char *text = NULL;
  MUST(clmv_plan_explain(unpack, &text));
  printf("The halo ring of a %dx%dx%d float2 array, on %s\n%s", IM, JM, KM, device_name, text);
  printf("%d floats unpacked and packed again, %d wrong\n", RING, wrong);

  MUST(clmv_plan_release(pack));
  MUST(clmv_plan_release(unpack));
  MUST(clReleaseMemObject(array));
  MUST(clReleaseMemObject(sent));
  MUST(clReleaseMemObject(received));
  MUST(clmv_context_release(context));
  MUST(clReleaseCommandQueue(queue));
  MUST(clReleaseContext(opencl));
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* ---- Opening a device: plain OpenCL, and the same in every small example ----------------------
 */

static bool begins_in_any_case(const char *text, const char *start) {
  while (*start && tolower((unsigned char)*text) == tolower((unsigned char)*start))
    text++, start++;
  return *start == '\0';
}

static bool is_match(cl_device_id device, cl_uint index, const char *choice) {
  cl_device_type type = 0;
  MUST(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
  MUST(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL));
  if (strlen(choice) == 3 && begins_in_any_case(choice, "gpu"))
    return type & CL_DEVICE_TYPE_GPU;
  if (strlen(choice) == 3 && begins_in_any_case(choice, "cpu"))
    return type & CL_DEVICE_TYPE_CPU;
  if (strspn(choice, "0123456789") == strlen(choice) && atoi(choice) < 64)
    return (cl_uint)atoi(choice) == index;
  for (const char *part = device_name; *part; part++)
    if (begins_in_any_case(part, choice))
      return true;
  return false;
}

static cl_device_id find_device(const char *choice) {
  cl_platform_id platforms[64];
  cl_uint platform_count = 0, index = 0;
  clGetPlatformIDs(64, platforms, &platform_count);
  for (cl_uint p = 0; p < platform_count && p < 64; p++) {
    cl_device_id devices[64];
    cl_uint count = 0;
    clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 64, devices, &count);
    for (cl_uint d = 0; d < count && d < 64; d++)
      if (is_match(devices[d], index++, choice))
        return devices[d];
  }
  return NULL;
}

/* CLMOVE_DEVICE is gpu, cpu, an index or part of a name. The default is a GPU, or else device 0. */
static cl_device_id open_device(void) {
  const char *choice = getenv("CLMOVE_DEVICE");
  if (!choice || !*choice)
    choice = find_device("gpu") ? "gpu" : "0";
  cl_device_id device = find_device(choice);
  if (!device) {
    fprintf(stderr, "no OpenCL device matches \"%s\"; `clmove info` lists them\n", choice);
    exit(EXIT_FAILURE);
  }
  cl_int status = CL_SUCCESS;
  opencl = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  MUST(status);
  queue = clCreateCommandQueue(opencl, device, 0, &status);
  MUST(status);
  return device;
}
