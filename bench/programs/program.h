/* A stencil program: all that clmove and a hand-written kernel need to make the same steps. */
#ifndef CLMOVE_BENCH_PROGRAMS_PROGRAM_H
#define CLMOVE_BENCH_PROGRAMS_PROGRAM_H

#include "bench/harness/row.h"

enum { MAX_PROGRAM_ARRAYS = 32, MAX_LAUNCHES = 2, MAX_ARRAY_NAME = 8 };

/* What the rule `constant` gives. Cells that decayed towards a 0 would become subnormal. */
enum { BOUNDARY_VALUE = 1 };

/* How the hand-written form stores an array. clmove learns only whether it is an input. */
typedef enum array_role {
  INPUT,
  SWAPPED,  /* a field that goes back and forth between two buffers */
  IN_PLACE, /* a field that is read only at its own cell */
  FOLLOWER  /* the earlier time level of the array before it, whose result overwrites the oldest */
} array_role;

typedef struct program_array {
  char name[MAX_ARRAY_NAME];
  array_role role;
  clmv_type type;
  float low, high; /* of its first values */
  int launch;      /* which of `launch_bodies` updates it, if there are those */
} program_array;

typedef struct program {
  char name[MAX_CASE_NAME];
  int axes;
  int64_t shape[CLMV_MAX_STENCIL_AXES];
  int radius[CLMV_MAX_STENCIL_AXES];
  clmv_rule rules[CLMV_MAX_STENCIL_AXES]; /* of all arrays, on both sides */
  int64_t steps;
  bool into_out; /* its one step leaves the fields as they are, and writes other arrays */
  int array_count;
  program_array arrays[MAX_PROGRAM_ARRAYS];
  char *body;
  char *unrolled_body; /* if set, the hand-written form takes this, which has no loops */
  /* If set, the hand-written form is these updates in place, one after the other. It then differs
   * from `body` within `steps` cells of the kept layers. */
  char *launch_bodies[MAX_LAUNCHES];
} program;

program_array *program_add_array(program *self, const char *name, array_role role, clmv_type type,
                                 float low, float high);

/* Frees the bodies. */
void program_clear(program *self);

int64_t program_cells(const program *self);

/* Prints at the end of a text, which starts as NULL and which the caller frees. */
void append(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Appends a read such as u(0,-1). */
void append_read(char **text, const char *name, int axes, const int *offsets);

/* The name that a body has for a value of this type. */
const char *value_type_name(clmv_type type);

#endif
