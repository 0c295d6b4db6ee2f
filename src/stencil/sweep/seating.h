/* How a stencil fits into the bytes that a device has for a kernel's arguments.
 *
 * A kernel takes a record, with the pass, the arrays' places and the params' values, and a pointer
 * for each of its buffers. Where that is too much, the record goes on a shelf: a buffer of its own.
 * Where even the pointers are too many, the buffers share them, and the record says which has
 * which. The stencil's copies then lie in a few pools, and the other pointers are seats for the
 * caller's memory. An array without a seat is copied. */
#ifndef CLMVI_STENCIL_SWEEP_SEATING_H
#define CLMVI_STENCIL_SWEEP_SEATING_H

#include "stencil/program/problem.h"

/* A device's largest buffer has at least a quarter of its memory, and a pool may be half empty. */
enum { CLMVI_MAX_POOLS = 8 };

/* Sets the problem's `seating`. It stays right if a later table makes the kernel check its reads.
 */
cl_int clmvi_seating_plan(clmvi_problem *problem, int64_t argument_bytes);

/* In how many buffers of the caller's the kernel may use an array in one run: 0, 1, or 2 for a
 * field's source and destination. */
int clmvi_seats_of(const clmvi_problem *problem, int array);

/* The parts of the record; see clmv_arguments in common.cl. */
static inline int clmvi_place_count(const clmvi_problem *problem) {
  return problem->array_count + problem->field_count;
}
int clmvi_value_count(const clmvi_problem *problem);
int64_t clmvi_record_bytes(const clmvi_problem *problem);

/* The pointers among the kernel's arguments, without the shelf's. */
int clmvi_pointer_count(const clmvi_problem *problem);

/* Whether the kernel could take one more. */
bool clmvi_has_spare_pointer(const clmvi_problem *problem, int64_t argument_bytes);

#endif
