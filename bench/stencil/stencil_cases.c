/* The cases of the suite stencil: weighted sums of every shape, and a few real updates. */
#include "bench/stencil/stencil_cases.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { RULES = 3, HEADLINES = 3, SHAPES = 32 };

static const clmv_rule RULE_LIST[RULES] = {CLMV_RULE_KEEP, CLMV_RULE_WRAP, CLMV_RULE_EDGE};

static const struct {
  const char *name, *body;
  int axes, fields, arrays;
  clmv_type type;
  clmv_rule rule;
} PROGRAMS[] = {
    {"wave",
     "float around = u(-1,0,0) + u(1,0,0) + u(0,-1,0) + u(0,1,0) + u(0,0,-1) + u(0,0,1);\n"
     "u_next = fma(0.25f, around, fma(0.5f, u(0,0,0), -v(0,0,0)));\n"
     "v_next = u(0,0,0);",
     3, 2, 2, CLMV_TYPE_FLOAT, CLMV_RULE_KEEP},
    {"Gray-Scott",
     "float a = u(0,0), b = v(0,0), reaction = a * b * b;\n"
     "float lu = fma(-4.0f, a, u(-1,0) + u(1,0) + u(0,-1) + u(0,1));\n"
     "float lv = fma(-4.0f, b, v(-1,0) + v(1,0) + v(0,-1) + v(0,1));\n"
     "u_next = fma(0.16f, lu, fma(0.965f, a, 0.035f - reaction));\n"
     "v_next = fma(0.08f, lv, fma(0.905f, b, reaction));",
     2, 2, 2, CLMV_TYPE_FLOAT, CLMV_RULE_WRAP},
    {"Life",
     "uchar around = u(-1,-1) + u(-1,0) + u(-1,1) + u(0,-1) + u(0,1) + u(1,-1) + u(1,0) + u(1,1);\n"
     "u_next = (around | u(0,0)) == 3;",
     2, 1, 1, CLMV_TYPE_UINT8, CLMV_RULE_WRAP},
    {"heat with a source",
     "u_next = fma(0.2f, u(-1,0) + u(1,0) + u(0,-1) + u(0,1) + u(0,0), v(0,0));", 2, 1, 2,
     CLMV_TYPE_FLOAT, CLMV_RULE_EDGE}};
enum { PROGRAM_COUNT = sizeof PROGRAMS / sizeof *PROGRAMS };

#define PRINT(...)                                                                                 \
  snprintf(what->body + strlen(what->body), MAX_CASE_BODY - strlen(what->body), __VA_ARGS__)

/* Weights that all differ, and add up to 1. */
static void write_sum(stencil_case *what, bool star) {
  const int width = 2 * what->radius + 1;
  const int volume = (int)pow(width, what->axes);
  const char *suffix = what->type == CLMV_TYPE_FLOAT ? "f" : "";
  what->terms = star ? 2 * what->radius * what->axes + 1 : volume;
  for (int i = 0, term = 0; i < volume; i++) {
    int offsets[CLMV_MAX_STENCIL_AXES] = {0};
    int moved = 0;
    for (int axis = what->axes - 1, rest = i; axis >= 0; axis--, rest /= width) {
      offsets[axis] = rest % width - what->radius;
      moved += offsets[axis] != 0;
    }
    if (star && moved > 1)
      continue;
    const double weight = (0.5 + (term + 0.5) / what->terms) / what->terms;
    PRINT(term ? "u_next = fma(%.8f%s, " : "u_next = %.8f%s * ", weight, suffix);
    for (int axis = 0; axis < what->axes; axis++)
      PRINT("%s%d", axis ? "," : "u(", offsets[axis]);
    PRINT("%s;\n", term ? "), u_next)" : ")");
    term++;
  }
}

/* The bits of a shape's number. Those of RADIUS_BITS hold the radius less one. */
enum { IS_DOUBLE = 1, RADIUS_BITS = 2 | 4, IS_BOX = 8, IS_3D = 16 };

static void set_shape(stencil_case *what, int shape, clmv_rule rule) {
  const bool star = !(shape & IS_BOX);
  what->axes = shape & IS_3D ? 3 : 2;
  what->radius = 1 + (shape & RADIUS_BITS) / 2;
  what->type = shape & IS_DOUBLE ? CLMV_TYPE_DOUBLE : CLMV_TYPE_FLOAT;
  what->rule = rule;
  write_sum(what, star);
  snprintf(what->name, sizeof what->name, "%s %d", star ? "star" : "box", what->radius);
}

static void set_program(stencil_case *what, int number) {
  what->axes = PROGRAMS[number].axes;
  what->fields = PROGRAMS[number].fields;
  what->arrays = PROGRAMS[number].arrays;
  what->type = PROGRAMS[number].type;
  what->rule = PROGRAMS[number].rule;
  PRINT("%s", PROGRAMS[number].body);
  snprintf(what->name, sizeof what->name, "%s", PROGRAMS[number].name);
}

static int64_t side_of(const stencil_case *what, bool on_cpu, bool quick) {
  if (!on_cpu)
    return what->axes == 2 ? 16384 : 512;
  /* Long sums are bound by arithmetic at any size. */
  const int64_t side = what->axes == 2 ? 8192 : 384;
  return quick || what->terms > 27 ? side / 2 : side;
}

/* The stars of radius 1 come again, with the two rules that they have not had. */
static void set_headline(stencil_case *what, int number) {
  static const int shapes[HEADLINES] = {0, IS_DOUBLE, IS_3D};
  const int shape = shapes[number / (RULES - 1)];
  const int later = 1 + number % (RULES - 1);
  set_shape(what, shape, RULE_LIST[(shape + later) % RULES]);
}

/* First come the shapes, which take the rules in turn. The last case fits a cache. */
bool stencil_case_get(stencil_case *what, int number, bool on_cpu, bool quick) {
  enum {
    FIRST_HEADLINE = SHAPES,
    FIRST_PROGRAM = FIRST_HEADLINE + HEADLINES * (RULES - 1),
    SMALL_GRID = FIRST_PROGRAM + PROGRAM_COUNT
  };
  if (number > (quick ? 0 : SMALL_GRID))
    return false;
  *what = (stencil_case){.radius = 1, .fields = 1, .arrays = 1};
  if (number < FIRST_HEADLINE)
    set_shape(what, number, RULE_LIST[number % RULES]);
  else if (number < FIRST_PROGRAM)
    set_headline(what, number - FIRST_HEADLINE);
  else if (number < SMALL_GRID)
    set_program(what, number - FIRST_PROGRAM);
  else
    set_shape(what, 0, CLMV_RULE_EDGE);
  what->side = number == SMALL_GRID ? 512 : side_of(what, on_cpu, quick);
  const size_t used = strlen(what->name);
  snprintf(what->name + used, sizeof what->name - used, ", %" PRId64 "^%d %s, %s", what->side,
           what->axes, clmv_type_name(what->type), clmv_rule_name(what->rule));
  return true;
}

int64_t stencil_case_cells(const stencil_case *what) {
  return what->side * what->side * (what->axes == 3 ? what->side : 1);
}

clmv_stencil stencil_case_build(const stencil_case *what, clmv_context context, cl_mem buffer) {
  const int radius[] = {what->radius, what->radius, what->radius};
  const clmv_field_options boundary = clmv_field_uniform(0, what->rule);
  clmv_view view;
  MUST(clmv_view_buffer(&view, buffer, clmv_type_size(what->type), what->axes,
                        (int64_t[]){what->side, what->side, what->side}, CLMV_ORDER_C));
  view.type = what->type;
  clmv_stencil stencil = NULL;
  MUST(clmv_stencil_create(context, what->body, what->axes, radius, NULL, &stencil));
  MUST(clmv_stencil_add_field(stencil, "u", &view, &boundary));
  view.offset = stencil_case_cells(what) * (int64_t)view.element_size;
  if (what->fields > 1)
    MUST(clmv_stencil_add_field(stencil, "v", &view, &boundary));
  else if (what->arrays > 1)
    MUST(clmv_stencil_add_input(stencil, "v", &view, &boundary));
  MUST(clmv_stencil_build(stencil));
  return stencil;
}
