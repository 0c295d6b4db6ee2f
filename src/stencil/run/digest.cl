/* A hash of a table's contents, by which ranks compare theirs. It is a sum over the numbers, each
 * mixed with its place, so the order of the work-items does not matter. */

/* The finaliser of SplitMix64: a bijection in which each bit changes about half of the others. */
ulong scramble(ulong bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9UL;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebUL;
  return bits ^ bits >> 31;
}

ulong number_at(__global const uchar *table, long index, long size) {
  if (size == 1)
    return table[index];
  if (size == 2)
    return ((__global const ushort *)table)[index];
  if (size == 4)
    return ((__global const uint *)table)[index];
  return ((__global const ulong *)table)[index];
}

/* Each work-item takes ITEM_NUMBERS numbers of `size` bytes. The two halves of sums[slot] add
 * separately, since atomics of 64 bits are optional. */
__kernel void digest(__global uint *sums, long slot, __global const uchar *memory, long offset,
                     long count, long size) {
  const long first = (long)get_global_id(0) * ITEM_NUMBERS;
  const long end = min(first + ITEM_NUMBERS, count);
  if (first >= end)
    return;
  ulong sum = 0;
  for (long i = first; i < end; i++)
    sum += scramble(number_at(memory + offset, i, size) + scramble((ulong)i + 1));
  atomic_add(&sums[2 * slot], (uint)sum);
  atomic_add(&sums[2 * slot + 1], (uint)(sum >> 32));
}
