/* What the kernels of the CPU shape share: unaligned access, and the control of the caches. */
#include "common.cl"
#include "unaligned.cl"

/* A loop for any form cannot be vectorised, nor one of vectors of bytes always be unrolled, and
 * some drivers would say so on stderr. */
#pragma clang diagnostic ignored "-Wpass-failed"

#define LINE 64

/* A streaming store writes a line without reading it first, which saves a third of the traffic. */
#if defined(__clang__) && defined(__x86_64__)
#define STREAM(value, address) __builtin_nontemporal_store(value, (__global uint8 *)(address))
#define END_STREAMING() __builtin_ia32_sfence()
#define PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address), 0, 2)
#else
#define STREAM(value, address) WRITE(32, address, value)
#define END_STREAMING() ((void)0)
#define PREFETCH(address) ((void)(address))
#endif

#define TO __global
#define FROM __global
#define NAME(verb) verb##_global
#include "runs.cl"

#define TO __local
#define FROM __global
#define NAME(verb) verb##_to_local
#include "runs.cl"

#define TO __global
#define FROM __local
#define NAME(verb) verb##_from_local
#include "runs.cl"

/* Copies one run, and writes the lines that it covers completely past the caches. */
#define DEFINE_STREAM(name, space, copy)                                                           \
  INLINE void name(__global uchar *dst, space const uchar *src, long run) {                        \
    long at = min(run, (long)(-misalignment(dst, LINE) % LINE));                                   \
    copy(dst, 0, src, 0, at > 0, at);                                                              \
    for (; at + LINE <= run; at += LINE) {                                                         \
      STREAM(READ(32, src + at), dst + at);                                                        \
      STREAM(READ(32, src + at + 32), dst + at + 32);                                              \
    }                                                                                              \
    copy(dst + at, 0, src + at, 0, at < run, run - at);                                            \
  }

DEFINE_STREAM(stream_global, __global, copy_global)
DEFINE_STREAM(stream_from_local, __local, copy_from_local)
