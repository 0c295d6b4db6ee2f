/* The user's names and body come last, so that they cannot change the kernel's meaning.
 *
 * The body is there twice. In the update, NAME_next starts as the cell's old value. In a function
 * that nothing calls it has none, so that the compiler reports a path that leaves it out. */
#include "stencil/source.h"

#include "kernels.h"

#include <inttypes.h>
#include <string.h>

#define PRINT(...) CLMVI_TRY(clmvi_bytes_print(text, __VA_ARGS__))

/* More would take a compiler minutes. */
static const int64_t MAX_UNROLLED_READS = 1000;

static const char *const ERRORS[] = {"uninitialized", "sometimes-uninitialized", "return-type",
                                     "implicit-function-declaration", "int-conversion"};

static cl_int define_reader(clmvi_bytes *text, const clmvi_problem *problem,
                            const clmvi_sweep *sweep, int index, bool clamps) {
  const char *name = problem->arrays[index].name, *suffix = clamps ? "_at" : "";
  PRINT("#undef %s%s\n#define %s%s(clmv_0", name, suffix, name, suffix);
  for (int axis = 1; axis < problem->axes; axis++)
    PRINT(", clmv_%d", axis);
  PRINT(") CLMV_READ%s(%d, clmv_to_%s", clamps ? "_AT" : "", index,
        clmv_type_name(problem->arrays[index].type));
  if (!clamps)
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
static cl_int write_body(clmvi_bytes *text, const char *body, int64_t *line) {
  *line = 2;
  for (size_t i = 0; i < text->count; i++)
    *line += text->items[i] == '\n';
  return clmvi_bytes_print(text, "#line %" PRId64 " \"body\"\n%s\n\n", *line, body);
}

static cl_int write_update(clmvi_bytes *text, const clmvi_problem *problem, const char *body,
                           bool runs, int64_t *line) {
  PRINT("CLMV_MAKES clmv_result clmv_%s(const clmv_cell *clmv_here) {\n",
        runs ? "update" : "check");
  CLMVI_TRY(declare_params(text, problem));
  for (int i = 0; i < problem->field_count; i++) {
    const char *type = clmv_type_name(problem->arrays[i].type);
    PRINT("clmv_%s %s_next", type, problem->arrays[i].name);
    if (runs)
      PRINT(" = clmv_to_%s(clmv_read(clmv_here, %d, 0, 0, 0))", type, i);
    PRINT(";\n");
  }
  CLMVI_TRY(write_body(text, body, line));
  PRINT("return (clmv_result){{");
  for (int i = 0; i < problem->field_count; i++)
    PRINT("clmv_from_%s(%s_next), ", clmv_type_name(problem->arrays[i].type),
          problem->arrays[i].name);
  return clmvi_bytes_print(text, "}};\n}\n");
}

static cl_int write_wide_update(clmvi_bytes *text, const clmvi_problem *problem, const char *body,
                                int64_t *line) {
  PRINT(
      "CLMV_INLINE void clmv_update_wide(clmv_column *clmv_next, const clmv_cell *clmv_here) {\n");
  CLMVI_TRY(declare_params(text, problem));
  for (int i = 0; i < problem->field_count; i++)
    PRINT("clmv_wide %s_next;\n", problem->arrays[i].name);
  PRINT("#undef CLMV_READ\n#define CLMV_READ CLMV_READ_WIDE\n");
  PRINT("#undef fma\n#define fma clmv_fma\n");
  const char *type = clmv_type_name(problem->arrays->type);
  PRINT("#undef as_%s\n#define as_%s(bits) __builtin_astype(bits, clmv_%s)\n", type, type, type);
  PRINT("#define %s clmv_wide\n", type);
  CLMVI_TRY(write_body(text, body, line));
  for (int i = 0; i < problem->field_count; i++)
    PRINT("clmv_next[%d].numbers = %s_next;\n", i, problem->arrays[i].name);
  return clmvi_bytes_print(text, "}\n");
}

cl_int clmvi_source_write(clmvi_stencil_source *source, const clmvi_problem *problem,
                          const clmvi_sweep *sweep, const clmvi_facts *facts, bool contract,
                          const char *body) {
  clmvi_bytes *text = &source->text;
  /* Some drivers print a count of warnings to stderr. */
  PRINT("#pragma clang diagnostic ignored \"-Weverything\"\n");
  CLMVI_TRY(clmvi_macros_write(text, problem, sweep, facts, contract));
  PRINT("%s\n", sweep->schedule == CLMV_SCHEDULE_PLAIN   ? clmvi_plain_cl
                : sweep->schedule == CLMV_SCHEDULE_LOCAL ? clmvi_local_cl
                : sweep->on_cpu                          ? clmvi_tiles_cpu_cl
                                                         : clmvi_tiles_gpu_cl);
  for (size_t i = 0; i < sizeof ERRORS / sizeof *ERRORS; i++)
    PRINT("#pragma clang diagnostic error \"-W%s\"\n", ERRORS[i]);
  for (int i = 0; i < 2 * problem->array_count; i++)
    CLMVI_TRY(define_reader(text, problem, sweep, i / 2, i % 2));
  for (int i = 0; i < problem->param_count; i++)
    PRINT("#undef %s\n", problem->params[i].name);
  /* A loop that stays keeps a GPU's cells out of registers, and a CPU from vectorising. */
  if (!strstr(body, "ragma") && problem->reads <= MAX_UNROLLED_READS)
    PRINT("#define for CLMV_UNROLL for\n");
  CLMVI_TRY(write_update(text, problem, body, !sweep->wide, &source->body_lines[0]));
  return sweep->wide ? write_wide_update(text, problem, body, &source->body_lines[1])
                     : write_update(text, problem, body, false, &source->body_lines[1]);
}
