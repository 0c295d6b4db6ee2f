/* Stands between the library and OpenCL, malloc and pthread_create, by the linker's --wrap. It
 * makes one call fail, counts what is allocated, and holds every transfer back until someone waits.
 */
#ifndef CLMOVE_TESTS_FAULTS_H
#define CLMOVE_TESTS_FAULTS_H

#include <stdbool.h>

/* From now on the n-th call fails, counting from 1. */
void faults_arm(int n);

/* Returns the name of the call that failed, or NULL if there were too few. `unfinished` is the
 * number of transfers since faults_arm that were not complete. */
const char *faults_disarm(int *unfinished);

/* The next `count` builds fail, and leave no log. */
void faults_drop_builds(int count);

/* References to events, buffers and queues, and blocks of memory, less those that were released. */
int faults_outstanding(void);

#endif
