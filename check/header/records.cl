/* Each work-item loads a record into `seen`, stores the one in `given` and reads that back into
 * `stored`, and loads the array's first record into `first`. */
#include "common.cl"

/* The scratch is the caller's between calls. */
#define SPOIL(with) SHARE(i, sizeof scratch / 4)((volatile __local uint *)&scratch)[i] = with

#define DEFINE_KERNEL(name, space)                                                                 \
  __kernel void name(record_parameters p, space uchar *src, __global uchar *dst,                   \
                     __global element *seen, __global uchar *had, __global element *given,         \
                     __global element *stored, __global element *first) {                          \
    __local CLMV_SCRATCH(element, SCRATCH_ITEMS) scratch;                                          \
    const size_t own = GROUP * ITEMS + ITEM;                                                       \
    element record = seen[own];                                                                    \
    SPOIL(1);                                                                                      \
    had[own] = CALL(clmv_group_load(&record, AT(space, src, p.src_offset),                         \
                                    clmv_group_first() + p.skipped, p.count, &scratch));           \
    seen[own] = record;                                                                            \
    record = given[own];                                                                           \
    SPOIL(2);                                                                                      \
    CALL(clmv_group_store(AT(__global, dst, p.dst_offset), &record,                                \
                          clmv_group_first() + p.skipped, p.count, &scratch));                     \
    SPOIL(3);                                                                                      \
    if (had[own])                                                                                  \
      stored[own] = AT(__global, dst, p.dst_offset)[own + p.skipped];                              \
    clmv_item_load(&record, AT(space, src, p.src_offset));                                         \
    first[own] = record;                                                                           \
  }

DEFINE_KERNEL(from_global, __global const)
DEFINE_KERNEL(from_constant, __constant)
