/* Each work-item gets its own nested struct of 124 bytes, all get one struct of settings, and the
 * results go back. First the host's layout of the struct is checked against the kernel's.
 *
 * This file builds alone:  cc particles.c $(pkg-config --cflags --libs clmove) */
#define CL_TARGET_OPENCL_VERSION 120
#include <clmove/clmove.h>
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Makes a string of its arguments, so that the kernels read as code. */
#define OPENCL_C(...) #__VA_ARGS__

/* clang-format off */
static const char KERNELS[] = OPENCL_C(
  typedef struct particle {
    int id;
    float position[3], velocity[3];
    struct {
      float energies[16];
      int collisions[8];
    } history;
  } particle;

  typedef struct settings {
    float step, gravity[3];
  } settings;

  __kernel void advance(__global particle *particles, int count, __constant settings *shared) {
    __local CLMV_SCRATCH(particle, 64) scratch;
    settings world;
    clmv_item_load(&world, shared);

    /* Every work-item makes both calls, also those past the end of the array. */
    particle mine;
    if (clmv_group_load(&mine, particles, clmv_group_first(), count, &scratch)) {
      for (int axis = 0; axis < 3; axis++) {
        mine.velocity[axis] += world.step * world.gravity[axis];
        mine.position[axis] += world.step * mine.velocity[axis];
      }
      mine.history.collisions[7] += mine.id;
    }
    clmv_group_store(particles, &mine, clmv_group_first(), count, &scratch);
  }
);
/* clang-format on */

/* The kernel's scratch has room for a group of 64. */
enum { COUNT = 1000, GROUP = 64 };

typedef struct particle {
  cl_int id;
  cl_float position[3], velocity[3];
  struct {
    cl_float energies[16];
    cl_int collisions[8];
  } history;
} particle;

typedef struct settings {
  cl_float step, gravity[3];
} settings;

static cl_context opencl;
static cl_command_queue queue;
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

/* The kernels follow the text of the kernel header. */
static cl_program build_program(cl_device_id device) {
  cl_int status = CL_SUCCESS;
  const char *texts[] = {clmv_kernel_header(), KERNELS};
  cl_program program = clCreateProgramWithSource(opencl, 2, texts, NULL, &status);
  MUST(status);
  status = clBuildProgram(program, 1, &device, "", NULL, NULL);
  if (status != CL_SUCCESS) {
    static char log[65536];
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fputs(log, stderr);
  }
  MUST(status);
  return program;
}

#define EACH(of) {of(id), of(position), of(velocity), of(history.energies), of(history.collisions)}
#define NAME(member) #member
#define OFFSET(member) offsetof(particle, member)
#define SIZE(member) sizeof(((particle *)NULL)->member)

static void check_layout(cl_device_id device) {
  const size_t length = strlen(clmv_kernel_header()) + sizeof KERNELS;
  char *source = malloc(length);
  if (!source)
    MUST(CL_OUT_OF_HOST_MEMORY);
  snprintf(source, length, "%s%s", clmv_kernel_header(), KERNELS);
  const char *names[] = EACH(NAME);
  const size_t offsets[] = EACH(OFFSET), sizes[] = EACH(SIZE);
  clmv_context context = NULL;
  MUST(clmv_context_create(opencl, device, NULL, &context));
  MUST(clmv_check_layout(context, source, NULL, "particle", sizeof(particle), 5, names, offsets,
                         sizes));
  MUST(clmv_context_release(context));
  free(source);
}

/* Small whole numbers, so that the device's arithmetic is exact. */
static particle before(int i) {
  particle made = {.id = i, .position = {(float)i, 0, 5}, .velocity = {2, (float)-i, 0}};
  for (int k = 0; k < 16; k++)
    made.history.energies[k] = (float)(i + k);
  return made;
}

static particle after(int i, settings world) {
  particle made = before(i);
  for (int axis = 0; axis < 3; axis++) {
    made.velocity[axis] += world.step * world.gravity[axis];
    made.position[axis] += world.step * made.velocity[axis];
  }
  made.history.collisions[7] += i;
  return made;
}

int main(void) {
  cl_device_id device = open_device();
  check_layout(device);
  settings world = {.step = 2, .gravity = {0, 1, -10}};
  static particle particles[COUNT];
  for (int i = 0; i < COUNT; i++)
    particles[i] = before(i);
  cl_mem array = new_buffer(sizeof particles, particles);
  cl_mem shared = new_buffer(sizeof world, &world);

  cl_int status = CL_SUCCESS;
  cl_program program = build_program(device);
  cl_kernel advance = clCreateKernel(program, "advance", &status);
  MUST(status);
  MUST(clSetKernelArg(advance, 0, sizeof(cl_mem), &array));
  MUST(clSetKernelArg(advance, 1, sizeof(cl_int), &(cl_int){COUNT}));
  MUST(clSetKernelArg(advance, 2, sizeof(cl_mem), &shared));
  const size_t group = GROUP;
  const size_t items = (COUNT + group - 1) / group * group;
  MUST(clEnqueueNDRangeKernel(queue, advance, 1, NULL, &items, &group, 0, NULL, NULL));

  MUST(clEnqueueReadBuffer(queue, array, CL_TRUE, 0, sizeof particles, particles, 0, NULL, NULL));
  int wrong = 0;
  for (int i = 0; i < COUNT; i++) {
    const particle expected = after(i, world);
    wrong += memcmp((const char *)&particles[i], (const char *)&expected, sizeof expected) != 0;
  }
  printf("Structs of %zu bytes through private memory, on %s\n", sizeof(particle), device_name);
  printf("the layouts agree; %d particles advanced, %d wrong\n", COUNT, wrong);

  MUST(clReleaseKernel(advance));
  MUST(clReleaseProgram(program));
  MUST(clReleaseMemObject(array));
  MUST(clReleaseMemObject(shared));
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
