/* What a case does, as JSON, so that other libraries can be timed on the same work. */
#ifndef CLMOVE_BENCH_HARNESS_WORK_H
#define CLMOVE_BENCH_HARNESS_WORK_H

#include <clmove/clmove.h>

/* `options` may be NULL, and its lists stand for distinct rows in random order. The caller frees
 * the text. */
char *work_describe(int count, const clmv_view *dst, const clmv_view *src,
                    const clmv_move_options *options);

#endif
