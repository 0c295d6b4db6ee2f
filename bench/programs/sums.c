/* Prints drawn bodies. Every real result is a weighted mean of values from 1 to 2, so it stays in
 * that range for any number of steps. Integers are mixed and wrapped. */
#include "bench/programs/sums.h"

#include <stdlib.h>

static bool has_offsets(const footprint *self, int axes, const int *offsets) {
  int moves = 0;
  bool is_at_reach = true;
  bool is_towards_reach = true;
  for (int axis = 0; axis < axes; axis++) {
    moves += offsets[axis] != 0;
    is_at_reach &= offsets[axis] == self->reach[axis];
    is_towards_reach &= offsets[axis] * self->reach[axis] >= 0;
  }
  if (self->kind == SHIFT)
    return is_at_reach;
  if (self->kind == ONE_SIDED)
    return moves <= 1 && is_towards_reach;
  return self->kind != STAR || moves <= 1;
}

/* Finds the offsets of the next read in C order. `*place` counts the cells of the box around the
 * footprint, and starts at 0. */
static bool next_read(const footprint *self, int axes, int *place, int *offsets) {
  for (;;) {
    int rest = (*place)++;
    for (int axis = axes - 1; axis >= 0; axis--) {
      const int reach = abs(self->reach[axis]);
      offsets[axis] = rest % (2 * reach + 1) - reach;
      rest /= 2 * reach + 1;
    }
    if (rest > 0)
      return false;
    if (has_offsets(self, axes, offsets))
      return true;
  }
}

int footprint_reads(const footprint *self, int axes) {
  int offsets[CLMV_MAX_STENCIL_AXES];
  int reads = 0;
  for (int place = 0; next_read(self, axes, &place, offsets);)
    reads++;
  return reads;
}

/* How a program computes, which its first field decides. */
typedef struct arithmetic {
  bool is_real;
  const char *type, *suffix; /* of its variables, and of its literals */
} arithmetic;

static arithmetic arithmetic_of(const program *what) {
  if (what->arrays->type == CLMV_TYPE_DOUBLE)
    return (arithmetic){true, "double", ""};
  if (what->arrays->type >= CLMV_TYPE_HALF)
    return (arithmetic){true, "float", "f"};
  return (arithmetic){false, "int", ""};
}

static void append_loops(char **text, const program *what, int array, const footprint *reads) {
  for (int axis = 0; axis < what->axes; axis++) {
    const char index = (char)('i' + axis);
    const int reach = reads->reach[axis];
    append(text, "for (int %c = %d; %c <= %d; %c++) ", index, -reach, index, reach, index);
  }
  append(text, "s%d += %s_at(%.*s);\n", array, what->arrays[array].name, 3 * what->axes - 2,
         "i, j, k");
}

/* The weights of reals all differ, and add up to 1. */
static void append_terms(char **text, const program *what, int array, const footprint *reads) {
  const arithmetic math = arithmetic_of(what);
  const int count = footprint_reads(reads, what->axes);
  int offsets[CLMV_MAX_STENCIL_AXES];
  for (int place = 0, term = 0; next_read(reads, what->axes, &place, offsets); term++) {
    char *read = NULL;
    append_read(&read, what->arrays[array].name, what->axes, offsets);
    const double weight = (0.5 + (term + 0.5) / count) / count;
    if (count == 1)
      append(text, "s%d = %s;\n", array, read);
    else if (reads->kind == LOOPED_BOX)
      append(text, "s%d += %s;\n", array, read);
    else if (!math.is_real)
      append(text, "s%d += %d * %s;\n", array, 1 + term % 5, read);
    else if (term == 0)
      append(text, "s%d = %.8f%s * %s;\n", array, weight, math.suffix, read);
    else
      append(text, "s%d = fma(%.8f%s, %s, s%d);\n", array, weight, math.suffix, read, array);
    free(read);
  }
}

static void append_sum(char **text, const program *what, int array, const footprint *reads,
                       bool with_loops) {
  const arithmetic math = arithmetic_of(what);
  append(text, "%s s%d = 0;\n", math.type, array);
  if (with_loops && reads->kind == LOOPED_BOX)
    append_loops(text, what, array, reads);
  else
    append_terms(text, what, array, reads);
  if (math.is_real && reads->kind == LOOPED_BOX)
    append(text, "s%d *= %.8f%s;\n", array, 1.0 / footprint_reads(reads, what->axes), math.suffix);
}

/* Among reals, an integer input is a mask that holds the cell, and every second real input is a
 * coefficient that says how far it moves. */
static void append_mixing(char **text, const program *what, int field, int other) {
  static const int here[CLMV_MAX_STENCIL_AXES] = {0};
  const arithmetic math = arithmetic_of(what);
  const program_array *mixed = &what->arrays[other];
  if (!math.is_real) {
    append(text, "r%d = (r%d ^ (r%d >> 3)) + s%d;\n", field, field, field, other);
  } else if (mixed->type < CLMV_TYPE_HALF) {
    append(text, "if (s%d == 0) r%d = ", other, field);
    append_read(text, what->arrays[field].name, what->axes, here);
    append(text, ";\n");
  } else if (mixed->role == INPUT && other % 2 == 1) {
    append(text, "r%d = fma(0.125%s * s%d, ", field, math.suffix, other);
    append_read(text, what->arrays[field].name, what->axes, here);
    append(text, " - r%d, r%d);\n", field, field);
  } else {
    append(text, "r%d = fma(0.125%s, s%d - r%d, r%d);\n", field, math.suffix, other, field, field);
  }
}

static void append_update(char **text, const program *what, int field,
                          const footprint *footprints) {
  static const int here[CLMV_MAX_STENCIL_AXES] = {0};
  const arithmetic math = arithmetic_of(what);
  const char *name = what->arrays[field].name;
  if (what->arrays[field].role == FOLLOWER) {
    append(text, "%s_next = ", name);
    append_read(text, what->arrays[field - 1].name, what->axes, here);
    append(text, ";\n");
    return;
  }
  append(text, "%s r%d = s%d;\n", math.type, field, field);
  for (int other = 0; other < what->array_count; other++)
    if (other != field && footprints[other].partner == field)
      append_mixing(text, what, field, other);
  /* The mask keeps the sums of the next step far from an overflow. */
  if (math.is_real)
    append(text, "%s_next = r%d;\n", name, field);
  else
    append(text, "%s_next = (r%d + (r%d >> 5) + 1) & 0xffff;\n", name, field, field);
}

/* The update of one field, or with -1 of all. */
static char *body_of(const program *what, const footprint *footprints, int field, bool with_loops) {
  char *text = NULL;
  for (int i = 0; i < what->array_count; i++)
    if (field < 0 || i == field || footprints[i].partner == field)
      append_sum(&text, what, i, &footprints[i], with_loops);
  for (int i = 0; i < what->array_count; i++)
    if (what->arrays[i].role != INPUT && (field < 0 || i == field))
      append_update(&text, what, i, footprints);
  return text;
}

static void add_stage(program *what, const footprint *footprints, int field) {
  program_stage *stage = program_add_stage(what);
  stage->body = body_of(what, footprints, field, true);
  stage->unrolled_body = body_of(what, footprints, field, false);
}

void print_sums(program *what, const footprint *footprints, bool in_stages) {
  if (!in_stages)
    add_stage(what, footprints, -1);
  for (int i = 0; i < what->array_count && in_stages; i++)
    if (what->arrays[i].role != INPUT)
      add_stage(what, footprints, i);
}
