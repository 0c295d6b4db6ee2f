/* Times, and their median. */
#ifndef CLMOVE_BENCH_HARNESS_METERS_H
#define CLMOVE_BENCH_HARNESS_METERS_H

#include <stddef.h>

/* Seconds since some moment. */
double now(void);

/* Keeps the core, as a program that computes would. */
void busy_wait(double seconds);

/* Sorts the values. */
double median(double *values, size_t count);

#endif
