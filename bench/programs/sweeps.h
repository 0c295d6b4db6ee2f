/* The option --sweeps, and a stencil's choice in the same words. */
#ifndef CLMOVE_BENCH_PROGRAMS_SWEEPS_H
#define CLMOVE_BENCH_PROGRAMS_SWEEPS_H

#include "bench/harness/row.h"

/* Reads the next of the sweeps in a text, which spaces separate, into `pins` and `words`, and moves
 * `*text` past it. Returns false at the end. A sweep is a list such as
 * streamed,depth=2,tile=0x16x64,item=1x2x4 or `auto` or `measure`. */
bool sweep_parse(const char **text, clmv_stencil_options *pins, char words[MAX_SWEEP_WORDS]);

void sweep_print(const clmv_stencil_info *info, int axes, char words[MAX_SWEEP_WORDS]);

#endif
