/* The lines with which `clmove selftest` ends, for pasting into a bug report. They also appear if
 * an error, a crash or an interrupt ends the program first. */
#ifndef CLMOVE_CLI_BUG_REPORT_H
#define CLMOVE_CLI_BUG_REPORT_H

#include "support/device.h"
#include "support/options.h"

/* Some consecutive trials of one group. */
typedef struct trial_range {
  const char *group;
  uint64_t seed;
  int64_t count;
} trial_range;

typedef struct bug_report {
  char *head;     /* the program, the device and the options */
  char *command;  /* what a command that repeats some trials starts with */
  char *findings; /* failures and shares */
  int groups;     /* that have ended */
  int failed_groups;
} bug_report;

/* `all` has the seed and the count of every group. */
void bug_report_open(bug_report *self, const options *given, cl_device_id id, trial_range all);

/* Names the trials that are to blame if the program ends before the next call. */
void bug_report_expect(const bug_report *self, trial_range next);

/* Records a group. Unless `wrong` is 0, `first_wrong` has the first of its wrong trials. */
void bug_report_add_group(bug_report *self, int64_t wrong, trial_range first_wrong);

void bug_report_add_share(bug_report *self, const char *name, double share, double bytes_a_second);

/* Prints the report if a group has run, frees it, and returns whether all were right. */
bool bug_report_close(bug_report *self);

#endif
