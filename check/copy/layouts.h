/* Seeded random shapes and layouts of views. */
#ifndef CLMOVE_CHECK_COPY_LAYOUTS_H
#define CLMOVE_CHECK_COPY_LAYOUTS_H

#include "support/random.h"

#include <clmove/clmove.h>
#include <stdbool.h>

/* A view with an element size and a shape of at most about `bytes`, and nothing else. */
clmv_view random_shape(uint64_t *state, int64_t bytes);

/* Sets the strides and the offset: dense, permuted, stepped, reversed, padded or misaligned, and
 * for a source also repeating. Returns the size of the memory that the view needs. */
int64_t random_layout(uint64_t *state, clmv_view *view, bool is_source);

#endif
