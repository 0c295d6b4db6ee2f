/* Prints the results. */
#ifndef CLMOVE_BENCH_HARNESS_REPORT_H
#define CLMOVE_BENCH_HARNESS_REPORT_H

#include "bench/harness/rig.h"

/* The rows of one suite, and their median and worst. */
void report_table(const row *rows, size_t count);

void report_json(const rig *on);

#endif
