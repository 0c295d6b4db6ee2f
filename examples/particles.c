/* Each work-item gets its own nested struct of 124 bytes, all get one struct of settings, and the
 * results go back. The kernel is in particles.cl. First the host's layout is checked against it. */
#include "particles_kernel.h"
#include "support/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static void check_layout(const device *on) {
  const size_t length = strlen(clmv_kernel_header()) + strlen(particles_cl) + 1;
  char *source = allocate(length);
  snprintf(source, length, "%s%s", clmv_kernel_header(), particles_cl);
  const char *names[] = {"id", "position", "velocity", "history.energies", "history.collisions"};
#define EACH(of) {of(id), of(position), of(velocity), of(history.energies), of(history.collisions)}
#define OFFSET(member) offsetof(particle, member)
#define SIZE(member) sizeof(((particle *)NULL)->member)
  const size_t offsets[] = EACH(OFFSET), sizes[] = EACH(SIZE);
  MUST(clmv_check_layout(on->context, source, NULL, "particle", sizeof(particle), 5, names, offsets,
                         sizes));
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
  device on = device_open(device_choose(NULL), NULL);
  check_layout(&on);
  const settings world = {.step = 2, .gravity = {0, 1, -10}};
  const cl_int count = COUNT;
  particle *particles = allocate(COUNT * sizeof(particle));
  for (int i = 0; i < COUNT; i++)
    particles[i] = before(i);
  cl_mem array = device_buffer(&on, COUNT * sizeof(particle), particles);
  cl_mem shared = device_buffer(&on, sizeof world, &world);

  cl_program program = device_build(&on, particles_cl, true, "");
  cl_kernel advance = device_kernel(program, "advance");
  SET_ARGUMENTS(advance, ARGUMENT(array), ARGUMENT(count), ARGUMENT(shared));
  device_launch(&on, advance, (launch_shape){{divide_up(COUNT, GROUP)}, {GROUP}});

  device_read(&on, array, COUNT * sizeof(particle), particles);
  int wrong = 0;
  for (int i = 0; i < COUNT; i++) {
    const particle expected = after(i, world);
    wrong += memcmp((const char *)&particles[i], (const char *)&expected, sizeof expected) != 0;
  }
  printf("Structs of %zu bytes through private memory, on %s\n", sizeof(particle), on.name);
  printf("the layouts agree; %d particles advanced, %d wrong\n", COUNT, wrong);

  MUST(clReleaseKernel(advance));
  MUST(clReleaseProgram(program));
  MUST(clReleaseMemObject(array));
  MUST(clReleaseMemObject(shared));
  free(particles);
  device_close(&on);
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
