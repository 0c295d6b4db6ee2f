/* The user's names and body come last, so that they cannot change the kernel's meaning.
 *
 * The update has the body with its macros expanded. If it has any, the very last function has the
 * text as it was typed. Nothing calls that one: it is there for the compiler to expand, and to
 * assert the footprints again. */
#include "stencil/kernels/source.h"

#include "kernels.h"

#include <inttypes.h>

#define PRINT(...) CLMVI_TRY(clmvi_bytes_print(text, __VA_ARGS__))

static const char *const ERRORS[] = {"uninitialized", "sometimes-uninitialized",
                                     "implicit-function-declaration", "int-conversion"};

static cl_int define_reader(clmvi_bytes *text, const clmvi_problem *problem,
                            const clmvi_sweep *sweep, int index, bool varies) {
  const char *name = problem->arrays[index].name, *suffix = varies ? "_at" : "";
  PRINT("#undef %s%s\n#define %s%s(clmv_0", name, suffix, name, suffix);
  for (int axis = 1; axis < problem->axes; axis++)
    PRINT(", clmv_%d", axis);
  PRINT(") CLMV_READ%s(%d, clmv_to_%s", varies ? "_AT" : "", index,
        clmv_type_name(problem->arrays[index].type));
  if (!varies)
    PRINT(", \"%s\"", name);
  for (int axis = 0; axis < 3; axis++)
    if (sweep->axis[axis] == CLMVI_NO_AXIS)
      PRINT(", 0");
    else
      PRINT(", (clmv_%d)", sweep->axis[axis]);
  PRINT(")\n");
  return CL_SUCCESS;
}

static cl_int declare_params(clmvi_bytes *text, const clmvi_problem *problem) {
  for (int i = 0, tables = 0; i < problem->param_count; i++) {
    const clmvi_param *param = &problem->params[i];
    const char *type = clmv_type_name(param->type);
    if (param->is_array)
      PRINT("CLMV_DECLARE_TABLE(%s, %s%s, %d, %d);\n", param->name,
            param->type == CLMV_TYPE_HALF ? "" : "clmv_",
            param->type == CLMV_TYPE_BOOL ? "uint8" : type, i, tables++);
    else
      PRINT("const clmv_%s %s = clmv_to_%s(clmv_param(clmv_here, %d));\n", type, param->name, type,
            i);
  }
  return CL_SUCCESS;
}

/* Some compilers ignore #line, so it gives the number that they would count. */
static cl_int write_body(clmvi_stencil_source *source, const clmvi_bytes *body) {
  clmvi_bytes *text = &source->text;
  int64_t line = 2;
  for (size_t i = 0; i < text->count; i++)
    line += text->items[i] == '\n';
  source->copies.lines[source->copies.count++] = line;
  return clmvi_bytes_print(text, "#line %" PRId64 " \"body\"\n%s\n", line, body->items);
}

static cl_int write_update(clmvi_stencil_source *source, const clmvi_problem *problem,
                           const char *name, const clmvi_bytes *body) {
  clmvi_bytes *text = &source->text;
  PRINT("#undef CLMV_READ\n#define CLMV_READ CLMV_READ_CELL\n");
  PRINT("CLMV_MAKES clmv_result %s(const clmv_cell *clmv_here) {\n", name);
  PRINT("clmv_uint32 clmv_bad = CLMV_NO_CULPRIT;\n");
  CLMVI_TRY(declare_params(text, problem));
  for (int i = 0; i < problem->field_count; i++) {
    const char *type = clmv_type_name(problem->arrays[i].type);
    PRINT("clmv_%s %s_next = clmv_to_%s(clmv_read(clmv_here, %d, 0, 0, 0));\n", type,
          problem->arrays[i].name, type, i);
  }
  CLMVI_TRY(write_body(source, body));
  PRINT("return (clmv_result){{");
  for (int i = 0; i < problem->field_count; i++)
    PRINT("clmv_from_%s(%s_next), ", clmv_type_name(problem->arrays[i].type),
          problem->arrays[i].name);
  return clmvi_bytes_print(text, "}, clmv_bad};\n}\n");
}

static cl_int write_wide_update(clmvi_stencil_source *source, const clmvi_problem *problem,
                                const clmvi_bytes *body) {
  clmvi_bytes *text = &source->text;
  PRINT("#undef CLMV_READ\n#define CLMV_READ CLMV_READ_WIDE\n");
  PRINT(
      "CLMV_INLINE void clmv_update_wide(clmv_column *clmv_next, const clmv_cell *clmv_here) {\n");
  CLMVI_TRY(declare_params(text, problem));
  for (int i = 0; i < problem->field_count; i++)
    PRINT("clmv_wide %s_next;\n", problem->arrays[i].name);
  CLMVI_TRY(write_body(source, body));
  for (int i = 0; i < problem->field_count; i++)
    PRINT("clmv_next[%d].clmv_numbers = %s_next;\n", i, problem->arrays[i].name);
  return clmvi_bytes_print(text, "}\n");
}

static const char *kernel_of(const clmvi_sweep *sweep) {
  if (sweep->schedule == CLMV_SCHEDULE_PLAIN)
    return clmvi_plain_cl;
  if (sweep->schedule == CLMV_SCHEDULE_LOCAL)
    return clmvi_local_cl;
  return sweep->on_cpu ? clmvi_tiles_cpu_cl : clmvi_tiles_gpu_cl;
}

cl_int clmvi_source_write(clmvi_stencil_source *source, const clmvi_problem *problem,
                          const clmvi_sweep *sweep, const clmvi_facts *facts, bool contract,
                          const clmvi_reading *reading) {
  clmvi_bytes *text = &source->text;
  source->copies.spacing = 1;
  /* Some drivers print a count of warnings to stderr. */
  PRINT("#pragma clang diagnostic ignored \"-Weverything\"\n");
  CLMVI_TRY(clmvi_macros_write(text, problem, sweep, facts, contract));
  PRINT("%s\n", kernel_of(sweep));
  for (size_t i = 0; i < sizeof ERRORS / sizeof *ERRORS; i++)
    PRINT("#pragma clang diagnostic error \"-W%s\"\n", ERRORS[i]);
  for (int i = 0; i < problem->array_count; i++) {
    CLMVI_TRY(define_reader(text, problem, sweep, i, false));
    CLMVI_TRY(define_reader(text, problem, sweep, i, true));
  }
  for (int i = 0; i < problem->param_count; i++)
    PRINT("#undef %s\n", problem->params[i].name);
  CLMVI_TRY(write_update(source, problem, "clmv_update", &reading->running));
  if (sweep->wide)
    CLMVI_TRY(write_wide_update(source, problem, &reading->wide));
  return reading->typed.count > 0 ? write_update(source, problem, "clmv_as_typed", &reading->typed)
                                  : CL_SUCCESS;
}
