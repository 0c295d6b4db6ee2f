/* What conversion and arithmetic mean, by way of values and not of bits. */
#ifndef CLMOVE_CHECK_COPY_REFERENCE_NUMBERS_H
#define CLMOVE_CHECK_COPY_REFERENCE_NUMBERS_H

#include <clmove/clmove.h>
#include <stdbool.h>

/* Applies an operation to one element of each view. */
void reference_element(void *to, const clmv_view *dst, const void *from, const clmv_view *src,
                       clmv_operation operation);

/* numpy.result_type */
clmv_type reference_common_type(clmv_type a, clmv_type b);

/* Whether a device needs fp64 for an operation. */
bool reference_needs_doubles(clmv_type dst, clmv_type src, clmv_operation operation);

#endif
