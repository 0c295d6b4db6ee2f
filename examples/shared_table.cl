/* A whole array into the local memory of every group. */

#define CAPACITY 1000

__kernel void share(__global float2 *copies, __global const float2 *values, int count) {
  __local float2 table[CAPACITY];
  clmv_group_copy(table, values, count);

  /* Any work-item may now read any value. Here the first of each group shows them all. */
  if (clmv_group_item() == 0)
    for (int i = 0; i < count; i++)
      copies[get_group_id(0) * CAPACITY + i] = table[i];
}
