/* A seeded random update of a cell: as a body for the library, and step by step on the host. Its
 * arithmetic is +, - and *, so the two agree to the bit. */
#ifndef CLMOVE_CHECK_STENCIL_UPDATES_H
#define CLMOVE_CHECK_STENCIL_UPDATES_H

#include <clmove/clmove.h>
#include <stdbool.h>

enum { MAX_ARRAYS = 4, MAX_TERMS = 40, TABLE_LENGTH = 16, BODY_BYTES = 1 << 15 };

typedef enum term_kind {
  TERM_READ,    /* NAME(offsets) */
  TERM_VARYING, /* NAME_at(offsets), whose signs turn with the step and the param */
  TERM_LOOKUP,  /* the array param, at a place that a read gives */
  TERM_INDEX,   /* of the axis `array`, plus the step */
  TERM_PARAM
} term_kind;

typedef struct term {
  term_kind kind;
  int array, offsets[CLMV_MAX_STENCIL_AXES];
  int weight; /* in 1024ths for a real field */
} term;

typedef struct update_array {
  char name[4];
  clmv_type type;
  clmv_field_options boundary;
  uint64_t values[CLMV_MAX_STENCIL_AXES][2];
  int term_count;
  term terms[MAX_TERMS];
} update_array;

typedef struct update {
  int axes, radius[CLMV_MAX_STENCIL_AXES];
  bool implies_radius; /* it is the one that the library finds */
  int64_t shape[CLMV_MAX_STENCIL_AXES];
  int field_count, array_count;
  update_array arrays[MAX_ARRAYS]; /* the fields first */
  int32_t param, table[TABLE_LENGTH];
  char body[BODY_BYTES];
} update;

typedef struct update_limits {
  int axes;
  bool doubles;
  bool alike; /* all arrays wrap on an axis, or none */
  int radius;
} update_limits;

/* Sets all but the shape. */
void random_update(uint64_t *state, const update_limits *limits, update *made);

/* Writes `body` from the terms. */
void update_print_body(update *self);

/* A real is between -1 and 1, and stays there. */
void random_cell(uint64_t *state, clmv_type type, void *cell);

int64_t update_cells(const update *self);

/* Makes one step on dense arrays in C order. */
void reference_step(const update *self, char *const *arrays, int64_t step);

#endif
