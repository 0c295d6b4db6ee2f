/* Prints the definitions of the user's names. */
#include "stencil/kernels/readers.h"

#include "stencil/step/phases.h"

#include <inttypes.h>

#define PRINT(...) CLMVI_TRY(clmvi_bytes_print(text, __VA_ARGS__))

/* The user's axis for the kernel's z, y and x, and last that of the channels. */
static int users_axis(const clmvi_problem *problem, const clmvi_sweep *sweep, int axis) {
  return axis < 3 ? sweep->user_axis[axis] : clmvi_channel_axis(problem);
}

/* Defines NAME or NAME_at, up to the end of its parameters. */
static cl_int begin_reader(clmvi_bytes *text, const clmvi_problem *problem,
                           const clmvi_array *array, const char *suffix) {
  PRINT("#undef %s%s\n#define %s%s(clmv_0", array->name, suffix, array->name, suffix);
  for (int i = 1; i < clmvi_as_written(problem)->axes + array->components.dimensions; i++)
    PRINT(", clmv_%d", i);
  return clmvi_bytes_print(text, ") ");
}

/* Passes the offsets on. */
static cl_int end_reader(clmvi_bytes *text, const clmvi_problem *problem,
                         const clmvi_sweep *sweep) {
  for (int axis = 0; axis < 4; axis++) {
    const int user_axis = users_axis(problem, sweep, axis);
    if (user_axis == CLMVI_NO_AXIS)
      PRINT(", 0");
    else
      PRINT(", (clmv_%d)", user_axis);
  }
  return clmvi_bytes_print(text, ")\n");
}

static cl_int define_plain(clmvi_bytes *text, const clmvi_problem *problem,
                           const clmvi_sweep *sweep, int use, const clmvi_footprint *footprint) {
  const clmvi_array *array = clmvi_array_of(problem, use);
  const char *type = clmv_type_name(array->type);
  PRINT("#undef CLMV_FOOTPRINT_%d\n#define CLMV_FOOTPRINT_%d ", use, use);
  for (int axis = 0; axis < 4; axis++) {
    const int user_axis = users_axis(problem, sweep, axis);
    PRINT("%d, %d, ", footprint->low[user_axis], footprint->high[user_axis]);
  }
  PRINT("%d\n", footprint->star);
  CLMVI_TRY(begin_reader(text, problem, array, ""));
  PRINT("CLMV_READ(%d, clmv_to_%s, \"%s\"", use, type, array->name);
  CLMVI_TRY(end_reader(text, problem, sweep));
  CLMVI_TRY(begin_reader(text, problem, array, "_at"));
  PRINT("CLMV_READ_AT(%d, clmv_to_%s", use, type);
  return end_reader(text, problem, sweep);
}

static cl_int define_with_components(clmvi_bytes *text, const clmvi_problem *problem,
                                     const clmvi_sweep *sweep, int use, const char *suffix) {
  const clmvi_array *array = clmvi_array_of(problem, use);
  const clmvi_components *components = &array->components;
  CLMVI_TRY(begin_reader(text, problem, array, suffix));
  PRINT("CLMV_READ_COMPONENT(%d", use);
  int stride = components->count;
  for (int i = 0; i < components->dimensions; i++) {
    stride /= components->lengths[i];
    PRINT(" + %d * CLMV_COMPONENT(%d, clmv_%d, %d)", stride, use, problem->axes + i,
          components->lengths[i]);
  }
  PRINT(", clmv_to_%s", clmv_type_name(array->type));
  return end_reader(text, problem, sweep);
}

cl_int clmvi_readers_define(clmvi_bytes *text, const clmvi_problem *problem,
                            const clmvi_sweep *sweep, const clmvi_recipe *recipe, int stage) {
  const clmvi_stage *own = &recipe->stages[stage];
  PRINT("#undef CLMV_MADE\n#define CLMV_MADE %#" PRIx64 "UL\n",
        clmvi_made_before(problem, recipe, stage));
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_array *array = &problem->arrays[i];
    const int use = clmvi_use_by(problem, own, i);
    if (array->components.dimensions == 0) {
      CLMVI_TRY(define_plain(text, problem, sweep, use, &own->alone->footprints[array->number]));
    } else if (array->components.place == 0) {
      CLMVI_TRY(define_with_components(text, problem, sweep, use, ""));
      CLMVI_TRY(define_with_components(text, problem, sweep, use, "_at"));
    }
  }
  return CL_SUCCESS;
}

/* ---- Params ---- */

/* A table has the type of its memory: a body sees other halves as floats, and bool has no size. */
static cl_int print_entry_type(clmvi_bytes *text, clmv_type type) {
  if (type == CLMV_TYPE_HALF)
    return clmvi_bytes_print(text, "half");
  if (type == CLMV_TYPE_BOOL)
    type = CLMV_TYPE_UINT8;
  return clmvi_bytes_print(text, "clmv_%s", clmv_type_name(type));
}

cl_int clmvi_params_declare(clmvi_bytes *text, const clmvi_problem *problem) {
  int tables = 0;
  for (int i = 0; i < problem->param_count; i++) {
    const clmvi_param *param = &problem->params[i];
    const char *type = clmv_type_name(param->type);
    if (param->is_array && !param->is_scalar) {
      PRINT("CLMV_DECLARE_TABLE(%s, ", param->name);
      CLMVI_TRY(print_entry_type(text, param->type));
      PRINT(", %d, %d);\n", i, tables++);
      continue;
    }
    PRINT("const clmv_%s %s = clmv_to_%s(", type, param->name, type);
    if (param->is_array)
      PRINT("CLMV_SCALAR_IN(clmv_uint%zu, %d, %d));\n", 8 * clmv_type_size(param->type), i,
            tables++);
    else
      PRINT("clmv_param(clmv_here, %d));\n", i);
  }
  return CL_SUCCESS;
}
