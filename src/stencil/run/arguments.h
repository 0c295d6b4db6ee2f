/* A launch's arguments. Every schedule's kernel takes the same; sweep/seating.h says how. */
#ifndef CLMVI_STENCIL_RUN_ARGUMENTS_H
#define CLMVI_STENCIL_RUN_ARGUMENTS_H

#include "runtime/chain.h"
#include "stencil/run/kernel.h"
#include "stencil/run/operands.h"

/* Some steps, up to the kernel's depth, from one set of views to another. */
typedef struct clmvi_pass {
  const clmv_view *from[CLMV_MAX_STENCIL_ARRAYS]; /* of each array */
  const clmv_view *to[CLMV_MAX_STENCIL_ARRAYS];   /* of each field */
  const uint64_t *values;                         /* of the scalar params */
  const clmvi_operand *tables;
  cl_mem bad_reads; /* if the problem checks */
  cl_mem points;    /* if it has any */
  clmvi_points_info points_info;
  int64_t step; /* the number of the first */
  int steps;
  bool stores_followers;
  clmvi_array_role last_stored; /* it stores the arrays up to those of this role */
  bool last;                    /* no command follows */
} clmvi_pass;

enum {
  CLMVI_MAX_PLACES = 2 * CLMV_MAX_STENCIL_ARRAYS,
  CLMVI_MAX_VALUES = 2 * CLMV_MAX_STENCIL_PARAMS + 1,
  CLMVI_MAX_BUFFERS = CLMVI_MAX_PLACES + CLMV_MAX_STENCIL_PARAMS + 2,
  /* A shelf is written in pieces of so many bytes: the longest pattern of a fill. */
  CLMVI_PIECE_BYTES = 128
};

/* The kernel's clmv_arguments; see common.cl. That has only the places, values and numbers of
 * pointers that are in use, so where each list starts depends on the stencil. */
typedef struct clmvi_record {
  clmvi_pass_info pass;
  char lists[CLMVI_MAX_PLACES * sizeof(clmvi_place) + CLMVI_MAX_VALUES * sizeof(uint64_t) +
             sizeof(clmvi_points_info) + CLMVI_MAX_BUFFERS + CLMVI_PIECE_BYTES];
} clmvi_record;

/* Of a view whose axes with these numbers, or CLMVI_NO_AXIS, are a kernel's z and y. */
clmvi_place clmvi_place_of(const clmv_view *view, int z_axis, int y_axis);

typedef struct clmvi_shelf clmvi_shelf;

/* Plans the seating, and makes a shelf if that needs one. */
cl_int clmvi_arguments_reserve(clmv_stencil stencil);

/* For the start of a run, since an earlier one's commands may have failed. NULL is ignored. */
void clmvi_shelf_forget(clmvi_shelf *shelf);
void clmvi_shelf_release(clmvi_shelf *shelf);

/* Sets the kernel's pointers, and fills in the record's lists. */
cl_int clmvi_arguments_bind(clmv_stencil stencil, const clmvi_kernel *kernel,
                            const clmvi_pass *pass, clmvi_record *record);

/* Gives the record to the kernel's next launch. With a shelf, that takes commands. */
cl_int clmvi_arguments_give(clmv_stencil stencil, const clmvi_kernel *kernel,
                            const clmvi_record *record, clmvi_chain *chain);

/* Gives a record, and sets every pointer to a buffer that holds a copy of it. That also stands in
 * for the shelf, which runs in flight may be reading. */
cl_int clmvi_arguments_give_apart(clmv_stencil stencil, const clmvi_kernel *kernel,
                                  const clmvi_record *record, cl_mem copy);

#endif
