/* The structs of options that several calls take, from tuples. They point into those. */
#ifndef CLMOVE_BINDING_OPTIONS_H
#define CLMOVE_BINDING_OPTIONS_H

#include "view.h"

/* The arguments of one move, from a tuple (dst, src, operation, dst_indices, src_indices, unique)
 * or for a plain copy (dst, src). */
typedef struct move_arguments {
  const clmv_view *dst, *src;
  clmv_move_options options;
} move_arguments;

int to_move(PyObject *given, void *result);

/* The settings of a field with this view, from a tuple that has for each grid axis a tuple
 * (low, high, shared). A side is a tuple (width, rule, value or None, sign). */
bool read_field_options(PyObject *axes, const clmv_view *view, clmv_field_options *options);

/* Part of a halo, from a tuple of the fields' numbers or None, and a depth. */
typedef struct selection {
  c_array fields; /* zeroed and freed by the caller, like any other */
  clmv_halo_selection chosen;
} selection;

int to_selection(PyObject *given, void *result);

#endif
