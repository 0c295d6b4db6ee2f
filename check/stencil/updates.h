/* A seeded random update of a cell: as a body for the library, and step by step on the host. Its
 * arithmetic is +, - and *, so the two agree to the bit. */
#ifndef CLMOVE_CHECK_STENCIL_UPDATES_H
#define CLMOVE_CHECK_STENCIL_UPDATES_H

#include <clmove/clmove.h>
#include <stdbool.h>

enum {
  MAX_ARRAYS = CLMV_MAX_STENCIL_ARRAYS,
  MAX_TERMS = 16,
  TABLE_LENGTH = 16,
  BODY_BYTES = 1 << 17
};

/* What an update is like. In all of them, an array may be read anywhere within the radius, on one
 * side, at one offset, at its own cell or not at all, and a field may be assigned on some paths. */
typedef enum update_family {
  FAMILY_ANY, /* one of the others, by the seed */
  FAMILY_GENERAL,
  FAMILY_RENAMED, /* some fields are earlier time levels of others */
  FAMILY_LATTICE, /* most fields are read at one offset each */
  FAMILY_MANY,    /* up to the most arrays that a stencil can have */
  FAMILY_WIDE,    /* up to the widest radius */
  FAMILY_PIXELS   /* the fastest axis is short */
} update_family;

/* NULL after the last. */
const char *update_family_name(update_family family);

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
  char name[16];
  clmv_type type;
  clmv_field_options boundary;
  uint64_t values[CLMV_MAX_STENCIL_AXES][2];
  /* A field's new value is its own cell of the field `copied`, or if that is -1 the terms' sum. */
  int copied;
  int term_count;
  term terms[MAX_TERMS];
  bool has_condition; /* it is assigned only where that term is no multiple of 4 */
  term condition;
} update_array;

typedef struct update {
  update_family family;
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
  bool light; /* a near reach, and few arrays */
  bool alike; /* all arrays wrap on an axis, or none */
  update_family family;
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
