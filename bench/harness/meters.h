/* The clock, and the process's memory. */
#ifndef CLMOVE_BENCH_HARNESS_METERS_H
#define CLMOVE_BENCH_HARNESS_METERS_H

#include <stddef.h>

/* Seconds since some moment. */
double now(void);

/* Keeps the core, as a program that computes would. */
void busy_wait(double seconds);

/* Sorts the values. */
double median(double *values, size_t count);

/* Of the process; 0 where the system does not tell. */
size_t resident_bytes(void);

/* What malloc has handed out, to the driver too. 0 where the C library does not tell. */
size_t heap_bytes(void);

#endif
