/* The limits, and what the benchmarks need to make and check their data. */

__kernel void empty(void) {}

typedef struct parameters {
  ulong words[60];
} parameters;

/* Has the arguments of a clmove kernel, which cost the driver something to pass. */
__kernel void empty_with_arguments(parameters unused, __global uchar *dst, __global uchar *src) {}

__kernel void copy16(__global uint4 *dst, __global const uint4 *src) {
  dst[get_global_id(0)] = src[get_global_id(0)];
}

__kernel void scramble(__global ulong *data, ulong seed) {
  ulong value = (get_global_id(0) + seed) * 0x9e3779b97f4a7c15UL;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9UL;
  data[get_global_id(0)] = value ^ value >> 27;
}

__kernel void compare(__global const ulong *a, __global const ulong *b, __global int *differs) {
  if (a[get_global_id(0)] != b[get_global_id(0)])
    *differs = 1;
}

/* Noise as floats from 1 to 2: a NaN would hide a wrong term, and a subnormal slow a CPU. */
__kernel void tame(__global uint *dst, __global const uint *src) {
  dst[get_global_id(0)] = src[get_global_id(0)] >> 9 | as_uint(1.0f);
}
