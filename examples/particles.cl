/* Nested structs to private memory and back. */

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
