/* What the programs ask of their process. The library is built without this. */
#ifndef CLMVI_SYSTEM_PROCESS_H
#define CLMVI_SYSTEM_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

bool clmvi_stderr_is_terminal(void);

/* 0 except on Linux. */
size_t clmvi_resident_bytes(void);

/* What malloc has handed out, to the driver too. 0 where the C library does not tell. */
size_t clmvi_heap_bytes(void);

/* The operating system, the processor's family and the compiler, in one line. */
void clmvi_describe_system(char *text, size_t size);

/* The process writes a copy of this text to the standard output if it exits, crashes or is
 * interrupted. A later text replaces it. */
void clmvi_set_last_words(const char *text);

#endif
