/* Makes and compares the arrays of programs where they lie. One build serves all types and grids.
 */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

/* Whether a cell is within `layers` of a side. The lanes 0 to 2 are the axes, and 3 of `shape` is
 * their product. */
static bool is_near_side(uint cell, uint4 shape, uint4 layers) {
  if ((layers.s0 | layers.s1 | layers.s2) == 0)
    return false;
  const uint row = cell / shape.s2;
  const uint3 at = (uint3)(row / shape.s1, row % shape.s1, cell % shape.s2);
  return any((at < layers.s012) | (at + layers.s012 >= shape.s012));
}

/* From 0 to 1. */
static float noise(uint cell, uint stream) {
  const ulong first = ((ulong)stream << 32 | cell) * 0x9e3779b97f4a7c15UL;
  const ulong second = (first ^ first >> 30) * 0xbf58476d1ce4e5b9UL;
  return (uint)(second >> 40) * 0x1p-24f;
}

/* The cells within `layers` of a side take their noise from `rim_stream`. */
__kernel void seed_cells(__global uchar *cells, uint size, uint is_real, uint4 shape, uint4 layers,
                         uint stream, uint rim_stream, float low, float high) {
  const uint cell = get_global_id(0);
  if (cell >= shape.s3)
    return;
  const float value =
      low + (high - low) * noise(cell, is_near_side(cell, shape, layers) ? rim_stream : stream);
  if (size == 1)
    cells[cell] = value;
  else if (size == 2 && is_real)
    vstore_half(value, cell, (__global half *)cells);
  else if (size == 2)
    ((__global ushort *)cells)[cell] = value;
  else if (size == 4)
    ((__global uint *)cells)[cell] = is_real ? as_uint(value) : (uint)value;
#ifdef cl_khr_fp64
  else
    ((__global double *)cells)[cell] = value;
#endif
}

static ulong bits_of(__global const uchar *cells, uint size, uint cell) {
  if (size == 1)
    return cells[cell];
  if (size == 2)
    return ((__global const ushort *)cells)[cell];
  if (size == 4)
    return ((__global const uint *)cells)[cell];
  return ((__global const ulong *)cells)[cell];
}

/* `exponent` has those bits of a real, and is 0 for an integer. A NaN or an infinity would hide a
 * wrong term, and a subnormal number would slow a CPU, so they count as differences. */
__kernel void compare_cells(__global const uchar *ours, __global const uchar *theirs, uint size,
                            ulong exponent, uint4 shape, uint4 skipped_layers,
                            __global int *differs) {
  const uint cell = get_global_id(0);
  if (cell >= shape.s3)
    return;
  const ulong bits = bits_of(ours, size, cell);
  const bool is_zero = bits << (65 - 8 * size) == 0;
  const bool is_extreme = (bits & exponent) == exponent || (bits & exponent) == 0;
  if (exponent && is_extreme && !is_zero)
    *differs = 1;
  if (bits != bits_of(theirs, size, cell) && !is_near_side(cell, shape, skipped_layers))
    *differs = 1;
}

/* ---- For the hand-written form ---- */

__kernel void add_sources(__global float *cells, __global const int *places,
                          __global const float *series, int count, int step) {
  const int i = get_global_id(0);
  if (i < count)
    cells[places[i]] += series[(long)step * count + i];
}

__kernel void record(__global const float *cells, __global const int *places,
                     __global float *series, int count, int step) {
  const int i = get_global_id(0);
  if (i < count)
    series[(long)step * count + i] = cells[places[i]];
}

/* Floats that are not negative are in the order of their bits. A work-item takes `length` of them,
 * `stride` apart. */
__kernel void largest(__global const int *terms, __global int *result, int count, int length,
                      int stride) {
  const int first = get_global_id(0) / stride * stride * length + get_global_id(0) % stride;
  const int end = min(first + length * stride, count);
  int most = 0;
  for (int i = first; i < end; i += stride)
    most = terms[i] > most ? terms[i] : most;
  if (most > *result)
    atomic_max(result, most);
}
