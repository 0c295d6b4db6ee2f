/* Prints an update as the body of a stencil. It must compute what steps.c does, to the bit. */
#include "check/stencil/updates.h"

#include <stdio.h>
#include <string.h>

#define PRINT(...)                                                                                 \
  snprintf(self->body + strlen(self->body), BODY_BYTES - strlen(self->body), __VA_ARGS__)

static bool reads_real(const update *self, const term *next) {
  return next->kind <= TERM_LOOKUP && self->arrays[next->array].type >= CLMV_TYPE_HALF;
}

static void print_read(update *self, const term *next) {
  const bool varies = next->kind == TERM_VARYING;
  PRINT("%s%s", self->arrays[next->array].name, varies ? "_at" : "");
  for (int axis = 0; axis < self->axes; axis++) {
    PRINT("%s%d", axis ? ", " : "(", next->offsets[axis]);
    if (varies)
      PRINT(" * ((CLMV_STEP ^ k) & 1 ? -1 : 1)");
  }
  PRINT(")");
}

static void print_read_as_integer(update *self, const term *next) {
  PRINT("(long)(");
  print_read(self, next);
  PRINT("%s)", reads_real(self, next) ? " * 4096" : "");
}

/* As integer_of in steps.c. */
static void print_integer(update *self, const term *next) {
  if (next->kind == TERM_PARAM) {
    PRINT("k");
  } else if (next->kind == TERM_INDEX) {
    PRINT("(CLMV_INDEX(%d) + 3 * CLMV_STEP)", next->array);
  } else if (next->kind == TERM_LOOKUP) {
    PRINT("table[15 & ");
    print_read_as_integer(self, next);
    PRINT("]");
  } else {
    print_read_as_integer(self, next);
  }
}

static void print_integer_sum(update *self, const update_array *field) {
  PRINT("  ulong sum = 0;\n");
  for (const term *next = field->terms; next < field->terms + field->term_count; next++) {
    PRINT("  sum = sum * 3 + (ulong)%d * (ulong)(", next->weight);
    print_integer(self, next);
    PRINT(");\n");
  }
}

static void print_real_sum(update *self, const update_array *field) {
  const bool is_double = field->type == CLMV_TYPE_DOUBLE;
  const char *type = is_double ? "double" : "float";
  const char *one_1024th = is_double ? "0x1p-10" : "0x1p-10f";
  PRINT("  %s sum = 0;\n", type);
  for (const term *next = field->terms; next < field->terms + field->term_count; next++) {
    PRINT("  sum = sum + (%s)%d * %s * (%s)(", type, next->weight, one_1024th, type);
    /* As real_of in steps.c. */
    if (reads_real(self, next) && next->kind != TERM_LOOKUP) {
      PRINT("(");
      print_read(self, next);
      PRINT("));\n");
    } else {
      print_integer(self, next);
      PRINT(" & 15) * 0.0625f;\n");
    }
  }
}

static void print_assignment(update *self, const update_array *field) {
  if (field->copied >= 0) {
    PRINT("%s_next = ", field->name);
    print_read(self, &(term){.kind = TERM_READ, .array = field->copied});
    PRINT(";\n");
    return;
  }
  PRINT("{\n");
  if (field->type >= CLMV_TYPE_HALF)
    print_real_sum(self, field);
  else
    print_integer_sum(self, field);
  PRINT("  %s_next = sum%s;\n}\n", field->name, field->type == CLMV_TYPE_BOOL ? " % 7 & 1" : "");
}

void update_print_body(update *self) {
  for (const update_array *field = self->arrays; field < self->arrays + self->field_count;
       field++) {
    if (field->has_condition) {
      PRINT("if (3 & ");
      print_integer(self, &field->condition);
      PRINT(") ");
    }
    print_assignment(self, field);
  }
}
