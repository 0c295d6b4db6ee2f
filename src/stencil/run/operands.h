/* The caller's memory: the views of fields, inputs, tables and results, checked. */
#ifndef CLMVI_STENCIL_RUN_OPERANDS_H
#define CLMVI_STENCIL_RUN_OPERANDS_H

#include "runtime/buffer.h"
#include "stencil/program/problem.h"

/* A checked view, and the buffer that it lies in unless it is on the host or empty. */
typedef struct clmvi_operand {
  clmv_view view;
  clmvi_buffer buffer;
  bool has_ghosts; /* the view has been widened to all that the kernel sees; see loans.h */
} clmvi_operand;

/* A number as the low bits of a word. */
uint64_t clmvi_bits_of(const void *number, clmv_type type);

/* That the device can compute with a type. */
cl_int clmvi_number_check(clmv_stencil stencil, clmv_type type);

/* Checks a view whose elements are numbers, one or several. */
cl_int clmvi_operand_read(clmv_stencil stencil, clmvi_operand *operand, const clmv_view *view,
                          bool written);

/* The same for one number in each element, for a reduction's result, and for a param. */
cl_int clmvi_numbers_read(clmv_stencil stencil, clmvi_operand *operand, const clmv_view *view,
                          bool written);
cl_int clmvi_result_read(clmv_stencil stencil, clmvi_operand *result, const clmv_view *view);
cl_int clmvi_table_read(clmv_stencil stencil, clmvi_operand *table, const clmv_view *view);

cl_int clmvi_type_match(clmv_type type, clmv_type wanted);

/* Whether they may share a byte. A zeroed one has none. */
bool clmvi_operands_meet(const clmvi_operand *a, const clmvi_operand *b);

/* Whether they are the same elements. */
bool clmvi_operands_equal(const clmvi_operand *a, const clmvi_operand *b);

/* That what each field is `written` to overlaps nothing but the same elements of its source. */
cl_int clmvi_operands_check_apart(const clmvi_problem *problem, const clmvi_operand *written,
                                  const clmvi_operand *arrays, const clmvi_operand *tables);

/* OpenCL leaves it undefined to write a buffer while another that overlaps it is in use. Where that
 * would be, this makes all the operands within their parent name the parent. */
void clmvi_operands_resolve(const clmvi_problem *problem, clmvi_operand *written,
                            clmvi_operand *arrays, clmvi_operand *tables);

/* Lists the caller's memory of every array. */
void clmvi_operands_own(clmv_stencil stencil, clmvi_operand *arrays);

/* Makes `kept`, which may be zeroed, retain another's buffer in place of its own. */
void clmvi_operand_keep(clmvi_operand *kept, const clmvi_operand *operand);

#endif
