/* Each group takes COUNT elements of TYPE to local memory and back. They start SHIFT elements into
 * the buffers. */

#define BEGIN                                                                                      \
  __local TYPE block[COUNT] __attribute__((aligned(16)));                                          \
  dst += get_group_id(0) * COUNT + SHIFT;                                                          \
  src += get_group_id(0) * COUNT + SHIFT

__kernel void with_header(__global TYPE *dst, __global const TYPE *src) {
  BEGIN;
  clmv_group_copy(block, src, COUNT);
  clmv_group_copy(dst, block, COUNT);
}

/* One work-item loads and another stores, so that neither copy can be left out. */
__kernel void one_item(__global TYPE *dst, __global const TYPE *src) {
  BEGIN;
  if (get_local_id(0) == 0)
    for (int i = 0; i < COUNT; i++)
      block[i] = src[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 1)
    for (int i = 0; i < COUNT; i++)
      dst[i] = block[i];
}

__kernel void shared_loop(__global TYPE *dst, __global const TYPE *src) {
  BEGIN;
  for (int i = get_local_id(0); i < COUNT; i += get_local_size(0))
    block[i] = src[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_local_id(0); i < COUNT; i += get_local_size(0))
    dst[i] = block[i];
}

#define DEFINE_ASYNC(name, unit)                                                                   \
  __kernel void name(__global TYPE *dst, __global const TYPE *src) {                               \
    BEGIN;                                                                                         \
    const size_t count = COUNT * sizeof(TYPE) / sizeof(unit);                                      \
    event_t done =                                                                                 \
        async_work_group_copy((__local unit *)block, (__global const unit *)src, count, 0);        \
    wait_group_events(1, &done);                                                                   \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    done = async_work_group_copy((__global unit *)dst, (__local const unit *)block, count, 0);     \
    wait_group_events(1, &done);                                                                   \
  }

DEFINE_ASYNC(async, TYPE)
#if SHIFT == 0
DEFINE_ASYNC(async_vectors, uint4)
#endif

__kernel void reference(__global TYPE *dst, __global const TYPE *src) {
  for (size_t i = get_local_id(0); i < COUNT; i += get_local_size(0))
    dst[get_group_id(0) * COUNT + SHIFT + i] = src[get_group_id(0) * COUNT + SHIFT + i];
}
