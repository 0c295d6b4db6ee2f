/* Hints to the compiler, for which C11 has no words. A compiler that lacks one goes without. */
#ifndef CLMVI_SYSTEM_COMPILER_H
#define CLMVI_SYSTEM_COMPILER_H

/* CLMVI_PRINTF checks a function's arguments against its format. For GCC on Windows, `printf` would
 * mean the formats of C89. */
#if defined(__clang__)
#define CLMVI_PRINTF(text, first) __attribute__((format(printf, text, first)))
#elif defined(__GNUC__)
#define CLMVI_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define CLMVI_PRINTF(text, first)
#endif

#ifdef _MSC_VER
#define CLMVI_INLINE static __forceinline
#define CLMVI_UNROLL(times)
#define CLMVI_UNUSED
#else
#define CLMVI_PRAGMA(words) _Pragma(#words)
/* For a function whose constant arguments must fold. */
#define CLMVI_INLINE static inline __attribute__((always_inline))
/* Before a loop. */
#define CLMVI_UNROLL(times) CLMVI_PRAGMA(GCC unroll times)
/* After a parameter that a macro declares for functions that need not use it. */
#define CLMVI_UNUSED __attribute__((unused))
#endif

#endif
