/* A device in a few lines, for `clmove info` and for the selftest's report. */
#ifndef CLMOVE_CLI_DESCRIBE_H
#define CLMOVE_CLI_DESCRIBE_H

#include "support/device.h"

/* Starts a line with its label. */
#define LABEL "   %-15s "

/* Appends the driver's answers and the facts that planning uses to a text of support/text.h.
 * If clmove refuses the device, its sentence stands for the facts, and this returns false. */
bool describe_device(char **text, cl_device_id id);

#endif
