/* Updates from real applications, each with the body that its user would write. */
#include "bench/programs/updates.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DIRECTIONS = 19 };

static const int HERE[CLMV_MAX_STENCIL_AXES] = {0};

static char **body_of(program *what) {
  return what->stage_count > 0 ? &what->stages[what->stage_count - 1].body
                               : &program_add_stage(what)->body;
}

/* Appends the sum of u at a distance along each axis, in both directions. */
static void append_ring(program *what, int distance) {
  for (int axis = 0; axis < what->axes; axis++)
    for (int sign = -1; sign <= 1; sign += 2) {
      int offsets[CLMV_MAX_STENCIL_AXES] = {0};
      offsets[axis] = sign * distance;
      if (axis > 0 || sign > 0)
        append(body_of(what), " + ");
      append_read(body_of(what), "u", what->axes, offsets);
    }
}

/* Leaves the Laplacian of u in l. */
static void begin_acoustic(program *what) {
  static const double weights[] = {-205. / 72, 8. / 5, -1. / 5, 8. / 315, -1. / 560};
  program_add_array(what, "u", SWAPPED, CLMV_TYPE_FLOAT, 1, 2);
  program_add_array(what, "p", FOLLOWER, CLMV_TYPE_FLOAT, 1, 2);
  program_add_array(what, "c", INPUT, CLMV_TYPE_FLOAT, 0.25f, 1);
  append(body_of(what), "float l = %.9ff * u(%s);\n", what->axes * weights[0],
         what->axes == 3 ? "0,0,0" : "0,0");
  for (int distance = 1; distance <= 4; distance++) {
    append(body_of(what), "l = fma(%.9ff, ", weights[distance]);
    append_ring(what, distance);
    append(body_of(what), ", l);\n");
  }
}

void set_acoustic(program *what) {
  const char *here = what->axes == 3 ? "0,0,0" : "0,0";
  begin_acoustic(what);
  append(body_of(what), "u_next = fma(0.05f * c(%s), l, 2 * u(%s) - p(%s));\np_next = u(%s);\n",
         here, here, here, here);
}

void set_damped_acoustic(program *what) {
  begin_acoustic(what);
  program_add_array(what, "damp", INPUT, CLMV_TYPE_FLOAT, 0.99f, 1);
  append(body_of(what),
         "u_next = fma(0.05f * c(0,0,0), l, fma(damp(0,0,0), u(0,0,0) - p(0,0,0), u(0,0,0)));\n"
         "p_next = u(0,0,0);\n");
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
void set_lattice(program *what) {
  const lattice set = lattice_of(what->axes);
  char **body = body_of(what);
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

static void append_table(char **text, const char *declaration, const lattice *set, int axis) {
  append(text, "const %s[19] = {", declaration);
  for (int i = 0; i < set->count; i++)
    if (axis < 0)
      append(text, "%.9ff, ", set->weights[i]);
    else
      append(text, "%d, ", set->velocities[i][axis]);
  append(text, "};\n");
}

/* The same sums in loops. What they add for a velocity of 0 changes no bit. */
void set_lattice_in_loops(program *what) {
  const lattice set = lattice_of(what->axes);
  char **body = &what->components_body;
  set_lattice(what);
  append_table(body, "int c0", &set, 0);
  append_table(body, "int c1", &set, 1);
  append_table(body, "int c2", &set, 2);
  append_table(body, "float w", &set, -1);
  append(body, "float g[19], rho = 0, v0 = 0, v1 = 0, v2 = 0;\n"
               "for (int i = 0; i < 19; i++) {\n"
               "  g[i] = f_at(-c0[i], -c1[i], -c2[i], i);\n"
               "  rho += g[i]; v0 += c0[i] * g[i]; v1 += c1[i] * g[i]; v2 += c2[i] * g[i];\n"
               "}\n"
               "float inv = 1.0f / rho;\n"
               "v0 *= inv; v1 *= inv; v2 *= inv;\n"
               "float base = 1.0f - 1.5f * (v0 * v0 + v1 * v1 + v2 * v2);\n"
               "bool wall = solid(0,0,0) > 0.9f;\n"
               "for (int i = 0; i < 19; i++) {\n"
               "  float d = c0[i] * v0 + c1[i] * v1 + c2[i] * v2;\n"
               "  float pull = w[i] * rho * fma(d, fma(4.5f, d, 3.0f), base) - g[i];\n"
               "  f_next[i] = wall ? g[18 - i] : fma(0.6f, pull, g[i]);\n"
               "}\n");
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

static void set_curls(program *what, array_role role) {
  static const char *const names[] = {"e0", "e1", "e2", "h0", "h1", "h2"};
  for (int i = 0; i < 6; i++)
    program_add_array(what, names[i], role, CLMV_TYPE_FLOAT, 1, 2);
  append_e_updates(&program_add_stage(what)->body);
  append_h_updates(&program_add_stage(what)->body, append_old_e);
}

void set_yee_in_stages(program *what) { set_curls(what, IN_PLACE); }

/* clmove gets one update, in which h computes again the new e of its neighbours. */
void set_yee(program *what) {
  set_curls(what, SWAPPED);
  append_e_updates(&what->fused_body);
  append_h_updates(&what->fused_body, append_new_e);
}

/* The Jacobi sweep of Himeno's benchmark, with coefficients that make it converge. */
void set_himeno(program *what) {
  static const char *const near[] = {"a0", "a1", "a2", "c0", "c1", "c2"};
  static const char *const small[] = {"b0", "b1", "b2", "source"};
  program_add_array(what, "p", SWAPPED, CLMV_TYPE_FLOAT, 1, 2);
  for (int i = 0; i < 6; i++)
    program_add_array(what, near[i], INPUT, CLMV_TYPE_FLOAT, 0.9f, 1);
  for (int i = 0; i < 4; i++)
    program_add_array(what, small[i], INPUT, CLMV_TYPE_FLOAT, 0.01f, 0.05f);
  program_add_array(what, "a3", INPUT, CLMV_TYPE_FLOAT, 0.16f, 1.0f / 6);
  program_add_array(what, "open", INPUT, CLMV_TYPE_FLOAT, 0.5f, 1);
  append(body_of(what),
         "float s = a0(0,0,0) * p(1,0,0) + a1(0,0,0) * p(0,1,0) + a2(0,0,0) * p(0,0,1)\n"
         "  + b0(0,0,0) * (p(1,1,0) - p(1,-1,0) - p(-1,1,0) + p(-1,-1,0))\n"
         "  + b1(0,0,0) * (p(0,1,1) - p(0,-1,1) - p(0,1,-1) + p(0,-1,-1))\n"
         "  + b2(0,0,0) * (p(1,0,1) - p(-1,0,1) - p(1,0,-1) + p(-1,0,-1))\n"
         "  + c0(0,0,0) * p(-1,0,0) + c1(0,0,0) * p(0,-1,0) + c2(0,0,0) * p(0,0,-1)\n"
         "  + source(0,0,0);\n"
         "p_next = p(0,0,0) + 0.8f * (s * a3(0,0,0) - p(0,0,0)) * open(0,0,0);\n");
}

void set_shallow_water(program *what) {
  program_add_array(what, "h", SWAPPED, CLMV_TYPE_FLOAT, 1, 1.5f);
  program_add_array(what, "hu", SWAPPED, CLMV_TYPE_FLOAT, 0.1f, 0.2f);
  program_add_array(what, "hv", SWAPPED, CLMV_TYPE_FLOAT, 0.1f, 0.2f);
  append(body_of(what), "float ue = hu(0,1) / h(0,1), uw = hu(0,-1) / h(0,-1);\n"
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
void set_diffusion(program *what) {
  program_add_array(what, "u", SWAPPED, CLMV_TYPE_DOUBLE, 1, 2);
  program_add_array(what, "k", INPUT, CLMV_TYPE_DOUBLE, 0.25f, 1);
  append(body_of(what), "double own = u(0,0,0), kc = k(0,0,0), flux = 0;\n");
  static const char *const faces[] = {"-1,0,0", "1,0,0", "0,-1,0", "0,1,0", "0,0,-1", "0,0,1"};
  for (int i = 0; i < 6; i++)
    append(body_of(what), "flux = fma(kc + k(%s), u(%s) - own, flux);\n", faces[i], faces[i]);
  append(body_of(what), "u_next = fma(0.0625, flux, own);\n");
}

void set_heat(program *what) {
  program_add_array(what, "u", SWAPPED, CLMV_TYPE_FLOAT, 1, 2);
  append(body_of(what), "u_next = fma(%s, ", what->axes == 3 ? "0.125f" : "0.2f");
  append_ring(what, 1);
  append(body_of(what), ", %s);\n", what->axes == 3 ? "0.25f * u(0,0,0)" : "0.2f * u(0,0)");
}

void set_heat_with_macro(program *what) {
  program_add_array(what, "u", SWAPPED, CLMV_TYPE_FLOAT, 1, 2);
  append(body_of(what),
         "#define PAIR(i, j, k) (u(-(i), -(j), -(k)) + u(i, j, k))\n"
         "u_next = fma(0.125f, PAIR(1,0,0) + PAIR(0,1,0) + PAIR(0,0,1), 0.25f * u(0,0,0));\n");
}

/* The binomial weights, on each of the channels of the last axis. */
void set_blur(program *what) {
  static const int weights[] = {1, 4, 6, 4, 1};
  program_add_array(what, "u", SWAPPED, CLMV_TYPE_FLOAT, 1, 2);
  what->radius[2] = 0;
  append(body_of(what), "float sum = 0;\n");
  for (int y = -2; y <= 2; y++)
    for (int x = -2; x <= 2; x++)
      append(body_of(what), "sum = fma(%.8ff, u(%d,%d,0), sum);\n",
             weights[y + 2] * weights[x + 2] / 256., y, x);
  append(body_of(what), "u_next = sum;\n");
}
