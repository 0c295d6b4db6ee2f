/* What the kernels for a list that may repeat a destination share. repeats.c tells how they work
 * together. The includer has numbers.cl. */
#include "../shared/lookups.cl"
#include "parameters.h"

/* Unrolling is only for speed here, and some drivers would say on stderr that they have not. */
#pragma clang diagnostic ignored "-Wpass-failed"

/* All take the same buffers. */
#define BUFFER_PARAMETERS                                                                          \
  __global uchar *dst, __global const uchar *src, __global const uchar *dst_list,                  \
      __global const uchar *src_list, __global uchar *bad_indices, __global uchar *workspace

#define SIDES_OF(entries)                                                                          \
  {SIDE_OF((entries).lists[DST], dst_list), SIDE_OF((entries).lists[SRC], src_list)}

/* An array in the workspace. */
#define WORK(type, offset) ((__global type *)(workspace + (offset)))

/* The entries that a kernel has to take: none if the list has turned out to have no repeats. */
INLINE uint entry_count(const clmvi_entries *entries, __global uchar *workspace) {
  return entries->gated && !*WORK(uint, CLMVI_REPEAT_FLAG) ? 0 : entries->count;
}
