/* Prints the results. */
#ifndef CLMOVE_BENCH_HARNESS_REPORT_H
#define CLMOVE_BENCH_HARNESS_REPORT_H

#include "bench/harness/rig.h"

/* The rows of one suite, and their median and worst. */
void report_table(const row *rows, size_t count);

/* The same for the rows of programs, which have a `sweep`. */
void report_programs(const row *rows, size_t count);

/* Of one such row, or 0 if its hand-written form was not timed; and their geometric mean. */
double times_by_hand(const row *result);
double mean_times_by_hand(const row *rows, size_t count);

/* A space and a figure, or a dash for one that was not measured. */
void print_cell(int width, int digits, double value);

void report_json(const rig *on);

#endif
