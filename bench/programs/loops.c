/* Time loops with stages, points and reductions. */
#include "bench/programs/loops.h"

#include "bench/programs/updates.h"

static void set_rules(program *what, clmv_rule rule) {
  for (int axis = 0; axis < what->axes; axis++)
    what->rules[axis] = rule;
}

void set_plane_yee(program *what) {
  program_add_array(what, "ez", IN_PLACE, CLMV_TYPE_FLOAT, 1, 2);
  program_add_array(what, "hx", IN_PLACE, CLMV_TYPE_FLOAT, 1, 2);
  program_add_array(what, "hy", IN_PLACE, CLMV_TYPE_FLOAT, 1, 2);
  append(&program_add_stage(what)->body, "hx_next = fma(-0.5f, ez(0,1) - ez(0,0), hx(0,0));\n"
                                         "hy_next = fma(0.5f, ez(1,0) - ez(0,0), hy(0,0));\n");
  append(&program_add_stage(what)->body,
         "ez_next = fma(0.5f, (hy(0,0) - hy(-1,0)) - (hx(0,0) - hx(0,-1)), ez(0,0));\n");
}

void set_observed_plane_yee(program *what) {
  set_plane_yee(what);
  program_add_array(what, "peak", TERMS, CLMV_TYPE_FLOAT, 0, 0);
  append(&what->stages[1].body, "peak_next = fabs(ez_next);\n");
  what->sources = 16;
  what->receivers = 2000;
}

/* ---- A convolutional perfectly matched layer ---- */

enum { LAYER_CELLS = 10 };

/* The two components of `own` across an axis take a memory of their differences along it. */
static void append_layer(char **text, char own, char other, int axis, int side) {
  int offsets[CLMV_MAX_STENCIL_AXES] = {0};
  offsets[axis] = side;
  for (int term = 0; term < 2; term++) {
    const int component = (axis + 2 - term) % 3;
    const char read[] = {other, (char)('0' + (axis + 1 + term) % 3), '\0'};
    append(text, "{ float b = b%d(0,0,0), m = fma(b, m%c%d%d(0,0,0), (b - 1) * (", axis, own,
           component, axis);
    append_read(text, read, 3, offsets);
    append(text,
           " - %s(0,0,0)));\n  m%c%d%d_next = m; %c%d_next = fma(%s0.3f, m, %c%d(0,0,0)); }\n",
           read, own, component, axis, own, component, term ? "" : "-", own, component);
  }
}

static void add_layers(program *what, char own, char other, int side) {
  for (int axis = 0; axis < 3; axis++) {
    for (int across = 1; across < 3; across++) {
      const char name[] = {'m', own, (char)('0' + (axis + across) % 3), (char)('0' + axis), '\0'};
      program_add_array(what, name, IN_PLACE, CLMV_TYPE_FLOAT, 0.01f, 0.02f);
    }
    for (int end = 0; end < 2; end++) {
      program_stage *stage = program_add_stage(what);
      *stage = (program_stage){.has_region = true, .high = {CLMV_TO_END, CLMV_TO_END, CLMV_TO_END}};
      if (end)
        stage->low[axis] = -LAYER_CELLS;
      else
        stage->high[axis] = LAYER_CELLS;
      append_layer(&stage->body, own, other, axis, side);
    }
  }
}

void set_absorbed_yee(program *what) {
  set_yee_in_stages(what);
  const program_stage h_update = what->stages[--what->stage_count];
  add_layers(what, 'e', 'h', -1);
  *program_add_stage(what) = h_update;
  add_layers(what, 'h', 'e', 1);
  for (int axis = 0; axis < 3; axis++) {
    program_array *profile = program_add_array(what, (const char[]){'b', (char)('0' + axis), '\0'},
                                               INPUT, CLMV_TYPE_FLOAT, 0.9f, 0.99f);
    profile->is_profile = true;
    profile->axis = axis;
  }
}

/* ---- Others ---- */

void set_shot(program *what) {
  set_damped_acoustic(what);
  what->sources = 1;
  what->receivers = PLANE_OF_RECEIVERS;
}

/* Appends a step of Euler's for Burgers' equation. */
static void append_euler(char **text, const char *u) {
  append(text,
         "float c = %s(0,0), n = %s(-1,0), s = %s(1,0), w = %s(0,-1), e = %s(0,1);\n"
         "float next = fma(0.2f, n + s + w + e - 4 * c, fma(-0.05f * c, (s - n) + (e - w), c));\n",
         u, u, u, u, u);
}

/* The scheme of Shu and Osher. */
void set_runge_kutta(program *what) {
  static const char *const read[] = {"u", "u1", "u2"};
  static const char *const results[] = {"u1_next = next;",
                                        "u2_next = fma(0.25f, next, 0.75f * u(0,0));",
                                        "u_next = fma(2.0f / 3, next - u(0,0), u(0,0));"};
  set_rules(what, CLMV_RULE_WRAP);
  for (int i = 0; i < 3; i++) {
    char **body = &program_add_stage(what)->body;
    program_add_array(what, read[i], i > 0 ? TEMPORARY : IN_PLACE, CLMV_TYPE_FLOAT, 1, 2);
    append_euler(body, read[i]);
    append(body, "%s\n", results[i]);
  }
}

/* A binomial blur along each axis, and the square of Sobel's gradient. */
void set_edges(program *what) {
  set_rules(what, CLMV_RULE_EDGE);
  program_add_array(what, "edges", OUTPUT, CLMV_TYPE_FLOAT, 1, 2);
  program_add_array(what, "rows", TEMPORARY, CLMV_TYPE_FLOAT, 1, 2);
  program_add_array(what, "b", TEMPORARY, CLMV_TYPE_FLOAT, 1, 2);
  program_add_array(what, "image", INPUT, CLMV_TYPE_FLOAT, 1, 2);
  append(&program_add_stage(what)->body,
         "rows_next = fma(0.0625f, image(0,-2) + image(0,2),\n"
         "  fma(0.25f, image(0,-1) + image(0,1), 0.375f * image(0,0)));\n");
  append(&program_add_stage(what)->body,
         "b_next = fma(0.0625f, rows(-2,0) + rows(2,0),\n"
         "  fma(0.25f, rows(-1,0) + rows(1,0), 0.375f * rows(0,0)));\n");
  append(&program_add_stage(what)->body,
         "float dx = fma(2.0f, b(0,1) - b(0,-1), (b(-1,1) - b(-1,-1)) + (b(1,1) - b(1,-1)));\n"
         "float dy = fma(2.0f, b(1,0) - b(-1,0), (b(1,-1) - b(-1,-1)) + (b(1,1) - b(-1,1)));\n"
         "edges_next = fma(dx, dx, dy * dy);\n");
}

void set_red_black(program *what) {
  program_add_array(what, "u", IN_PLACE, CLMV_TYPE_FLOAT, 1, 2);
  program_add_array(what, "f", INPUT, CLMV_TYPE_FLOAT, 0.001f, 0.002f);
  program_add_array(what, "change", TERMS, CLMV_TYPE_FLOAT, 0, 0);
  for (int colour = 1; colour <= 2; colour++) {
    program_stage *stage = program_add_stage(what);
    stage->colour = colour;
    append(&stage->body,
           "float d = fma(0.25f, u(-1,0) + u(1,0) + u(0,-1) + u(0,1) + f(0,0), -u(0,0));\n"
           "u_next = fma(1.5f, d, u(0,0));\n"
           "change_next = fabs(d);\n");
  }
  what->every = 50;
}
