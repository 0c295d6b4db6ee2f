/* The data of the suite reductions, and its limit. The host defines the TYPE of a term. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

/* Noise as numbers of either sign, each divided by a power of two below 2^spread. */
__kernel void make_terms(__global TYPE *terms, __global const long *noise, int spread) {
  const long bits = noise[get_global_id(0)];
  terms[get_global_id(0)] = ldexp((TYPE)bits, -63 - (int)(bits & 0xff) % spread);
}

/* Each work-item reads `count` vectors that are `step` apart, and does next to nothing. */
__kernel void read_all(__global uint *flag, __global const uint4 *data, uint count, uint step) {
  const size_t item = get_global_id(0);
  __global const uint4 *next = data + item / step * step * count + item % step;
  uint4 bits = 0;
  for (uint i = 0; i < count; i += 4, next += 4 * step)
    bits |= next[0] | next[step] | next[2 * step] | next[3 * step];
  if (all(bits == 1))
    *flag = 1;
}
