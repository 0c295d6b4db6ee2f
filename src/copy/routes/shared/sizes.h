/* What the routes share in sizing a launch. */
#ifndef CLMVI_COPY_SHARED_SIZES_H
#define CLMVI_COPY_SHARED_SIZES_H

#include "copy/core/script.h"

/* The bytes that one work-item of the CPU shape should copy, out of `bytes` in the launch. */
int64_t clmvi_cpu_share(const clmvi_facts *facts, int64_t bytes);

/* Shares `items` among the groups of a CPU launch, and returns how many each takes. */
uint32_t clmvi_command_share(const clmvi_facts *facts, clmvi_command *command, int64_t items,
                             int64_t bytes);

clmvi_divisor clmvi_divisor_of(int64_t value);

#endif
