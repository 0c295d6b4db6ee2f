/* What one thread does to copy a box within host memory. The box's offsets count from `dst` and
 * `src`, and its sides do not overlap. `stream` writes long runs past the caches. */
#ifndef CLMVI_COPY_HOST_LOOPS_H
#define CLMVI_COPY_HOST_LOOPS_H

#include "layout/box.h"

/* The lines at the ends of a run cannot be streamed. */
#define CLMVI_MIN_HOST_STREAMED_RUN 256

/* Fits the first-level cache. */
#define CLMVI_HOST_TILE_BYTES (32 << 10)

/* In the order of dst. */
void clmvi_host_walk(const clmvi_box *box, char *dst, const char *src, bool stream);

/* Through a block in the cache, so that both sides are visited row by row. For a box of up to
 * CLMVI_HOST_TILE_BYTES. */
void clmvi_host_tile(const clmvi_box *box, char *dst, const char *src, bool stream);

/* Moves some bytes from this core's caches to the one that all share, if the processor can. */
void clmvi_host_demote(const char *host, clmvi_span span);

#endif
