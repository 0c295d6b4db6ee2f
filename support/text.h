/* A text that grows. */
#ifndef CLMOVE_SUPPORT_TEXT_H
#define CLMOVE_SUPPORT_TEXT_H

#include "src/system/compiler.h"

/* Prints at the end of a text, which starts as NULL and which the caller frees. */
void append(char **text, const char *format, ...) CLMVI_PRINTF(2, 3);

#endif
