/* One element for each work-item, in the order of dst. The element is WORDS values of TYPE.
 * With LAYOUT, the initialiser of a `layout`, this is the kernel that a user would write for one
 * case. Without it, one build gives the expected results of many cases. */

typedef struct layout {
  long count, rank, dst, src;
  long shape[16], dst_strides[16], src_strides[16];
} layout;

__kernel void plain(__global uchar *dst, __global const uchar *src, layout given) {
#ifdef LAYOUT
  const layout move = LAYOUT;
#else
  const layout move = given;
#endif
  uint index = get_global_id(0);
  if (index >= move.count)
    return;
  dst += move.dst;
  src += move.src;
#pragma unroll
  for (int axis = 15; axis >= 0; axis--)
    if (axis < move.rank) {
      dst += index % (uint)move.shape[axis] * move.dst_strides[axis];
      src += index % (uint)move.shape[axis] * move.src_strides[axis];
      index /= (uint)move.shape[axis];
    }
  for (int i = 0; i < WORDS; i++)
    ((__global TYPE *)dst)[i] = ((__global const TYPE *)src)[i];
}
