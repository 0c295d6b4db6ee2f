/* Puts the text of a stencil's program together. The user's names and texts come last, so that they
 * cannot change the kernel's meaning.
 *
 * Each stage is a function, with its macros expanded, and the update calls those of a phase in
 * turn. If a stage has macros, one of the very last functions has its text as it was typed. Nothing
 * calls that one: it is there for the compiler to expand, and to assert the footprints again. */
#include "stencil/kernels/source.h"

#include "stencil/kernels/macros.h"
#include "stencil/kernels/readers.h"
#include "stencil/step/phases.h"

#include <inttypes.h>
#include <string.h>

#define PRINT(...) CLMVI_TRY(clmvi_bytes_print(&self->source->text, __VA_ARGS__))

/* The warnings that are errors in a body. */
static const char *const ERRORS[] = {"uninitialized", "sometimes-uninitialized",
                                     "implicit-function-declaration", "int-conversion",
                                     "return-type"};

typedef struct writer {
  clmvi_stencil_source *source;
  const clmvi_problem *problem;
  const clmvi_sweep *sweep;
  const clmvi_recipe *recipe;
  int number; /* of the stage at hand */
  const clmvi_stage *stage;
} writer;

/* Some compilers ignore #line, so it gives the number that they would count. */
static cl_int write_text(writer *self, const char *typed, int stage, const clmvi_bytes *running) {
  clmvi_stencil_source *source = self->source;
  int64_t line = 2; /* lines count from 1, and the directive takes one */
  for (size_t i = 0; i < source->text.count; i++)
    line += source->text.items[i] == '\n';
  source->places[source->place_count++] = (clmvi_text_place){typed, line, 1, stage};
  PRINT("#line %" PRId64 " \"body\"\n%s\n", line, running->items ? running->items : "");
  return CL_SUCCESS;
}

/* ---- A stage's results ---- */

static bool writes(const writer *self, int field) {
  return self->stage->alone->writes[self->problem->arrays[field].number].is_written;
}

/* The bits that a field's cell has where the stage leaves it. */
static cl_int print_old_cell(writer *self, int field) {
  const clmvi_array *array = &self->problem->arrays[field];
  if (self->stage->alone->writes[array->number].is_fresh)
    PRINT("%#" PRIx64 "UL", array->initial);
  else if (clmvi_made_before(self->problem, self->recipe, self->number) >> field & 1)
    PRINT("clmv_made.clmv_cells[%d]", field);
  else
    PRINT("clmv_read(clmv_here, %d, 0, 0, 0)", clmvi_use_by(self->problem, self->stage, field));
  return CL_SUCCESS;
}

static cl_int print_new_value(writer *self, const clmvi_array *array) {
  const clmvi_components *components = &array->components;
  PRINT("%s_next", array->name);
  for (int i = 0; i < components->dimensions; i++)
    PRINT("[%d]", clmvi_component_index(components, i));
  return CL_SUCCESS;
}

static cl_int declare_new_value(writer *self, int field) {
  const clmvi_array *array = &self->problem->arrays[field];
  const char *type = clmv_type_name(array->type);
  if (array->components.place == 0) {
    PRINT("clmv_%s %s_next", type, array->name);
    for (int i = 0; i < array->components.dimensions; i++)
      PRINT("[%d]", array->components.lengths[i]);
    PRINT("; ");
  }
  CLMVI_TRY(print_new_value(self, array));
  PRINT(" = clmv_to_%s(", type);
  CLMVI_TRY(print_old_cell(self, field));
  PRINT(");\n");
  return CL_SUCCESS;
}

/* The macros that test an index against the low and the high end of a box. */
static const char *const FOR_THE_CELL[] = {"CLMV_FROM", "CLMV_BEFORE_INDEX"};
static const char *const FOR_SOME_LANE[] = {"CLMV_SOME_FROM", "CLMV_SOME_BEFORE"};

/* Whether something lies in a box of the whole grid. Only its sides within the grid are tested. */
static cl_int print_test(writer *self, const char *const *macros, const clmvi_region *box) {
  const clmvi_problem *written = clmvi_as_written(self->problem);
  const clmvi_region all = clmvi_whole_grid(written);
  PRINT("(1");
  for (int axis = 0; axis < written->axes; axis++) {
    if (box->low[axis] > all.low[axis])
      PRINT(" & %s(%d, %" PRId64 ")", macros[0], axis, box->low[axis]);
    if (box->high[axis] < all.high[axis])
      PRINT(" & %s(%d, %" PRId64 ")", macros[1], axis, box->high[axis]);
  }
  PRINT(")");
  return CL_SUCCESS;
}

static cl_int print_new_cell(writer *self, int field) {
  const clmvi_array *array = &self->problem->arrays[field];
  PRINT("CLMV_UNLESS_KEPT(clmv_here, %d, clmv_from_%s(",
        clmvi_use_by(self->problem, self->stage, field), clmv_type_name(array->type));
  CLMVI_TRY(print_new_value(self, array));
  PRINT("))");
  return CL_SUCCESS;
}

/* A schedule puts kept cells back after a phase. A later stage of it must find them already. */
static cl_int print_updated_cell(writer *self, int field) {
  const clmvi_problem *written = clmvi_as_written(self->problem);
  const clmvi_array *array = &self->stage->alone->arrays[written->arrays[field].number];
  const int next = self->number + 1;
  if (next == written->first_stage + written->stage_count ||
      self->recipe->stages[next].phase != self->stage->phase)
    return print_new_cell(self, field);
  const clmvi_region updated = clmvi_unkept_cells(written, array);
  PRINT("CLMV_OLD_OR_NEW(");
  CLMVI_TRY(print_test(self, FOR_THE_CELL, &updated));
  PRINT(", ");
  CLMVI_TRY(print_old_cell(self, field));
  PRINT(", ");
  CLMVI_TRY(print_new_cell(self, field));
  PRINT(")");
  return CL_SUCCESS;
}

static cl_int write_return(writer *self, bool is_updated) {
  for (int i = 0; i < self->problem->field_count; i++) {
    if (!writes(self, i))
      continue;
    PRINT("clmv_made.clmv_cells[%d] = ", i);
    CLMVI_TRY(is_updated ? print_updated_cell(self, i) : print_old_cell(self, i));
    PRINT("; ");
  }
  PRINT("clmv_made.clmv_culprit = clmv_bad; return clmv_made;\n");
  return CL_SUCCESS;
}

/* ---- A stage ---- */

/* Whether the stage assigns terms at a side where its other arrays may keep their cells. */
static bool has_loose_terms(const clmvi_problem *alone) {
  for (int i = 0; i < alone->field_count; i++)
    for (int axis = 0; axis < alone->axes; axis++)
      for (int side = 0; side < 2; side++)
        if (alone->writes[i].is_written && alone->arrays[i].role == CLMVI_TERMS &&
            alone->arrays[i].rule[axis][side] == CLMV_RULE_EDGE)
          return true;
  return false;
}

/* Among others, a stage is also called at the cells that only its own fields keep. That matters if
 * it could fault there, report a read, or add a term. */
static bool must_skip_kept_cells(const writer *self) {
  const clmvi_problem *alone = self->stage->alone;
  const bool may_object = alone->guarded || alone->may_stray || clmvi_table_count(alone) > 0;
  return self->recipe->count > 1 && (may_object || has_loose_terms(alone));
}

static cl_int write_region(writer *self) {
  const clmvi_problem *written = clmvi_as_written(self->problem);
  clmvi_region box = self->stage->region;
  if (must_skip_kept_cells(self))
    box = clmvi_stage_updated(self->stage, written->radius, written->whole);
  else if (!self->stage->has_region)
    return CL_SUCCESS;
  PRINT("if (!");
  CLMVI_TRY(print_test(self, FOR_THE_CELL, &box));
  PRINT(") { ");
  CLMVI_TRY(write_return(self, false));
  PRINT("}\n");
  return CL_SUCCESS;
}

static cl_int write_stage(writer *self, const char *name, const clmvi_bytes *running) {
  clmvi_bytes *text = &self->source->text;
  CLMVI_TRY(clmvi_readers_define(text, self->problem, self->sweep, self->recipe, self->number));
  PRINT("CLMV_MAKES clmv_result %s_%d(const clmv_cell *clmv_here, clmv_result clmv_made) {\n", name,
        self->number);
  PRINT("clmv_uint32 clmv_bad = clmv_made.clmv_culprit;\n");
  CLMVI_TRY(write_region(self));
  CLMVI_TRY(clmvi_params_declare(text, self->problem));
  for (int i = 0; i < self->problem->field_count; i++)
    if (writes(self, i))
      CLMVI_TRY(declare_new_value(self, i));
  if (self->problem->written) {
    PRINT("if (CLMV_SKIPS_CHANNEL(clmv_here)) { ");
    CLMVI_TRY(write_return(self, true));
    PRINT("}\n");
  }
  CLMVI_TRY(write_text(self, self->stage->body, self->number, running));
  CLMVI_TRY(write_return(self, true));
  PRINT("}\n");
  return CL_SUCCESS;
}

static cl_int write_wide_update(writer *self) {
  const clmvi_problem *problem = self->problem;
  PRINT("#undef CLMV_READ\n#define CLMV_READ CLMV_READ_WIDE\n");
  PRINT(
      "CLMV_INLINE void clmv_update_wide(clmv_column *clmv_next, const clmv_cell *clmv_here) {\n");
  CLMVI_TRY(clmvi_params_declare(&self->source->text, problem));
  for (int i = 0; i < problem->field_count; i++)
    PRINT("clmv_wide %s_next;\n", problem->arrays[i].name);
  CLMVI_TRY(write_text(self, self->stage->body, self->number, &self->stage->reading.wide));
  for (int i = 0; i < problem->field_count; i++)
    PRINT("clmv_next[%d].clmv_numbers = %s_next;\n", i, problem->arrays[i].name);
  PRINT("}\n#undef CLMV_READ\n#define CLMV_READ CLMV_READ_CELL\n");
  return CL_SUCCESS;
}

/* Its macros must not reach the next stage. */
static cl_int write_as_typed(writer *self) {
  const clmvi_bytes *defined = &self->stage->reading.defined;
  for (size_t at = 0; at < defined->count; at += strlen(defined->items + at) + 1)
    PRINT("#pragma push_macro(\"%s\")\n", defined->items + at);
  CLMVI_TRY(write_stage(self, "clmv_as_typed", &self->stage->reading.typed));
  for (size_t at = 0; at < defined->count; at += strlen(defined->items + at) + 1)
    PRINT("#pragma pop_macro(\"%s\")\n", defined->items + at);
  return CL_SUCCESS;
}

/* ---- The whole ---- */

/* Goes to the stage with a place among the problem's, if there is one. */
static bool turn_to(writer *self, int place) {
  if (place == self->problem->stage_count)
    return false;
  self->number = self->problem->first_stage + place;
  self->stage = &self->recipe->stages[self->number];
  return true;
}

static cl_int write_functions(writer *self) {
  PRINT("#define clmv_bad (*clmv_bad_of_caller)\n#define CLMV_LEAVE break\n");
  CLMVI_TRY(write_text(self, self->recipe->functions, -1, &self->recipe->prelude.running));
  PRINT("#undef clmv_bad\n#undef CLMV_LEAVE\n");
  return CL_SUCCESS;
}

static cl_int write_update(writer *self) {
  PRINT("CLMV_MAKES clmv_result clmv_update(const clmv_cell *clmv_here) {\n");
  PRINT("clmv_keep_writes();\n");
  PRINT("clmv_result clmv_made = {{0}, CLMV_NO_CULPRIT};\n");
  for (int i = 0; turn_to(self, i); i++) {
    if (self->problem->later_phases > 0)
      PRINT("if (clmv_here->phase == %d) ", self->stage->phase - self->problem->first_phase);
    PRINT("clmv_made = clmv_stage_%d(clmv_here, clmv_made);\n", self->number);
  }
  PRINT("return clmv_made;\n}\n");
  return CL_SUCCESS;
}

/* ---- Pieces, for a CPU's vectors; see pieces.cl ---- */

static bool has_pieces(const writer *self) {
  return self->sweep->schedule->vectorises && self->problem->region_count > 0 &&
         !self->problem->is_solo;
}

/* Whether the stage at hand is the last of its piece. */
static bool ends_piece(const writer *self) {
  const clmvi_stage *next = self->stage + 1;
  return self->number + 1 == self->problem->first_stage + self->problem->stage_count ||
         self->stage->has_region || next->has_region || next->phase != self->stage->phase;
}

static cl_int define_pieces(writer *self) {
  PRINT("#define CLMV_EACH_PIECE(EACH)");
  int first = self->problem->first_stage;
  uint64_t written = 0;
  for (int i = 0; turn_to(self, i); i++) {
    for (int field = 0; field < self->problem->field_count; field++)
      written |= (uint64_t)writes(self, field) << field;
    if (!ends_piece(self))
      continue;
    PRINT(" EACH(%d, %d, %d, %#" PRIx64 "UL, %#" PRIx64 "UL)", first, self->number + 1,
          self->stage->phase - self->problem->first_phase,
          clmvi_made_before(self->problem, self->recipe, first), written);
    first = self->number + 1;
    written = 0;
  }
  PRINT("\n");
  return CL_SUCCESS;
}

static cl_int write_pieces(writer *self) {
  PRINT("CLMV_MAKES clmv_result clmv_update_piece(const clmv_cell *clmv_here, "
        "clmv_result clmv_made, clmv_int32 clmv_first, clmv_int32 clmv_end, "
        "clmv_int32 clmv_is_outside) {\n");
  PRINT("clmv_keep_writes();\nconst clmv_uint32 clmv_bad = clmv_made.clmv_culprit;\n");
  for (int i = 0; turn_to(self, i); i++) {
    if (self->stage->has_region) {
      PRINT("if (clmv_is_outside && clmv_first == %d) { ", self->number);
      CLMVI_TRY(write_return(self, false));
      PRINT("}\n");
    }
    PRINT(
        "if (clmv_first <= %d && %d < clmv_end) clmv_made = clmv_stage_%d(clmv_here, clmv_made);\n",
        self->number, self->number, self->number);
  }
  PRINT("return clmv_made;\n}\n");
  PRINT("CLMV_INLINE clmv_int32 clmv_meets(const clmv_cell *clmv_here, clmv_int32 clmv_first) {\n");
  for (int i = 0; turn_to(self, i); i++) {
    if (!self->stage->has_region)
      continue;
    PRINT("if (clmv_first == %d) return ", self->number);
    CLMVI_TRY(print_test(self, FOR_SOME_LANE, &self->stage->region));
    PRINT(";\n");
  }
  PRINT("return 1;\n}\n");
  return CL_SUCCESS;
}

/* ---- The program ---- */

static cl_int write_stages(writer *self) {
  for (int i = 0; i < self->problem->param_count; i++)
    PRINT("#undef %s\n", self->problem->params[i].name);
  PRINT("#define CLMV_LEAVE CLMV_LEAVE_STAGE\n#define CLMV_READ CLMV_READ_CELL\n");
  for (int i = 0; turn_to(self, i); i++)
    CLMVI_TRY(write_stage(self, "clmv_stage", &self->stage->reading.running));
  CLMVI_TRY(write_update(self));
  if (self->sweep->wide)
    CLMVI_TRY(write_wide_update(self));
  for (int i = 0; turn_to(self, i); i++)
    if (self->stage->reading.typed.count > 0)
      CLMVI_TRY(write_as_typed(self));
  return has_pieces(self) ? write_pieces(self) : CL_SUCCESS;
}

cl_int clmvi_source_write(clmvi_stencil_source *source, const clmvi_problem *problem,
                          const clmvi_sweep *sweep, const clmvi_facts *facts, bool contract,
                          const clmvi_recipe *recipe) {
  writer *self = &(writer){.source = source, .problem = problem, .sweep = sweep, .recipe = recipe};
  /* Some drivers print a count of warnings to stderr. */
  PRINT("#pragma clang diagnostic ignored \"-Weverything\"\n");
  CLMVI_TRY(clmvi_macros_write(&source->text, problem, sweep, facts, contract));
  if (has_pieces(self))
    CLMVI_TRY(define_pieces(self));
  PRINT("%s\n", sweep->schedule->source);
  for (size_t i = 0; i < sizeof ERRORS / sizeof *ERRORS; i++)
    PRINT("#pragma clang diagnostic error \"-W%s\"\n", ERRORS[i]);
  if (recipe->functions)
    CLMVI_TRY(write_functions(self));
  return write_stages(self);
}
