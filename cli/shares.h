/* A few cases of the benchmarks, small enough to time in a second or two on any device. */
#ifndef CLMOVE_CLI_SHARES_H
#define CLMOVE_CLI_SHARES_H

#include "cli/bug_report.h"

/* Adds each case's share of its limit to the report. Returns how many gave a wrong result. */
int64_t measure_shares(const options *given, bug_report *report);

#endif
