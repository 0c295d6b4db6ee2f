/* Checks an operation against the types of its sides, and packs both into a form. */
#include "copy/moves/operation.h"

#include "layout/types.h"

_Static_assert(CLMVI_NEGATE - CLMV_OPERATION_NEGATE == 0 && CLMVI_ADD - CLMV_OPERATION_ADD == 0 &&
                   CLMVI_SUBTRACT - CLMV_OPERATION_SUBTRACT == 0,
               "kernels know the operations by these values");

const char *clmv_operation_name(clmv_operation operation) {
  static const char *const names[] = {"copy", "negate", "add", "subtract"};
  return (unsigned)operation <= CLMV_OPERATION_SUBTRACT ? names[operation] : NULL;
}

/* The type of the arithmetic. */
static clmv_type work_type(const clmvi_move *move) {
  const clmv_type src = move->views[CLMVI_SRC].type;
  if (clmvi_reads_dst(move->operation))
    return clmvi_type_promote(move->views[CLMVI_DST].type, src);
  return src;
}

cl_int clmvi_operation_check(const clmvi_facts *facts, const clmvi_move *move) {
  const clmv_type dst = move->views[CLMVI_DST].type;
  const clmv_type src = move->views[CLMVI_SRC].type;
  const char *name = clmv_operation_name(move->operation);
  if (!name)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "operation %d is not a clmv_operation",
                      (int)move->operation);
  if (move->operation == CLMV_OPERATION_COPY && (!dst || !src || dst == src))
    return CL_SUCCESS;
  if (!dst || !src)
    return clmvi_fail(CLMV_ERROR_TYPE, "cannot %s: %s has no number type", name,
                      dst ? "src" : "dst");
  const clmv_type work = work_type(move);
  if (work == CLMV_TYPE_BOOL &&
      (move->operation == CLMV_OPERATION_NEGATE || move->operation == CLMV_OPERATION_SUBTRACT))
    return clmvi_fail(CLMV_ERROR_TYPE, "cannot %s the type bool", name);
  if (!facts->has_double && (dst == CLMV_TYPE_DOUBLE || work == CLMV_TYPE_DOUBLE))
    return clmvi_fail(CLMV_ERROR_TYPE,
                      "cannot %s with %s in dst and %s in src: that computes with doubles, and the "
                      "device has no fp64",
                      move->operation == CLMV_OPERATION_COPY ? "convert" : name,
                      clmv_type_name(dst), clmv_type_name(src));
  return CL_SUCCESS;
}

static uint32_t number_of(clmv_type type) {
  const uint32_t size = (uint32_t)clmv_type_size(type);
  if (type == CLMV_TYPE_BOOL)
    return size | CLMVI_BOOLEAN;
  if (clmvi_type_is_real(type))
    return size | CLMVI_REAL;
  if (clmvi_type_is_signed(type))
    return size | CLMVI_SIGNED;
  return size;
}

uint32_t clmvi_number_of(const clmv_view *view) {
  if (view->swapped && clmv_type_size(view->type) > 1)
    return number_of(view->type) | CLMVI_SWAPPED;
  return number_of(view->type);
}

uint32_t clmvi_form_of(const clmvi_move *move) {
  const clmv_view *dst = &move->views[CLMVI_DST];
  const clmv_view *src = &move->views[CLMVI_SRC];
  if (move->operation == CLMV_OPERATION_COPY && !clmvi_views_convert(dst, src))
    return 0;
  return CLMVI_FORM(clmvi_number_of(dst), clmvi_number_of(src), number_of(work_type(move)),
                    (uint32_t)move->operation);
}

static cl_int print_number(clmvi_bytes *text, const char *before, uint32_t number) {
  clmv_type type = CLMV_TYPE_BOOL;
  while (number_of(type) != (number & ~(uint32_t)CLMVI_SWAPPED))
    type++;
  return clmvi_bytes_print(text, "%s %s%s", before, number & CLMVI_SWAPPED ? "swapped " : "",
                           clmv_type_name(type));
}

cl_int clmvi_form_print(clmvi_bytes *text, uint32_t form) {
  const clmv_operation operation = CLMVI_OPERATION_OF(form);
  const char *verb = operation == CLMV_OPERATION_COPY ? "convert" : clmv_operation_name(operation);
  const char *preposition = operation == CLMV_OPERATION_SUBTRACT ? " from" : " to";
  CLMVI_TRY(print_number(text, verb, CLMVI_SRC_OF(form)));
  return print_number(text, preposition, CLMVI_DST_OF(form));
}
