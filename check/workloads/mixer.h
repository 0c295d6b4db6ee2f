/* Small operations of every kind, each with a checked result, for soaks and for many threads. */
#ifndef CLMOVE_CHECK_WORKLOADS_MIXER_H
#define CLMOVE_CHECK_WORKLOADS_MIXER_H

#include "support/device.h"

/* A plan, a halo and a stencil that any number of mixers run. Each counts its runs in its array. */
typedef struct commons commons;

commons *commons_new(const device *on);

/* Once its mixers are freed. Returns whether every run has counted. */
bool commons_free(commons *self);

/* One thread's queue, memory and objects, on the context of the commons. */
typedef struct mixer mixer;

mixer *mixer_new(commons *shared, uint64_t seed);

/* Returns whether every result was right. */
bool mixer_free(mixer *self);

/* The number of kinds of operation. */
int mixer_kinds(void);

void mixer_run(mixer *self, int kind);

/* Runs the next operations of an endless mix, in which the slow kinds are rare. */
void mixer_run_mix(mixer *self, int64_t count);

/* Waits for the operations so far, and returns whether every result was right. */
bool mixer_check(mixer *self);

#endif
