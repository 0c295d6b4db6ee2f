/* What a move means, spelled out element by element. Every check compares against this. */
#ifndef CLMOVE_CHECK_COPY_REFERENCE_H
#define CLMOVE_CHECK_COPY_REFERENCE_H

#include <clmove/clmove.h>

int64_t reference_count(const clmv_view *view);

/* The offset of the element that is number `index` in C order. */
int64_t reference_offset(const clmv_view *view, int64_t index);

/* Applies the views to the given memories, whatever memory they name themselves. */
void reference_copy(void *dst_memory, const clmv_view *dst, const void *src_memory,
                    const clmv_view *src);
void reference_fill(void *dst_memory, const clmv_view *dst, const void *value);

/* A side has a list of rows, or NULL; that of dst has `count`. A negative entry is skipped. The
 * elements of a side without a list are taken in C order. */
typedef struct reference_move {
  void *dst_memory;
  const void *src_memory;
  clmv_view dst, src;
  clmv_operation operation;
  const int64_t *dst_rows, *src_rows;
  int64_t count;
} reference_move;

void reference_run(const reference_move *move);

/* The position of the first byte that differs, or -1. */
int64_t first_difference(const void *a, const void *b, int64_t size);

#endif
