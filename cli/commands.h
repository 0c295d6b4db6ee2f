/* The commands of the clmove program. Each returns its exit status. */
#ifndef CLMOVE_CLI_COMMANDS_H
#define CLMOVE_CLI_COMMANDS_H

#include "bench/bench.h"
#include "support/device.h"
#include "support/options.h"

int command_info(const options *given);
int command_explain(const options *given);
int command_selftest(const options *given);

#endif
