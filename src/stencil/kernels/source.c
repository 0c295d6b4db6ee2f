/* Puts the text of a stencil's program together. The user's names and body come last, so that they
 * cannot change the kernel's meaning.
 *
 * The update has the body with its macros expanded. If it has any, the very last function has the
 * text as it was typed. Nothing calls that one: it is there for the compiler to expand, and to
 * assert the footprints again. */
#include "stencil/kernels/source.h"

#include "stencil/kernels/macros.h"

#include <inttypes.h>

#define PRINT(...) CLMVI_TRY(clmvi_bytes_print(text, __VA_ARGS__))

/* The warnings that are errors in a body. */
static const char *const ERRORS[] = {"uninitialized", "sometimes-uninitialized",
                                     "implicit-function-declaration", "int-conversion"};

/* Defines NAME or NAME_at, up to the end of its parameters. */
static cl_int begin_reader(clmvi_bytes *text, const char *name, const char *suffix, int axes) {
  PRINT("#undef %s%s\n#define %s%s(clmv_0", name, suffix, name, suffix);
  for (int axis = 1; axis < axes; axis++)
    PRINT(", clmv_%d", axis);
  return clmvi_bytes_print(text, ") ");
}

/* Passes those on in the order of the kernel's axes, and last that of the channels. */
static cl_int end_reader(clmvi_bytes *text, const clmvi_problem *problem,
                         const clmvi_sweep *sweep) {
  for (int axis = 0; axis < 4; axis++) {
    const int user_axis = axis < 3 ? sweep->user_axis[axis] : clmvi_channel_axis(problem);
    if (user_axis == CLMVI_NO_AXIS)
      PRINT(", 0");
    else
      PRINT(", (clmv_%d)", user_axis);
  }
  return clmvi_bytes_print(text, ")\n");
}

static cl_int define_readers(clmvi_bytes *text, const clmvi_problem *problem,
                             const clmvi_sweep *sweep, int array) {
  const char *name = problem->arrays[array].name;
  const char *type = clmv_type_name(problem->arrays[array].type);
  CLMVI_TRY(begin_reader(text, name, "", clmvi_as_written(problem)->axes));
  PRINT("CLMV_READ(%d, clmv_to_%s, \"%s\"", array, type, name);
  CLMVI_TRY(end_reader(text, problem, sweep));
  CLMVI_TRY(begin_reader(text, name, "_at", clmvi_as_written(problem)->axes));
  PRINT("CLMV_READ_AT(%d, clmv_to_%s", array, type);
  return end_reader(text, problem, sweep);
}

/* A table has the type of its memory: a body sees other halves as floats, and bool has no size. */
static cl_int print_entry_type(clmvi_bytes *text, clmv_type type) {
  if (type == CLMV_TYPE_HALF)
    return clmvi_bytes_print(text, "half");
  if (type == CLMV_TYPE_BOOL)
    type = CLMV_TYPE_UINT8;
  return clmvi_bytes_print(text, "clmv_%s", clmv_type_name(type));
}

static cl_int declare_params(clmvi_bytes *text, const clmvi_problem *problem) {
  int tables = 0;
  for (int i = 0; i < problem->param_count; i++) {
    const clmvi_param *param = &problem->params[i];
    const char *type = clmv_type_name(param->type);
    if (param->is_array) {
      PRINT("CLMV_DECLARE_TABLE(%s, ", param->name);
      CLMVI_TRY(print_entry_type(text, param->type));
      PRINT(", %d, %d);\n", i, tables++);
    } else {
      PRINT("const clmv_%s %s = clmv_to_%s(clmv_param(clmv_here, %d));\n", type, param->name, type,
            i);
    }
  }
  return CL_SUCCESS;
}

/* Some compilers ignore #line, so it gives the number that they would count. */
static cl_int write_body(clmvi_stencil_source *source, const clmvi_bytes *body) {
  clmvi_bytes *text = &source->text;
  int64_t line = 2; /* lines count from 1, and the directive takes one */
  for (size_t i = 0; i < text->count; i++)
    line += text->items[i] == '\n';
  source->body_places.lines[source->body_places.count++] = line;
  return clmvi_bytes_print(text, "#line %" PRId64 " \"body\"\n%s\n", line, body->items);
}

static cl_int write_return(clmvi_bytes *text, const clmvi_problem *problem) {
  PRINT("return (clmv_result){{");
  for (int i = 0; i < problem->field_count; i++)
    PRINT("CLMV_UNLESS_KEPT(clmv_here, %d, clmv_from_%s(%s_next)), ", i,
          clmv_type_name(problem->arrays[i].type), problem->arrays[i].name);
  return clmvi_bytes_print(text, "}, clmv_bad};\n");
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
  if (problem->written) {
    PRINT("if (CLMV_SKIPS_CHANNEL(clmv_here))\n");
    CLMVI_TRY(write_return(text, problem));
  }
  CLMVI_TRY(write_body(source, body));
  CLMVI_TRY(write_return(text, problem));
  return clmvi_bytes_print(text, "}\n");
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

cl_int clmvi_source_write(clmvi_stencil_source *source, const clmvi_problem *problem,
                          const clmvi_sweep *sweep, const clmvi_facts *facts, bool contract,
                          const clmvi_reading *reading) {
  clmvi_bytes *text = &source->text;
  source->body_places.spacing = 1;
  /* Some drivers print a count of warnings to stderr. */
  PRINT("#pragma clang diagnostic ignored \"-Weverything\"\n");
  CLMVI_TRY(clmvi_macros_write(text, problem, sweep, facts, contract));
  PRINT("%s\n", sweep->schedule->source);
  for (size_t i = 0; i < sizeof ERRORS / sizeof *ERRORS; i++)
    PRINT("#pragma clang diagnostic error \"-W%s\"\n", ERRORS[i]);
  for (int i = 0; i < problem->array_count; i++)
    CLMVI_TRY(define_readers(text, problem, sweep, i));
  for (int i = 0; i < problem->param_count; i++)
    PRINT("#undef %s\n", problem->params[i].name);
  CLMVI_TRY(write_update(source, problem, "clmv_update", &reading->running));
  if (sweep->wide)
    CLMVI_TRY(write_wide_update(source, problem, &reading->wide));
  if (reading->typed.count > 0)
    CLMVI_TRY(write_update(source, problem, "clmv_as_typed", &reading->typed));
  return CL_SUCCESS;
}
