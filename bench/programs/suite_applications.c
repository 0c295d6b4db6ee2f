/* The programs of real applications, with their grids. */
#include "bench/harness/suites.h"
#include "bench/programs/duel.h"
#include "bench/programs/loops.h"
#include "bench/programs/updates.h"

#include <stdio.h>
#include <stdlib.h>

/* Steps, of which a negative one goes into `out`. */
enum { MANY_STEPS = 24, LONG_RUN = 100, ONE_STEP = 1, ONE_STEP_INTO_OUT = -1 };

/* A shape ends at its first 0. A CPU's grids are several times its last cache. */
static const struct application {
  const char *name;
  void (*set)(program *what);
  int radius;
  int steps;
  int64_t gpu[3], cpu[3], quick[3];
} APPLICATIONS[] = {
    {"acoustic 3-D", set_acoustic, 4, MANY_STEPS, {512, 512, 512}, {256, 256, 256}, {40, 44, 48}},
    {"acoustic 2-D", set_acoustic, 4, MANY_STEPS, {12000, 12000}, {4000, 4000}, {200, 300}},
    {"D2Q9", set_lattice, 1, MANY_STEPS, {6144, 6144}, {2048, 2048}, {96, 128}},
    {"D3Q19", set_lattice, 1, MANY_STEPS, {320, 320, 320}, {128, 128, 128}, {24, 28, 32}},
    {"Yee", set_yee, 1, MANY_STEPS, {400, 400, 400}, {160, 160, 160}, {58, 60, 64}},
    {"Himeno", set_himeno, 1, MANY_STEPS, {257, 257, 513}, {129, 129, 257}, {33, 33, 65}},
    {"shallow water", set_shallow_water, 1, MANY_STEPS, {8192, 8192}, {3072, 3072}, {200, 256}},
    {"diffusion", set_diffusion, 1, MANY_STEPS, {400, 400, 400}, {200, 200, 200}, {40, 40, 40}},
    {"heat, odd sides", set_heat, 1, MANY_STEPS, {501, 503, 499}, {301, 303, 299}, {41, 43, 39}},
    {"heat, macro",
     set_heat_with_macro,
     1,
     MANY_STEPS,
     {512, 512, 512},
     {320, 320, 320},
     {48, 48, 48}},
    {"5-point in place", set_heat, 1, ONE_STEP, {12000, 12000}, {6000, 6000}, {300, 1100}},
    {"5-point into out", set_heat, 1, ONE_STEP_INTO_OUT, {12000, 12000}, {6000, 6000}, {300, 1100}},
    {"RGB blur into out",
     set_blur,
     2,
     ONE_STEP_INTO_OUT,
     {4000, 6000, 3},
     {3000, 4000, 3},
     {200, 300, 3}},
    {"loop: Yee 2-D, bare", set_plane_yee, 1, LONG_RUN, {8192, 8192}, {3072, 3072}, {90, 128}},
    {"loop: Yee 2-D, observed",
     set_observed_plane_yee,
     1,
     LONG_RUN,
     {8192, 8192},
     {3072, 3072},
     {90, 128}},
    {"loop: Yee 3-D",
     set_yee_in_stages,
     1,
     MANY_STEPS,
     {400, 400, 400},
     {160, 160, 160},
     {28, 30, 32}},
    {"loop: CPML", set_absorbed_yee, 1, MANY_STEPS, {400, 400, 400}, {160, 160, 160}, {28, 30, 32}},
    {"loop: shot, bare",
     set_damped_acoustic,
     4,
     MANY_STEPS,
     {512, 512, 512},
     {256, 256, 256},
     {40, 44, 48}},
    {"loop: shot, observed",
     set_shot,
     4,
     MANY_STEPS,
     {512, 512, 512},
     {256, 256, 256},
     {40, 44, 48}},
    {"loop: Runge-Kutta", set_runge_kutta, 1, MANY_STEPS, {12000, 12000}, {4000, 4000}, {200, 300}},
    {"loop: blur and gradient", set_edges, 2, ONE_STEP, {12000, 12000}, {6000, 6000}, {200, 300}},
    {"loop: red-black", set_red_black, 1, LONG_RUN, {8192, 8192}, {4000, 4000}, {90, 128}},
    {"loop: D3Q19 of components",
     set_lattice_in_loops,
     1,
     MANY_STEPS,
     {320, 320, 320},
     {128, 128, 128},
     {24, 28, 32}}};

static program program_of(const struct application *from, const rig *on) {
  program made = {.steps = abs(from->steps), .into_out = from->steps < 0};
  snprintf(made.name, sizeof made.name, "%s", from->name);
  for (int axis = 0; axis < CLMV_MAX_STENCIL_AXES && from->gpu[axis] > 0; axis++) {
    made.shape[axis] =
        rig_size(on, (case_sizes){from->quick[axis], from->cpu[axis], from->gpu[axis]});
    made.radius[axis] = from->radius;
    made.rules[axis] = CLMV_RULE_KEEP;
    made.axes++;
  }
  from->set(&made);
  return made;
}

void suite_applications(rig *on) {
  arena shared = arena_open(on);
  for (size_t i = 0; i < sizeof APPLICATIONS / sizeof *APPLICATIONS; i++) {
    program what = program_of(&APPLICATIONS[i], on);
    duel_program(&shared, &what);
    program_clear(&what);
  }
  arena_close(&shared);
}
