/* A stencil program: all that clmove and a hand-written kernel need to make the same steps. */
#ifndef CLMOVE_BENCH_PROGRAMS_PROGRAM_H
#define CLMOVE_BENCH_PROGRAMS_PROGRAM_H

#include "bench/harness/row.h"
#include "support/text.h"

enum { MAX_PROGRAM_ARRAYS = 32, MAX_STAGES = 16, MAX_ARRAY_NAME = 8 };

/* What the rule `constant` gives. Cells that decayed towards a 0 would become subnormal. */
enum { BOUNDARY_VALUE = 1 };

/* How the hand-written form stores an array. clmove takes the three kinds of field alike. */
typedef enum array_role {
  INPUT,
  SWAPPED,  /* a field that goes back and forth between two buffers */
  IN_PLACE, /* a field that is read only at its own cell */
  FOLLOWER, /* the earlier time level of the array before it, whose result overwrites the oldest */
  TEMPORARY,
  OUTPUT,
  TERMS /* of a maximum, which is never negative; they are stored when that is wanted */
} array_role;

typedef struct program_array {
  char name[MAX_ARRAY_NAME];
  array_role role;
  clmv_type type;
  float low, high; /* of its first values */
  bool is_profile; /* an input that varies only along this axis: */
  int axis;
} program_array;

typedef struct program_stage {
  char *body;
  char *unrolled_body; /* if set, the hand-written form takes this, which has no loops */
  bool has_region;
  int64_t low[CLMV_MAX_STENCIL_AXES], high[CLMV_MAX_STENCIL_AXES]; /* as clmove takes them */
  int colour; /* 1 or 2 to update only the cells whose indices have an even or an odd sum */
} program_stage;

/* Stands for a count of receivers: all inner cells of one plane. */
enum { PLANE_OF_RECEIVERS = -1 };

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
  int stage_count;
  program_stage stages[MAX_STAGES];
  /* If set, clmove takes this in place of the stages, which by hand are then made in place. The two
   * differ within `steps` cells of the kept layers. */
  char *fused_body;
  /* If set, clmove takes this, and the fields as the components of one that is called f. */
  char *components_body;
  int sources, receivers; /* in the first array, which holds floats */
  int64_t every;          /* the steps after which the host reads the maximum; 0 for all */
} program;

program_array *program_add_array(program *self, const char *name, array_role role, clmv_type type,
                                 float low, float high);

program_stage *program_add_stage(program *self);

/* Whether a text reads an array, and whether it assigns it. */
bool reads_array(const char *text, const program_array *array);
bool writes_array(const char *text, const program_array *array);

/* The number of the array with the role TERMS, or -1. */
int program_terms(const program *self);

/* Frees the bodies. */
void program_clear(program *self);

int64_t program_cells(const program *self);

/* Appends a read such as u(0,-1). */
void append_read(char **text, const char *name, int axes, const int *offsets);

/* The name that a body has for a value of this type. */
const char *value_type_name(clmv_type type);

#endif
