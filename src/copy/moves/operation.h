/* What a move does to its numbers. */
#ifndef CLMVI_COPY_OPERATION_H
#define CLMVI_COPY_OPERATION_H

#include "copy/core/script.h"

/* That the views' types and the device allow the operation. */
cl_int clmvi_operation_check(const clmvi_facts *facts, const clmvi_move *move);

/* The kind of a view's numbers, as in parameters.h. */
uint32_t clmvi_number_of(const clmv_view *view);

/* The form without its lanes, or 0 for a move that copies bits. */
uint32_t clmvi_form_of(const clmvi_move *move);

/* Whether a move selects or computes, and is not a plain copy or a fill. */
static inline bool clmvi_is_job(const clmvi_move *move) {
  return move->lists || clmvi_form_of(move);
}

/* Appends words for a form that is not 0, such as "add int16 to float". */
cl_int clmvi_form_print(clmvi_bytes *text, uint32_t form);

#endif
