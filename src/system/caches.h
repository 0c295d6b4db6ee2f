/* Hints to the processor's caches. One that cannot be given does nothing. */
#ifndef CLMVI_SYSTEM_CACHES_H
#define CLMVI_SYSTEM_CACHES_H

#include "system/compiler.h"

#ifdef _MSC_VER
#include <intrin.h>
#endif

/* Starts to load a line into the second-level cache. */
CLMVI_INLINE void clmvi_prefetch(const char *line) {
#if !defined(_MSC_VER)
  __builtin_prefetch(line, 0, 2);
#elif defined(_M_X64)
  _mm_prefetch(line, _MM_HINT_T1);
#else
  __prefetch(line);
#endif
}

/* Moves a line from this core's caches to the one that all share. */
CLMVI_INLINE void clmvi_demote(const char *line) {
#if defined(__SSE2__) && !defined(_MSC_VER)
  /* CLDEMOTE, in bytes for old assemblers. It does nothing on a processor that lacks it. */
  __asm__ volatile(".byte 0x0f, 0x1c, 0x07" : : "D"(line) : "memory");
#else
  (void)line;
#endif
}

#endif
