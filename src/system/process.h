/* What the benchmarks ask about their process. The library is built without this. */
#ifndef CLMVI_SYSTEM_PROCESS_H
#define CLMVI_SYSTEM_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

bool clmvi_stderr_is_terminal(void);

/* 0 except on Linux. */
size_t clmvi_resident_bytes(void);

/* What malloc has handed out, to the driver too. 0 where the C library does not tell. */
size_t clmvi_heap_bytes(void);

#endif
