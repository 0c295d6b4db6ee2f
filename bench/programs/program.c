/* Puts a program and its texts together. */
#include "bench/programs/program.h"

#include "support/fatal.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

program_array *program_add_array(program *self, const char *name, array_role role, clmv_type type,
                                 float low, float high) {
  program_array *added = &self->arrays[self->array_count++];
  *added = (program_array){.role = role, .type = type, .low = low, .high = high};
  snprintf(added->name, sizeof added->name, "%s", name);
  return added;
}

program_stage *program_add_stage(program *self) { return &self->stages[self->stage_count++]; }

static bool has_word(const char *text, const char *name, const char *suffix) {
  for (const char *at = text; (at = strstr(at, name)); at++)
    if ((at == text || !isalnum(at[-1])) && strncmp(at + strlen(name), suffix, strlen(suffix)) == 0)
      return true;
  return false;
}

bool reads_array(const char *text, const program_array *array) {
  return has_word(text, array->name, "(") || has_word(text, array->name, "_at(");
}

bool writes_array(const char *text, const program_array *array) {
  return has_word(text, array->name, "_next");
}

int program_terms(const program *self) {
  for (int i = 0; i < self->array_count; i++)
    if (self->arrays[i].role == TERMS)
      return i;
  return -1;
}

void program_clear(program *self) {
  free(self->fused_body);
  free(self->components_body);
  for (int i = 0; i < self->stage_count; i++) {
    free(self->stages[i].body);
    free(self->stages[i].unrolled_body);
  }
}

int64_t program_cells(const program *self) {
  int64_t cells = 1;
  for (int axis = 0; axis < self->axes; axis++)
    cells *= self->shape[axis];
  return cells;
}

void append_read(char **text, const char *name, int axes, const int *offsets) {
  append(text, "%s(", name);
  for (int axis = 0; axis < axes; axis++)
    append(text, "%d%c", offsets[axis], axis < axes - 1 ? ',' : ')');
}

const char *value_type_name(clmv_type type) {
  switch (type) {
  case CLMV_TYPE_UINT8:
    return "uchar";
  case CLMV_TYPE_UINT16:
    return "ushort";
  case CLMV_TYPE_INT32:
    return "int";
  case CLMV_TYPE_DOUBLE:
    return "double";
  default:
    return "float";
  }
}
