/* The baseline of the suite halo, and its check. Doubles move as their bits. */

/* One face of one field. The steps are those along x, y and z, and then the offset. */
__kernel void copy_face(__global ulong *dst, int4 to, __global const ulong *src, int4 from,
                        int4 count, ulong sign) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x < count.x && y < count.y && z < count.z)
    dst[to.w + x * to.x + y * to.y + z * to.z] =
        src[from.w + x * from.x + y * from.y + z * from.z] ^ sign;
}

ulong hash(ulong value) {
  value *= 0x9e3779b97f4a7c15UL;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9UL;
  return value ^ value >> 27;
}

__kernel void scramble(__global ulong *data, ulong words, ulong salt) {
  if (get_global_id(0) < words)
    data[get_global_id(0)] = hash(get_global_id(0) + salt);
}

/* Adds up a hash of each word and its place. A work-item takes 256 words. */
__kernel void digest(__global const ulong *data, ulong words, ulong salt, __global uint *sum) {
  const ulong first = get_global_id(0) * 256;
  ulong total = 0;
  for (ulong i = first; i < min(words, first + 256); i++)
    total += hash(data[i] ^ hash(i + salt + 1)) >> 32;
  atomic_add(sum, (uint)total);
}
