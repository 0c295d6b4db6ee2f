/* Updates from real applications, each with the body that its user would write. */
#include "bench/harness/suites.h"
#include "bench/programs/duel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS = 24, MAX_DIRECTIONS = 19 };

static const int HERE[CLMV_MAX_STENCIL_AXES] = {0};

/* Appends the sum of u at a distance along each axis, in both directions. */
static void append_ring(program *what, int distance) {
  for (int axis = 0; axis < what->axes; axis++)
    for (int sign = -1; sign <= 1; sign += 2) {
      int offsets[CLMV_MAX_STENCIL_AXES] = {0};
      offsets[axis] = sign * distance;
      if (axis > 0 || sign > 0)
        append(&what->body, " + ");
      append_read(&what->body, "u", what->axes, offsets);
    }
}

static void set_acoustic(program *what) {
  static const double weights[] = {-205. / 72, 8. / 5, -1. / 5, 8. / 315, -1. / 560};
  program_add_array(what, "u", SWAPPED, CLMV_TYPE_FLOAT, 1, 2);
  program_add_array(what, "p", FOLLOWER, CLMV_TYPE_FLOAT, 1, 2);
  program_add_array(what, "c", INPUT, CLMV_TYPE_FLOAT, 0.25f, 1);
  const char *here = what->axes == 3 ? "0,0,0" : "0,0";
  append(&what->body, "float l = %.9ff * u(%s);\n", what->axes * weights[0], here);
  for (int distance = 1; distance <= 4; distance++) {
    append(&what->body, "l = fma(%.9ff, ", weights[distance]);
    append_ring(what, distance);
    append(&what->body, ", l);\n");
  }
  append(&what->body, "u_next = fma(0.05f * c(%s), l, 2 * u(%s) - p(%s));\np_next = u(%s);\n", here,
         here, here, here);
}

/* The velocities of D2Q9 or D3Q19, in an order that has opposite ones at mirrored places. */
typedef struct lattice {
  int count;
  int velocities[MAX_DIRECTIONS][CLMV_MAX_STENCIL_AXES];
  double weights[MAX_DIRECTIONS];
} lattice;

static lattice lattice_of(int axes) {
  static const double weights[2][3] = {{4. / 9, 1. / 9, 1. / 36}, {1. / 3, 1. / 18, 1. / 36}};
  lattice made = {0};
  for (int code = 0; code < (axes == 2 ? 9 : 27); code++) {
    const int velocity[] = {code % 3 - 1, code / 3 % 3 - 1, axes == 2 ? 0 : code / 9 - 1};
    const int moves = abs(velocity[0]) + abs(velocity[1]) + abs(velocity[2]);
    if (moves > 2)
      continue;
    memcpy(made.velocities[made.count], velocity, sizeof velocity);
    made.weights[made.count++] = weights[axes - 2][moves];
  }
  return made;
}

/* Appends a term of a sum, such as " - g3", unless its sign is 0. */
static void append_signed(char **text, bool *is_first, int sign, char letter, int number) {
  if (sign == 0)
    return;
  if (sign < 0)
    append(text, *is_first ? "-" : " - ");
  else if (!*is_first)
    append(text, " + ");
  append(text, "%c%d", letter, number);
  *is_first = false;
}

static void append_moments(char **body, int axes, const lattice *set) {
  bool is_first = true;
  append(body, "float rho = ");
  for (int i = 0; i < set->count; i++)
    append_signed(body, &is_first, 1, 'g', i);
  append(body, ", inv = 1.0f / rho;\n");
  for (int axis = 0; axis < axes; axis++) {
    is_first = true;
    append(body, "float v%d = (", axis);
    for (int i = 0; i < set->count; i++)
      append_signed(body, &is_first, set->velocities[i][axis], 'g', i);
    append(body, ") * inv;\n");
  }
  append(body, "float base = 1.0f - 1.5f * (v0 * v0 + v1 * v1%s);\n", axes > 2 ? " + v2 * v2" : "");
}

/* A cell pulls its populations and relaxes them. One in ten is a wall, which sends them back. */
static void set_lattice(program *what) {
  const lattice set = lattice_of(what->axes);
  char **body = &what->body;
  for (int i = 0; i < set.count; i++) {
    char name[MAX_ARRAY_NAME];
    snprintf(name, sizeof name, "f%d", (uint8_t)i);
    const float weight = (float)set.weights[i];
    const array_role role = 2 * i + 1 == set.count ? IN_PLACE : SWAPPED;
    program_add_array(what, name, role, CLMV_TYPE_FLOAT, 0.8f * weight, 1.2f * weight);
    append(body, "float g%d = ", i);
    append_read(body, name, what->axes, set.velocities[set.count - 1 - i]);
    append(body, ";\n");
  }
  program_add_array(what, "solid", INPUT, CLMV_TYPE_FLOAT, 0, 1);
  append_moments(body, what->axes, &set);
  append(body, "bool wall = ");
  append_read(body, "solid", what->axes, HERE);
  append(body, " > 0.9f;\n");
  for (int i = 0; i < set.count; i++) {
    bool is_first = true;
    append(body, "{ float d = ");
    for (int axis = 0; axis < what->axes; axis++)
      append_signed(body, &is_first, set.velocities[i][axis], 'v', axis);
    append(body, "%s; f%d_next = wall ? g%d : ", is_first ? "0.0f" : "", i, set.count - 1 - i);
    append(body, "fma(0.6f, %.9ff * rho * fma(d, fma(4.5f, d, 3.0f), base) - g%d, g%d); }\n",
           set.weights[i], i, i);
  }
}

/* Appends a component of a vector at some offsets. */
typedef void component_printer(char **text, int component, const int *offsets);

static void append_old_e(char **text, int component, const int *offsets) {
  append_read(text, (const char[]){'e', (char)('0' + component), '\0'}, 3, offsets);
}

static void append_old_h(char **text, int component, const int *offsets) {
  append_read(text, (const char[]){'h', (char)('0' + component), '\0'}, 3, offsets);
}

/* Appends a component of `own` after its half step, which takes differences of `other` towards
 * `side`. */
static void append_half_step(char **text, int component, const int *offsets, int side,
                             component_printer *own, component_printer *other) {
  append(text, "fma(-0.3f, ");
  for (int term = 0; term < 2; term++) {
    const int along = (component + 1 + term) % 3;
    const int read = (component + 2 - term) % 3;
    int shifted[] = {offsets[0], offsets[1], offsets[2]};
    shifted[along] += side;
    append(text, term ? " - (" : "(");
    other(text, read, shifted);
    append(text, " - ");
    other(text, read, offsets);
    append(text, ")");
  }
  append(text, ", ");
  own(text, component, offsets);
  append(text, ")");
}

static void append_new_e(char **text, int component, const int *offsets) {
  append_half_step(text, component, offsets, -1, append_old_e, append_old_h);
}

static void append_e_updates(char **text) {
  for (int component = 0; component < 3; component++) {
    append(text, "e%d_next = ", component);
    append_new_e(text, component, HERE);
    append(text, ";\n");
  }
}

static void append_h_updates(char **text, component_printer *new_e) {
  for (int component = 0; component < 3; component++) {
    append(text, "h%d_next = ", component);
    append_half_step(text, component, HERE, 1, append_old_h, new_e);
    append(text, ";\n");
  }
}

/* clmove gets one update, in which h computes again the new e of its neighbours. */
static void set_yee(program *what) {
  static const char *const names[] = {"e0", "e1", "e2", "h0", "h1", "h2"};
  for (int i = 0; i < 6; i++)
    program_add_array(what, names[i], SWAPPED, CLMV_TYPE_FLOAT, 1, 2)->launch = i / 3;
  append_e_updates(&what->body);
  append_h_updates(&what->body, append_new_e);
  append_e_updates(&what->launch_bodies[0]);
  append_h_updates(&what->launch_bodies[1], append_old_e);
}

/* The Jacobi sweep of Himeno's benchmark, with coefficients that make it converge. */
static void set_himeno(program *what) {
  static const char *const near[] = {"a0", "a1", "a2", "c0", "c1", "c2"};
  static const char *const small[] = {"b0", "b1", "b2", "source"};
  program_add_array(what, "p", SWAPPED, CLMV_TYPE_FLOAT, 1, 2);
  for (int i = 0; i < 6; i++)
    program_add_array(what, near[i], INPUT, CLMV_TYPE_FLOAT, 0.9f, 1);
  for (int i = 0; i < 4; i++)
    program_add_array(what, small[i], INPUT, CLMV_TYPE_FLOAT, 0.01f, 0.05f);
  program_add_array(what, "a3", INPUT, CLMV_TYPE_FLOAT, 0.16f, 1.0f / 6);
  program_add_array(what, "open", INPUT, CLMV_TYPE_FLOAT, 0.5f, 1);
  append(&what->body,
         "float s = a0(0,0,0) * p(1,0,0) + a1(0,0,0) * p(0,1,0) + a2(0,0,0) * p(0,0,1)\n"
         "  + b0(0,0,0) * (p(1,1,0) - p(1,-1,0) - p(-1,1,0) + p(-1,-1,0))\n"
         "  + b1(0,0,0) * (p(0,1,1) - p(0,-1,1) - p(0,1,-1) + p(0,-1,-1))\n"
         "  + b2(0,0,0) * (p(1,0,1) - p(-1,0,1) - p(1,0,-1) + p(-1,0,-1))\n"
         "  + c0(0,0,0) * p(-1,0,0) + c1(0,0,0) * p(0,-1,0) + c2(0,0,0) * p(0,0,-1)\n"
         "  + source(0,0,0);\n"
         "p_next = p(0,0,0) + 0.8f * (s * a3(0,0,0) - p(0,0,0)) * open(0,0,0);\n");
}

static void set_shallow_water(program *what) {
  program_add_array(what, "h", SWAPPED, CLMV_TYPE_FLOAT, 1, 1.5f);
  program_add_array(what, "hu", SWAPPED, CLMV_TYPE_FLOAT, 0.1f, 0.2f);
  program_add_array(what, "hv", SWAPPED, CLMV_TYPE_FLOAT, 0.1f, 0.2f);
  append(&what->body, "float ue = hu(0,1) / h(0,1), uw = hu(0,-1) / h(0,-1);\n"
                      "float vn = hv(1,0) / h(1,0), vs = hv(-1,0) / h(-1,0);\n"
                      "h_next = 0.25f * (h(0,1) + h(0,-1) + h(1,0) + h(-1,0))\n"
                      "  - 0.05f * (hu(0,1) - hu(0,-1) + hv(1,0) - hv(-1,0));\n"
                      "hu_next = 0.25f * (hu(0,1) + hu(0,-1) + hu(1,0) + hu(-1,0))\n"
                      "  - 0.05f * (hu(0,1) * ue - hu(0,-1) * uw + hu(1,0) * vn - hu(-1,0) * vs\n"
                      "    + 4.9f * (h(0,1) * h(0,1) - h(0,-1) * h(0,-1)));\n"
                      "hv_next = 0.25f * (hv(0,1) + hv(0,-1) + hv(1,0) + hv(-1,0))\n"
                      "  - 0.05f * (hv(0,1) * ue - hv(0,-1) * uw + hv(1,0) * vn - hv(-1,0) * vs\n"
                      "    + 4.9f * (h(1,0) * h(1,0) - h(-1,0) * h(-1,0)));\n");
}

/* The flux through a face takes the mean of the coefficients on its two sides. */
static void set_diffusion(program *what) {
  program_add_array(what, "u", SWAPPED, CLMV_TYPE_DOUBLE, 1, 2);
  program_add_array(what, "k", INPUT, CLMV_TYPE_DOUBLE, 0.25f, 1);
  append(&what->body, "double own = u(0,0,0), kc = k(0,0,0), flux = 0;\n");
  static const char *const faces[] = {"-1,0,0", "1,0,0", "0,-1,0", "0,1,0", "0,0,-1", "0,0,1"};
  for (int i = 0; i < 6; i++)
    append(&what->body, "flux = fma(kc + k(%s), u(%s) - own, flux);\n", faces[i], faces[i]);
  append(&what->body, "u_next = fma(0.0625, flux, own);\n");
}

static void set_heat(program *what) {
  program_add_array(what, "u", SWAPPED, CLMV_TYPE_FLOAT, 1, 2);
  append(&what->body, "u_next = fma(%s, ", what->axes == 3 ? "0.125f" : "0.2f");
  append_ring(what, 1);
  append(&what->body, ", %s);\n", what->axes == 3 ? "0.25f * u(0,0,0)" : "0.2f * u(0,0)");
}

static void set_heat_with_macro(program *what) {
  program_add_array(what, "u", SWAPPED, CLMV_TYPE_FLOAT, 1, 2);
  append(&what->body,
         "#define PAIR(i, j, k) (u(-(i), -(j), -(k)) + u(i, j, k))\n"
         "u_next = fma(0.125f, PAIR(1,0,0) + PAIR(0,1,0) + PAIR(0,0,1), 0.25f * u(0,0,0));\n");
}

/* The binomial weights, on each of the channels of the last axis. */
static void set_blur(program *what) {
  static const int weights[] = {1, 4, 6, 4, 1};
  program_add_array(what, "u", SWAPPED, CLMV_TYPE_FLOAT, 1, 2);
  what->radius[2] = 0;
  append(&what->body, "float sum = 0;\n");
  for (int y = -2; y <= 2; y++)
    for (int x = -2; x <= 2; x++)
      append(&what->body, "sum = fma(%.8ff, u(%d,%d,0), sum);\n",
             weights[y + 2] * weights[x + 2] / 256., y, x);
  append(&what->body, "u_next = sum;\n");
}

typedef enum run_kind { MANY_STEPS, ONE_STEP, ONE_STEP_INTO_OUT } run_kind;

/* A shape ends at its first 0. A CPU's grids are several times its last cache. */
static const struct application {
  const char *name;
  void (*set)(program *what);
  int radius;
  run_kind kind;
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
     {200, 300, 3}}};

static program program_of(const struct application *from, const rig *on) {
  program made = {.steps = from->kind == MANY_STEPS ? STEPS : 1,
                  .into_out = from->kind == ONE_STEP_INTO_OUT};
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
